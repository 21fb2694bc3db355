package kerberos

import (
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/config"

	"terraform-provider-metastore/internal/test/testenv"
)

func TestProfileAsDistributionsShipIt(t *testing.T) {
	dir := t.TempDir()
	main := "\ufeff# Local settings\nincludedir " + dir + "/conf.d/\nincludedir " + dir + `/gone/
[libdefaults]
	dns_canonicalize_hostname = fallback
	qualify_shortname = ""
	default_realm=LATER.TEST
	dns_lookup_kdc = No
[realms]
	LAKE.TEST =
	{
		kdc = one.lake.test  # the first
		auth_to_local_names = {
			kdc = someone
		}
		kdc = [::1]:750
	}*
[domain_realm]
	.Lake.Test = LAKE.TEST
`
	err := testenv.WriteFiles(dir, map[string]string{
		"krb5.conf":           strings.ReplaceAll(main, "\n", "\r\n"),
		"conf.d/realm.conf":   "[libdefaults]\ndefault_realm = LAKE.TEST\n",
		"conf.d/a.conf.saved": "[libdefaults]\ndefault_realm = OLD.TEST\n",
		"loop.conf":           "include " + dir + "/loop.conf\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	p, err := readProfile(filepath.Join(dir, "krb5.conf"))
	if err != nil {
		t.Fatal(err)
	}
	want := []config.Realm{{Realm: "LAKE.TEST", KDC: []string{"one.lake.test:88", "[::1]:750"}}}
	if !reflect.DeepEqual(p.Realms, want) || p.LibDefaults.DefaultRealm != "LAKE.TEST" || p.LibDefaults.DNSLookupKDC || p.ResolveRealm("a.lake.test") != "LAKE.TEST" {
		t.Errorf("got %+v", p.Config)
	}
	if _, err := readProfile(filepath.Join(dir, "loop.conf")); err == nil || !strings.Contains(err.Error(), "includes itself") {
		t.Errorf("a loop: %v", err)
	}
}
