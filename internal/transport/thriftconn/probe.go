package thriftconn

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"

	"terraform-provider-metastore/internal/transport/sasl"
)

// dialect is one way in which a server may talk.
type dialect struct{ tls, sasl, framed, compact bool }

var dialectsWithoutTLS = []dialect{{}, {framed: true}, {compact: true}, {framed: true, compact: true}, {sasl: true}}

const probeTimeout = 5 * time.Second

// probe finds out how a server talks that met our handshake with silence or a hang-up, as Thrift servers do with
// what they cannot read. It pings in each dialect, with no credentials, and returns nil if it learns nothing.
func (d *dialer) probe(ctx context.Context, e Endpoint) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	findings := make(chan error, 2*len(dialectsWithoutTLS))
	for _, guess := range dialectsWithoutTLS {
		for _, guess.tls = range []bool{false, true} {
			go func(guess dialect) { findings <- d.try(ctx, e, guess) }(guess)
		}
	}
	for range cap(findings) {
		if finding := <-findings; finding != nil {
			return misconfigured(finding)
		}
	}
	return nil
}

func (d *dialer) try(ctx context.Context, e Endpoint, guess dialect) error {
	s, err := dial(ctx, e)
	if err != nil {
		return nil
	}
	defer s.close()
	if guess.tls {
		err := s.startTLS(ctx, d.config.TLS, e.Host)
		_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
		if (err == nil || untrusted) && !d.usesTLS(e) {
			return errors.New("the server " + expectsTLS)
		} else if err != nil {
			return nil
		}
	}
	if guess.sasl {
		offered := s.interruptibly(ctx, func() error { return sasl.Detect(s.stream) }) == nil
		if !offered {
			return nil
		}
		return d.differences(e, guess)
	}
	if guess.framed {
		s.stream = &frames{stream: s.stream}
	}
	// A dialer of its own keeps the probe's answer from counting as proof that our settings work.
	c := &conn{dialer: &dialer{config: d.config}, endpoint: e, link: s, compact: guess.compact, replies: bufio.NewReader(nil)}
	if c.ping(ctx) != nil {
		return nil
	}
	return d.differences(e, guess)
}

func (d *dialer) differences(e Endpoint, found dialect) error {
	var causes []string
	for _, setting := range []struct {
		differs bool
		cause   string
	}{
		{e.IsHTTP(), "does not speak HTTP: use a thrift:// URI"},
		{d.usesTLS(e) && !found.tls, "does not use TLS: remove the tls block"},
		{found.sasl && d.config.SASL == nil, expectsSASL},
		{!found.sasl && d.config.SASL != nil, "does not use SASL: remove the kerberos block, or the password"},
		{found.framed && !d.config.Framed, "uses framed transport: set framed = true"},
		{!found.framed && d.config.Framed, "does not use framed transport: set framed = false"},
		{found.compact && !d.config.Compact, "uses the compact protocol: set compact = true"},
		{!found.compact && !found.sasl && d.config.Compact, "does not use the compact protocol: set compact = false"},
	} {
		if setting.differs {
			causes = append(causes, setting.cause)
		}
	}
	if causes == nil {
		return nil
	}
	return errors.New("the server " + strings.Join(causes, "; it "))
}
