//go:build rest

// Package rest_test runs the provider and its commands against Iceberg REST catalogs: Iceberg's own servlet, and SeaweedFS.
package rest_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/backend/icebergrest"
	"terraform-provider-metastore/internal/config/connection"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/catalogtest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { Main(m) }

// TestServlet shares one start of the server.
func TestServlet(t *testing.T) {
	server := testenv.NewIcebergREST(t)
	for name, test := range map[string]func(*lake){
		"conformance": conforms, "lifecycle": lifecycle, "refusals": refusals, "faults": survivesFaults, "recreated": noticesRecreation,
		"set": tableSet, "commands": commands, "pyiceberg": withPyIceberg, "spark": withSpark, "appender": besideAppender,
	} {
		t.Run(name, func(t *testing.T) { test(&lake{T: t, server: server, uri: server.URI, db: testenv.UniqueName("shop")}) })
	}
}

func conforms(l *lake) {
	settings, err := connection.Settings{IcebergREST: connection.IcebergREST{URI: l.uri}}.Resolve()
	l.must(err)
	backend, err := icebergrest.New(settings)
	l.must(err)
	l.Cleanup(backend.Close)
	catalogtest.Run(l.T, backend)
}

// lake is one test's namespace.
type lake struct {
	*testing.T
	server *testenv.IcebergREST
	// uri is where the provider connects.
	uri, db string
}

func (l *lake) must(err error) {
	l.Helper()
	if err != nil {
		l.Fatal(err)
	}
}

func (l *lake) expand(text string) string { return strings.ReplaceAll(text, "$db", l.db) }

func (l *lake) config(parts ...string) string {
	provider := fmt.Sprintf("provider \"metastore\" {\nuser = %q\niceberg_rest {\nuri = %q\n}\n}\n", User, l.uri)
	return provider + l.expand(strings.Join(parts, "\n"))
}

// document is a reply of the server, read without the provider's code.
type document map[string]any

// call goes straight to the server. The body is JSON, or empty.
func (l *lake) call(method, path, body string) (int, document) {
	l.Helper()
	request, err := http.NewRequestWithContext(l.Context(), method, l.server.URI+"/v1/"+l.expand(path), bytes.NewBufferString(l.expand(body)))
	l.must(err)
	request.Header.Set("Content-Type", "application/json; charset=utf-8")
	response, err := http.DefaultClient.Do(request)
	l.must(err)
	defer response.Body.Close()
	var reply document
	_ = json.NewDecoder(response.Body).Decode(&reply) // A drop has none.
	return response.StatusCode, reply
}

func (l *lake) do(method, path, body string) document {
	l.Helper()
	status, reply := l.call(method, path, body)
	if status >= http.StatusMultipleChoices {
		l.Fatalf("%s %s: %v", method, path, reply)
	}
	return reply
}

func (l *lake) withNamespace() *lake {
	l.do(http.MethodPost, "namespaces", `{"namespace":["$db"]}`)
	return l
}

// metadata reads a table or a view, given as "$db/tables/orders".
func (l *lake) metadata(path string) document {
	l.Helper()
	return l.do(http.MethodGet, "namespaces/"+path, "").object("metadata")
}

func (d document) object(key string) document {
	object, _ := d[key].(map[string]any)
	return object
}

func (d document) list(key string) []document {
	entries, _ := d[key].([]any)
	list := make([]document, len(entries))
	for i, entry := range entries {
		list[i], _ = entry.(map[string]any)
	}
	return list
}

// current is the entry of a list whose id another member names.
func (d document) current(list, idKey, currentKey string) document {
	for _, entry := range d.list(list) {
		if entry[idKey] == d[currentKey] {
			return entry
		}
	}
	return nil
}

func (d document) schema() document { return d.current("schemas", "schema-id", "current-schema-id") }

// each prints some keys of each entry of a list.
func (d document) each(list string, keys ...string) string {
	var entries []string
	for _, entry := range d.list(list) {
		var values []string
		for _, key := range keys {
			if entry[key] != nil {
				values = append(values, fmt.Sprint(entry[key]))
			}
		}
		entries = append(entries, strings.Join(values, " "))
	}
	return strings.Join(entries, "; ")
}

// table declares $db.orders, with columns as HCL objects.
func table(columns string, attributes ...string) string {
	return fmt.Sprintf("resource \"metastore_iceberg_table\" \"t\" {\ndatabase = \"$db\"\nname = \"orders\"\nforce_destroy = true\n"+
		"columns = [%s]\n%s\n}\n", columns, strings.Join(attributes, "\n"))
}

const (
	id   = `{ name = "id", type = "bigint" }`
	note = `{ name = "note", type = "string" }`
)
