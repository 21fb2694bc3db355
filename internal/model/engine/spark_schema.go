package engine

import (
	"errors"
	"fmt"
	"maps"
	"strings"
	"unicode/utf8"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/hivetype"
)

const (
	// sparkPartLength is the default of spark.sql.sources.schemaStringLengthThreshold, and the width of a parameter's
	// value in older metastores.
	sparkPartLength = 4000
	// keyRawType is a field's real type where its "type" has string in place of char and varchar.
	keyRawType = "__CHAR_VARCHAR_TYPE_STRING"
)

var sparkSchemaParts = numberedList{keySparkSchema + ".numParts", keySparkSchema + ".part."}

// sparkNames has Spark's JSON name for each Hive type that it spells differently, and "" for those that it lacks.
var sparkNames = map[string]string{
	"tinyint": "byte", "smallint": "short", "int": "integer", "bigint": "long",
	"uniontype": "", "timestamp with local time zone": "", "interval_year_month": "", "interval_day_time": "",
}

// sparkFields are the fields of a Spark struct, or the columns of a table, in the JSON of Spark's DataType.
type sparkFields []object

func hasSparkSchema(properties map[string]string) bool {
	return properties[keySparkSchema] != "" || properties[sparkSchemaParts.lengthKey] != ""
}

func readSparkSchema(properties map[string]string) (sparkFields, error) {
	text, whole := properties[keySparkSchema]
	if !whole {
		parts, _ := sparkSchemaParts.read(properties)
		text = strings.Join(parts, "")
	}
	schema, err := decodeObject(text)
	if err != nil {
		return nil, err
	}
	if schema["type"] != "struct" {
		return nil, errors.New("the schema is not a struct")
	}
	return objects(schema, "fields"), nil
}

// write keeps a schema in the split form if it was, since Spark 2 and 3.0 read no other.
func (fields sparkFields) write(properties map[string]string) {
	text := encodeObject(object{"type": "struct", "fields": fields})
	_, wasWhole := properties[keySparkSchema]
	_, wasSplit := properties[sparkSchemaParts.lengthKey]
	if len(text) <= sparkPartLength && (wasWhole || !wasSplit) {
		properties[keySparkSchema] = text
		sparkSchemaParts.write(properties, nil)
		return
	}
	var parts []string
	for len(text) > sparkPartLength {
		end := sparkPartLength
		for !utf8.RuneStart(text[end]) {
			end--
		}
		parts, text = append(parts, text[:end]), text[end:]
	}
	delete(properties, keySparkSchema)
	sparkSchemaParts.write(properties, append(parts, text))
}

func (fields sparkFields) columns() []meta.Column {
	columns := make([]meta.Column, len(fields))
	for i, f := range fields {
		columns[i] = meta.Column{
			Name:    strings.ToLower(member[string](f, "name")),
			Type:    sparkFieldType(f).String(),
			Comment: member[string](member[object](f, "metadata"), "comment"),
		}
	}
	return columns
}

// spelling returns a column's name in Spark's letter case.
func (fields sparkFields) spelling(name string) string {
	for _, f := range fields {
		if spelled := member[string](f, "name"); strings.EqualFold(spelled, name) {
			return spelled
		}
	}
	return name
}

// withColumns returns the fields for the edited columns. A field that exists keeps its letter case, nullability and
// metadata, and also its comment unless the edit changed that.
func (fields sparkFields) withColumns(before, edited []meta.Column) (sparkFields, error) {
	existing, old := objectsByName(fields), columnsByName(before)
	result := make(sparkFields, len(edited))
	for i, c := range edited {
		name := strings.ToLower(c.Name)
		field := existing[name]
		if field == nil || !hivetype.Same(sparkFieldType(field).String(), c.Type) {
			t, err := hivetype.Parse(c.Type)
			if err == nil {
				field, err = patchSparkField(field, c.Name, t)
			}
			if err != nil {
				return nil, fmt.Errorf("column %q: %w", c.Name, err)
			}
		}
		if existing[name] == nil || old[name].Comment != c.Comment {
			field = withSparkMetadata(field, "comment", c.Comment)
		}
		result[i] = field
	}
	return result, nil
}

func withSparkMetadata(field object, key, text string) object {
	metadata := object{}
	maps.Copy(metadata, member[object](field, "metadata"))
	setText(metadata, key, text)
	field = maps.Clone(field)
	field["metadata"] = metadata
	return field
}

func sparkFieldType(field object) hivetype.Type {
	if raw := member[string](member[object](field, "metadata"), keyRawType); raw != "" {
		if t, err := hivetype.Parse(raw); err == nil {
			return t
		}
	}
	return fromSparkType(field["type"])
}

// fromSparkType leaves a type that Hive lacks, such as variant, under Spark's name.
func fromSparkType(spark any) hivetype.Type {
	if name, ok := spark.(string); ok {
		if t, err := hivetype.Parse(name); err == nil {
			return t
		}
		return hivetype.Type{Name: name}
	}
	complexType, _ := spark.(object)
	t := hivetype.Type{Name: member[string](complexType, "type")}
	switch t.Name {
	case "udt":
		return fromSparkType(complexType["sqlType"])
	case "array":
		t.Elems = []hivetype.Type{fromSparkType(complexType["elementType"])}
	case "map":
		t.Elems = []hivetype.Type{fromSparkType(complexType["keyType"]), fromSparkType(complexType["valueType"])}
	case "struct":
		for _, f := range objects(complexType, "fields") {
			t.Fields = append(t.Fields, hivetype.Field{Name: member[string](f, "name"), Type: sparkFieldType(f)})
		}
	}
	return t
}

// patchSparkField returns a copy of the field, or a new one if it is nil, with the type t.
func patchSparkField(field object, name string, t hivetype.Type) (object, error) {
	if field == nil {
		field = object{"name": name, "nullable": true}
	}
	patched, err := patchSparkType(field["type"], t)
	if err != nil {
		return nil, err
	}
	field = withSparkMetadata(field, keyRawType, "")
	field["type"] = patched
	return field, nil
}

// patchSparkType returns Spark's form of t, keeping from old whatever Hive's types cannot say: letter case, nullability,
// metadata, and which of Spark's two timestamps is meant.
func patchSparkType(old any, t hivetype.Type) (any, error) {
	if old != nil && strings.EqualFold(fromSparkType(old).String(), t.String()) {
		return old, nil
	}
	patched := object{}
	if complexType, _ := old.(object); complexType["type"] == t.Name {
		patched = maps.Clone(complexType)
	}
	patched["type"] = t.Name
	switch t.Name {
	case "array":
		return patchSparkElements(patched, "containsNull", t, "elementType")
	case "map":
		return patchSparkElements(patched, "valueContainsNull", t, "keyType", "valueType")
	case "struct":
		existing := objectsByName(objects(patched, "fields"))
		fields := make([]any, len(t.Fields))
		for i, f := range t.Fields {
			field, err := patchSparkField(existing[strings.ToLower(f.Name)], f.Name, f.Type)
			if err != nil {
				return nil, err
			}
			fields[i] = field
		}
		patched["fields"] = fields
		return patched, nil
	}
	switch name, differs := sparkNames[t.Name]; {
	case !differs:
		return t.String(), nil
	case name == "":
		return nil, fmt.Errorf("the type %s does not exist in Spark", t.Name)
	default:
		return name, nil
	}
}

func patchSparkElements(container object, nullableKey string, t hivetype.Type, elementKeys ...string) (any, error) {
	if _, ok := container[nullableKey]; !ok {
		container[nullableKey] = true
	}
	for i, key := range elementKeys {
		element, err := patchSparkType(container[key], t.Elems[i])
		if err != nil {
			return nil, err
		}
		container[key] = element
	}
	return container, nil
}
