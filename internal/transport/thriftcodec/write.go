package thriftcodec

import (
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/apache/thrift/lib/go/thrift"
)

// Write encodes v, which is usually a tagged struct or a pointer to one. It does not flush.
func Write(ctx context.Context, p thrift.TProtocol, v any) error {
	if v == nil {
		return errors.New("cannot write nil as Thrift")
	}
	s, err := shapeOf(reflect.TypeOf(v))
	if err != nil {
		return err
	}
	return encoder{ctx, p}.value(s, reflect.ValueOf(v), 1)
}

type encoder struct {
	ctx context.Context
	p   thrift.TProtocol
}

func (e encoder) value(s *shape, v reflect.Value, depth int) error {
	if depth > MaxDepth {
		return ErrTooDeep
	}
	if v.Kind() == reflect.Pointer {
		if v.IsNil() {
			return fmt.Errorf("cannot write a nil %s as Thrift", v.Type())
		}
		v = v.Elem()
	}
	switch s.wire {
	case thrift.BOOL:
		return e.p.WriteBool(e.ctx, v.Bool())
	case thrift.BYTE:
		return e.p.WriteByte(e.ctx, int8(v.Int()))
	case thrift.I16:
		return e.p.WriteI16(e.ctx, int16(v.Int()))
	case thrift.I32:
		if n := v.Int(); n != int64(int32(n)) {
			return fmt.Errorf("%d does not fit a Thrift i32", n)
		}
		return e.p.WriteI32(e.ctx, int32(v.Int()))
	case thrift.I64:
		return e.p.WriteI64(e.ctx, v.Int())
	case thrift.DOUBLE:
		return e.p.WriteDouble(e.ctx, v.Float())
	case thrift.STRING:
		if v.Kind() == reflect.String {
			return e.p.WriteString(e.ctx, v.String())
		}
		return e.p.WriteBinary(e.ctx, v.Bytes())
	case thrift.STRUCT:
		return writeStruct(e.ctx, e.p, func() error { return e.fields(s, v, depth+1) })
	default:
		return e.container(s, v, depth+1)
	}
}

func (e encoder) container(s *shape, v reflect.Value, depth int) error {
	h := header{wire: s.wire, elem: s.elem.wire, size: v.Len()}
	if s.key != nil {
		h.key = s.key.wire
	}
	if err := h.write(e.ctx, e.p); err != nil {
		return err
	}
	for key, elem := range v.Seq2() {
		if s.key != nil {
			if err := e.value(s.key, key, depth); err != nil {
				return err
			}
		}
		if err := e.value(s.elem, elem, depth); err != nil {
			return err
		}
	}
	return h.writeEnd(e.ctx, e.p)
}

func (e encoder) fields(s *shape, v reflect.Value, depth int) error {
	var unknown Unknown
	if s.unknown != nil {
		unknown, _ = reflect.TypeAssert[Unknown](v.FieldByIndex(s.unknown))
	}
	for _, f := range s.fields {
		value := v.Field(f.index)
		if absent(value) || unknown.has(f.id) && value.IsZero() {
			continue
		}
		if err := writeField(e.ctx, e.p, f.id, f.shape.wire, func() error { return e.value(f.shape, value, depth) }); err != nil {
			return fmt.Errorf("%s: %w", f.name, err)
		}
	}
	for _, kept := range unknown.fields {
		if f, declared := s.byID[kept.id]; declared && !v.Field(f.index).IsZero() {
			continue
		}
		from := copier{e.ctx, kept.reader(), e.p}
		if err := writeField(e.ctx, e.p, kept.id, kept.wire, func() error { return from.value(kept.wire, depth) }); err != nil {
			return err
		}
	}
	return nil
}

func absent(v reflect.Value) bool {
	kind := v.Kind()
	return (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil()
}
