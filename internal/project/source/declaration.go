package source

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/report"
)

// Declaration is the block of one resource instance. The instances of a block that repeats share the Block.
type Declaration struct {
	*Block
	scope *scope
	// origins has what Origins has returned, by attribute.
	origins map[string]map[string]*Origin
}

// Value is an expression's value in the forms that a plan has, with attrs.Unknown for each part that the files do not tell.
func (d *Declaration) Value(expression hclsyntax.Expression) any {
	return plain(d.scope.evaluate(expression))
}

// Locate is the deepest place on the path that the block spells out, and the file that has it.
func (d *Declaration) Locate(path finding.Path) (*File, report.Place) {
	attribute, ok := d.Attributes[path.Attribute()]
	if !ok {
		return d.File, d.File.Place(d.TypeRange.Start.Byte)
	}
	offset, expression := attribute.NameRange.Start.Byte, attribute.Expr
	for _, step := range path[1:] {
		expression = element(expression, step)
		if expression == nil {
			break
		}
		offset = expression.Range().Start.Byte
	}
	return attribute.File, attribute.File.Place(offset)
}

func element(expression hclsyntax.Expression, step any) hclsyntax.Expression {
	switch expression := expression.(type) {
	case *hclsyntax.TupleConsExpr:
		if i, ok := step.(int); ok && i < len(expression.Exprs) {
			return expression.Exprs[i]
		}
	case *hclsyntax.ObjectConsExpr:
		for _, item := range expression.Items {
			if key, _ := Constant(item.KeyExpr); key == step {
				return item.ValueExpr
			}
		}
	}
	return nil
}

// Origin is where a text, such as a table's statement, is written.
type Origin struct {
	File *File
	// Text is the text as the file has it.
	Text string
	// Derived is set if the configuration makes the value from Text, as a template does. Otherwise Text is the value.
	Derived bool
	// Literal is set if the text is a string in an HCL file.
	Literal hclsyntax.Expression
	// InScript is set if the file has other statements too.
	InScript bool
	// Listed is set if a fileset() finds the file, so that the entry goes when the file does.
	Listed bool
	// FileOffset turns an offset in Text into one in the file. It is near the mark for a Literal, and exact otherwise.
	FileOffset func(int) int
}

// Origin finds the file that an attribute's text is read from. It is nil if there is none.
func (d *Declaration) Origin(name string) *Origin {
	if attribute, ok := d.Attributes[name]; ok {
		return d.fileOrigin(d.scope.evaluate(attribute.Expr))
	}
	return nil
}

// Origins finds where the texts of a map are written, by their keys in lower case. It lacks those that it cannot trace.
func (d *Declaration) Origins(name string) map[string]*Origin {
	attribute, ok := d.Attributes[name]
	if !ok || d.origins[name] != nil {
		return d.origins[name]
	}
	origins := map[string]*Origin{}
	d.addOrigins(origins, attribute.File, attribute.Expr)
	d.origins[name] = origins
	return origins
}

func (d *Declaration) addOrigins(origins map[string]*Origin, file *File, expression hclsyntax.Expression) {
	if call, ok := expression.(*hclsyntax.FunctionCallExpr); ok && call.Name == "merge" && !call.ExpandFinal {
		for _, argument := range call.Args {
			d.addOrigins(origins, file, argument)
		}
		return
	}
	value := d.scope.evaluate(expression)
	if value.IsKnown() && !value.IsNull() && (value.Type().IsObjectType() || value.Type().IsMapType()) {
		for key, text := range value.AsValueMap() {
			origins[strings.ToLower(key)] = d.fileOrigin(text)
		}
	}
	if object, ok := expression.(*hclsyntax.ObjectConsExpr); ok {
		for _, item := range object.Items {
			key, _ := Constant(item.KeyExpr)
			if name, ok := key.(string); ok && origins[strings.ToLower(name)] == nil {
				origins[strings.ToLower(name)] = literalOrigin(file, item.ValueExpr)
			}
		}
	}
}

func (d *Declaration) fileOrigin(value cty.Value) *Origin {
	found, isFile := d.scope.trace(value)
	if !isFile {
		return nil
	}
	file, err := d.scope.read(found.path)
	if err != nil {
		return nil
	}
	if found.part != nil {
		return &Origin{File: file, Text: found.part.Text, Derived: found.derived, InScript: true, FileOffset: found.part.ScriptOffset}
	}
	same := func(offset int) int { return offset }
	return &Origin{File: file, Text: file.Text, Derived: found.derived, Listed: d.scope.listed[found.path], FileOffset: same}
}

func literalOrigin(file *File, expression hclsyntax.Expression) *Origin {
	span := expression.Range()
	origin := &Origin{File: file, Derived: true, FileOffset: func(int) int { return span.Start.Byte }}
	if !IsLiteral(expression) {
		return origin
	}
	value, _ := Constant(expression)
	origin.Text, _ = value.(string)
	origin.Literal, origin.Derived = expression, false
	written := file.Text[span.Start.Byte:span.End.Byte]
	if !strings.HasPrefix(written, "<<") {
		return origin
	}
	// A heredoc has the text's own lines, after its marker's. They may be indented, so offsets count from a line's end.
	origin.FileOffset = func(offset int) int {
		lines := strings.SplitAfter(written, "\n")
		line := min(strings.Count(origin.Text[:offset], "\n")+1, len(lines)-1)
		rest, _, _ := strings.Cut(origin.Text[offset:], "\n")
		return span.Start.Byte + len(strings.Join(lines[:line], "")) + max(len(lines[line])-len(rest)-1, 0)
	}
	return origin
}

// IsLiteral reports whether an expression is a plain string, number, bool or null.
func IsLiteral(expression hclsyntax.Expression) bool {
	if template, ok := expression.(*hclsyntax.TemplateExpr); ok {
		return !slices.ContainsFunc(template.Parts, func(part hclsyntax.Expression) bool { return !IsLiteral(part) })
	}
	_, ok := expression.(*hclsyntax.LiteralValueExpr)
	return ok
}

// Globs lists the calls of fileset() that an attribute depends on.
func (d *Declaration) Globs(name string) []Glob {
	attribute, ok := d.Attributes[name]
	if !ok {
		return nil
	}
	// Values that were remembered would hide their calls.
	for s := d.scope; s != nil; s = s.caller {
		clear(s.values)
	}
	d.scope.globs, d.scope.scripts = nil, nil
	d.scope.evaluate(attribute.Expr)
	return d.scope.globs
}

// Scripts lists the files that an attribute splits into statements as they are, with no template.
func (d *Declaration) Scripts(name string) []*File {
	d.scope.scripts = nil
	d.Globs(name)
	return slices.Compact(d.scope.scripts)
}

// Normalized is a text as Terraform would hand it on, without the white space that a configuration may trim.
func Normalized(text string) string { return strings.TrimSpace(cty.NormalizeString(text)) }
