package thriftconn

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"strings"
	"time"
)

// dialect is one way in which a server without a login may talk.
type dialect struct{ tls, framed, compact bool }

const probeTimeout = 5 * time.Second

// probe finds out how a server talks that met our handshake with silence or a hang-up, as Thrift servers do with
// what they cannot read. It pings in each dialect, with no credentials, and returns nil if it learns nothing.
func (d *dialer) probe(ctx context.Context, e Endpoint) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	const dialects = 8
	findings := make(chan error, dialects)
	for i := range dialects {
		go func() { findings <- d.try(ctx, e, dialect{tls: i&1 != 0, framed: i&2 != 0, compact: i&4 != 0}) }()
	}
	for range dialects {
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
			return errors.New(expectsTLS)
		} else if err != nil {
			return nil
		}
	}
	if guess.framed {
		s.stream = &frames{stream: s.stream}
	}
	// A dialer of its own keeps the probe's answer from counting as proof that our settings work.
	c := &conn{dialer: &dialer{config: d.config}, endpoint: e, link: s, compact: guess.compact, replies: bufio.NewReader(nil)}
	err = c.ping(ctx)
	if errors.Is(err, errExpectsSASL) && guess.tls == d.usesTLS(e) && (d.config.SASL == nil || e.IsHTTP()) {
		return errExpectsSASL
	} else if err != nil {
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
		{d.config.SASL != nil, "does not use SASL: remove the kerberos block, or the password"},
		{found.framed && !d.config.Framed, "uses framed transport: set framed = true"},
		{!found.framed && d.config.Framed, "does not use framed transport: set framed = false"},
		{found.compact && !d.config.Compact, "uses the compact protocol: set compact = true"},
		{!found.compact && d.config.Compact, "does not use the compact protocol: set compact = false"},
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
