package hadooprpc

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// Message is an encoded protocol buffer. The With methods append a field, by its number in Hadoop's .proto files.
type Message []byte

// WithInt adds an int32, int64, unsigned number or enum.
func (m Message) WithInt(number protowire.Number, value int64) Message {
	return protowire.AppendVarint(protowire.AppendTag(m, number, protowire.VarintType), uint64(value))
}

// WithBytes adds bytes or a nested message.
func (m Message) WithBytes(number protowire.Number, value []byte) Message {
	return protowire.AppendBytes(protowire.AppendTag(m, number, protowire.BytesType), value)
}

// WithText adds a string.
func (m Message) WithText(number protowire.Number, value string) Message {
	return m.WithBytes(number, []byte(value))
}

// withSigned adds a sint32.
func (m Message) withSigned(number protowire.Number, value int32) Message {
	return m.WithInt(number, int64(protowire.EncodeZigZag(int64(value))))
}

// Fields is a decoded message. A field that is absent reads as zero.
type Fields struct {
	numbers map[protowire.Number]uint64
	chunks  map[protowire.Number][][]byte
}

var errMalformed = errors.New("the reply is not Hadoop's RPC; check that the address has the NameNode's RPC port, such as 8020")

// Decode reads one level of a message.
func Decode(data []byte) (Fields, error) {
	fields := Fields{numbers: map[protowire.Number]uint64{}, chunks: map[protowire.Number][][]byte{}}
	for len(data) > 0 {
		number, kind, size := protowire.ConsumeField(data)
		if size < 0 {
			return fields, errMalformed
		}
		_, _, tagSize := protowire.ConsumeTag(data)
		switch kind {
		case protowire.VarintType:
			fields.numbers[number], _ = protowire.ConsumeVarint(data[tagSize:])
		case protowire.BytesType:
			chunk, _ := protowire.ConsumeBytes(data[tagSize:])
			fields.chunks[number] = append(fields.chunks[number], chunk)
		}
		data = data[size:]
	}
	return fields, nil
}

// Int reads a number, an enum or a bool.
func (f Fields) Int(number protowire.Number) int64 { return int64(f.numbers[number]) }

// Text reads a string.
func (f Fields) Text(number protowire.Number) string { return string(f.bytes(number)) }

// Message reads a nested message.
func (f Fields) Message(number protowire.Number) (Fields, error) { return Decode(f.bytes(number)) }

// Messages reads a repeated nested message.
func (f Fields) Messages(number protowire.Number) ([]Fields, error) {
	messages := make([]Fields, len(f.chunks[number]))
	for i, chunk := range f.chunks[number] {
		var err error
		if messages[i], err = Decode(chunk); err != nil {
			return nil, err
		}
	}
	return messages, nil
}

func (f Fields) bytes(number protowire.Number) []byte {
	chunks := f.chunks[number]
	if len(chunks) == 0 {
		return nil
	}
	return chunks[len(chunks)-1]
}
