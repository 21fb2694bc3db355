//go:build rangeradmin

// These tests need the tag access too, and a real Ranger Admin: run them with make test-ranger-admin.

package access_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/acctest"
	"terraform-provider-metastore/internal/connection"
	"terraform-provider-metastore/internal/policy/ranger/rangertest"
	"terraform-provider-metastore/internal/policy/reach"
	"terraform-provider-metastore/internal/testenv"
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

func TestARealRangerAdminWithKerberos(t *testing.T) {
	r := startRealm(t)
	server, err := testenv.StartRangerAdmin(t.Context(), rangertest.Password, r.KDC)
	r.must(err)
	t.Cleanup(server.Stop)
	address := byName(server.URL)
	outside, err := reach.Ranger{URL: address, Username: rangertest.Username, Password: rangertest.Password}.Client(connection.Settings{})
	r.must(err)
	acctest.Run(t, resource.TestStep{
		Config: loggedIn(r.keytabOf(rangertest.Username), "ranger", fmt.Sprintf("url = %q", address)) +
			"resource \"metastore_ranger_role\" \"r\" {\n count = 5\n name = \"r${count.index}\"\n}",
		Check: acctest.Then(func() {
			roles, err := outside.Roles(t.Context())
			r.must(err)
			acctest.Equal(t, "the number of roles", len(roles), 5)
		}),
	})
	stranger, err := reach.Ranger{URL: address}.Client(r.settings(r.keytabOf("ann")))
	r.must(err)
	_, err = stranger.Role(t.Context(), "r0")
	says(t, fmt.Sprint(err), "Ranger answered 40")
}
