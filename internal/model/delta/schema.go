package delta

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// containerOf names the parts of an array or a map, and the member that says whether the last part can be null. With "Type"
// after it, a part's name is the member that has its type.
func containerOf(kind string) (parts []string, nullableKey string) {
	if kind == fieldtree.Array {
		return []string{"element"}, "containsNull"
	}
	return []string{"key", "value"}, "valueContainsNull"
}

// decodeSchema reads a schemaString, and numbers its fields. A table that an engine created without columns may have none.
func decodeSchema(text string) ([]Column, error) {
	if text == "" {
		return nil, nil
	}
	var root Column
	if err := decodeType(&root, json.RawMessage(text), -1); err != nil {
		return nil, err
	}
	if root.Type != fieldtree.Struct {
		return nil, errors.New("it is not a struct")
	}
	for i, field := range fieldtree.Flatten(root.Fields) {
		field.ID = i + 1
	}
	return root.Fields, nil
}

func decodeType(c *Column, text json.RawMessage, depth int) error {
	var name string
	if json.Unmarshal(text, &name) == nil && name != "" {
		stored := hivetype.Of(name)
		if stored.Elems != nil || stored.Name == fieldtree.Struct {
			return fmt.Errorf("%.60q is no primitive type", name)
		}
		c.Type = primitiveText(stored)
		return nil
	}
	if depth > hivetype.MaxDepth {
		return fmt.Errorf("types nest deeper than the limit of %d", hivetype.MaxDepth)
	}
	if err := json.Unmarshal(text, &c.Details.container); err != nil {
		return err
	}
	container := c.Details.container
	switch c.Type = member[string](container, "type"); c.Type {
	case "udt":
		c.Details = details{field: c.Details.field, metadata: c.Details.metadata, userDefined: text}
		return decodeType(c, container["sqlType"], depth+1)
	case fieldtree.Struct:
		return decodeFields(c, depth)
	case fieldtree.Array, fieldtree.Map:
		parts, _ := containerOf(c.Type)
		c.Fields = make([]Column, len(parts))
		for i, part := range parts {
			c.Fields[i].Name = part
			if err := decodeType(&c.Fields[i], container[part+"Type"], depth+1); err != nil {
				return err
			}
		}
		return nil
	}
	return fmt.Errorf("%.60q is no kind of type", c.Type)
}

func decodeFields(c *Column, depth int) error {
	var fields []object
	if err := json.Unmarshal(c.Details.container["fields"], &fields); err != nil {
		return err
	}
	c.Fields = make([]Column, len(fields))
	for i, field := range fields {
		metadata := member[object](field, "metadata")
		f := &c.Fields[i]
		*f = Column{Name: member[string](field, "name"), Required: string(field["nullable"]) == "false", Details: details{field: field, metadata: metadata}}
		if !field.has("name") {
			return errors.New("a field has no name")
		}
		if comment := member[string](metadata, keyComment); comment != "" {
			f.Comment = &comment
		}
		if err := decodeType(f, field["type"], depth+1); err != nil {
			return err
		}
		if metadata.has(keySizedType) {
			takeLengths(f, hivetype.Of(member[string](metadata, keySizedType)))
		}
		if metadata.has(keyCollations) {
			takeCollations(f, f.Name, member[object](metadata, keyCollations))
		}
	}
	return nil
}

// takeLengths finds the chars and varchars. Spark stores each as a string, and notes the whole type in the field's metadata.
func takeLengths(c *Column, noted hivetype.Type) {
	if c.Type == "string" && isSized(noted) {
		c.Type = noted.String()
	}
	for i := range c.Fields {
		at := slices.IndexFunc(noted.Fields, func(f hivetype.Field) bool { return strings.EqualFold(f.Name, c.Fields[i].Name) })
		if at >= 0 {
			takeLengths(&c.Fields[i], noted.Fields[at].Type)
		} else if noted.Name == c.Type && i < len(noted.Elems) {
			takeLengths(&c.Fields[i], noted.Elems[i])
		}
	}
}

// takeCollations takes those of a field's strings by path, such as "tags.element": "icu.UNICODE".
func takeCollations(c *Column, path string, collations object) {
	if _, name, has := strings.Cut(member[string](collations, path), "."); has && c.Type == "string" {
		collation, _ := hivetype.CanonicalCollation(name)
		c.Type = hivetype.Type{Name: "string", Collation: collation}.String()
	}
	for i := range c.Fields {
		takeCollations(&c.Fields[i], path+"."+c.Fields[i].Name, collations)
	}
}

func encodeSchema(columns []Column) string {
	return string(encodeType(Column{Type: fieldtree.Struct, Fields: columns}, true))
}

func encodeType(c Column, isRoot bool) json.RawMessage {
	switch {
	case c.Details.userDefined != nil:
		return c.Details.userDefined
	case !c.IsNested():
		return encode(storedPrimitive(c.Type))
	}
	container := c.Details.container.with("type", c.Type)
	if c.Type == fieldtree.Struct {
		fields := make([]object, len(c.Fields))
		for i, f := range c.Fields {
			fields[i] = encodeField(f, isRoot)
		}
		return encode(container.with("fields", fields))
	}
	parts, nullableKey := containerOf(c.Type)
	for i, part := range parts {
		container[part+"Type"] = encodeType(c.Fields[i], false)
	}
	if !container.has(nullableKey) {
		container[nullableKey] = encode(true)
	}
	return encode(container)
}

func encodeField(c Column, isColumn bool) object {
	metadata := c.Details.metadata.withText(keyComment, c.CommentText())
	if isColumn || metadata.has(keySizedType) {
		metadata = metadata.withText(keySizedType, notedType(c))
	}
	if metadata == nil {
		metadata = object{}
	}
	field := c.Details.field.with("name", c.Name)
	field["type"], field["nullable"], field["metadata"] = encodeType(c, false), encode(!c.Required), encode(metadata)
	return field
}

// notedType is empty for a type without a char or varchar. Spark parses it, so odd names need their quotes.
func notedType(c Column) string {
	t := sparkTypeOf(c).WithoutComments()
	needsQuotes := func(t hivetype.Type) bool {
		return slices.ContainsFunc(t.Fields, func(f hivetype.Field) bool { return fieldtree.QuoteName(f.Name) != f.Name })
	}
	switch {
	case !t.Has(isSized):
		return ""
	case t.Has(needsQuotes):
		return t.SQL()
	}
	return t.String()
}

// storedPrimitive is a type's name in a schemaString.
func storedPrimitive(text string) string {
	t := hivetype.Of(text)
	switch {
	case t.Verbatim:
		return t.Name
	case isSized(t) || t.Name == "string":
		return "string"
	}
	return cmp.Or(map[string]string{"tinyint": "byte", "smallint": "short", "int": "integer", "bigint": "long"}[t.Name], text)
}
