// Package gluetest serves Glue's API to tests. moto stores the objects. A stand-in in front of it adds what the API
// model promises and moto lacks: table versions, pages, functions, limits, and the failures that a test asks for.
package gluetest

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"testing"

	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/test/testenv"
)

var (
	moto  *testenv.Moto
	model *apiModel
)

// Main is testenv.Main with a moto in the place of AWS.
func Main(m *testing.M) {
	var err error
	if moto, err = testenv.StartMoto(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer moto.Stop()
	if model, err = loadModel(moto.Models); err == nil {
		err = moto.StandInForAWS()
	}
	if err != nil {
		log.Panic(err)
	}
	testenv.Main(m)
}

// MotoURL is the endpoint of moto itself. All tests of a package share it, so name databases with testenv.UniqueName.
func MotoURL() string { return moto.URL }

// Settings are resolved connection settings for an endpoint.
func Settings(t testing.TB, endpoint string) connection.Settings {
	t.Helper()
	settings, err := connection.Settings{User: "tester", Glue: connection.Glue{Endpoint: endpoint, Warehouse: "s3://lake/warehouse"}}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// Object is a JSON object.
type Object map[string]any

// At follows keys and list positions, and is nil where there is no such value.
func (o Object) At(path ...any) (value any) {
	value = map[string]any(o)
	for _, step := range path {
		list, _ := value.([]any)
		object, _ := value.(map[string]any)
		switch step := step.(type) {
		case string:
			value = object[step]
		case int:
			if value = nil; step < len(list) {
				value = list[step]
			}
		}
	}
	return value
}

func (o Object) text(path ...any) string {
	text, _ := o.At(path...).(string)
	return text
}

func (o Object) list(key string) []any {
	list, _ := o[key].([]any)
	return list
}

// Moto makes a call straight to moto, with a request in JSON, and fails the test if it is refused.
func Moto(t testing.TB, operation, format string, args ...any) Object {
	t.Helper()
	var request Object
	if err := json.Unmarshal(fmt.Appendf(nil, format, args...), &request); err != nil {
		t.Fatal(err)
	}
	answer := callMoto(operation, request)
	if answer.status != http.StatusOK {
		t.Fatalf("moto answered %s with %v", operation, answer.body)
	}
	return answer.body
}

type reply struct {
	status int
	body   Object
}

func success(body Object) reply { return reply{http.StatusOK, body} }

func failure(code, message string) reply {
	status := http.StatusBadRequest
	if code == InternalFailure {
		status = http.StatusInternalServerError
	}
	return reply{status, Object{"__type": code, "Message": message}}
}

func callMoto(operation string, request Object) reply {
	answer, err := post(operation, request)
	if err != nil {
		return failure(InternalFailure, "moto: "+err.Error())
	}
	return answer
}

func post(operation string, request Object) (reply, error) {
	body, err := json.Marshal(request)
	if err != nil {
		return reply{}, err
	}
	answer := reply{body: Object{}}
	answer.status, body, err = exchange("glue", http.Header{"Content-Type": {contentType}, "X-Amz-Target": {targetPrefix + operation}}, body)
	if err == nil && len(body) > 0 {
		err = json.Unmarshal(body, &answer.body)
	}
	return answer, err
}

// CheckPolicy has moto's IAM judge a policy document.
func CheckPolicy(document string) error {
	form := url.Values{"Action": {"CreatePolicy"}, "Version": {"2010-05-08"}, "PolicyName": {testenv.UniqueName("policy")}, "PolicyDocument": {document}}
	status, answer, err := exchange("iam", http.Header{"Content-Type": {"application/x-www-form-urlencoded"}}, []byte(form.Encode()))
	if err == nil && status != http.StatusOK {
		err = fmt.Errorf("IAM refused the policy: %s", answer)
	}
	return err
}

func exchange(service string, header http.Header, body []byte) (status int, answer []byte, err error) {
	call, err := http.NewRequest(http.MethodPost, moto.URL, bytes.NewReader(body))
	if err != nil {
		return 0, nil, err
	}
	call.Header = header
	// moto reads the service and the region from the signature, and checks nothing.
	call.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential=testing/20260101/eu-west-1/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	response, err := http.DefaultClient.Do(call)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	answer, err = io.ReadAll(response.Body)
	return response.StatusCode, answer, err
}
