package rangertest

import (
	"context"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"sync"
	"testing"

	"terraform-provider-metastore/internal/testenv"
)

// shared is the process's real server, which one test has at a time.
var shared struct {
	sync.Mutex
	server     *testenv.RangerAdmin
	err        error
	principals map[string]bool
}

// IsReal reports whether tests run against a real Ranger Admin.
func IsReal() bool { return os.Getenv(testenv.RangerSourceVariable) != "" }

// Main is testenv.Main, and then stops the real server.
func Main(m *testing.M) {
	testenv.Main(m)
	if shared.server != nil {
		shared.server.Stop()
	}
}

func (a *Admin) useRealServer(users, groups []string) {
	a.t.Helper()
	shared.Lock()
	a.t.Cleanup(shared.Unlock)
	first := shared.principals == nil
	if first {
		shared.principals = map[string]bool{}
		shared.server, shared.err = testenv.StartRangerAdmin(context.WithoutCancel(a.t.Context()), Password, nil)
	}
	if shared.err != nil {
		a.t.Fatal(shared.err)
	}
	target, err := url.Parse(shared.server.URL)
	must(err)
	a.backend = httputil.NewSingleHostReverseProxy(target)
	if first {
		a.CreateService(Service)
		a.createZone()
	}
	a.empty()
	a.createPrincipals("secure/users", users, Object{"password": "Unused-1234", "firstName": "Test", "userRoleList": []string{"ROLE_USER"}})
	a.createPrincipals("groups", groups, Object{})
}

// CreateService adds a Hive service, with the policies that Ranger gives a new one. The stand-in cannot.
func (a *Admin) CreateService(name string) {
	a.call(http.MethodPost, api+"/service", Object{"name": name, "type": "hive", "configs": Object{
		"username": "hive", "password": "unused", "jdbc.driverClassName": "unused", "jdbc.url": "unused",
	}}, nil)
}

func (a *Admin) createZone() {
	a.call(http.MethodPost, api+"/zones", Object{
		"name": Zone, "adminUsers": []string{Username}, "auditUsers": []string{Username},
		"services": Object{Service: Object{"resources": []Object{{"database": []string{"zoned"}}}}},
	}, nil)
}

func (a *Admin) createPrincipals(collection string, names []string, principal Object) {
	for _, name := range names {
		if key := collection + "/" + name; !shared.principals[key] {
			principal["name"], shared.principals[key] = name, true
			a.call(http.MethodPost, "/service/xusers/"+collection, principal, nil)
		}
	}
}

// empty also removes the policies that a new service comes with.
func (a *Admin) empty() {
	for _, p := range a.Policies() {
		a.call(http.MethodDelete, pathOf("policy", p), nil, nil)
	}
	roles := a.Roles()
	for _, role := range roles {
		if len(elements[Object](role["roles"])) > 0 {
			role["roles"] = nil
			a.call(http.MethodPut, pathOf("roles", role), role, nil)
		}
	}
	for _, role := range roles {
		a.call(http.MethodDelete, pathOf("roles", role), nil, nil)
	}
}
