package thriftcodec

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/thrift/lib/go/thrift"
)

var errOtherType = errors.New("the Thrift container holds another type than the one declared")

// Read fills what ptr points to. Fields that the message lacks keep their values. Containers grow as their elements
// arrive, so a size that the message merely claims costs no memory.
func Read(ctx context.Context, p thrift.TProtocol, ptr any) error {
	v := reflect.ValueOf(ptr)
	if v.Kind() != reflect.Pointer || v.IsNil() {
		return fmt.Errorf("cannot read Thrift into %T: it needs a pointer that is not nil", ptr)
	}
	s, err := shapeOf(v.Type().Elem())
	if err != nil {
		return err
	}
	return (&decoder{ctx: ctx, p: p}).value(s, v.Elem(), 1)
}

type decoder struct {
	ctx           context.Context
	p             thrift.TProtocol
	scratch       *thrift.TMemoryBuffer
	scratchWriter thrift.TProtocol
}

func (d *decoder) value(s *shape, v reflect.Value, depth int) error {
	h, err := readHeader(d.ctx, d.p, s.wire)
	if err != nil {
		return err
	}
	if !h.fits(s) {
		return errOtherType
	}
	return d.rest(h, s, v, depth)
}

func (d *decoder) rest(h header, s *shape, v reflect.Value, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	switch s.wire {
	case thrift.STRUCT:
		return d.structure(s, v, depth)
	case thrift.LIST, thrift.SET:
		return d.list(h, s, v, depth)
	case thrift.MAP:
		return d.mapping(h, s, v, depth)
	default:
		return d.scalar(s.wire, v)
	}
}

func (d *decoder) scalar(wire thrift.TType, v reflect.Value) error {
	switch wire {
	case thrift.BOOL:
		b, err := d.p.ReadBool(d.ctx)
		v.SetBool(b)
		return err
	case thrift.BYTE:
		return readInt(d.ctx, d.p.ReadByte, v)
	case thrift.I16:
		return readInt(d.ctx, d.p.ReadI16, v)
	case thrift.I32:
		return readInt(d.ctx, d.p.ReadI32, v)
	case thrift.I64:
		return readInt(d.ctx, d.p.ReadI64, v)
	case thrift.DOUBLE:
		f, err := d.p.ReadDouble(d.ctx)
		v.SetFloat(f)
		return err
	default:
		text, err := d.p.ReadString(d.ctx)
		if v.Kind() == reflect.String {
			v.SetString(text)
		} else {
			v.SetBytes([]byte(text))
		}
		return err
	}
}

func readInt[T int8 | int16 | int32 | int64](ctx context.Context, read func(context.Context) (T, error), v reflect.Value) error {
	n, err := read(ctx)
	v.SetInt(int64(n))
	return err
}

func (d *decoder) list(h header, s *shape, v reflect.Value, depth int) error {
	v.Set(reflect.MakeSlice(v.Type(), 0, 0))
	for i := range h.size {
		v.Grow(1)
		v.SetLen(i + 1)
		if err := d.value(s.elem, v.Index(i), depth+1); err != nil {
			return err
		}
	}
	return h.readEnd(d.ctx, d.p)
}

func (d *decoder) mapping(h header, s *shape, v reflect.Value, depth int) error {
	v.Set(reflect.MakeMap(v.Type()))
	key, elem := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for range h.size {
		if err := d.value(s.key, key, depth+1); err != nil {
			return err
		}
		elem.SetZero()
		if err := d.value(s.elem, elem, depth+1); err != nil {
			return err
		}
		v.SetMapIndex(key, elem)
	}
	return h.readEnd(d.ctx, d.p)
}

func (d *decoder) structure(s *shape, v reflect.Value, depth int) error {
	var unknown Unknown
	err := readFields(d.ctx, d.p, func(id int16, wire thrift.TType) error {
		h, err := readHeader(d.ctx, d.p, wire)
		if err != nil {
			return err
		}
		f, declared := s.byID[id]
		fits := declared && h.fits(f.shape)
		if fits && !isContainer(h.elem) {
			return d.rest(h, f.shape, v.Field(f.index), depth+1)
		}
		kept, err := d.keep(id, h, depth+1)
		if err != nil {
			return err
		}
		if fits {
			// The inner types of nested containers show only part way through, so these are read from the copy.
			err := (&decoder{ctx: d.ctx, p: kept.reader()}).value(f.shape, v.Field(f.index), depth+1)
			if !errors.Is(err, errOtherType) {
				return err
			}
			v.Field(f.index).SetZero()
		}
		if s.unknown != nil {
			unknown.fields = append(unknown.fields, kept)
		}
		return nil
	})
	if s.unknown != nil {
		*v.FieldByIndex(s.unknown).Addr().Interface().(*Unknown) = unknown
	}
	return err
}
