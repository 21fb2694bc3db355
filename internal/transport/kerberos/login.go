// Package kerberos keeps one Kerberos login alive, and proves it to services through GSS-API or SPNEGO.
package kerberos

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/jcmturner/gokrb5/v8/client"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// Credentials say who logs in, and how: with the keytab or the password if one is set, or else from the ticket cache.
type Credentials struct {
	// Principal defaults to the one in the keytab or cache, and its realm to krb5.conf's default.
	Principal string
	// Keytab and Cache are paths. Cache defaults to KRB5CCNAME, then to krb5.conf's choice, then to /tmp/krb5cc_UID.
	Keytab, Cache string
	// KeytabBase64 stands in for Keytab where there are no files.
	KeytabBase64 string
	Password     string
	// Config is the path of krb5.conf. It defaults to KRB5_CONFIG, then to /etc/krb5.conf.
	Config string
}

// Login gets tickets when they are first needed, and new ones before they expire. It is safe for concurrent use.
type Login struct {
	credentials Credentials

	mu       sync.Mutex
	identity *identity
	granting ticket
	services map[string]ticket
	renewal  *time.Timer
	// badPassword is the KDC's refusal. It is final, because each further try would count towards a lockout.
	badPassword error
}

// NewLogin reads no file and opens no connection.
func NewLogin(credentials Credentials) *Login {
	return &Login{credentials: credentials, services: map[string]ticket{}}
}

// Principal returns the name that logs in, as user@REALM. It reads files, but does not ask the KDC.
func (l *Login) Principal() (string, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.identify(); err != nil {
		return "", err
	}
	return l.identity.String(), nil
}

func (l *Login) identify() (err error) {
	if l.identity == nil {
		l.identity, err = l.credentials.load()
	}
	return err
}

// ServicePrincipal puts host in the place of _HOST, as Hadoop does.
func ServicePrincipal(pattern, host string) string {
	return strings.Replace(pattern, "/_HOST", "/"+strings.ToLower(strings.TrimSuffix(host, ".")), 1)
}

type ticket struct {
	messages.Ticket
	key                     types.EncryptionKey
	obtained, end, renewEnd time.Time
}

func newTicket(reply messages.KDCRepFields) ticket {
	part := reply.DecryptedEncPart
	return ticket{reply.Ticket, part.Key, time.Now(), part.EndTime, part.RenewTill}
}

// stale is when the ticket is due for replacement: half way through the life that it had left when we got it.
func (t ticket) stale() time.Time { return t.obtained.Add(t.end.Sub(t.obtained) / 2) }

// serviceTicket leaves the exchange to finish by itself if ctx ends, because the library takes no context.
func (l *Login) serviceTicket(ctx context.Context, service string) (*client.Client, ticket, error) {
	var t ticket
	done := make(chan error, 1)
	go func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		err := l.refreshService(service)
		t = l.services[service]
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, ticket{}, fmt.Errorf("%w: %s", ErrUnreachable, context.Cause(ctx).Error())
	case err := <-done:
		if err != nil {
			return nil, ticket{}, err
		}
		return l.identity.client, t, nil
	}
}

func (l *Login) refreshService(service string) error {
	if time.Now().Before(l.services[service].stale()) {
		return nil
	}
	if err := l.identify(); err != nil {
		return err
	}
	err := l.refreshGranting()
	if err == nil {
		var fresh ticket
		if fresh, err = l.identity.requestService(l.granting, service); err == nil {
			l.services[service] = fresh
		}
	}
	if errors.Is(err, ErrUnreachable) && time.Now().Before(l.services[service].end) {
		return nil
	}
	return err
}

func (l *Login) refreshGranting() error {
	switch {
	case time.Now().Before(l.granting.stale()):
		return nil
	case l.identity.cache != "":
		return l.refreshFromCache()
	case l.badPassword != nil:
		return l.badPassword
	}
	fresh, err := l.identity.logIn()
	if err == nil {
		l.granting = fresh
	} else if l.credentials.Password != "" && !errors.Is(err, ErrUnreachable) {
		l.badPassword = err
	}
	return err
}

// refreshFromCache takes a newer ticket from the cache if kinit has left one, and otherwise renews the one in hand.
// Only a live ticket can be renewed, so a timer does this even while no new connection needs one.
func (l *Login) refreshFromCache() error {
	owner, cached, err := readCache(l.identity.cache)
	if err == nil && owner == l.identity.String() && cached.end.After(l.granting.end) {
		l.granting = cached
	} else if now := time.Now(); now.Before(l.granting.end) && l.granting.end.Before(l.granting.renewEnd) {
		if renewed, err := l.identity.renew(l.granting); err == nil {
			l.granting = renewed
		}
	}
	left := time.Until(l.granting.end)
	if left <= 0 {
		if err != nil {
			return err
		}
		return fmt.Errorf("the Kerberos ticket of %s in %s expired at %s: run kinit, or use a keytab",
			l.identity, l.identity.cache, l.granting.end.UTC().Format(time.RFC3339))
	}
	if l.renewal != nil {
		l.renewal.Stop()
	}
	l.renewal = time.AfterFunc(max(left/2, time.Second), func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		_ = l.refreshFromCache() // The next connection reports a failure.
	})
	return nil
}
