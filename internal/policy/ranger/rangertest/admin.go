// Package rangertest is a stand-in for Ranger Admin, which has no build that a test could download. It follows the
// REST classes of Ranger 2.7.0 (PublicAPIsv2, ServiceREST, RoleREST, ServiceDBStore, PolicyRefUpdater) for the calls
// that the provider makes. It shares no code with the client, and keeps objects as plain JSON.
//
// It checks names, resource signatures and principals. It does not check a policy against the service definition:
// Ranger's own validator does that in the tests that are built with the tag "access".
package rangertest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"sync"
	"testing"
)

// The login that the stand-in accepts, and its one service.
const (
	Username = "admin"
	Password = "stand-in-password"
	Service  = "hive"
)

const (
	api             = "/service/public/v2/api"
	defaultPageSize = 200
)

// Object is a policy or role in Ranger's JSON.
type Object = map[string]any

// Admin is a running stand-in.
type Admin struct {
	URL string

	mu           sync.Mutex
	lastID       int64
	policies     map[int64]Object
	roles        map[int64]Object
	principals   map[string]bool
	failedLogins int
	writes       int
	beforeWrite  func()
	loseReply    bool
}

// Start serves on the loopback interface until the test ends. The users and groups exist from the start.
func Start(t testing.TB, users, groups []string) *Admin {
	a := &Admin{
		policies: map[int64]Object{}, roles: map[int64]Object{},
		principals: map[string]bool{"groups/public": true, "users/{OWNER}": true, "users/{USER}": true},
	}
	for _, user := range users {
		a.principals["users/"+user] = true
	}
	for _, group := range groups {
		a.principals["groups/"+group] = true
	}
	mux := http.NewServeMux()
	for pattern, handle := range map[string]handler{
		"GET " + api + "/service/{service}/policy": a.searchPolicies,
		"GET " + api + "/policy/{id}":              a.getPolicy,
		"POST " + api + "/policy":                  a.createPolicy,
		"PUT " + api + "/policy/{id}":              a.updatePolicy,
		"DELETE " + api + "/policy/{id}":           a.deletePolicy,
		"GET " + api + "/roles":                    a.searchRoles,
		"POST " + api + "/roles":                   a.createRole,
		"PUT " + api + "/roles/{id}":               a.updateRole,
		"DELETE " + api + "/roles/{id}":            a.deleteRole,
	} {
		mux.Handle(pattern, a.serve(handle))
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	a.URL = server.URL
	return a
}

// FailedLogins counts the requests that came with wrong credentials.
func (a *Admin) FailedLogins() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.failedLogins
}

// Writes counts the POST, PUT and DELETE requests.
func (a *Admin) Writes() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.writes
}

// BeforeNextWrite runs edit after the next write has arrived and before it is carried out.
func (a *Admin) BeforeNextWrite(edit func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.beforeWrite = edit
}

// LoseNextReply carries out the next write and then drops the connection.
func (a *Admin) LoseNextReply() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.loseReply = true
}

// failure is Ranger's VXResponse. It comes with status 400, also for a missing object.
type failure struct {
	StatusCode  int      `json:"statusCode"`
	MsgDesc     string   `json:"msgDesc"`
	MessageList []Object `json:"messageList,omitempty"`
}

func fail(format string, args ...any) *failure {
	return &failure{StatusCode: 1, MsgDesc: fmt.Sprintf(format, args...)}
}

func invalid(code int, field, reason string, args ...any) *failure {
	return fail("(0) Validation failure: error code[%d], reason[%s], field[%s], subfield[null], type[semantically incorrect] ",
		code, fmt.Sprintf(reason, args...), field)
}

func notFound() *failure {
	f := fail("Data Not Found for given Id")
	f.MessageList = []Object{{"name": "DATA_NOT_FOUND"}}
	return f
}

type handler func(r *http.Request, body Object) (any, *failure)

func (a *Admin) serve(handle handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body Object
		if r.Method == http.MethodPost || r.Method == http.MethodPut {
			if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
		}
		a.mu.Lock()
		defer a.mu.Unlock()
		if user, password, _ := r.BasicAuth(); user != Username || password != Password {
			a.failedLogins++
			http.Error(w, "Authentication Failed", http.StatusUnauthorized)
			return
		}
		write := r.Method != http.MethodGet
		if write {
			a.writes++
			a.runBeforeWrite()
		}
		result, failed := handle(r, body)
		if write && a.loseReply {
			a.loseReply = false
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Content-Type", "application/json")
		switch {
		case failed != nil:
			w.WriteHeader(http.StatusBadRequest)
			_ = json.NewEncoder(w).Encode(failed)
		case result == nil:
			w.WriteHeader(http.StatusNoContent)
		default:
			_ = json.NewEncoder(w).Encode(result)
		}
	}
}

func (a *Admin) runBeforeWrite() {
	if edit := a.beforeWrite; edit != nil {
		a.beforeWrite = nil
		a.mu.Unlock()
		defer a.mu.Lock()
		edit()
	}
}

func pathID(r *http.Request) int64 {
	id, _ := strconv.ParseInt(r.PathValue("id"), 10, 64)
	return id
}

func page(r *http.Request, all []Object) []Object {
	start, _ := strconv.Atoi(r.FormValue("startIndex"))
	size, _ := strconv.Atoi(r.FormValue("pageSize"))
	if size < 1 {
		size = defaultPageSize
	}
	return append([]Object{}, all[min(start, len(all)):min(start+size, len(all))]...)
}
