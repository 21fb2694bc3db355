package sasl

import (
	"context"
	"errors"
	"fmt"

	"terraform-provider-metastore/internal/transport/kerberos"
)

// QOP is a quality of protection. Its value is its bit in a server's offer, and a greater one is stronger.
type QOP byte

// Auth protects only the login, AuthInt also signs each message, and AuthConf also encrypts it.
const (
	Auth QOP = 1 << iota
	AuthInt
	AuthConf
)

// ParseQOP reads a name as SASL spells it.
func ParseQOP(name string) (QOP, error) {
	for q := Auth; q <= AuthConf; q <<= 1 {
		if name == q.String() {
			return q, nil
		}
	}
	return 0, fmt.Errorf("%q is not auth, auth-int or auth-conf", name)
}

func (q QOP) String() string {
	return map[QOP]string{Auth: "auth", AuthInt: "auth-int", AuthConf: "auth-conf"}[q]
}

// GSSAPI logs in with Kerberos (RFC 4752) to service, a principal that may hold _HOST. It takes the strongest
// protection that the server offers, and fails if that is below least.
func GSSAPI(login *kerberos.Login, service string, least QOP) Mechanism {
	return gssapi{login, service, least}
}

type gssapi struct {
	login   *kerberos.Login
	service string
	least   QOP
}

func (gssapi) name() string { return "GSSAPI" }

func (g gssapi) start(ctx context.Context, host string) (conversation, []byte, error) {
	service := kerberos.ServicePrincipal(g.service, host)
	security, token, err := g.login.Initiate(ctx, service)
	return &gssapiSession{security: security, service: service, least: g.least}, token, err
}

type gssapiSession struct {
	security      *kerberos.SecurityContext
	service       string
	established   bool
	least, chosen QOP
}

func (s *gssapiSession) answer(challenge []byte) ([]byte, error) {
	if !s.established {
		s.established = true
		return nil, s.security.Establish(challenge)
	}
	offer, err := s.security.Unwrap(challenge, false)
	if err != nil {
		return nil, err
	}
	if len(offer) != 4 || QOP(offer[0])&(Auth|AuthInt|AuthConf) == 0 {
		return nil, errors.New("the server offers no known quality of protection")
	}
	for s.chosen = AuthConf; QOP(offer[0])&s.chosen == 0; {
		s.chosen >>= 1
	}
	if s.chosen < s.least {
		return nil, fmt.Errorf("the server offers the protection %s at most, and min_qop is %s: raise the server's hadoop.rpc.protection", s.chosen, s.least)
	}
	// Three bytes give the largest frame that we take. Java's Thrift ignores them, and sends each message as one frame.
	choice := []byte{byte(s.chosen), 0xff, 0xff, 0xff}
	if s.chosen == Auth {
		clear(choice[1:])
	}
	return s.security.Wrap(choice, false)
}

func (s *gssapiSession) done() (Layer, bool) {
	if s.chosen > Auth {
		return s, true
	}
	return nil, s.chosen == Auth
}

func (s *gssapiSession) advice() string {
	return fmt.Sprintf("check that the server runs as the service principal %s with a current keytab, and that its clock agrees with this machine's", s.service)
}

func (s *gssapiSession) Wrap(message []byte) ([]byte, error) {
	return s.security.Wrap(message, s.chosen == AuthConf)
}

func (s *gssapiSession) Unwrap(frame []byte) ([]byte, error) {
	return s.security.Unwrap(frame, s.chosen == AuthConf)
}
