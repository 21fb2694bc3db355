package gluetest

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
)

const (
	contentType  = "application/x-amz-json-1.1"
	targetPrefix = "AWSGlue."
)

// Codes for a Fault.
const (
	Throttled       = "ThrottlingException"
	Denied          = "AccessDeniedException"
	InternalFailure = "InternalServiceException"
)

// Call is a request to the stand-in.
type Call struct {
	Operation string
	Request   Object
	// Number counts the calls of this operation since the last Reset, from 1.
	Number int
}

// Fault is what goes wrong with a call. The zero value is nothing.
type Fault struct {
	// Code refuses the call.
	Code string
	// Items fails those items of a batch that it returns a code for, given the partition's first value. In
	// BatchGetPartition they are left unprocessed.
	Items func(value string) (code string)
	// LoseRequest and LoseReply end the connection, before or after the call is carried out.
	LoseRequest, LoseReply bool
}

// StandIn is Glue as its API model describes it. Its pages are shorter than asked for, and its first page is empty, as
// the model allows.
type StandIn struct {
	URL string

	// storage makes each call atomic, which moto's are not.
	storage   sync.Mutex
	functions map[string]map[string]Object

	mutex sync.Mutex
	rule  func(Call) Fault
	calls []Call
}

// Start serves until the test ends.
func Start(t testing.TB) *StandIn {
	s := &StandIn{functions: map[string]map[string]Object{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Reset forgets the calls so far, and has rule, if any, decide on later ones. The rule may make calls itself.
func (s *StandIn) Reset(rule func(Call) Fault) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.rule, s.calls = rule, nil
}

// Calls lists the calls since the last Reset whose operation starts with the prefix.
func (s *StandIn) Calls(prefix string) []Call {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.calls), func(c Call) bool { return !strings.HasPrefix(c.Operation, prefix) })
}

func (s *StandIn) decide(call Call) Fault {
	s.mutex.Lock()
	call.Number = 1
	for _, earlier := range slices.Backward(s.calls) {
		if earlier.Operation == call.Operation {
			call.Number += earlier.Number
			break
		}
	}
	s.calls = append(s.calls, call)
	rule := s.rule
	s.mutex.Unlock()
	if rule == nil {
		return Fault{}
	}
	return rule(call)
}

func (s *StandIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	call := Call{Operation: strings.TrimPrefix(r.Header.Get("X-Amz-Target"), targetPrefix)}
	err := json.NewDecoder(r.Body).Decode(&call.Request)
	if err == nil {
		err = CheckRequest(call.Operation, call.Request)
	}
	var answer reply
	fault := s.decide(call)
	switch {
	case err != nil:
		answer = failure("ValidationException", err.Error())
	case fault.Code != "":
		answer = failure(fault.Code, "as the test asked")
	case !fault.LoseRequest:
		answer = s.carryOut(call, fault)
	}
	if fault.LoseRequest || fault.LoseReply {
		panic(http.ErrAbortHandler)
	}
	w.Header().Set("Content-Type", contentType)
	w.WriteHeader(answer.status)
	_ = json.NewEncoder(w).Encode(answer.body)
}
