package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// columnValues is a list of columns among an object's values.
type columnValues []tfvalue.Values

// Nothing in a column is computed: Terraform pairs list elements by position, so a column would inherit its neighbour's value.
func columnAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name": requiredString("The column's name, in any letter case."),
		"type": requiredString("A Hive type, such as `decimal(12,2)` or `map<string,array<int>>`. Letter case, spaces and aliases make no difference."),
		"comment": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "A description. Removing a declared comment clears it; one that was never declared is left alone.",
		},
	}
}

func columnsAttribute(description string) schema.Attribute {
	return schema.ListNestedAttribute{
		Required: true, NestedObject: schema.NestedAttributeObject{Attributes: columnAttributes()},
		MarkdownDescription: description + " Terraform silently drops a misspelt key inside a column, such as `coment`.",
	}
}

func columnSpecs(values tfvalue.Object, attribute string) []meta.ColumnSpec {
	return specsOf(values, attribute, func(column tfvalue.Object) meta.ColumnSpec {
		return meta.ColumnSpec{Name: column.Text("name"), Type: column.Text("type"), Comment: column.String("comment")}
	})
}

// specsOf converts a list of objects. It is nil if the list is not declared.
func specsOf[S any](values tfvalue.Object, attribute string, convert func(tfvalue.Object) S) []S {
	objects := values.Objects(attribute)
	if objects == nil {
		return nil
	}
	specs := make([]S, len(objects))
	for i, object := range objects {
		specs[i] = convert(object)
	}
	return specs
}

func valuesOfColumns(columns []meta.Column) columnValues {
	return tfvalue.List(meta.ColumnSpecs(columns), func(c meta.ColumnSpec) tfvalue.Values {
		return tfvalue.Values{"name": c.Name, "type": c.Type, "comment": c.Comment}
	})
}
