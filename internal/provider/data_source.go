package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	resourceschema "github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// dataSource is every data source: a schema, and a function that reads the values.
type dataSource struct {
	// noun ends the type name.
	noun        string
	description string
	attributes  map[string]schema.Attribute
	// read need not repeat what is configured, which is kept as it was spelt.
	read func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error)
	data *providerData
}

func (d *dataSource) Metadata(_ context.Context, _ datasource.MetadataRequest, resp *datasource.MetadataResponse) {
	resp.TypeName = typeName + "_" + d.noun
}

func (d *dataSource) Schema(_ context.Context, _ datasource.SchemaRequest, resp *datasource.SchemaResponse) {
	resp.Schema = schema.Schema{MarkdownDescription: d.description, Attributes: d.attributes}
}

func (d *dataSource) Configure(_ context.Context, req datasource.ConfigureRequest, _ *datasource.ConfigureResponse) {
	d.data = dataOf(req.ProviderData)
}

func (d *dataSource) Read(ctx context.Context, req datasource.ReadRequest, resp *datasource.ReadResponse) {
	config := tfvalue.ObjectOf(req.Config.Raw)
	values, err := d.read(ctx, d.data, config)
	if diagnose.Error(&resp.Diagnostics, strings.TrimSpace("Cannot read "+strings.ReplaceAll(d.noun, "_", " ")+" "+nameOf(config).String()), err) {
		return
	}
	for name, value := range config {
		if !value.IsNull() {
			values[name] = value
		}
	}
	resp.State.Raw = tfvalue.Encode(req.Config.Raw.Type(), values)
}

func inputString(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func outputString(description string) schema.Attribute {
	return schema.StringAttribute{Computed: true, MarkdownDescription: description}
}

func outputBool(description string) schema.Attribute {
	return schema.BoolAttribute{Computed: true, MarkdownDescription: description}
}

func outputInt(description string) schema.Attribute {
	return schema.Int64Attribute{Computed: true, MarkdownDescription: description}
}

func outputStrings(description string) schema.Attribute {
	return schema.ListAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func outputMap(description string) schema.Attribute {
	return schema.MapAttribute{Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func outputObjects(description string, attributes map[string]schema.Attribute) schema.Attribute {
	return schema.ListNestedAttribute{Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes}}
}

// outputsOf turns a resource's attributes into outputs, each with the first sentence of its description. It leaves out
// the resource's settings.
func outputsOf(attributes map[string]resourceschema.Attribute) map[string]schema.Attribute {
	outputs := map[string]schema.Attribute{}
	for name, attribute := range attributes {
		description := firstSentence(attribute.GetMarkdownDescription())
		switch a := attribute.(type) {
		case resourceschema.StringAttribute:
			outputs[name] = outputString(description)
		case resourceschema.Int64Attribute:
			outputs[name] = outputInt(description)
		case resourceschema.ListAttribute:
			outputs[name] = outputStrings(description)
		case resourceschema.MapAttribute:
			outputs[name] = outputMap(description)
		case resourceschema.ListNestedAttribute:
			outputs[name] = outputObjects(description, outputsOf(a.NestedObject.Attributes))
		case resourceschema.BoolAttribute:
			if a.Default == nil {
				outputs[name] = outputBool(description)
			}
		}
	}
	return outputs
}

func firstSentence(text string) string {
	if first, _, more := strings.Cut(text, ". "); more {
		return first + "."
	}
	return text
}
