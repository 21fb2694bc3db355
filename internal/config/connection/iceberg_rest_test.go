package connection

import (
	"strings"
	"testing"
)

func TestRESTSettingsNameOneCatalogAndOneLogin(t *testing.T) {
	const uri = "http://127.0.0.1:1"
	for phrase, settings := range map[string]Settings{
		"URL of the REST catalog": {IcebergREST: IcebergREST{Chosen: true}},
		"Keep one;":               {URIs: []string{"thrift://127.0.0.1:1"}, IcebergREST: IcebergREST{URI: uri}},
		"more than one login":     {IcebergREST: IcebergREST{URI: uri, Token: "s3cret", SigningName: "glue"}},
		"needs client_secret":     {IcebergREST: IcebergREST{URI: uri, ClientID: "ci"}},
		"without a login":         {IcebergREST: IcebergREST{URI: "https://ci:s3cret@127.0.0.1"}},
		"header 1":                {IcebergREST: IcebergREST{URI: uri, Headers: []string{"Key=s3cret\r\nOther: x"}}},
	} {
		_, err := settings.Resolve()
		if err == nil || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "s3cret") {
			t.Errorf("got %v, want %q and no secret", err, phrase)
		}
	}
}

func TestExplicitSettingsOverruleAnotherCatalogOrLoginInTheEnvironment(t *testing.T) {
	t.Setenv("HIVE_METASTORE_URIS", "thrift://127.0.0.1:1")
	t.Setenv("METASTORE_ICEBERG_REST_URI", "http://127.0.0.1:1")
	t.Setenv("METASTORE_ICEBERG_REST_TOKEN", "token")
	t.Setenv("METASTORE_ICEBERG_REST_CLIENT_SECRET", "secret")
	rest, err := Settings{IcebergREST: IcebergREST{Chosen: true, ClientID: "ci"}}.Resolve()
	if err != nil || rest.URIs != nil || rest.IcebergREST.Token != "" || rest.IcebergREST.ClientSecret != "secret" {
		t.Errorf("the REST settings are %+v: %v", rest, err)
	}
	metastore, err := Settings{URIs: []string{"thrift://127.0.0.1:2"}}.Resolve()
	if err != nil || metastore.UsesIcebergREST() {
		t.Errorf("the metastore's settings are %+v: %v", metastore, err)
	}
}
