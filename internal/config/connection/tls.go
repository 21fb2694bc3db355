package connection

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"regexp"

	"github.com/pavlo-v-chernykh/keystore-go/v4"
	"software.sslmate.com/src/go-pkcs12"

	"terraform-provider-metastore/internal/config/settingfile"
)

// TLS says whom to trust and which certificate to show, each as a PEM file or as PEM text. Resolve enables it if any
// of its fields is set.
type TLS struct {
	Enabled                   *bool
	CAFile, CertFile, KeyFile string
	CAPEM, CertPEM, KeyPEM    string
	ServerName                string
	InsecureSkipVerify        *bool

	// truststore is a Java one that hive_site names. It counts only if no CA is set.
	truststore, truststorePassword string
}

// Config reads the certificates. Without a CA, it trusts the system's.
func (t TLS) Config() (*tls.Config, error) {
	ca, caErr := readPEM("ca", t.CAFile, t.CAPEM)
	cert, certErr := readPEM("cert", t.CertFile, t.CertPEM)
	key, keyErr := readPEM("key", t.KeyFile, t.KeyPEM)
	err := cmp.Or(caErr, certErr, keyErr)
	if err != nil {
		return nil, err
	}
	config := &tls.Config{ServerName: t.ServerName, InsecureSkipVerify: isOn(t.InsecureSkipVerify)} //nolint:gosec // Only when the user asks.
	if ca != nil {
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(ca) {
			return nil, fmt.Errorf("%s holds no PEM certificate: convert DER with openssl x509 -inform der, or a Java truststore with keytool -list -rfc", cmp.Or(t.CAFile, "ca_pem"))
		}
	} else if t.truststore != "" && !config.InsecureSkipVerify {
		if config.RootCAs, err = readTruststore(t.truststore, t.truststorePassword); err != nil {
			return nil, fmt.Errorf("cannot read the truststore %s that hive_site names (%w): export it with keytool -list -rfc, and set ca_file", t.truststore, err)
		}
	}
	switch {
	case (cert == nil) != (key == nil):
		return nil, errors.New("a client certificate and its key must be set together")
	case bytes.Contains(key, []byte("ENCRYPTED")):
		return nil, errors.New("the client key has a passphrase: remove it with openssl pkey")
	case cert != nil:
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return nil, fmt.Errorf("cannot use the client certificate and key: %w", err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	return config, nil
}

// lineBreak takes in the indentation that PEM gains in a heredoc or a YAML file.
var lineBreak = regexp.MustCompile(`\s*(^|[\r\n])\s*`)

func readPEM(setting, path, text string) (pem []byte, err error) {
	switch {
	case path == "" && text == "":
		return nil, nil
	case path != "" && text != "":
		return nil, fmt.Errorf("both %s_file and %[1]s_pem are set: keep one", setting)
	case lineBreak.ReplaceAllString(path, "") != path || len(path) > 1024:
		// The error from opening it would quote what may be a key.
		return nil, fmt.Errorf("%s_file must be a path: give the content as %[1]s_pem", setting)
	case path != "":
		if text, err = settingfile.ReadText(path); err != nil {
			return nil, fmt.Errorf("%s_file: %w", setting, err)
		}
	}
	return []byte(lineBreak.ReplaceAllString(text, "\n")), nil
}

func readTruststore(path, password string) (*x509.CertPool, error) {
	data, err := settingfile.Read(path)
	if err != nil {
		return nil, err
	}
	decode := pkcs12.DecodeTrustStore
	if bytes.HasPrefix(data, []byte("\xfe\xed\xfe\xed")) {
		decode = decodeJKS
	}
	certificates, err := decode(data, password)
	pool := x509.NewCertPool()
	for _, certificate := range certificates {
		pool.AddCert(certificate)
	}
	return pool, err
}

func decodeJKS(data []byte, password string) (certificates []*x509.Certificate, err error) {
	store := keystore.New()
	if err := store.Load(bytes.NewReader(data), []byte(password)); err != nil {
		return nil, fmt.Errorf("the password may be missing or wrong: %w", err)
	}
	for _, alias := range store.Aliases() {
		entry, _ := store.GetTrustedCertificateEntry(alias)
		// As with PEM, one odd entry among a system's hundreds does not spoil the rest.
		if certificate, err := x509.ParseCertificate(entry.Certificate.Content); err == nil {
			certificates = append(certificates, certificate)
		}
	}
	return certificates, nil
}
