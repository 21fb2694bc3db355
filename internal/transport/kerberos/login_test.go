//go:build servers

package kerberos_test

import (
	"encoding/base64"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jcmturner/goidentity/v6"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/jcmturner/gokrb5/v8/service"
	"github.com/jcmturner/gokrb5/v8/spnego"

	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/transport/kerberos"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// realm is a real KDC, and a web server that answers with the name of whoever logged in.
type realm struct {
	*testenv.KDC
	url string
}

func startRealm(t *testing.T) realm {
	t.Parallel()
	kdc := must(testenv.StartKDC(t.Context()))
	t.Cleanup(kdc.Stop)
	keys := must(keytab.Load(must(kdc.AddPrincipal(t.Context(), "HTTP/127.0.0.1"))))
	web := httptest.NewServer(spnego.SPNEGOKRB5Authenticate(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.WriteString(w, goidentity.FromHTTPRequestContext(r).UserName())
	}), keys, service.DecodePAC(false)))
	t.Cleanup(web.Close)
	return realm{kdc, web.URL}
}

func (r realm) login(c kerberos.Credentials) *kerberos.Login {
	c.Config = r.Config
	return kerberos.NewLogin(c)
}

func (r realm) wantUser(t *testing.T, login *kerberos.Login, want string) {
	t.Helper()
	client := http.Client{Transport: login.RoundTripper(new(http.Transport), "")}
	response, err := client.Get(r.url)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got := string(must(io.ReadAll(response.Body))); got != want {
		t.Fatalf("the server saw %q, want %q", got, want)
	}
}

func wantError(t *testing.T, login *kerberos.Login, service, cause string) error {
	t.Helper()
	_, _, err := login.Initiate(t.Context(), service)
	if err == nil || !strings.Contains(err.Error(), cause) {
		t.Fatalf("got %v, want %q", err, cause)
	}
	return err
}

func write(t *testing.T, content []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestEachKindOfCredentials(t *testing.T) {
	r := startRealm(t)
	ann := must(r.AddPrincipal(t.Context(), "ann", "-pw", "sésame ouvre"))
	cache := must(r.Kinit(t.Context(), "ann", ann))
	for _, credentials := range []kerberos.Credentials{
		{Keytab: ann},
		{Principal: "ann", KeytabBase64: base64.StdEncoding.EncodeToString(must(os.ReadFile(ann))) + "\n"},
		{Principal: "ann@" + testenv.Realm, Password: "sésame ouvre"},
		{Cache: "FILE:" + cache},
	} {
		r.wantUser(t, r.login(credentials), "ann")
	}
	for _, keyType := range []string{"aes128-cts-hmac-sha1-96", "aes256-cts-hmac-sha384-192"} {
		r.wantUser(t, r.login(kerberos.Credentials{Keytab: must(r.AddPrincipal(t.Context(), keyType, "-e", keyType+":normal"))}), keyType)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	r := startRealm(t)
	ann := must(r.AddPrincipal(t.Context(), "ann", "-pw", "right"))
	cache := must(r.Kinit(t.Context(), "ann", ann))
	rotated := must(r.AddPrincipal(t.Context(), "bob"))
	if err := r.Admin(t.Context(), "change_password", "-randkey", "bob"); err != nil {
		t.Fatal(err)
	}
	for cause, credentials := range map[string]kerberos.Credentials{
		"the password is wrong":            {Principal: "ann", Password: "wrong"},
		"keytab is out of date":            {Keytab: rotated},
		"does not know this principal":     {Principal: "eve", Password: "right"},
		"the realm's letter case":          {Principal: "ann@lake.test", Password: "right"},
		`it has keys for ["ann@LAKE.TEST"`: {Principal: "eve", Keytab: ann},
		"belongs to ann@LAKE.TEST":         {Principal: "eve", Cache: cache},
		"is not a keytab":                  {Keytab: write(t, must(os.ReadFile(ann))[:60])},
		"is not a ticket cache":            {Cache: ann},
		"or is damaged: run kinit":         {Cache: write(t, must(os.ReadFile(cache))[:150])},
		"is not a file":                    {Cache: "KEYRING:persistent:1000"},
		"cannot read the ticket cache":     {Cache: cache + ".missing"},
	} {
		if err := wantError(t, r.login(credentials), "HTTP/127.0.0.1", cause); errors.Is(err, kerberos.ErrUnreachable) {
			t.Errorf("%v counts as passing", err)
		}
	}
	_ = wantError(t, r.login(kerberos.Credentials{Keytab: ann}), "hive/elsewhere", "does not know this service principal")
	// The clock in the bubble stands in the year 2000.
	synctest.Test(t, func(t *testing.T) {
		_ = wantError(t, r.login(kerberos.Credentials{Keytab: ann}), "HTTP/127.0.0.1", "clock skew")
	})

	unreachable := r.login(kerberos.Credentials{Keytab: ann})
	must(unreachable.Principal())
	r.Stop()
	if err := wantError(t, unreachable, "HTTP/127.0.0.1", "KDC"); !errors.Is(err, kerberos.ErrUnreachable) {
		t.Errorf("%v counts as lasting", err)
	}
}

func TestLoginsOutliveTheirTickets(t *testing.T) {
	const life = 10 * time.Second
	r := startRealm(t)
	logins, keytabs := map[string]*kerberos.Login{}, map[string]string{}
	for _, name := range []string{"keytab", "renewable", "kinit", "expired"} {
		options := []string{"-maxlife", life.String(), "-allow_renewable"}
		if name == "renewable" {
			options = options[:2]
		}
		keytabs[name] = must(r.AddPrincipal(t.Context(), name, options...))
		credentials := kerberos.Credentials{Keytab: keytabs[name]}
		if name != "keytab" {
			credentials = kerberos.Credentials{Cache: must(r.Kinit(t.Context(), name, keytabs[name], "-r", "1h"))}
		}
		logins[name] = r.login(credentials)
		r.wantUser(t, logins[name], name)
	}
	time.Sleep(life + time.Second)
	must(r.Kinit(t.Context(), "kinit", keytabs["kinit"]))
	// A service not asked for before needs a live ticket-granting ticket.
	must(r.AddPrincipal(t.Context(), "hive/later"))
	for _, name := range []string{"keytab", "renewable", "kinit"} {
		if _, _, err := logins[name].Initiate(t.Context(), "hive/later"); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	_ = wantError(t, logins["expired"], "hive/later", "expired at")
}
