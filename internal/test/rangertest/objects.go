package rangertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
)

// call goes past the front, as another user's request would. It decodes the reply into result, unless that is nil.
func (a *Admin) call(method, path string, body, result any) {
	a.t.Helper()
	request := httptest.NewRequest(method, path, http.NoBody)
	if body != nil {
		request = httptest.NewRequest(method, path, strings.NewReader(text(body)))
	}
	request.SetBasicAuth(Username, Password)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Accept", "application/json")
	reply := httptest.NewRecorder()
	a.backend.ServeHTTP(reply, request)
	if reply.Code >= http.StatusMultipleChoices {
		a.t.Errorf("%s %s: %d %s", method, path, reply.Code, reply.Body)
	} else if result != nil {
		must(json.Unmarshal(reply.Body.Bytes(), result))
	}
}

// Policies returns the stored policies of Service, in all zones.
func (a *Admin) Policies() []Object { return a.PoliciesOf(Service) }

// PoliciesOf is Policies for any service.
func (a *Admin) PoliciesOf(service string) (policies []Object) {
	for _, zone := range []string{"", Zone} {
		var listed []Object
		a.call(http.MethodGet, api+"/service/"+service+"/policy?pageSize=10000&zoneName="+zone, nil, &listed)
		policies = append(policies, listed...)
	}
	return policies
}

// Services returns the stored services, with their passwords hidden.
func (a *Admin) Services() (services []Object) {
	a.call(http.MethodGet, api+"/service?pageSize=10000", nil, &services)
	return services
}

// AddPolicy creates a policy from its JSON, as another user would.
func (a *Admin) AddPolicy(policy string) {
	a.t.Helper()
	a.call(http.MethodPost, api+"/policy", json.RawMessage(policy), nil)
}

// EditService is EditPolicy for a service.
func (a *Admin) EditService(name, members string) {
	a.t.Helper()
	a.edit("service", a.Services(), name, members)
}

// Roles returns the stored roles.
func (a *Admin) Roles() (roles []Object) {
	a.call(http.MethodGet, api+"/roles?pageSize=10000", nil, &roles)
	return roles
}

// EditPolicy replaces members of the named policy with those of a JSON object, as another user would.
func (a *Admin) EditPolicy(name, members string) {
	a.t.Helper()
	var policies []Object
	for _, service := range a.Services() {
		policies = append(policies, a.PoliciesOf(word(service["name"]))...)
	}
	a.edit("policy", policies, name, members)
}

// EditRole is EditPolicy for a role.
func (a *Admin) EditRole(name, members string) {
	a.t.Helper()
	a.edit("roles", a.Roles(), name, members)
}

func (a *Admin) edit(collection string, objects []Object, name, members string) {
	a.t.Helper()
	for _, object := range objects {
		if object["name"] == name {
			must(json.Unmarshal([]byte(members), &object))
			a.call(http.MethodPut, pathOf(collection, object), object, nil)
			return
		}
	}
	a.t.Errorf("nothing in Ranger is named %q", name)
}

func pathOf(collection string, object Object) string {
	return fmt.Sprintf("%s/%s/%.0f", api, collection, object["id"])
}
