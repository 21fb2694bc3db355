package connection

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"

	"terraform-provider-metastore/internal/transport/thriftconn"
)

// siteChoices are the properties that bear on other settings rather than fill one.
type siteChoices struct {
	uris                                       []string
	sasl                                       *bool
	clientMode, serverMode, path, authMode     string
	discovery, zookeeperPort, namespace, login string
}

func (s *Settings) fillFromSite() error {
	file, err := readSite(s.HiveSite)
	if err != nil {
		return err
	}
	c := siteChoices{uris: s.URIs}
	// Each property has the metastore's spelling, which wins, and Hive's: "hive." before it, unless given here.
	for _, property := range []struct {
		name, hiveName string
		target         any
	}{
		{"metastore.thrift.uris", "hive.metastore.uris", &c.uris},
		{"metastore.catalog.default", "", &s.Catalog},
		{"metastore.client.socket.timeout", "", &s.Timeout},
		{"metastore.thrift.framed.transport.enabled", "", &s.Framed},
		{"metastore.thrift.compact.protocol.enabled", "", &s.Compact},
		{"metastore.use.SSL", "", &s.TLS.Enabled},
		{"metastore.truststore.path", "", &s.TLS.truststore},
		{"metastore.truststore.password", "", &s.TLS.truststorePassword},
		{"metastore.sasl.enabled", "", &c.sasl},
		{"metastore.kerberos.principal", "", &s.Kerberos.ServicePrincipal},
		{"metastore.client.auth.mode", "", &c.authMode},
		{"metastore.client.plain.username", "", &c.login},
		{"metastore.client.thrift.transport.mode", "", &c.clientMode},
		{"metastore.server.thrift.transport.mode", "", &c.serverMode},
		{"metastore.client.thrift.http.path", "", &c.path},
		{"metastore.server.thrift.http.path", "", &c.path},
		{"metastore.service.discovery.mode", "", &c.discovery},
		{"metastore.zookeeper.client.port", "hive.zookeeper.client.port", &c.zookeeperPort},
		{"metastore.zookeeper.namespace", "hive.zookeeper.namespace", &c.namespace},
	} {
		for _, name := range []string{property.name, cmp.Or(property.hiveName, "hive."+property.name)} {
			if err := file.fill(property.target, name); err != nil {
				return fmt.Errorf("%s in %s: %w", name, s.HiveSite, err)
			}
		}
	}
	if err := s.chooseLogin(c); err != nil || len(s.URIs) > 0 {
		return err
	}
	return s.chooseURIs(c)
}

func (s *site) fill(target any, name string) error {
	if !isUnset(target) {
		return nil
	}
	value, err := s.expand(name)
	// Hive reads a timeout of zero as none, which would let a call hang for ever.
	if err != nil || value == "" || strings.HasSuffix(name, ".timeout") && strings.TrimSuffix(value, "s") == "0" {
		return err
	}
	return assign(target, value)
}

func (s *Settings) chooseLogin(c siteChoices) error {
	if s.Kerberos.Enabled == nil && s.Auth == (Auth{}) {
		s.Kerberos.Enabled = c.sasl
	}
	if s.UsesKerberos() {
		return nil
	}
	s.User = cmp.Or(s.User, c.login)
	if s.Auth != (Auth{}) {
		return nil
	}
	switch strings.ToUpper(c.authMode) {
	case "PLAIN":
		return errors.New("the file asks for a login with a password: set the auth block's password, or METASTORE_PASSWORD")
	case "JWT":
		if s.Auth.Token = os.Getenv("HMS_JWT"); s.Auth.Token == "" {
			return errors.New("the file asks for a login with a JWT: set the auth block's token, METASTORE_TOKEN or HMS_JWT")
		}
	}
	return nil
}

// chooseURIs spells out as URIs what Hive keeps in separate properties.
func (s *Settings) chooseURIs(c siteChoices) error {
	var httpPath string
	if strings.EqualFold(cmp.Or(c.clientMode, c.serverMode), "http") {
		httpPath = "/" + cmp.Or(strings.Trim(c.path, "/*"), "metastore")
	}
	for _, uri := range c.uris {
		if strings.EqualFold(c.discovery, "zookeeper") {
			uri, s.discoveredPath = c.zookeeperURI(uri), httpPath
		}
		e, err := thriftconn.ParseURI(uri)
		if err != nil {
			return fmt.Errorf("%s: %w", s.HiveSite, err)
		}
		if httpPath != "" && e.Scheme != "zookeeper" {
			uri = httpURI(e.Address(), httpPath, isOn(s.TLS.Enabled) || e.Scheme == "https")
		}
		s.URIs = append(s.URIs, uri)
	}
	return nil
}

func (c siteChoices) zookeeperURI(member string) string {
	if _, _, err := net.SplitHostPort(member); err != nil && c.zookeeperPort != "" {
		member += ":" + c.zookeeperPort
	}
	return "zookeeper://" + strings.TrimPrefix(member, "thrift://") + "/" + cmp.Or(strings.Trim(c.namespace, "/"), defaultNamespace)
}
