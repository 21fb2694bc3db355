package catalogtest_test

import (
	"testing"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/test/catalogtest"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestHiveMetastoreConforms(t *testing.T) {
	settings, err := connection.Settings{URIs: []string{testenv.SharedMetastore(t).URI}, User: "tester"}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	backend, err := hms.New(settings)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(backend.Close)
	catalogtest.Run(t, backend)
}
