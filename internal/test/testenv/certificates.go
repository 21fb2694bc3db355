package testenv

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"path/filepath"
	"time"

	"software.sslmate.com/src/go-pkcs12"
)

// KeystorePassword opens the stores of [Certificates].
const KeystorePassword = "store-secret"

// Certificates are the files of a private CA, and of one certificate from it for the name localhost that serves both
// a server and a client.
type Certificates struct {
	CA, Cert, Key        string // PEM
	Keystore, Truststore string // PKCS #12, for Java
}

// NewCertificates writes a new CA's files into dir.
func NewCertificates(dir string) (Certificates, error) {
	ca, caKey, err := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "Lake CA"}, IsCA: true, BasicConstraintsValid: true}, nil, nil)
	if err != nil {
		return Certificates{}, err
	}
	cert, key, err := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "localhost"}, DNSNames: []string{"localhost"}}, ca, caKey)
	if err != nil {
		return Certificates{}, err
	}
	keyDER, keyErr := x509.MarshalPKCS8PrivateKey(key)
	keystore, keystoreErr := pkcs12.Legacy.Encode(key, cert, []*x509.Certificate{ca}, KeystorePassword)
	truststore, truststoreErr := pkcs12.Legacy.EncodeTrustStore([]*x509.Certificate{ca}, KeystorePassword)
	files := map[string]string{}
	add := func(name string, content []byte) string {
		files[name] = string(content)
		return filepath.Join(dir, name)
	}
	c := Certificates{
		CA:         add("ca.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: ca.Raw})),
		Cert:       add("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert.Raw})),
		Key:        add("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER})),
		Keystore:   add("keystore.p12", keystore),
		Truststore: add("truststore.p12", truststore),
	}
	return c, errors.Join(keyErr, keystoreErr, truststoreErr, WriteFiles(dir, files))
}

// issue signs template with the issuer's key, or with its own if there is no issuer.
func issue(template, issuer *x509.Certificate, issuerKey *ecdsa.PrivateKey) (*x509.Certificate, *ecdsa.PrivateKey, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	if issuer == nil {
		issuer, issuerKey = template, key
	}
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	der, err := x509.CreateCertificate(rand.Reader, template, issuer, key.Public(), issuerKey)
	if err != nil {
		return nil, nil, err
	}
	cert, err := x509.ParseCertificate(der)
	return cert, key, err
}
