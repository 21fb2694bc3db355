package provider

import (
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// constraintValues is a list of constraints among a table's values.
type constraintValues []tfvalue.Values

func constraintsAttribute() schema.Attribute {
	text := func(description string, validators ...validator.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
	}
	names := func(description string) schema.Attribute {
		return schema.ListAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: description}
	}
	isTableName := checked(func(text string) error {
		_, err := meta.ParseName(text)
		return err
	})
	return optionalObjects("Constraints, in any order. Only the declared ones are managed: one that is removed here is dropped, and others "+
		"are left alone. Hive 2.3 has only primary and foreign keys.", map[string]schema.Attribute{
		"type":               requiredString("One of `primary_key`, `foreign_key`, `unique`, `not_null`, `default` and `check`."),
		"name":               text("The constraint's name. If omitted, the server makes one up. Before Hive 4 it must be unique in the whole metastore.", notEmpty),
		"columns":            names("The constrained columns. `not_null` and `default` take exactly one, and `check` at most one."),
		"expression":         text("The SQL of a `default` or a `check`."),
		"referenced_table":   text("The table that a `foreign_key` refers to, as `database.table`.", isTableName),
		"referenced_columns": names("The columns that a `foreign_key` refers to, which must be that table's primary key."),
		"enabled": schema.BoolAttribute{
			Optional: true, MarkdownDescription: "Whether Hive enforces it. If omitted, a new `not_null`, `default` or `check` is enabled and a new key is not.",
		},
		"rely": schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether optimizers may assume that it holds. If omitted, it is off for a new constraint."},
	})
}

func constraintSpec(values tfvalue.Object) meta.ConstraintSpec {
	// Validation reports a malformed name.
	referenced, _ := meta.ParseName(values.Text("referenced_table"))
	return meta.ConstraintSpec{
		Type: meta.ConstraintType(strings.ToLower(values.Text("type"))), Name: values.String("name"), Columns: values.Strings("columns"),
		Expression: values.Text("expression"), ReferencedTable: referenced, ReferencedColumns: values.Strings("referenced_columns"),
		Enabled: values.Bool("enabled"), Rely: values.Bool("rely"),
	}
}

// constraintEntry is not an attribute. It carries the constraint itself to trackedConstraints.
const constraintEntry = ""

func valuesOfConstraints(constraints []meta.Constraint) constraintValues {
	return tfvalue.List(constraints, func(c meta.Constraint) tfvalue.Values {
		return tfvalue.Values{
			"type": c.Type, "name": tfvalue.NonEmpty(c.Name), "columns": c.Columns, "expression": tfvalue.NonEmpty(c.Expression),
			"referenced_table": tfvalue.NonEmpty(c.ReferencedTable.String()), "referenced_columns": c.ReferencedColumns,
			"enabled": c.Enabled, "rely": c.Rely, constraintEntry: c,
		}
	})
}

// trackedConstraints has the recorded constraints that still exist, with the members that state has.
func trackedConstraints(prior []tfvalue.Object, actual constraintValues) []tfvalue.Values {
	tracked := []tfvalue.Values{}
	for _, recorded := range prior {
		key := constraintSpec(recorded).Key()
		i := slices.IndexFunc(actual, func(values tfvalue.Values) bool {
			constraint, _ := values[constraintEntry].(meta.Constraint)
			return constraint.Key() == key
		})
		if i < 0 {
			continue
		}
		values := tfvalue.Values{}
		for member, value := range recorded {
			if !value.IsNull() {
				values[member] = actual[i][member]
			}
		}
		tracked = append(tracked, values)
	}
	return tracked
}
