package kerberos

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/jcmturner/gokrb5/v8/iana/nametype"
	"github.com/jcmturner/gokrb5/v8/krberror"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// ErrUnreachable means that no KDC answered. Every other failure of a login lasts until something is corrected.
var ErrUnreachable = errors.New("cannot reach a Kerberos KDC")

func grantingService(realm string) types.PrincipalName {
	return types.NewPrincipalName(nametype.KRB_NT_SRV_INST, "krbtgt/"+realm)
}

func (id *identity) logIn() (ticket, error) {
	request, err := messages.NewASReqForTGT(id.realm, id.client.Config, id.client.Credentials.CName())
	if err != nil {
		return ticket{}, err
	}
	reply, err := id.client.ASExchange(id.realm, request, 0)
	if err != nil {
		return ticket{}, fmt.Errorf("cannot log in to Kerberos as %s: %w", id, explain(err))
	}
	return newTicket(reply.KDCRepFields), nil
}

func (id *identity) renew(granting ticket) (ticket, error) {
	return id.request(granting, grantingService(id.realm), id.realm, true)
}

// requestService reaches a service in another realm through that realm's direct trust in ours.
func (id *identity) requestService(granting ticket, service string) (t ticket, err error) {
	name, realm := types.ParseSPNString(service)
	realm = cmp.Or(realm, id.client.Config.ResolveRealm(name.NameString[len(name.NameString)-1]), id.realm)
	if realm != id.realm {
		if granting, err = id.request(granting, grantingService(realm), id.realm, false); err != nil {
			return ticket{}, err
		}
	}
	return id.request(granting, name, realm, false)
}

func (id *identity) request(granting ticket, service types.PrincipalName, realm string, renewal bool) (ticket, error) {
	_, reply, err := id.client.TGSREQGenerateAndExchange(service, realm, granting.Ticket, granting.key, renewal)
	if err != nil {
		return ticket{}, fmt.Errorf("%s cannot get a Kerberos ticket for %s@%s: %w", id, service.PrincipalNameString(), realm, explain(err))
	}
	return newTicket(reply.KDCRepFields), nil
}

const (
	clocksDiffer = "the clock skew between this machine and the KDC is too great: set the clocks right"
	wrongSecret  = "the password is wrong, or the keytab is out of date"
	noKDC        = "krb5.conf names no KDC for the realm: check its [realms] section and the realm's letter case"
)

// causes are found by their words, because the library turns the KDC's error codes into text.
var causes = []struct{ words, cause string }{
	{"KDC_ERR_C_PRINCIPAL_UNKNOWN", "the KDC does not know this principal"},
	{"KDC_ERR_S_PRINCIPAL_UNKNOWN", "the KDC does not know this service principal: check it, and that the URI has the host's full name where it uses _HOST"},
	{"KRB_AP_ERR_SKEW", clocksDiffer},
	{"KRB_AP_ERR_TKT_NYV", clocksDiffer},
	{"KDC_ERR_NEVER_VALID", clocksDiffer},
	{"clock skew", clocksDiffer},
	{"KRB_AP_ERR_TKT_EXPIRED", "the ticket has expired: run kinit, or use a keytab"},
	{"KDC_ERR_CLIENT_REVOKED", "the account is locked or disabled"},
	{"KDC_ERR_KEY_EXPIRED", "the password has expired"},
	{"KDC_ERR_ETYPE_NOSUPP", "the account has no AES key in common with the KDC"},
	{"KDC_ERR_PREAUTH_FAILED", wrongSecret},
	{"error decrypting AS_REP", wrongSecret},
	{"no KDCs defined", noKDC},
	{"any defined KDCs", noKDC},
}

func explain(err error) error {
	failure, _ := errors.AsType[krberror.Krberror](err)
	if len(failure.EText) == 0 {
		return err
	}
	innermost := failure.EText[len(failure.EText)-1]
	if _, fromKDC, found := strings.Cut(innermost, "KRB Error: "); found {
		innermost = fromKDC
	}
	for _, known := range causes {
		if strings.Contains(innermost, known.words) {
			return fmt.Errorf("%s (%s)", known.cause, innermost)
		}
	}
	if failure.RootCause == krberror.NetworkingError {
		return fmt.Errorf("%w (%s)", ErrUnreachable, innermost)
	}
	return errors.New(innermost)
}
