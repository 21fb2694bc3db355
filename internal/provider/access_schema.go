package provider

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// Attributes of the policy systems' resources. Those that may be omitted mostly default to an empty value, so that null
// and empty are no difference.

func importIDAttribute(form string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: "The import id: " + form + "."}
}

func stringOr(fallback, description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{
		Optional: true, Computed: true, Default: stringdefault.StaticString(fallback), MarkdownDescription: description, Validators: validators,
	}
}

// nameOrNone refuses a blank name, so that an expression that yields none does not widen a grant to the object above.
func nameOrNone(description string) schema.Attribute {
	return stringOr("", description, stringvalidator.RegexMatches(regexp.MustCompile(`\S`), "must not be blank; omit it instead"))
}

func requiredSet(description string) schema.Attribute {
	return schema.SetAttribute{
		Required: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.Set{setvalidator.SizeAtLeast(1), setvalidator.NoNullValues()},
	}
}

// unmanagedSet is for an attribute that its resource lists as unmanaged.
func unmanagedSet(description string) schema.SetAttribute {
	return schema.SetAttribute{
		Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(notEmpty)},
	}
}

func setOrEmpty(description string) schema.Attribute {
	attribute := unmanagedSet(description)
	attribute.Default = setdefault.StaticValue(types.SetValueMust(types.StringType, []attr.Value{}))
	return attribute
}

// columnsOrWhole refuses an empty set, so that an expression that selects no column does not grant the whole table.
func columnsOrWhole(description string) schema.Attribute {
	attribute, _ := setOrEmpty(description).(schema.SetAttribute)
	attribute.Validators = append(attribute.Validators, setvalidator.SizeAtLeast(1))
	return attribute
}

func repeatedBlock(description string, attributes map[string]schema.Attribute, validators ...validator.List) schema.Block {
	return schema.ListNestedBlock{MarkdownDescription: description, NestedObject: schema.NestedBlockObject{Attributes: attributes}, Validators: validators}
}

// listed keeps an empty slice from encoding as null.
func listed[T any](elements []T) []T { return append([]T{}, elements...) }

func valuesEqual(a, b tftypes.Value) bool { return a.Equal(b) }

func convertAll[From, To any](elements []From, convert func(From) To) []To {
	converted := make([]To, len(elements))
	for i, element := range elements {
		converted[i] = convert(element)
	}
	return converted
}

// blockValues lets a block of the state be encoded again beside new ones.
func blockValues(block tfvalue.Object) tfvalue.Values {
	values := tfvalue.Values{}
	for name, value := range block {
		values[name] = value
	}
	return values
}

// accessOutputs is outputsOf for resources that also have sets and blocks, and whose switches are stored on the server.
func accessOutputs(attributes map[string]schema.Attribute, blocks map[string]schema.Block) map[string]dataschema.Attribute {
	outputs := outputsOf(attributes)
	for name, attribute := range attributes {
		description := firstSentence(attribute.GetMarkdownDescription())
		switch a := attribute.(type) {
		case schema.BoolAttribute:
			outputs[name] = outputBool(description)
		case schema.SetAttribute:
			outputs[name] = outputStrings(description)
		case schema.MapAttribute:
			outputs[name] = dataschema.MapAttribute{Computed: true, ElementType: a.ElementType, MarkdownDescription: description}
		}
	}
	for name, block := range blocks {
		if list, ok := block.(schema.ListNestedBlock); ok {
			outputs[name] = outputObjects(firstSentence(list.MarkdownDescription), accessOutputs(list.NestedObject.Attributes, nil))
		}
	}
	delete(outputs, "id")
	return outputs
}

// dataSource reads what the resource would import, given the attributes that name it.
func (r *accessResource[C]) dataSource(description string) datasource.DataSource {
	attributes := accessOutputs(r.schema.Attributes, r.schema.Blocks)
	for _, name := range r.naming {
		declared := r.schema.Attributes[name]
		attributes[name] = dataschema.StringAttribute{
			Required: declared.IsRequired(), Optional: !declared.IsRequired(), Computed: !declared.IsRequired(),
			MarkdownDescription: firstSentence(declared.GetMarkdownDescription()),
		}
	}
	return accessDataSource(r.noun, description, attributes, r.client, r.read)
}

func accessDataSource[C any](noun, description string, attributes map[string]dataschema.Attribute, open func(accessClients) (*C, error),
	read func(context.Context, *C, tfvalue.Object) (tfvalue.Values, error),
) datasource.DataSource {
	return &dataSource{
		noun: noun, description: description, attributes: attributes,
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			client, err := open(data.access)
			if err != nil {
				return nil, err
			}
			return read(ctx, client, config)
		},
	}
}

// accessNamesDataSource lists the names that match a pattern. The inputs are its further attributes.
func accessNamesDataSource[C any](noun, description string, inputs map[string]dataschema.Attribute, open func(accessClients) (*C, error),
	list func(context.Context, *C, tfvalue.Object) ([]string, error),
) datasource.DataSource {
	attributes := merged(inputs, map[string]dataschema.Attribute{
		"pattern": optionalInput("A pattern in which `*` is a wildcard, `|` separates alternatives, and letter case is ignored. If omitted, all names match."),
		"names":   outputStrings("The matching names, in order."),
	})
	return accessDataSource(noun, description, attributes, open, func(ctx context.Context, client *C, config tfvalue.Object) (tfvalue.Values, error) {
		names, err := list(ctx, client, config)
		slices.Sort(names)
		pattern := cmp.Or(config.Text("pattern"), "*")
		return tfvalue.Values{"names": listed(slices.DeleteFunc(names, func(name string) bool { return !meta.MatchPattern(pattern, name) }))}, err
	})
}

func optionalInput(description string, validators ...validator.String) dataschema.Attribute {
	return dataschema.StringAttribute{Optional: true, MarkdownDescription: description, Validators: validators}
}
