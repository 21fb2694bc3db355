package sasl

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Plain sends a user and password as they are (RFC 4616), so it belongs under TLS.
func Plain(user, password string) Mechanism { return &plain{user, password} }

type plain struct{ user, password string }

func (*plain) name() string { return "PLAIN" }

func (p *plain) start(context.Context, string) (conversation, []byte, error) {
	if strings.ContainsRune(p.user+p.password, 0) {
		return nil, nil, errors.New("a user or password cannot hold a NUL character")
	}
	return p, []byte("\x00" + p.user + "\x00" + p.password), nil
}

func (*plain) answer([]byte) ([]byte, error) { return nil, errors.New("PLAIN has no second step") }

func (*plain) done() (Layer, bool) { return nil, true }

func (p *plain) advice() string { return fmt.Sprintf("check the user %q and the password", p.user) }
