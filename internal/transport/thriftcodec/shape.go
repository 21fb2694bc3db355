// Package thriftcodec reads and writes tagged Go structs in any Thrift protocol. Unlike generated code it tells null
// from empty and keeps the fields that it does not know, so an object survives a read and a write intact.
//
// A field is tagged with its id, as in `thrift:"1"`, or `thrift:"3,set"` for a slice, or a map's slices, sent as a set. It may
// be a bool, an int8 to int64, a float64, a string, a []byte, a slice, a map with scalar keys, a struct, or a pointer to one
// of those. A nil pointer, slice or map is absent; every other value is written. Untagged fields are ignored.
package thriftcodec

import (
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/apache/thrift/lib/go/thrift"
)

const (
	// MaxDepth is the deepest nesting of structs and containers that Read and Write accept.
	MaxDepth = 64
	// MaxMessageSize is the size in bytes of the largest message. The codec sees no bytes, so transports enforce it.
	MaxMessageSize = 256 << 20
)

// ErrTooDeep reports nesting beyond MaxDepth.
var ErrTooDeep = fmt.Errorf("the Thrift value nests deeper than %d levels", MaxDepth)

// shape is how one Go type travels. A pointer has the shape of what it points to.
type shape struct {
	wire      thrift.TType
	key, elem *shape
	fields    []field
	byID      map[int16]field
	unknown   []int // index path of the struct's Unknown field, or nil
}

type field struct {
	id    int16
	index int
	name  string
	shape *shape
}

var (
	shapes      sync.Map // reflect.Type to *shape
	unknownType = reflect.TypeFor[Unknown]()
	scalars     = map[reflect.Kind]thrift.TType{
		reflect.Bool: thrift.BOOL, reflect.Int8: thrift.BYTE, reflect.Int16: thrift.I16, reflect.Int32: thrift.I32,
		reflect.Int: thrift.I32, reflect.Int64: thrift.I64, reflect.Float64: thrift.DOUBLE, reflect.String: thrift.STRING,
	}
)

func shapeOf(t reflect.Type) (*shape, error) {
	if cached, ok := shapes.Load(t); ok {
		return cached.(*shape), nil
	}
	s, err := compiler{}.compile(t)
	if err == nil {
		shapes.Store(t, s)
	}
	return s, err
}

// compiler holds the structs seen so far, so that a type may refer to itself.
type compiler map[reflect.Type]*shape

func (c compiler) compile(t reflect.Type) (*shape, error) {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if wire, ok := scalars[t.Kind()]; ok {
		return &shape{wire: wire}, nil
	}
	switch t.Kind() {
	case reflect.Struct:
		return c.compileStruct(t)
	case reflect.Slice:
		if t.Elem().Kind() == reflect.Uint8 {
			return &shape{wire: thrift.STRING}, nil
		}
		elem, err := c.compile(t.Elem())
		return &shape{wire: thrift.LIST, elem: elem}, err
	case reflect.Map:
		if key, ok := scalars[t.Key().Kind()]; ok {
			elem, err := c.compile(t.Elem())
			return &shape{wire: thrift.MAP, key: &shape{wire: key}, elem: elem}, err
		}
	}
	return nil, fmt.Errorf("type %s has no Thrift form", t)
}

func (c compiler) compileStruct(t reflect.Type) (*shape, error) {
	if s, ok := c[t]; ok {
		return s, nil
	}
	s := &shape{wire: thrift.STRUCT, byID: map[int16]field{}}
	c[t] = s
	for i := range t.NumField() {
		declared := t.Field(i)
		tag, tagged := declared.Tag.Lookup("thrift")
		if !tagged && declared.Type != unknownType {
			continue
		}
		name := t.Name() + "." + declared.Name
		if !declared.IsExported() {
			return nil, fmt.Errorf("field %s must be exported", name)
		}
		if !tagged {
			s.unknown = declared.Index
			continue
		}
		f, err := c.compileField(declared.Type, tag)
		if err != nil {
			return nil, fmt.Errorf("field %s: %w", name, err)
		}
		if other, taken := s.byID[f.id]; taken {
			return nil, fmt.Errorf("field %s has the id of %s", name, other.name)
		}
		f.index, f.name = i, name
		s.fields = append(s.fields, f)
		s.byID[f.id] = f
	}
	return s, nil
}

func (c compiler) compileField(t reflect.Type, tag string) (field, error) {
	s, err := c.compile(t)
	if err != nil {
		return field{}, err
	}
	number, isSet := strings.CutSuffix(tag, ",set")
	id, err := strconv.ParseInt(number, 10, 16)
	slice := s
	if s.wire == thrift.MAP {
		slice = s.elem
	}
	if err != nil || isSet && slice.wire != thrift.LIST {
		return field{}, fmt.Errorf(`tag %q must be a field id, which on a slice ",set" may follow`, tag)
	}
	if isSet {
		slice.wire = thrift.SET
	}
	return field{id: int16(id), shape: s}, nil
}
