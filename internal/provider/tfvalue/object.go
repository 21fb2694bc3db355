// Package tfvalue converts between Terraform's values and plain Go ones.
//
// It works on the protocol's own values, not through the framework's reflection, which would cost a plan of a thousand
// tables more than reading them does, and which cannot treat the attributes of every resource alike.
package tfvalue

import (
	"math/big"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Object is a configuration, plan or state, or an object nested in one, by attribute. Its getters read a missing, null
// or unknown value as nil or zero. It shares memory with the value that it came from: clone it before changing it.
type Object map[string]tftypes.Value

// ObjectOf is nil for a null or unknown value.
func ObjectOf(value tftypes.Value) Object {
	return deref(as[map[string]tftypes.Value](value))
}

// Value is the object as a value of its type.
func (o Object) Value(objectType tftypes.Type) tftypes.Value {
	return tftypes.NewValue(objectType, map[string]tftypes.Value(o))
}

// String is nil unless the attribute has a value.
func (o Object) String(name string) *string { return as[string](o[name]) }

// Text is the attribute's value, or empty.
func (o Object) Text(name string) string { return deref(o.String(name)) }

// Bool is nil unless the attribute has a value.
func (o Object) Bool(name string) *bool { return as[bool](o[name]) }

// Flag is the attribute's value, or false.
func (o Object) Flag(name string) bool { return deref(o.Bool(name)) }

// Int is the attribute's value, or 0.
func (o Object) Int(name string) int64 {
	number := as[big.Float](o[name])
	if number == nil {
		return 0
	}
	whole, _ := number.Int64()
	return whole
}

// Strings reads a list or set. A null or unknown element is empty, so that positions hold.
func (o Object) Strings(name string) []string {
	return each(o[name], func(element tftypes.Value) string { return deref(as[string](element)) })
}

// Objects reads a list or set. A null or unknown element is nil, so that positions hold.
func (o Object) Objects(name string) []Object { return each(o[name], ObjectOf) }

// Map reads a map of strings, without its null and unknown entries.
func (o Object) Map(name string) map[string]string {
	entries := ObjectOf(o[name])
	if entries == nil {
		return nil
	}
	texts := make(map[string]string, len(entries))
	for key := range entries {
		if text := entries.String(key); text != nil {
			texts[key] = *text
		}
	}
	return texts
}

// KnownAt reports whether the value at a path of attribute names, map keys and list positions is wholly known.
func (o Object) KnownAt(path ...any) bool {
	name, _ := path[0].(string)
	value := o[name]
	for _, step := range path[1:] {
		if !value.IsKnown() || value.IsNull() {
			break
		}
		switch step := step.(type) {
		case int:
			value = deref(as[[]tftypes.Value](value))[step]
		case string:
			value = ObjectOf(value)[step]
		}
	}
	return value.IsFullyKnown()
}

// as panics if the value has another type, which only a mistake in a schema can cause.
func as[T any](value tftypes.Value) *T {
	if value.Type() == nil || value.IsNull() || !value.IsKnown() {
		return nil
	}
	converted := new(T)
	if err := value.As(converted); err != nil {
		panic(err)
	}
	return converted
}

func each[T any](list tftypes.Value, convert func(tftypes.Value) T) []T {
	elements := as[[]tftypes.Value](list)
	if elements == nil {
		return nil
	}
	converted := make([]T, len(*elements))
	for i, element := range *elements {
		converted[i] = convert(element)
	}
	return converted
}

func deref[T any](pointer *T) T {
	if pointer == nil {
		var zero T
		return zero
	}
	return *pointer
}
