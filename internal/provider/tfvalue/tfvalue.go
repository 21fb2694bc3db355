// Package tfvalue converts between Terraform's values and plain attributes.
//
// It works on the protocol's own values, not through the framework's reflection, which would cost a plan of a thousand
// tables more than reading them does, and which cannot treat the attributes of every resource alike.
package tfvalue

import (
	"cmp"
	"fmt"
	"math/big"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-metastore/internal/model/attrs"
)

// Decode reads a configuration, a plan, a state or an identity. It is nil for a null or unknown one.
func Decode(value tftypes.Value) attrs.Object {
	object, _ := decode(value).(attrs.Object)
	return object
}

func decode(value tftypes.Value) any {
	switch {
	case !value.IsKnown():
		return attrs.Unknown
	case value.IsNull():
		return nil
	}
	switch value.Type().(type) {
	case tftypes.List:
		return attrs.Convert(as[[]tftypes.Value](value), decode)
	case tftypes.Set:
		// In a fixed order, equal sets are equal lists.
		elements := attrs.Convert(as[[]tftypes.Value](value), decode)
		slices.SortFunc(elements, func(a, b any) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
		return elements
	case tftypes.Map, tftypes.Object:
		entries := attrs.Object{}
		for name, entry := range as[map[string]tftypes.Value](value) {
			entries[name] = decode(entry)
		}
		return entries
	}
	switch {
	case value.Type().Is(tftypes.String):
		return as[string](value)
	case value.Type().Is(tftypes.Bool):
		return as[bool](value)
	}
	whole, _ := new(as[big.Float](value)).Int64()
	return whole
}

func as[T any](value tftypes.Value) (converted T) {
	if err := value.As(&converted); err != nil {
		panic(err)
	}
	return converted
}

// Encode makes a value of an object type. An attribute that is left out is null. One that the type lacks is a mistake
// in the program, and panics.
func Encode(objectType tftypes.Type, object attrs.Object) tftypes.Value {
	return encode(objectType, object)
}

func encode(valueType tftypes.Type, value any) tftypes.Value {
	if value == nil {
		return tftypes.NewValue(valueType, nil)
	}
	if value == attrs.Unknown {
		return tftypes.NewValue(valueType, tftypes.UnknownValue)
	}
	entries := map[string]tftypes.Value{}
	switch t := valueType.(type) {
	case tftypes.List:
		return encodeElements(t, t.ElementType, value)
	case tftypes.Set:
		return encodeElements(t, t.ElementType, value)
	case tftypes.Map:
		for key, entry := range value.(attrs.Object) {
			entries[key] = encode(t.ElementType, entry)
		}
	case tftypes.Object:
		for name, attributeType := range t.AttributeTypes {
			entries[name] = encode(attributeType, value.(attrs.Object)[name])
		}
		for name := range value.(attrs.Object) {
			if t.AttributeTypes[name] == nil {
				panic("the schema has no attribute " + name)
			}
		}
	default:
		return tftypes.NewValue(valueType, value)
	}
	return tftypes.NewValue(valueType, entries)
}

func encodeElements(listType, elementType tftypes.Type, list any) tftypes.Value {
	return tftypes.NewValue(listType, attrs.Convert(list.([]any), func(element any) tftypes.Value { return encode(elementType, element) }))
}

// Complete gives the object every attribute of the type, at any depth, with null for those that it lacks.
func Complete(objectType tftypes.Type, object attrs.Object) attrs.Object {
	return Decode(Encode(objectType, object))
}
