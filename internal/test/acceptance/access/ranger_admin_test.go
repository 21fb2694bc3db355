//go:build rangeradmin

// This test needs the tag access too, and a real Ranger Admin: run it with make test-ranger-admin.

package access_test

import (
	"testing"

	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/rangertest"
)

func TestExportOfANewRangerService(t *testing.T) {
	t.Setenv("METASTORE_RANGER_PASSWORD", rangertest.Password)
	admin, _ := startRanger(t)
	admin.CreateService("fresh")
	e := export(t, 0, "--ranger", "fresh", "--ranger-url", admin.URL, "--ranger-username", rangertest.Username)
	says(t, e.output, "7 metastore_ranger_policy\n")
	says(t, e.file("access-ranger", "imports.tf"), "fresh/all - database, table, column", "fresh/all - url")
	acctest.Run(t, adopts(e.config("access-ranger")))
}
