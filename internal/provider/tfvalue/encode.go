package tfvalue

import (
	"reflect"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Values are the Go values of an object's attributes. An attribute that is left out is null.
type Values map[string]any

// Encode makes a Terraform value of the type from a string, bool, int or int64, a slice or map of such values, Values,
// a pointer to any of them, or a tftypes.Value. A nil pointer, slice or map is null. It panics on a mismatch.
func Encode(valueType tftypes.Type, value any) tftypes.Value {
	if encoded, ok := value.(tftypes.Value); ok {
		return encoded
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if !v.IsValid() || (v.Kind() == reflect.Slice || v.Kind() == reflect.Map) && v.IsNil() {
		return Null(valueType)
	}
	switch t := valueType.(type) {
	case tftypes.List:
		return tftypes.NewValue(t, encodeElements(t.ElementType, v))
	case tftypes.Set:
		return tftypes.NewValue(t, encodeElements(t.ElementType, v))
	case tftypes.Map:
		entries := make(map[string]tftypes.Value, v.Len())
		for key, entry := range v.Seq2() {
			entries[key.String()] = Encode(t.ElementType, entry.Interface())
		}
		return tftypes.NewValue(t, entries)
	case tftypes.Object:
		values := v.Interface().(Values) // A mismatch panics by contract.
		attributes := make(map[string]tftypes.Value, len(t.AttributeTypes))
		for name, attributeType := range t.AttributeTypes {
			attributes[name] = Encode(attributeType, values[name])
		}
		return tftypes.NewValue(t, attributes)
	}
	if v.Kind() == reflect.String {
		return tftypes.NewValue(valueType, v.String())
	}
	return tftypes.NewValue(valueType, v.Interface())
}

func encodeElements(elementType tftypes.Type, slice reflect.Value) []tftypes.Value {
	elements := make([]tftypes.Value, slice.Len())
	for i := range elements {
		elements[i] = Encode(elementType, slice.Index(i).Interface())
	}
	return elements
}

// Null is the null value of the type.
func Null(valueType tftypes.Type) tftypes.Value { return tftypes.NewValue(valueType, nil) }

// Unknown is a value of the type that is known only after the apply.
func Unknown(valueType tftypes.Type) tftypes.Value {
	return tftypes.NewValue(valueType, tftypes.UnknownValue)
}

// Set gives an attribute that the object has a new value of the same type.
func (o Object) Set(name string, value any) { o[name] = Encode(o[name].Type(), value) }

// List converts each element, and is never nil, so that an empty input encodes as an empty list.
func List[T any](elements []T, convert func(T) Values) []Values {
	list := make([]Values, len(elements))
	for i, element := range elements {
		list[i] = convert(element)
	}
	return list
}

// NonEmpty is nil for an empty text, which then encodes as null.
func NonEmpty(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
