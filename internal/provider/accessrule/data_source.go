package accessrule

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/provider/lookup"
	"terraform-provider-metastore/internal/provider/record"
	"terraform-provider-metastore/internal/provider/settings"
)

// accessOutputs is outputsOf for resources that also have sets and blocks, and whose switches are stored on the server.
func accessOutputs(attributes map[string]schema.Attribute, blocks map[string]schema.Block) map[string]dataschema.Attribute {
	outputs := lookup.OutputsOf(attributes)
	for name, attribute := range attributes {
		description := lookup.FirstSentence(attribute.GetMarkdownDescription())
		switch a := attribute.(type) {
		case schema.BoolAttribute:
			outputs[name] = lookup.Bool(description)
		case schema.SetAttribute:
			outputs[name] = lookup.Strings(description)
		case schema.MapAttribute:
			outputs[name] = dataschema.MapAttribute{Computed: true, ElementType: a.ElementType, MarkdownDescription: description}
		}
	}
	for name, block := range blocks {
		if list, ok := block.(schema.ListNestedBlock); ok {
			outputs[name] = lookup.Objects(lookup.FirstSentence(list.MarkdownDescription), accessOutputs(list.NestedObject.Attributes, nil))
		}
	}
	delete(outputs, "id")
	return outputs
}

// dataSourceOf reads what the resource would import, given the attributes that name it.
func dataSourceOf[C any](r *record.Resource[C], description string) datasource.DataSource {
	attributes := accessOutputs(r.Layout.Attributes, r.Layout.Blocks)
	for _, name := range r.Naming {
		declared := r.Layout.Attributes[name]
		attributes[name] = dataschema.StringAttribute{
			Required: declared.IsRequired(), Optional: !declared.IsRequired(), Computed: !declared.IsRequired(),
			MarkdownDescription: lookup.FirstSentence(declared.GetMarkdownDescription()),
		}
	}
	return accessDataSource(r.Noun, description, attributes, r.Open, r.Fetch)
}

func accessDataSource[C any](noun, description string, attributes map[string]dataschema.Attribute, open func(*settings.Data) (*C, error),
	find func(context.Context, *C, attrs.Object) (attrs.Values, error),
) datasource.DataSource {
	return &lookup.DataSource{Noun: noun, Description: description, Attributes: attributes, Find: lookup.With(open, find)}
}

// accessNamesDataSource lists the names that match a pattern. The inputs are its further attributes.
func accessNamesDataSource[C any](noun, description string, inputs map[string]dataschema.Attribute, open func(*settings.Data) (*C, error),
	list func(context.Context, *C, attrs.Object) ([]string, error),
) datasource.DataSource {
	source := lookup.Names(noun, open, list)
	source.Description = description
	source.Attributes["pattern"] = lookup.OptionalInput("A pattern in which `*` is a wildcard, `|` separates alternatives, and letter case is " +
		"ignored. If omitted, all names match.")
	maps.Copy(source.Attributes, inputs)
	return source
}
