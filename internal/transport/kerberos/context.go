package kerberos

import (
	"context"
	"crypto/hmac"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/spnego"
	"github.com/jcmturner/gokrb5/v8/types"
)

// SecurityContext is the client's side of a GSS-API context with mutual authentication (RFC 4121).
type SecurityContext struct {
	authenticator  types.Authenticator
	key            types.EncryptionKey
	cipher         etype.EType
	keyFlag        byte
	sent, received uint64
}

// Initiate returns a context and its first token. The service's answer goes to Establish.
func (l *Login) Initiate(ctx context.Context, service string) (*SecurityContext, []byte, error) {
	client, t, err := l.serviceTicket(ctx, service)
	if err != nil {
		return nil, nil, err
	}
	wanted := []int{gssapi.ContextFlagMutual, gssapi.ContextFlagSequence, gssapi.ContextFlagInteg, gssapi.ContextFlagConf}
	token, err := spnego.NewKRB5TokenAPREQ(client, t.Ticket, t.key, wanted, []int{flags.APOptionMutualRequired})
	if err != nil {
		return nil, nil, err
	}
	// The library keeps only the encrypted form of the time and sequence number that it chose.
	if err := token.APReq.DecryptAuthenticator(t.key); err != nil {
		return nil, nil, err
	}
	encoded, err := token.Marshal()
	return &SecurityContext{authenticator: token.APReq.Authenticator, key: t.key}, encoded, err
}

// Establish checks the service's proof that it holds the key of the principal that we asked for.
func (c *SecurityContext) Establish(answer []byte) (err error) {
	var proof messages.EncAPRepPart
	readProof := func(answer []byte) error {
		var token spnego.KRB5Token
		if err := token.Unmarshal(answer); err != nil {
			return err
		}
		plain, err := crypto.DecryptEncPart(token.APRep.EncPart, c.key, keyusage.AP_REP_ENCPART)
		if err != nil {
			return err
		}
		return proof.Unmarshal(plain)
	}
	if !parses(readProof, answer) || !proof.CTime.Equal(c.authenticator.CTime) || proof.Cusec != c.authenticator.Cusec {
		return errors.New("the server did not prove that it is the service principal")
	}
	if len(proof.Subkey.KeyValue) > 0 {
		c.key, c.keyFlag = proof.Subkey, flagAcceptorSubkey
	}
	if !slices.Contains(sessionKeyTypes, c.key.KeyType) {
		return fmt.Errorf("the session key has the encryption type %d, but only AES is supported", c.key.KeyType)
	}
	c.sent, c.received = uint64(uint32(c.authenticator.SeqNumber)), uint64(uint32(proof.SequenceNumber))
	c.cipher, err = crypto.GetEtype(c.key.KeyType)
	return err
}

const (
	headerSize = 16

	flagFromAcceptor   = 1
	flagSealed         = 2
	flagAcceptorSubkey = 4
)

// wrapHeader has no rotation count, which is how it is signed.
func wrapHeader(tokenFlags byte, extra uint16, sequence uint64) []byte {
	return binary.BigEndian.AppendUint64([]byte{5, 4, tokenFlags, 0xff, byte(extra >> 8), byte(extra), 0, 0}, sequence)
}

// Wrap signs a message, and encrypts it too if seal is set.
func (c *SecurityContext) Wrap(message []byte, seal bool) ([]byte, error) {
	sequence := c.sent
	c.sent++
	if seal {
		header := wrapHeader(c.keyFlag|flagSealed, 0, sequence)
		_, sealed, err := c.cipher.EncryptMessage(c.key.KeyValue, slices.Concat(message, header), keyusage.GSSAPI_INITIATOR_SEAL)
		return append(header, sealed...), err
	}
	signed := slices.Concat(message, wrapHeader(c.keyFlag, 0, sequence))
	checksum, err := c.cipher.GetChecksumHash(c.key.KeyValue, signed, keyusage.GSSAPI_INITIATOR_SEAL)
	return slices.Concat(wrapHeader(c.keyFlag, uint16(len(checksum)), sequence), message, checksum), err
}

var errTampered = errors.New("a message from the server fails its Kerberos integrity check")

// Unwrap checks the service's next message and returns its content. If sealed is set, it must have been encrypted.
func (c *SecurityContext) Unwrap(token []byte, sealed bool) ([]byte, error) {
	if len(token) <= headerSize {
		return nil, errTampered
	}
	tokenFlags := c.keyFlag | flagFromAcceptor | token[2]&flagSealed
	if sealed {
		tokenFlags |= flagSealed
	}
	extra := binary.BigEndian.Uint16(token[4:])
	header := wrapHeader(tokenFlags, extra, c.received)
	if !slices.Equal(token[:6], header[:6]) || !slices.Equal(token[8:headerSize], header[8:]) {
		return nil, errTampered
	}
	body := token[headerSize:]
	rotation := int(binary.BigEndian.Uint16(token[6:])) % len(body)
	body = slices.Concat(body[rotation:], body[:rotation])

	var message []byte
	var intact bool
	if tokenFlags&flagSealed != 0 {
		message, intact = c.unseal(body, header, int(extra))
	} else if end := len(body) - int(extra); end >= 0 {
		message = body[:end]
		signed := slices.Concat(message, wrapHeader(tokenFlags, 0, c.received))
		checksum, err := c.cipher.GetChecksumHash(c.key.KeyValue, signed, keyusage.GSSAPI_ACCEPTOR_SEAL)
		intact = err == nil && hmac.Equal(checksum, body[end:])
	}
	if !intact {
		return nil, errTampered
	}
	c.received++
	return message, nil
}

func (c *SecurityContext) unseal(body, header []byte, filler int) (message []byte, intact bool) {
	if len(body) < c.cipher.GetConfounderByteSize()+filler+headerSize+c.cipher.GetHMACBitLength()/8 {
		return nil, false
	}
	plain, err := c.cipher.DecryptMessage(c.key.KeyValue, body, keyusage.GSSAPI_ACCEPTOR_SEAL)
	if err != nil {
		return nil, false
	}
	end := len(plain) - headerSize
	return plain[:end-filler], slices.Equal(plain[end:], header)
}
