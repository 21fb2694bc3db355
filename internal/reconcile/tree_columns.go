package reconcile

import (
	"fmt"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/columns"
	"terraform-provider-metastore/internal/model/fieldtree"
)

// treeColumnSpecOf reads a column of an Iceberg or a Delta table, or of an Iceberg view, which has no default.
func treeColumnSpecOf(column attrs.Object) fieldtree.ColumnSpec {
	spec := fieldtree.ColumnSpec{Name: column.Text("name"), Type: column.Text("type"), Required: column.Flag("required"), Comment: column.String("comment")}
	if column.Has("default") {
		spec.Default = column.String("default")
	}
	return spec
}

func treeColumnValues(c fieldtree.ColumnSpec) attrs.Values {
	return attrs.Values{"name": c.Name, "type": c.Type, "required": c.Required, "comment": c.Comment, "default": c.Default}
}

// trackedTreeColumns has every column of the server's, with a comment, at any depth, only where the state has one.
func trackedTreeColumns[D any](syntax fieldtree.Syntax[D], valuesOf func(fieldtree.ColumnSpec) attrs.Values) func(recorded, actual []attrs.Object) any {
	return func(recorded, actual []attrs.Object) any {
		saysRequired := map[string]bool{}
		for _, column := range recorded {
			saysRequired[column.Text("name")] = !column.IsNull("required")
		}
		tracked := syntax.Tracked(attrs.Convert(recorded, treeColumnSpecOf), attrs.Convert(actual, treeColumnSpecOf))
		return attrs.Convert(tracked, func(column fieldtree.ColumnSpec) attrs.Values {
			values := valuesOf(column)
			if !column.Required && !saysRequired[column.Name] {
				values["required"] = nil
			}
			return values
		})
	}
}

// comparedColumn leaves out the field's id, since a declaration has none.
func comparedColumn[D any](field fieldtree.Column[D]) columns.Column {
	own := fmt.Sprint(strings.ToLower(field.Type), " ", field.Required)
	return columns.Column{Name: strings.ToLower(field.Name), Type: own, Fields: attrs.Convert(field.Fields, comparedColumn), Source: field}
}

// treeColumns undoes comparedColumn, with the fields that each column has now. It keeps the type of like.
func treeColumns[D any](list []columns.Column, like []fieldtree.Column[D]) []fieldtree.Column[D] {
	return attrs.Convert(list, func(c columns.Column) fieldtree.Column[D] {
		field, _ := c.Source.(fieldtree.Column[D])
		if len(c.Fields) > 0 {
			field.Fields = treeColumns(c.Fields, like)
		}
		return field
	})
}
