// Package attrs holds declarations as a tree of plain values, by attribute name. A configuration, a state and a saved
// plan all become such a tree, so the code that plans needs to know none of their formats.
package attrs

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
)

// Object is a set of attributes, or a map. A value is nil, Unknown, a string, a bool, an int64, an Object, or an []any
// of these. The getters read nil and Unknown as nil or zero, and so they read every attribute of a nil Object.
//
// Asking any other Object for a name that it lacks is a mistake in the program, and panics. Otherwise a misspelt name
// would read as false, and could turn a guard off.
type Object map[string]any

type unknown struct{}

// Unknown stands for a value that is decided later, when the change is made.
var Unknown any = unknown{}

// Has reports whether the object has such an attribute, whatever its value.
func (o Object) Has(name string) bool {
	_, found := o[name]
	return found
}

// Get is the attribute's value.
func (o Object) Get(name string) any {
	value, found := o[name]
	if !found && o != nil {
		panic(fmt.Sprintf("no attribute %q among %v", name, slices.Sorted(maps.Keys(o))))
	}
	return value
}

// Set gives an attribute that the object has a new value, which may be anything that Values may hold.
func (o Object) Set(name string, value any) {
	o.Get(name)
	o[name] = plain(value)
}

// With returns a copy of the object with the values set.
func (o Object) With(values Values) Object {
	changed := maps.Clone(o)
	for name, value := range values {
		changed.Set(name, value)
	}
	return changed
}

// IsNull reports whether the attribute is not declared.
func (o Object) IsNull(name string) bool { return o.Get(name) == nil }

// IsKnown reports whether the attribute itself is known. Values inside it may not be.
func (o Object) IsKnown(name string) bool { return o.Get(name) != Unknown }

// Same reports whether both objects have exactly the same value for the attribute.
func (o Object) Same(other Object, name string) bool {
	return reflect.DeepEqual(o.Get(name), other.Get(name))
}

// String is nil unless the attribute has a value.
func (o Object) String(name string) *string { return pointerTo[string](o.Get(name)) }

// Text is the attribute's value, or empty.
func (o Object) Text(name string) string { return as[string](o.Get(name)) }

// Bool is nil unless the attribute has a value.
func (o Object) Bool(name string) *bool { return pointerTo[bool](o.Get(name)) }

// Flag is the attribute's value, or false.
func (o Object) Flag(name string) bool { return as[bool](o.Get(name)) }

// Int is the attribute's value, or 0.
func (o Object) Int(name string) int64 { return as[int64](o.Get(name)) }

// Nested reads an object or a map.
func (o Object) Nested(name string) Object { return as[Object](o.Get(name)) }

// Strings reads a list or set. A null or unknown element is empty, so that positions hold.
func (o Object) Strings(name string) []string { return each(o.Get(name), as[string]) }

// Objects reads a list or set. A null or unknown element is nil, so that positions hold.
func (o Object) Objects(name string) []Object { return each(o.Get(name), as[Object]) }

// Each converts a list of objects. It is nil if the list is not declared.
func Each[T any](o Object, name string, convert func(Object) T) []T {
	return each(o.Get(name), func(element any) T { return convert(as[Object](element)) })
}

// Map reads a map of strings, without its null and unknown entries.
func (o Object) Map(name string) map[string]string {
	entries := o.Nested(name)
	if entries == nil {
		return nil
	}
	texts := make(map[string]string, len(entries))
	for key, entry := range entries {
		if text, isText := entry.(string); isText {
			texts[key] = text
		}
	}
	return texts
}

// KnownAt reports whether the value at a path of attribute names, map keys and list positions is wholly known.
func (o Object) KnownAt(path ...any) bool {
	value := o.Get(as[string](path[0]))
	for _, step := range path[1:] {
		switch inner := value.(type) {
		case []any:
			value = inner[as[int](step)]
		case Object:
			value = inner[as[string](step)]
		}
	}
	return !holdsUnknown(value)
}

// Known reports whether all of the named attributes are wholly known.
func (o Object) Known(names ...string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !o.KnownAt(name) })
}

func holdsUnknown(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, holdsUnknown)
	case Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holdsUnknown)
	}
	return value == Unknown
}

// as panics if a known value has another type.
func as[T any](value any) T {
	if value == nil || value == Unknown {
		var zero T
		return zero
	}
	return value.(T)
}

func pointerTo[T any](value any) *T {
	if value == nil || value == Unknown {
		return nil
	}
	return new(as[T](value))
}

func each[T any](list any, convert func(any) T) []T {
	if elements := as[[]any](list); elements != nil {
		return Convert(elements, convert)
	}
	return nil
}
