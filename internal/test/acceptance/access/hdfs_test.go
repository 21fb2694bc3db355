//go:build access

package access_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	"terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/testenv"
)

// webHDFS calls the active NameNode as any other client would.
type webHDFS struct {
	*testenv.HDFS
	t *testing.T
}

func (h webHDFS) call(method, user, pathAndQuery string) (int, string) {
	request, err := http.NewRequestWithContext(h.t.Context(), method, h.Active+"/webhdfs/v1"+pathAndQuery+"&user.name="+user, http.NoBody)
	if err != nil {
		h.t.Fatal(err)
	}
	request.Header.Set("X-XSRF-Header", "true")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		h.t.Fatal(err)
	}
	defer func() { _ = response.Body.Close() }()
	body, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(body)
}

func (h webHDFS) put(pathAndQuery string) {
	if status, body := h.call(http.MethodPut, testenv.HDFSSuperuser, pathAndQuery); status != http.StatusOK {
		h.t.Fatal(body)
	}
}

func TestPathACL(t *testing.T) {
	t.Parallel()
	hdfs := webHDFS{testenv.StartHDFS(t, nil), t}
	call, put := hdfs.call, hdfs.put
	const shop = "/warehouse/shop.db"
	listers := func(path string, want ...string) {
		t.Helper()
		var got []string
		for _, user := range []string{"ann", "bob"} {
			if status, _ := call(http.MethodGet, user, path+"?op=LISTSTATUS"); status == http.StatusOK {
				got = append(got, user)
			}
		}
		acctest.Equal(t, "who may list "+path, got, want)
	}
	put("/warehouse?op=MKDIRS&permission=755")
	put(shop + "?op=MKDIRS&permission=700")
	listers(shop)
	put(shop + "?op=MODIFYACLENTRIES&aclspec=user:bob:r-x")

	provider := fmt.Sprintf("provider \"metastore\" {\n hdfs {\n urls = [%q, %q]\n user = %q\n nameservice = %q\n }\n}\n",
		hdfs.URLs[0], hdfs.URLs[1], testenv.HDFSSuperuser, testenv.HDFSNameservice)
	_, example, _ := strings.Cut(examples(t, "resources/metastore_path_acl"), "}\n")
	config := provider + strings.Replace(example, "metastore_database.shop.location", `"hdfs://lake`+shop+`/"`, 1)
	var heard warnings
	heard.run(t,
		resource.TestStep{Config: strings.Replace(config, "hdfs://lake", "hdfs://other", 1), PlanOnly: true, ExpectError: acctest.Says(`nameservice = "other"`)},
		resource.TestStep{
			Config:           config + examples(t, "data-sources/metastore_path_acl"),
			ConfigPlanChecks: acctest.BeforeApply(heard.say(t, "will be replaced", "user:bob:r-x")),
			Check: resource.ComposeTestCheckFunc(resource.TestCheckResourceAttr("data.metastore_path_acl.warehouse", "mode", "755"), acctest.Then(func() {
				listers(shop, "ann")
				put(shop + "/orders?op=MKDIRS&permission=770")
				listers(shop+"/orders", "ann")
			})),
		},
		imports("metastore_path_acl.shop", shop),
		resource.TestStep{
			PreConfig: func() {
				put(shop + "?op=SETPERMISSION&permission=700")
				put(shop + "?op=SETOWNER&group=ops")
				listers(shop)
				hdfs.Failover(t)
			},
			Config:           config,
			ConfigPlanChecks: acctest.BeforeApply(acctest.Updates("metastore_path_acl.shop.acl", "metastore_path_acl.shop.group")),
			Check:            acctest.Then(func() { listers(shop, "ann") }),
		},
		resource.TestStep{
			Config: strings.NewReplacer(`default_acl = ["group:analysts:r-x"]`, "", `owner = "hive"`, "").Replace(config),
			Check: acctest.Then(func() {
				_, status := call(http.MethodGet, testenv.HDFSSuperuser, shop+"?op=GETACLSTATUS")
				acctest.Equal(t, "whether "+status+" keeps the owner alone", strings.Contains(status, `"hive"`) && !strings.Contains(status, "default:"), true)
			}),
		},
	)
	listers(shop)
	_, status := call(http.MethodGet, testenv.HDFSSuperuser, shop+"?op=GETFILESTATUS")
	acctest.Equal(t, "whether "+status+" has the mode and no ACL", strings.Contains(status, `"770"`) && !strings.Contains(status, "aclBit"), true)

	acctest.Run(t, resource.TestStep{
		Config:           provider + "import {\n to = metastore_path_acl.only_mode\n id = \"" + shop + "\"\n}\nresource \"metastore_path_acl\" \"only_mode\" {\n path = \"" + shop + "\"\n mode = \"0770\"\n}",
		ConfigPlanChecks: acctest.BeforeApply(acctest.NoChanges()),
	})
}
