package thriftcodec

import (
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

// header opens a value. Only a list, set or map has more to it than its wire type.
type header struct {
	wire, key, elem thrift.TType
	size            int
}

func isContainer(wire thrift.TType) bool {
	return wire == thrift.LIST || wire == thrift.SET || wire == thrift.MAP
}

func readHeader(ctx context.Context, p thrift.TProtocol, wire thrift.TType) (h header, err error) {
	h.wire = wire
	switch wire {
	case thrift.LIST:
		h.elem, h.size, err = p.ReadListBegin(ctx)
	case thrift.SET:
		h.elem, h.size, err = p.ReadSetBegin(ctx)
	case thrift.MAP:
		h.key, h.elem, h.size, err = p.ReadMapBegin(ctx)
	}
	return h, err
}

// fits reports whether the value can be read into s. The compact protocol gives an empty map no types.
func (h header) fits(s *shape) bool {
	return h.wire == s.wire && (h.size == 0 || h.elem == s.elem.wire && (s.key == nil || h.key == s.key.wire))
}

func (h header) readEnd(ctx context.Context, p thrift.TProtocol) error {
	switch h.wire {
	case thrift.LIST:
		return p.ReadListEnd(ctx)
	case thrift.SET:
		return p.ReadSetEnd(ctx)
	default:
		return p.ReadMapEnd(ctx)
	}
}

func (h header) write(ctx context.Context, p thrift.TProtocol) error {
	switch h.wire {
	case thrift.LIST:
		return p.WriteListBegin(ctx, h.elem, h.size)
	case thrift.SET:
		return p.WriteSetBegin(ctx, h.elem, h.size)
	default:
		return p.WriteMapBegin(ctx, h.key, h.elem, h.size)
	}
}

func (h header) writeEnd(ctx context.Context, p thrift.TProtocol) error {
	switch h.wire {
	case thrift.LIST:
		return p.WriteListEnd(ctx)
	case thrift.SET:
		return p.WriteSetEnd(ctx)
	default:
		return p.WriteMapEnd(ctx)
	}
}

// readFields reads a struct, and calls value to read each field's value.
func readFields(ctx context.Context, p thrift.TProtocol, value func(id int16, wire thrift.TType) error) error {
	if _, err := p.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, wire, id, err := p.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		if wire == thrift.STOP {
			return p.ReadStructEnd(ctx)
		}
		if err := value(id, wire); err != nil {
			return err
		}
		if err := p.ReadFieldEnd(ctx); err != nil {
			return err
		}
	}
}

func writeStruct(ctx context.Context, p thrift.TProtocol, fields func() error) error {
	if err := p.WriteStructBegin(ctx, ""); err != nil {
		return err
	}
	if err := fields(); err != nil {
		return err
	}
	if err := p.WriteFieldStop(ctx); err != nil {
		return err
	}
	return p.WriteStructEnd(ctx)
}

func writeField(ctx context.Context, p thrift.TProtocol, id int16, wire thrift.TType, value func() error) error {
	if err := p.WriteFieldBegin(ctx, "", wire, id); err != nil {
		return err
	}
	if err := value(); err != nil {
		return err
	}
	return p.WriteFieldEnd(ctx)
}
