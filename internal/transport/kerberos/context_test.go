package kerberos

import (
	"bytes"
	"slices"
	"testing"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"
	"pgregory.net/rapid"
)

// Real servers cover the usual tokens. Other acceptors rotate and pad theirs, which RFC 4121 allows.
func TestUnwrapTakesAnyRotationAndNoDamage(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		cipher, _ := crypto.GetEtype(rapid.SampledFrom(sessionKeyTypes[:2]).Draw(t, "key type"))
		key := bytes.Repeat([]byte{7}, cipher.GetKeyByteSize())
		c := SecurityContext{cipher: cipher, key: types.EncryptionKey{KeyValue: key}, received: rapid.Uint64().Draw(t, "sequence")}
		message, sealed := rapid.SliceOf(rapid.Byte()).Draw(t, "message"), rapid.Bool().Draw(t, "sealed")

		var header, body []byte
		if sealed {
			filler := rapid.Uint16Max(20).Draw(t, "filler")
			header = wrapHeader(flagFromAcceptor|flagSealed, filler, c.received)
			_, body, _ = cipher.EncryptMessage(key, slices.Concat(message, make([]byte, filler), header), keyusage.GSSAPI_ACCEPTOR_SEAL)
		} else {
			checksum, _ := cipher.GetChecksumHash(key, slices.Concat(message, wrapHeader(flagFromAcceptor, 0, c.received)), keyusage.GSSAPI_ACCEPTOR_SEAL)
			header, body = wrapHeader(flagFromAcceptor, uint16(len(checksum)), c.received), slices.Concat(message, checksum)
		}
		header[7] = rapid.Byte().Draw(t, "rotation")
		cut := len(body) - int(header[7])%len(body)
		token := slices.Concat(header, body[cut:], body[:cut])

		damaged := slices.Clone(token)
		damaged[rapid.IntRange(0, len(token)-1).Draw(t, "place")] ^= 1
		for _, bad := range [][]byte{damaged, token[:rapid.IntRange(0, len(token)-1).Draw(t, "length")]} {
			// A rotation by a multiple of the length is no damage.
			trial := c
			if got, err := trial.Unwrap(bad, sealed); err == nil && (bytes.Equal(bad[6:8], token[6:8]) || !bytes.Equal(got, message)) {
				t.Fatalf("accepted %x", bad)
			}
		}
		if _, err := c.Unwrap(token, true); (err == nil) != sealed {
			t.Fatalf("with encryption required: %v", err)
		} else if sealed {
			c.received--
		}
		if got, err := c.Unwrap(token, sealed); err != nil || !bytes.Equal(got, message) {
			t.Fatalf("got %x, error %v", got, err)
		}
		if _, err := c.Unwrap(token, sealed); err == nil {
			t.Fatal("accepted a replay")
		}
	})
}
