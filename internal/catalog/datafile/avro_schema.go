package datafile

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/contents"
)

// avroSchema walks a schema's JSON. Go's Avro libraries refuse names and defaults that break the specification, and
// engines read files that have them.
type avroSchema struct {
	*reader
	named map[string]avroName
	// open has the records that the walk is inside of.
	open map[string]bool
}

// avroName is the definition of a record, an enum or a fixed, with the namespace around it.
type avroName struct {
	definition avroObject
	namespace  string
}

type avroObject map[string]any

func (o avroObject) text(key string) string {
	text, _ := o[key].(string)
	return text
}

func (o avroObject) number(key string) (int, bool) {
	number, ok := o[key].(float64)
	return int(max(min(number, 1<<31-1), -1)), ok
}

func (o avroObject) list(key string) []any {
	list, _ := o[key].([]any)
	return list
}

func (s *avroSchema) field(schema any, namespace string, depth int) (contents.Field, error) {
	if err := s.countField(depth); err != nil {
		return contents.Field{}, err
	}
	switch schema := schema.(type) {
	case string:
		return s.object(avroObject{"type": schema}, namespace, depth)
	case []any:
		return s.union(schema, namespace, depth)
	case map[string]any:
		if _, isName := schema["type"].(string); !isName {
			return s.field(schema["type"], namespace, depth+1)
		}
		return s.object(schema, namespace, depth)
	}
	return contents.Field{}, s.fault(ErrDamaged, "its Avro schema has a field without a type")
}

func (s *avroSchema) object(schema avroObject, namespace string, depth int) (field contents.Field, err error) {
	field = contents.Field{Physical: schema.text("type"), Logical: schema.text("logicalType"), Required: true}
	switch field.Physical {
	case "null":
		field.Type, field.Required = "void", false
	case "boolean", "int", "float", "double", "string":
		field.Type = field.Physical
	case "long":
		field.Type = "bigint"
	case "bytes":
		field.Type = "binary"
	case "enum":
		field.Type = "string"
		s.define(schema, namespace)
	case "fixed":
		field.Type = "binary"
		field.Length, _ = schema.number("size")
		s.define(schema, namespace)
	case "array":
		element, err := s.field(schema["items"], namespace, depth+1)
		element.ID, element.HasID = schema.number("element-id")
		field.Type, field.Children = "array", []contents.Field{element}
		return field, err
	case "map":
		key := contents.Field{Type: "string", Physical: "string", Required: true}
		key.ID, key.HasID = schema.number("key-id")
		value, err := s.field(schema["values"], namespace, depth+1)
		value.ID, value.HasID = schema.number("value-id")
		field.Type, field.Children = "map", []contents.Field{key, value}
		return field, err
	case "record", "error":
		return s.record(schema, namespace, depth)
	default:
		for _, name := range []string{namespace + "." + field.Physical, field.Physical} {
			if named, found := s.named[name]; found {
				return s.object(named.definition, named.namespace, depth)
			}
		}
		return field, s.fault(ErrDamaged, "its Avro schema uses the type %q, and does not define it", field.Physical)
	}
	refineAvro(&field, schema)
	return field, nil
}

// define returns the full name of a type, and the namespace of what is inside it.
func (s *avroSchema) define(schema avroObject, outer string) (name, namespace string) {
	name, namespace = schema.text("name"), outer
	if own, isSet := schema["namespace"].(string); isSet {
		namespace = own
	}
	if dot := strings.LastIndex(name, "."); dot >= 0 {
		namespace, name = name[:dot], name[dot+1:]
	}
	name = strings.TrimPrefix(namespace+"."+name, ".")
	s.named[name] = avroName{schema, outer}
	return name, namespace
}

func (s *avroSchema) record(schema avroObject, outer string, depth int) (contents.Field, error) {
	name, namespace := s.define(schema, outer)
	if s.open[name] {
		return contents.Field{Type: contents.Unsupported, Physical: "record", Logical: "recursive"}, nil
	}
	s.open[name] = true
	defer delete(s.open, name)
	record := contents.Field{Type: "struct", Physical: "record", Required: true}
	for _, entry := range schema.list("fields") {
		object, _ := entry.(map[string]any)
		member := avroObject(object)
		field, err := s.field(member["type"], namespace, depth+1)
		if err != nil {
			return record, err
		}
		field.Name = member.text("name")
		field.ID, field.HasID = member.number("field-id")
		record.Children = append(record.Children, field)
	}
	return record, nil
}

// union follows Spark, which reads one of int and long as long, and one of float and double as double.
func (s *avroSchema) union(branches []any, namespace string, depth int) (contents.Field, error) {
	union := contents.Field{Type: "uniontype", Physical: "union", Required: true}
	var types []string
	for _, branch := range branches {
		member, err := s.field(branch, namespace, depth+1)
		switch {
		case err != nil:
			return union, err
		case member.Type == "void":
			union.Required = false
		default:
			union.Children, types = append(union.Children, member), append(types, member.Type)
		}
	}
	slices.Sort(types)
	switch {
	case len(types) == 0:
		union.Type = "void"
	case len(types) == 1:
		only := union.Children[0]
		only.Required = union.Required
		return only, nil
	case slices.Equal(types, []string{"bigint", "int"}), slices.Equal(types, []string{"double", "float"}):
		union.Type, union.Children = types[0], nil
	}
	return union, nil
}

// refineAvro applies a logical type. One that is unknown, or on the wrong type, is ignored, as the specification asks.
func refineAvro(field *contents.Field, schema avroObject) {
	units := map[string]contents.Unit{"millis": contents.Millis, "micros": contents.Micros, "nanos": contents.Nanos}
	kind, unit := field.Logical, contents.Unit("")
	if dash := strings.LastIndex(kind, "-"); dash >= 0 && units[kind[dash+1:]] != "" {
		kind, unit = kind[:dash], units[kind[dash+1:]]
	}
	switch length, hasLength := schema.number("maxLength"); {
	case kind == "decimal" && field.Type == "binary":
		precision, _ := schema.number("precision")
		scale, _ := schema.number("scale")
		decimalField(field, precision, scale)
	case kind == "date" && field.Type == "int":
		field.Type = "date"
	case kind == "timestamp" && unit != "" && field.Type == "bigint":
		field.Type, field.Unit, field.Zone = "timestamp", unit, contents.ZoneUTC
	case kind == "local-timestamp" && unit != "" && field.Type == "bigint":
		field.Type, field.Unit, field.Zone = "timestamp", unit, contents.ZoneNone
	case kind == "time" && unit != "" && (field.Type == "int" || field.Type == "bigint"):
		field.Type, field.Unit, field.Zone = "time", unit, contents.ZoneNone
	// These two are Hive's own.
	case (kind == "char" || kind == "varchar") && field.Type == "string" && hasLength:
		field.Type, field.Params = kind, []int{length}
	}
}
