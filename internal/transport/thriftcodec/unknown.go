package thriftcodec

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"github.com/apache/thrift/lib/go/thrift"
)

// Unknown, as an exported and untagged field of a struct, keeps each field that the struct does not declare or that
// arrived with another type. Write sends those back, unless the declared field of the same id has since been set.
// An Unknown never changes, so copies of a struct may share it.
type Unknown struct {
	fields []keptField
}

// Equal reports whether both hold the same fields in the same order.
func (u Unknown) Equal(other Unknown) bool { return slices.Equal(u.fields, other.fields) }

func (u Unknown) has(id int16) bool {
	return slices.ContainsFunc(u.fields, func(f keptField) bool { return f.id == id })
}

// keptField holds its value in the binary protocol, whichever protocol brought it.
type keptField struct {
	id    int16
	wire  thrift.TType
	value string
}

var keptConfiguration = &thrift.TConfiguration{MaxMessageSize: MaxMessageSize}

func (f keptField) reader() thrift.TProtocol {
	return thrift.NewTBinaryProtocolConf(&thrift.TMemoryBuffer{Buffer: bytes.NewBufferString(f.value)}, keptConfiguration)
}

// keep reads the rest of the value that h opens.
func (d *decoder) keep(id int16, h header, depth int) (keptField, error) {
	if d.scratch == nil {
		d.scratch = &thrift.TMemoryBuffer{Buffer: new(bytes.Buffer)}
		d.scratchWriter = thrift.NewTBinaryProtocolConf(d.scratch, keptConfiguration)
	}
	d.scratch.Reset()
	err := copier{d.ctx, d.p, d.scratchWriter}.rest(h, depth)
	return keptField{id, h.wire, d.scratch.String()}, err
}

// copier moves a value of any shape from one protocol to another.
type copier struct {
	ctx      context.Context
	from, to thrift.TProtocol
}

func (c copier) value(wire thrift.TType, depth int) error {
	h, err := readHeader(c.ctx, c.from, wire)
	if err != nil {
		return err
	}
	return c.rest(h, depth)
}

func (c copier) rest(h header, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	switch h.wire {
	case thrift.BOOL:
		return copyScalar(c.ctx, c.from.ReadBool, c.to.WriteBool)
	case thrift.BYTE:
		return copyScalar(c.ctx, c.from.ReadByte, c.to.WriteByte)
	case thrift.I16:
		return copyScalar(c.ctx, c.from.ReadI16, c.to.WriteI16)
	case thrift.I32:
		return copyScalar(c.ctx, c.from.ReadI32, c.to.WriteI32)
	case thrift.I64:
		return copyScalar(c.ctx, c.from.ReadI64, c.to.WriteI64)
	case thrift.DOUBLE:
		return copyScalar(c.ctx, c.from.ReadDouble, c.to.WriteDouble)
	case thrift.STRING:
		return copyScalar(c.ctx, c.from.ReadString, c.to.WriteString)
	case thrift.UUID:
		return copyScalar(c.ctx, c.from.ReadUUID, c.to.WriteUUID)
	case thrift.LIST, thrift.SET, thrift.MAP:
		return c.container(h, depth)
	case thrift.STRUCT:
		return writeStruct(c.ctx, c.to, func() error {
			return readFields(c.ctx, c.from, func(id int16, wire thrift.TType) error {
				return writeField(c.ctx, c.to, id, wire, func() error { return c.value(wire, depth+1) })
			})
		})
	default:
		return fmt.Errorf("%d is not a Thrift type", h.wire)
	}
}

func (c copier) container(h header, depth int) error {
	if err := h.write(c.ctx, c.to); err != nil {
		return err
	}
	for range h.size {
		if h.wire == thrift.MAP {
			if err := c.value(h.key, depth+1); err != nil {
				return err
			}
		}
		if err := c.value(h.elem, depth+1); err != nil {
			return err
		}
	}
	if err := h.readEnd(c.ctx, c.from); err != nil {
		return err
	}
	return h.writeEnd(c.ctx, c.to)
}

func copyScalar[T any](ctx context.Context, read func(context.Context) (T, error), write func(context.Context, T) error) error {
	value, err := read(ctx)
	if err != nil {
		return err
	}
	return write(ctx, value)
}
