package thriftcodec_test

import (
	"bytes"
	"context"
	"errors"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/apache/thrift/lib/go/thrift"
	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/transport/thriftcodec"
)

type level int32

type leaf struct {
	Name    string  `thrift:"1"`
	Comment *string `thrift:"2"`
}

type newer struct {
	Flag   *bool                `thrift:"0"`
	Tiny   int8                 `thrift:"1"`
	Short  int16                `thrift:"2"`
	Level  level                `thrift:"3"`
	Long   *int64               `thrift:"4"`
	Ratio  float64              `thrift:"5"`
	Blob   []byte               `thrift:"6"`
	Names  []string             `thrift:"7,set"`
	Leaves []leaf               `thrift:"8"`
	Params map[string]string    `thrift:"9"`
	Nested map[int32][][]bool   `thrift:"10"`
	Leaf   *leaf                `thrift:"11"`
	ByName map[string]olderLeaf `thrift:"300"`
}

type olderLeaf struct {
	Name string `thrift:"1"`
	Rest thriftcodec.Unknown
}

// older lacks most of newer's fields, and has other types for some.
type older struct {
	Tiny   string                `thrift:"1"`
	Leaves []olderLeaf           `thrift:"8"`
	Params map[string]int64      `thrift:"9"`
	Nested map[int32][][]float64 `thrift:"10"`
	Rest   thriftcodec.Unknown
}

type opaque struct{ Rest thriftcodec.Unknown }

var protocols = []thrift.TProtocolFactory{thrift.NewTBinaryProtocolFactoryConf(nil), thrift.NewTCompactProtocolFactoryConf(nil)}

func encode(t rapid.TB, protocol thrift.TProtocolFactory, v any) []byte {
	buffer := thrift.NewTMemoryBuffer()
	if err := thriftcodec.Write(context.Background(), protocol.GetProtocol(buffer), v); err != nil {
		t.Fatal(err)
	}
	return buffer.Bytes()
}

// decode reads from a stream, whose length the protocol cannot see.
func decode(protocol thrift.TProtocolFactory, data []byte, ptr any) error {
	return thriftcodec.Read(context.Background(), protocol.GetProtocol(thrift.NewStreamTransportR(bytes.NewReader(data))), ptr)
}

func convert[T any](t *rapid.T, v any) (out T) {
	protocol := rapid.SampledFrom(protocols).Draw(t, "protocol")
	if err := decode(protocol, encode(t, protocol, v), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func TestValuesSurviveAnOlderReader(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.MakeCustom[newer](rapid.MakeConfig{Types: map[reflect.Type]*rapid.Generator[any]{
			reflect.TypeFor[thriftcodec.Unknown](): rapid.Just(thriftcodec.Unknown{}).AsAny(),
		}}).Draw(t, "value")
		for name, via := range map[string]any{"itself": want, "older": convert[older](t, want), "opaque": convert[opaque](t, &want)} {
			if got := convert[newer](t, via); !reflect.DeepEqual(got, want) {
				t.Fatalf("through %s: got %+v, want %+v", name, got, want)
			}
		}
	})
}

func TestNilIsAbsentAndEmptyIsNot(t *testing.T) {
	type value struct {
		List    []string `thrift:"1"`
		Empty   []string `thrift:"2"`
		Off     *bool    `thrift:"3"`
		Unset   *bool    `thrift:"4"`
		Ignored chan int
	}
	got := encode(t, protocols[0], value{Empty: []string{}, Off: new(false)})
	if want := "\x0f\x00\x02\x0b\x00\x00\x00\x00" + "\x02\x00\x03\x00" + "\x00"; string(got) != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

// {3: map<list<string>, string>{["a"]: "b"}}, as in a table's skew information.
const listKeyedMap = "\x0d\x00\x03\x0f\x0b\x00\x00\x00\x01" + "\x0b\x00\x00\x00\x01\x00\x00\x00\x01a" + "\x00\x00\x00\x01b" + "\x00"

func TestMapWithListKeysIsKeptUntilTheFieldIsSet(t *testing.T) {
	var v struct {
		Number int8 `thrift:"3"`
		Rest   thriftcodec.Unknown
	}
	if err := decode(protocols[0], []byte(listKeyedMap), &v); err != nil {
		t.Fatal(err)
	}
	if got := encode(t, protocols[0], v); string(got) != listKeyedMap {
		t.Errorf("got %q", got)
	}
	v.Number = 7
	if got := encode(t, protocols[0], v); string(got) != "\x03\x00\x03\x07\x00" {
		t.Errorf("got %q", got)
	}
}

func TestClaimedSizesCostNoMemory(t *testing.T) {
	for _, message := range []string{"\x0f\x00\x08\x0c\x05\x00\x00\x00", "\x0b\x00\x06\x05\x00\x00\x00", "\x0d\x00\x09\x0b\x0b\x00\x80\x00\x00"} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		err := decode(protocols[0], []byte(message), new(newer))
		runtime.ReadMemStats(&after)
		if used := after.TotalAlloc - before.TotalAlloc; err == nil || used > 1<<20 {
			t.Errorf("%q: error %v after allocating %d bytes", message, err, used)
		}
	}
}

func TestDepthIsLimited(t *testing.T) {
	type chain struct {
		Next *chain `thrift:"1"`
	}
	for _, into := range []any{new(chain), new(opaque)} {
		if err := decode(protocols[0], bytes.Repeat([]byte("\x0c\x00\x01"), 1000), into); !errors.Is(err, thriftcodec.ErrTooDeep) {
			t.Errorf("%T: %v", into, err)
		}
	}
	loop := new(chain)
	loop.Next = loop
	if err := thriftcodec.Write(t.Context(), protocols[0].GetProtocol(thrift.NewTMemoryBuffer()), loop); !errors.Is(err, thriftcodec.ErrTooDeep) {
		t.Errorf("a cycle: %v", err)
	}
}

func TestBadDeclarations(t *testing.T) {
	for want, v := range map[string]any{
		"has the id of": struct {
			A, B bool `thrift:"1"`
		}{},
		"no Thrift form": struct {
			A uint32 `thrift:"1"`
		}{},
		"must be a field id": struct {
			A string `thrift:"1,set"`
		}{},
		"nil *thriftcodec_test.leaf": struct {
			A []*leaf `thrift:"1"`
		}{[]*leaf{nil}},
	} {
		err := thriftcodec.Write(t.Context(), protocols[0].GetProtocol(thrift.NewTMemoryBuffer()), v)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func FuzzWhatReadsAlsoWritesBack(f *testing.F) {
	f.Add([]byte(listKeyedMap))
	f.Add(encode(f, protocols[1], newer{Leaves: []leaf{{Name: "a"}}, Nested: map[int32][][]bool{1: {{true}}}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, protocol := range protocols {
			_ = decode(protocol, data, new(older))
			var first, second opaque
			if decode(protocol, data, &first) != nil {
				continue
			}
			if err := decode(protocols[0], encode(t, protocols[0], first), &second); err != nil || !first.Rest.Equal(second.Rest) {
				t.Fatalf("got %v (error %v), want %v", second, err, first)
			}
		}
	})
}
