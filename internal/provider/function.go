package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

type functionKind struct{}

var _ objectKind[meta.Function] = functionKind{}

func newFunctionResource() resource.Resource {
	return &objectResource[meta.Function]{kind: functionKind{}}
}

func (functionKind) noun() string { return "function" }

func (functionKind) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A permanent Java function, which Hive, Spark and Impala can call. The metastore does not check that the class exists.",
		Attributes: merged(objectAttributes("function"), map[string]schema.Attribute{
			"class_name": requiredString("The Java class that implements the function.", notEmpty),
			"resources": optionalObjects("Files that an engine loads first, in order. Removing declared resources clears them; if never declared, they "+
				"are left alone. Hive Metastore cannot alter them, so a change drops and creates the function under its lock.", map[string]schema.Attribute{
				"type": requiredString("One of `jar`, `file` and `archive`.", stringvalidator.OneOfCaseInsensitive(meta.ResourceTypes...)),
				"uri":  requiredString("Where engines find the file, such as `s3a://lake/udfs/text.jar`.", notEmpty),
			}),
		}),
	}
}

func (functionKind) serverChosen() map[string][]string { return map[string][]string{"owner": nil} }

func functionSpec(values tfvalue.Object) meta.FunctionSpec {
	return meta.FunctionSpec{
		Database: values.Text("database"), Name: values.Text("name"), ClassName: values.Text("class_name"), Owner: values.String("owner"),
		Resources: specsOf(values, "resources", func(r tfvalue.Object) meta.FunctionResource {
			return meta.FunctionResource{Type: r.Text("type"), URI: r.Text("uri")}
		}),
	}
}

func (functionKind) fields(values tfvalue.Object) meta.Fields[meta.Function] {
	return functionSpec(values).Fields()
}

func (functionKind) problems(tfvalue.Object) finding.List { return nil }

func (functionKind) values(f *meta.Function) tfvalue.Values {
	return tfvalue.Values{
		"database": f.Database, "name": f.Name, "class_name": f.ClassName, "owner": tfvalue.NonEmpty(f.Owner),
		"resources": tfvalue.List(f.Resources, func(r meta.FunctionResource) tfvalue.Values { return tfvalue.Values{"type": r.Type, "uri": r.URI} }),
	}
}

func (functionKind) actual(f *meta.Function) meta.Fields[meta.Function] { return f.Spec().Fields() }
func (functionKind) created(f *meta.Function) int64                     { return f.CreateTime }

func (functionKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return driver.Exists(client.Function(ctx, name))
}

func (functionKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*meta.Function, error) {
	return client.Function(ctx, name)
}

func (functionKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.Function, error) {
	return client.CreateFunction(ctx, functionSpec(config))
}

func (functionKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.Function]) (*meta.Function, error) {
	return client.UpdateFunction(ctx, nameOf(change.state), nameOf(change.config), change.edit)
}

func (functionKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropFunction(ctx, nameOf(state), memory)
}
