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

// Policies returns the stored policies of all zones.
func (a *Admin) Policies() (policies []Object) {
	for _, zone := range []string{"", Zone} {
		var listed []Object
		a.call(http.MethodGet, api+"/service/"+Service+"/policy?pageSize=10000&zoneName="+zone, nil, &listed)
		policies = append(policies, listed...)
	}
	return policies
}

// Roles returns the stored roles.
func (a *Admin) Roles() (roles []Object) {
	a.call(http.MethodGet, api+"/roles?pageSize=10000", nil, &roles)
	return roles
}

// EditPolicy replaces members of the named policy with those of a JSON object, as another user would.
func (a *Admin) EditPolicy(name, members string) {
	a.t.Helper()
	a.edit("policy", a.Policies(), name, members)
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
