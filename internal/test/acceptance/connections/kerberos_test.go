//go:build connections

package connections_test

import (
	"maps"
	"path/filepath"
	"testing"

	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/transport/kerberos"
)

const (
	kerberosPassword = "kerberos-secret"
	plainPassword    = "plain-secret"
)

// realm has the user terraform and the service hive/localhost.
type realm struct {
	*testenv.KDC
	keytab, serverKeytab string
}

func startRealm(t *testing.T) realm {
	kdc := must(testenv.StartKDC(t.Context()))
	t.Cleanup(kdc.Stop)
	t.Setenv("KRB5_CONFIG", kdc.Config)
	return realm{kdc, must(kdc.AddPrincipal(t.Context(), "terraform", "-pw", kerberosPassword)), must(kdc.AddPrincipal(t.Context(), "hive/localhost"))}
}

func (r realm) metastore(t *testing.T, line, protection string, more map[string]string) *testenv.Metastore {
	config := map[string]string{
		"hadoop.security.authentication":      "kerberos",
		"hadoop.rpc.protection":               protection,
		"hive.metastore.sasl.enabled":         "true",
		"hive.metastore.kerberos.principal":   "hive/localhost@" + testenv.Realm,
		"hive.metastore.kerberos.keytab.file": r.serverKeytab,
	}
	maps.Copy(config, more)
	return testenv.NewMetastore(t, testenv.MetastoreOptions{Line: line, Config: config, JVMArgs: []string{r.JVMArg()}})
}

func (r realm) settings(server *testenv.Metastore) connection.Settings {
	return connection.Settings{URIs: []string{"thrift://" + named(server)}, Kerberos: connection.Kerberos{Credentials: kerberos.Credentials{Keytab: r.keytab}}}
}

func TestKerberosWithPrivacy(t *testing.T) {
	r := startRealm(t)
	server := r.metastore(t, testenv.Line31, "privacy", nil)
	lifecycle(t, lakeOn(t, server, r.settings(server)), example(t, "connections/kerberos_keytab.tf", "hms-1.example.com:9083", downAddr(t),
		"hms-2.example.com:9083", named(server), "EXAMPLE.COM", testenv.Realm, "/etc/security/terraform.keytab", r.keytab), "terraform")

	uri := "--uris thrift://" + named(server)
	keytab := uri + " --kerberos-keytab " + r.keytab
	must(r.AddPrincipal(t.Context(), "other/localhost"))
	check(t, keytab, 0, "Hive Metastore 3", "terraform@LAKE.TEST, with Kerberos", "Locks supported", "Events none recorded")
	check(t, uri, 1, "expects a SASL login")
	check(t, uri+" --tls", 1, "does not use TLS")
	check(t, keytab+" --kerberos-service-principal hvie/_HOST", 1, "hvie/localhost", "does not know this service principal")
	check(t, keytab+" --kerberos-service-principal other/_HOST", 1, "check that the server runs as the service principal other/localhost")
	t.Setenv("METASTORE_PASSWORD", plainPassword)
	check(t, uri, 1, "it takes no passwords")
}

func TestKerberosWithIntegrity(t *testing.T) {
	r := startRealm(t)
	server := r.metastore(t, testenv.Line23, "integrity", nil)
	t.Setenv("KRB5CCNAME", "FILE:"+must(r.Kinit(t.Context(), "terraform", r.keytab)))
	lifecycle(t, lakeOn(t, server, r.settings(server)), example(t, "connections/kerberos_cache.tf", "hms-1.example.com:9083", named(server)), "terraform")

	dir := t.TempDir()
	site := testenv.SiteXML(map[string]string{
		"hive.metastore.uris": "thrift://" + named(server), "hive.metastore.sasl.enabled": "true", "hive.metastore.kerberos.principal": "hive/_HOST@" + testenv.Realm,
	})
	if err := testenv.WriteFiles(dir, map[string]string{"hive-site.xml": site}); err != nil {
		t.Fatal(err)
	}
	lifecycle(t, lakeOn(t, server, r.settings(server)), example(t, "connections/hive_site.tf", "/etc/hive/conf", dir), "terraform")
	check(t, "--hive-site "+filepath.Join(dir, "hive-site.xml"), 0, "Hive Metastore 2", "Events recorded")
	check(t, "--hive-site "+filepath.Join(dir, "hive-site.xml")+" --kerberos-min-qop auth-conf", 1, "offers the protection auth-int at most")
}

func withTLS(files testenv.Certificates, config map[string]string) map[string]string {
	maps.Copy(config, map[string]string{
		"metastore.use.SSL": "true", "metastore.keystore.path": files.Keystore,
		"metastore.keystore.password": testenv.KeystorePassword, "metastore.keystore.type": "PKCS12",
		// Over HTTP, 4.0.1 does not start without this.
		"metastore.keymanagerfactory.algorithm": "SunX509",
	})
	return config
}

func TestKerberosAndPasswordUnderTLS(t *testing.T) {
	r, files := startRealm(t), must(testenv.NewCertificates(t.TempDir()))
	server := r.metastore(t, testenv.Line40, "authentication", withTLS(files, map[string]string{
		"metastore.authentication": "CONFIG", "metastore.authentication.config.username": "terraform", "metastore.authentication.config.password": plainPassword,
	}))
	outside := r.settings(server)
	outside.TLS.CAFile = files.CA
	replacements := []string{
		"hms-1.example.com:9083", named(server), "metastore.example.com", "localhost", "EXAMPLE.COM", testenv.Realm, "/etc/pki/lake", filepath.Dir(files.CA),
	}
	uri := "--uris thrift://" + named(server)
	check(t, uri+" --kerberos-keytab "+r.keytab, 1, "expects TLS")
	check(t, uri+" --tls", 1, "unknown CA")
	check(t, "--uris "+server.URI+" --tls-ca-file "+files.CA, 1, "is for another name")
	check(t, uri+" --tls-ca-file "+files.CA, 1, "expects a SASL login")

	t.Run("password", func(t *testing.T) {
		block := example(t, "connections/password.tf", replacements...)
		t.Setenv("TF_VAR_metastore_password", plainPassword)
		lifecycle(t, lakeOn(t, server, outside), block, "terraform")
		traceShowsNone(t, block, true, plainPassword)
		t.Setenv("TF_VAR_metastore_password", "wrong-secret")
		traceShowsNone(t, block, false, "wrong-secret")
		t.Setenv("METASTORE_PASSWORD", "wrong-secret")
		check(t, uri+" --user terraform --tls-ca-file "+files.CA, 1, "refused the PLAIN login", "check the user")
	})
	t.Run("Kerberos", func(t *testing.T) {
		lake, block := lakeOn(t, server, outside), example(t, "connections/kerberos_password.tf", replacements...)
		t.Setenv("METASTORE_KERBEROS_PASSWORD", kerberosPassword)
		lifecycle(t, lake, block, "terraform")
		traceShowsNone(t, block, true, kerberosPassword)
	})
}
