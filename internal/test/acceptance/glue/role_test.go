package glue_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"testing"

	"github.com/hashicorp/terraform-plugin-testing/helper/resource"

	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
)

// moto keeps each account's objects apart, and takes the account from the role that signs a call.
func TestAnAssumedRoleSignsEveryCall(t *testing.T) {
	const role = "arn:aws:iam::210987654321:role/lake"
	moto, _ := url.Parse(gluetest.MotoURL())
	var mutex sync.Mutex
	var logins []string
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mutex.Lock()
		logins = append(logins, r.Header.Get("Authorization"))
		mutex.Unlock()
		httputil.NewSingleHostReverseProxy(moto).ServeHTTP(w, r)
	}))
	defer recorder.Close()
	config := func(block string) string {
		return fmt.Sprintf("provider \"metastore\" {\nglue {\nendpoint = %q\nassume_role {\n%s\n}\n}\n}\n", recorder.URL, block) +
			"resource \"metastore_database\" \"d\" {\nname = \"elsewhere\"\nforce_destroy = true\n}"
	}
	Run(t,
		resource.TestStep{Config: config(""), ExpectError: Says("role_arn", "must be specified")},
		resource.TestStep{Config: config(`role_arn = "lake"`), ExpectError: Says("is not the ARN of a role")},
		resource.TestStep{Config: config(fmt.Sprintf("role_arn = %q\nduration = \"1m\"", role)), ExpectError: Says("from 15m to 12h")},
		resource.TestStep{Config: config(fmt.Sprintf("role_arn = %q\nexternal_id = \"shop\"", role)), Check: Then(func() {
			Equal(t, "the caller's account has it", strings.Contains(fmt.Sprint(gluetest.Moto(t, "GetDatabases", "{}")), "elsewhere"), false)
		})},
	)
	mutex.Lock()
	defer mutex.Unlock()
	Equal(t, "calls signed by the role", strings.Count(strings.Join(logins, "\n"), "Credential=ASIA"), max(1, len(logins)))

	says(t, command(t, 0, "check", "--glue-role-arn", role), "AWS credentials from the role "+role)
	says(t, command(t, 1, "check", "--glue-external-id", "shop"), "but not the role's ARN")
	refusing := httptest.NewServer(http.NotFoundHandler())
	defer refusing.Close()
	t.Setenv("AWS_ENDPOINT_URL_STS", refusing.URL)
	says(t, command(t, 1, "check", "--glue-role-arn", role), "cannot assume the role "+role)
}
