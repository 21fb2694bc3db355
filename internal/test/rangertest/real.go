package rangertest

import (
	"net/http"
	"net/http/httputil"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"sync"
)

// URLVariable names a throwaway Ranger Admin on loopback whose administrator has the login Username and Password. Tests
// delete its roles and the policies of Service.
const URLVariable = "METASTORE_TEST_RANGER_URL"

// realServer is held by the one test that has the real server.
var realServer sync.Mutex

// IsReal reports whether tests run against a real Ranger Admin.
func IsReal() bool { return os.Getenv(URLVariable) != "" }

func (a *Admin) useRealServer(users, groups []string) {
	a.t.Helper()
	target, err := url.Parse(os.Getenv(URLVariable))
	must(err)
	if address, err := netip.ParseAddr(target.Hostname()); err != nil || !address.IsLoopback() {
		a.t.Fatalf("%s must name a loopback address, as in http://127.0.0.1:6080", URLVariable)
	}
	realServer.Lock()
	a.t.Cleanup(realServer.Unlock)
	a.backend = httputil.NewSingleHostReverseProxy(target)
	if a.CreateService(Service) {
		a.createZone()
	}
	a.empty()
	a.createPrincipals("users", "secure/users", "vXUsers", users, Object{"password": "Unused-1234", "firstName": "Test", "userRoleList": []string{"ROLE_USER"}})
	a.createPrincipals("groups", "groups", "vXGroups", groups, Object{})
}

func hasName(objects []Object, name string) bool {
	return slices.ContainsFunc(objects, func(object Object) bool { return object["name"] == name })
}

// CreateService adds a Hive service unless it exists, with the policies that Ranger gives a new one.
func (a *Admin) CreateService(name string) (created bool) {
	var services []Object
	if a.call(http.MethodGet, api+"/service", nil, &services); hasName(services, name) {
		return false
	}
	a.call(http.MethodPost, api+"/service", Object{"name": name, "type": "hive", "configs": hiveConfigs()}, nil)
	return true
}

func (a *Admin) createZone() {
	a.call(http.MethodPost, api+"/zones", Object{
		"name": Zone, "adminUsers": []string{Username}, "auditUsers": []string{Username},
		"services": Object{Service: Object{"resources": []Object{{"database": []string{"zoned"}}}}},
	}, nil)
}

func (a *Admin) createPrincipals(listAt, createAt, listKey string, names []string, principal Object) {
	var listing Object
	a.call(http.MethodGet, "/service/xusers/"+listAt+"?pageSize=10000", nil, &listing)
	for _, name := range names {
		if principal["name"] = name; !hasName(elements[Object](listing[listKey]), name) {
			a.call(http.MethodPost, "/service/xusers/"+createAt, principal, nil)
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
