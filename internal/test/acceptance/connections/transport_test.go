//go:build connections

package connections_test

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestFramedAndCompact(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	server := testenv.NewMetastore(t, testenv.MetastoreOptions{Line: testenv.Line31, Config: map[string]string{
		"metastore.thrift.framed.transport.enabled": "true", "metastore.thrift.compact.protocol.enabled": "true",
	}})
	lake := lakeOn(t, server, connection.Settings{URIs: []string{server.URI}, Framed: new(true), Compact: new(true)})
	lifecycle(t, lake, example(t, "connections/framed.tf", "hms-1.example.com:9083", server.Addr), "ann")
	check(t, "--uris "+server.URI, 1, "set framed = true", "set compact = true")
}

// mutualTLS stands in for the proxy that must check client certificates, since the metastore asks for none.
func mutualTLS(t *testing.T, files testenv.Certificates, backend string) string {
	config := must(connection.TLS{CAFile: files.CA, CertFile: files.Cert, KeyFile: files.Key}.Config())
	config.ClientCAs, config.ClientAuth = config.RootCAs, tls.RequireAndVerifyClientCert
	listener := must(tls.Listen("tcp", "127.0.0.1:0", config))
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server := must(net.Dial("tcp", backend))
			for _, ends := range [][2]net.Conn{{client, server}, {server, client}} {
				go func() {
					_, _ = io.Copy(ends[0], ends[1])
					_ = ends[0].(interface{ CloseWrite() error }).CloseWrite()
				}()
			}
		}
	}()
	return strings.Replace(listener.Addr().String(), "127.0.0.1", "localhost", 1)
}

func TestClientCertificateAndMistakesAgainstABareServer(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "ann")
	server, files := testenv.SharedMetastore(t), must(testenv.NewCertificates(t.TempDir()))
	proxy := mutualTLS(t, files, server.Addr)
	lake := lakeOn(t, server, connection.Settings{URIs: []string{server.URI}})
	lifecycle(t, lake, example(t, "connections/tls.tf", "hms-1.example.com:9083", proxy, "/etc/pki/lake", filepath.Dir(files.CA)), "ann")
	check(t, "--uris thrift://"+proxy+" --tls-ca-file "+files.CA, 1, "client certificate")

	check(t, "--uris thrift://"+downAddr(t)+","+server.URI, 0, "FAILS", "refused", "answers", "ann, which the server takes on trust")
	check(t, "--uris "+server.URI+" --tls", 1, "does not use TLS")
	check(t, "--uris http://"+server.Addr+"/metastore", 1, "does not speak HTTP")
	check(t, "--uris "+server.URI+" --catalog absent", 1, "cannot read the catalog absent")
	check(t, "--uris thrift://"+named(server)+" --kerberos-keytab "+startRealm(t).keytab, 1, "does not use SASL")
}

func startHTTP(t *testing.T, config map[string]string) *testenv.Metastore {
	config["metastore.server.thrift.transport.mode"] = "http"
	return testenv.NewMetastore(t, testenv.MetastoreOptions{Line: testenv.Line40, Config: config, JVMArgs: must(testenv.LoopbackChannels(t.Context()))})
}

func TestHTTP(t *testing.T) {
	server := startHTTP(t, map[string]string{})
	lake := lakeOn(t, server, connection.Settings{URIs: []string{"http://" + server.Addr + "/metastore"}})
	lifecycle(t, lake, example(t, "connections/http.tf", "hms-1.example.com:9083", server.Addr), "terraform")
	check(t, "--uris "+server.URI, 1, "speaks HTTP")
	check(t, "--uris https://"+server.Addr+"/metastore", 1, "does not use TLS")
	check(t, "--uris http://"+server.Addr+"/elsewhere", 1, "check the URI")
}

func TestJWTOverHTTPS(t *testing.T) {
	dir, key, encode := t.TempDir(), must(rsa.GenerateKey(rand.Reader, 2048)), base64.RawURLEncoding.EncodeToString
	sign := func(expiry time.Time) string {
		text := encode([]byte(`{"alg":"RS256","kid":"test"}`)) + "." + encode(fmt.Appendf(nil, `{"sub":"robot","exp":%d}`, expiry.Unix()))
		sum := sha256.Sum256([]byte(text))
		return text + "." + encode(must(rsa.SignPKCS1v15(nil, key, crypto.SHA256, sum[:])))
	}
	token := sign(time.Now().Add(time.Hour))
	err := testenv.WriteFiles(dir, map[string]string{
		"jwks": fmt.Sprintf(`{"keys":[{"kty":"RSA","kid":"test","alg":"RS256","e":"AQAB","n":%q}]}`, encode(key.N.Bytes())), "token": token + "\n",
	})
	if err != nil {
		t.Fatal(err)
	}
	files := must(testenv.NewCertificates(dir))
	server := startHTTP(t, withTLS(files, map[string]string{"metastore.authentication": "JWT", "metastore.authentication.jwt.jwks.url": "file://" + dir + "/jwks"}))
	uri := "https://" + named(server) + "/metastore"
	lake := lakeOn(t, server, connection.Settings{URIs: []string{uri}, TLS: connection.TLS{CAFile: files.CA}, Auth: connection.Auth{Token: token}})
	block := example(t, "connections/jwt.tf", "hms-1.example.com:9083", named(server), "/etc/pki/lake", dir, "/var/run/secrets/metastore", dir)
	lifecycle(t, lake, block, "robot")
	traceShowsNone(t, strings.Replace(block, `token_file = "`+dir+`/token"`, `token = "`+token+`"`, 1), true, token)

	t.Setenv("METASTORE_TOKEN", sign(time.Now().Add(-time.Hour)))
	check(t, "--uris "+uri+" --tls-ca-file "+files.CA, 1, "HTTP 401", "token and its expiry")
	check(t, "--uris "+strings.Replace(uri, "https", "http", 1), 1, "expects TLS")
}
