package export

import (
	"bytes"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/project/source"
)

// Attribute is a name and a value. The value is a string, bool or int, a pointer to one, a []string, a
// map[string]string or a map of such values, an Object or []Object, a Block, or an Expression. An attribute whose value is nil, an empty
// string, or an empty list or map is left out; a pointer to an empty string is not.
type Attribute struct {
	Name  string
	Value any
}

// Object is a nested object, with its attributes in order.
type Object []Attribute

// Block is a nested block.
type Block []Attribute

// Expression is HCL source, and the only value that is not quoted. It must never hold text from a server.
type Expression string

func (a Attribute) omitted() bool {
	switch v := reflect.ValueOf(a.Value); v.Kind() { //nolint:exhaustive // Other kinds are always written.
	case reflect.Invalid:
		return true
	case reflect.Pointer:
		return v.IsNil()
	case reflect.String, reflect.Slice, reflect.Map:
		return v.Len() == 0
	default:
		return false
	}
}

// formatBlock returns a top-level block as `terraform fmt` would leave it. The header is HCL source.
func formatBlock(header string, attributes []Attribute) []byte {
	var out bytes.Buffer
	writeBlock(&out, header, attributes)
	return hclwrite.Format(out.Bytes())
}

func writeBlock(out *bytes.Buffer, header string, attributes []Attribute) {
	out.WriteString(header + " {\n")
	first, afterLong := true, false
	for _, a := range attributes {
		if a.omitted() {
			continue
		}
		var entry bytes.Buffer
		if block, isBlock := a.Value.(Block); isBlock {
			writeBlock(&entry, a.Name, block)
		} else {
			entry.WriteString(a.Name + " = " + expression(a.Value) + "\n")
		}
		long := bytes.Count(entry.Bytes(), []byte("\n")) > 1
		if !first && (long || afterLong) {
			out.WriteByte('\n')
		}
		out.Write(entry.Bytes())
		first, afterLong = false, long
	}
	out.WriteString("}\n")
}

func expression(value any) string {
	switch v := reflect.Indirect(reflect.ValueOf(value)).Interface().(type) {
	case Expression:
		return string(v)
	case string:
		return quote(v)
	case bool:
		return strconv.FormatBool(v)
	case int:
		return strconv.Itoa(v)
	case []string:
		return "[" + strings.Join(attrs.Convert(v, quote), ", ") + "]"
	case map[string]string:
		return mapExpression(v)
	case map[string]any:
		return mapExpression(v)
	case Object:
		present := slices.DeleteFunc(slices.Clone(v), Attribute.omitted)
		members := attrs.Convert(present, func(a Attribute) string { return a.Name + " = " + expression(a.Value) })
		if line := strings.Join(members, ", "); !strings.Contains(line, "\n") {
			return "{ " + line + " }"
		}
		return "{\n" + strings.Join(members, "\n") + "\n}"
	case []Object:
		return "[\n" + strings.Join(attrs.Convert(v, func(o Object) string { return expression(o) }), ",\n") + ",\n]"
	default:
		panic(fmt.Sprintf("export: no HCL form for %T", value))
	}
}

func mapExpression[V any](byKey map[string]V) string {
	entries := attrs.Convert(slices.Sorted(maps.Keys(byKey)), func(key string) string { return quote(key) + " = " + expression(byKey[key]) })
	return "{\n" + strings.Join(entries, "\n") + "\n}"
}

func quote(text string) string { return source.Render(text) }

var templateEscaper = strings.NewReplacer("${", "$${", "%{", "%%{")

// query is SQL of several lines as a heredoc, which adds a final line end. Text that a heredoc would not give back
// exactly, such as a line that reads like its end marker, stays a quoted string.
func query(sql string) any {
	if !strings.Contains(sql, "\n") || strings.ContainsFunc(sql, func(r rune) bool { return r < ' ' && r != '\n' && r != '\t' }) {
		return sql
	}
	lines := attrs.Convert(strings.Split(templateEscaper.Replace(sql), "\n"), func(line string) string {
		if strings.TrimSpace(line) == "" {
			return line
		}
		return "    " + line
	})
	heredoc := "<<-SQL\n" + strings.Join(lines, "\n") + "\n  SQL"
	parsed, diags := hclsyntax.ParseExpression([]byte(heredoc+"\n"), "", hcl.InitialPos)
	if !diags.HasErrors() {
		if value, diags := parsed.Value(nil); !diags.HasErrors() && value.RawEquals(cty.StringVal(sql+"\n")) {
			return Expression(heredoc)
		}
	}
	return sql
}
