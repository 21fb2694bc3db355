package hadooprpc

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"

	"terraform-provider-metastore/internal/transport/sasl"
)

const (
	protocolVersion = 9
	// maxPacketSize is far more than a page of any listing takes.
	maxPacketSize = 16 << 20

	// The call ids of the packets that are not calls. The second is also the byte that asks for SASL.
	contextCallID = -3
	saslCallID    = -33
)

// The states of RpcSaslProto.
const (
	saslSuccess = iota
	saslNegotiate
	saslInitiate
	saslChallenge
	saslResponse
	saslWrap
)

// conn is one connection, which carries one call at a time.
type conn struct {
	socket   net.Conn
	clientID []byte
	// layer is nil unless hadoop.rpc.protection is integrity or privacy.
	layer sasl.Layer
}

// open logs in, and names the protocol that the connection is for.
func (c *conn) open(ctx context.Context, config Config, host string) error {
	preamble := []byte{'h', 'r', 'p', 'c', protocolVersion, 0, 0}
	if config.Kerberos != nil {
		preamble[len(preamble)-1] = saslCallID & 0xff
	}
	if _, err := c.socket.Write(preamble); err != nil {
		return err
	}
	description := Message{}.WithText(3, config.Protocol)
	if config.Kerberos == nil {
		description = description.WithBytes(2, Message{}.WithText(1, config.User))
	} else if err := c.logIn(ctx, config, host); err != nil {
		return err
	}
	return c.send(c.packet(contextCallID, -1, description))
}

// logIn takes only the service's name from the server, which is hdfs on some clusters and nn on others. The host is
// always the one that was dialled, so that another machine cannot pose as the NameNode.
func (c *conn) logIn(ctx context.Context, config Config, host string) error {
	offer, err := c.exchangeSASL(Message{}.WithInt(2, saslNegotiate))
	if err != nil {
		return err
	}
	methods, err := offer.Messages(4)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(methods, func(method Fields) bool { return method.Text(1) == "KERBEROS" })
	if i < 0 {
		return ErrNoKerberos
	}
	method := methods[i]
	chosen := Message{}.WithText(1, method.Text(1)).WithText(2, method.Text(2)).WithText(3, method.Text(3)).WithText(4, method.Text(4))
	next := Message{}.WithInt(2, saslInitiate).WithBytes(4, chosen)
	mechanism := sasl.GSSAPI(config.Kerberos, cmp.Or(config.ServicePrincipal, method.Text(3)+"/_HOST"), sasl.Auth)
	c.layer, err = sasl.Converse(ctx, mechanism, host, func(token []byte, _ bool) ([]byte, bool, error) {
		answer, err := c.exchangeSASL(next.WithBytes(3, token))
		next = Message{}.WithInt(2, saslResponse)
		return answer.bytes(3), answer.Int(2) == saslSuccess, err
	})
	return err
}

func (c *conn) exchangeSASL(message Message) (Fields, error) {
	if err := c.send(c.packet(saslCallID, -1, message)); err != nil {
		return Fields{}, err
	}
	_, answer, err := readReply(c.socket)
	return answer, err
}

// packet frames messages behind an RpcRequestHeaderProto.
func (c *conn) packet(callID, retry int32, messages ...Message) []byte {
	const protocolBuffers, finalPacket = 2, 0
	header := Message{}.WithInt(1, protocolBuffers).WithInt(2, finalPacket).withSigned(3, callID).WithBytes(4, c.clientID).withSigned(5, retry)
	body := protowire.AppendBytes(nil, header)
	for _, message := range messages {
		body = protowire.AppendBytes(body, message)
	}
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(body))), body...)
}

func (c *conn) send(packet []byte) error {
	if c.layer != nil {
		wrapped, err := c.layer.Wrap(packet)
		if err != nil {
			return err
		}
		packet = c.packet(saslCallID, -1, Message{}.WithInt(2, saslWrap).WithBytes(3, wrapped))
	}
	_, err := c.socket.Write(packet)
	return err
}

func (c *conn) receive(callID int32) (Fields, error) {
	var source io.Reader = c.socket
	if c.layer != nil {
		_, envelope, err := readReply(c.socket)
		if err != nil {
			return Fields{}, err
		}
		packet, err := c.layer.Unwrap(envelope.bytes(3))
		if err != nil {
			return Fields{}, err
		}
		source = bytes.NewReader(packet)
	}
	answered, body, err := readReply(source)
	if err == nil && answered != callID {
		return Fields{}, fmt.Errorf("the reply is to call %d, not to call %d", answered, callID)
	}
	return body, err
}

// readReply reads a packet with an RpcResponseHeaderProto and, unless that reports an exception, one message.
func readReply(source io.Reader) (callID int32, body Fields, err error) {
	var size uint32
	if err := binary.Read(source, binary.BigEndian, &size); err != nil {
		return 0, body, err
	}
	if size > maxPacketSize {
		return 0, body, errMalformed
	}
	packet := make([]byte, size)
	if _, err := io.ReadFull(source, packet); err != nil {
		return 0, body, err
	}
	header, rest, err := cutMessage(packet)
	if err != nil {
		return 0, body, err
	}
	if header.Int(2) != 0 {
		return 0, body, newRemoteError(header)
	}
	body, _, err = cutMessage(rest)
	return int32(header.Int(1)), body, err
}

func cutMessage(packet []byte) (Fields, []byte, error) {
	encoded, size := protowire.ConsumeBytes(packet)
	if size < 0 {
		return Fields{}, nil, errMalformed
	}
	fields, err := Decode(encoded)
	return fields, packet[size:], err
}

// keepsConnection reports whether the connection can carry another call after one that ended with err.
func keepsConnection(err error) bool {
	remote, answered := errors.AsType[*RemoteError](err)
	return err == nil || answered && !remote.fatal && !remote.passing()
}
