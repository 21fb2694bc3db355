package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

var _ provider.ProviderWithListResources = (*metastoreProvider)(nil)

// ListResources serves `terraform query`.
func (p *metastoreProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		listOf(databaseKind{}, nil),
		listOf(tableKind{}, (*catalog.Client).TableNamesWithoutViews),
		listOf(viewKind{}, (*catalog.Client).ViewNames),
		listOf(functionKind{}, (*catalog.Client).FunctionNames),
	}
}

// objectList lists the objects of one kind as their resource would import them.
type objectList[T any] struct {
	objectResource[T]
	// names lists the objects in a database. It is nil for databases themselves.
	names nameLister
}

func listOf[T any](kind objectKind[T], names nameLister) func() list.ListResource {
	return func() list.ListResource {
		return &objectList[T]{objectResource: objectResource[T]{kind: kind}, names: names}
	}
}

func (l *objectList[T]) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	attributes := map[string]schema.Attribute{"pattern": schema.StringAttribute{
		Optional:            true,
		MarkdownDescription: "The names to list: `*` is a wildcard, `|` separates alternatives, and letter case is ignored. If omitted, all are listed.",
	}}
	if l.names != nil {
		attributes["databases"] = schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: []validator.List{listvalidator.SizeAtLeast(1)},
			MarkdownDescription: databasesDescription,
		}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: "Lists " + l.kind.noun() + "s for `terraform query`. One that `" + typeName + "_" + l.kind.noun() +
			"` cannot manage is left out with a warning. Terraform stops at 100 results unless the block sets `limit`.",
		Attributes: attributes,
	}
}

func (l *objectList[T]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	client, err := l.data.catalog()
	var names []meta.Name
	if err == nil {
		names, err = l.matchingNames(ctx, client, tfvalue.ObjectOf(req.Config.Raw))
	}
	var diags diag.Diagnostics
	if diagnose.Error(&diags, "Cannot list "+l.kind.noun()+"s", err) {
		stream.Results = list.ListResultsStreamDiagnostics(diags)
		return
	}
	stream.Results = func(push func(list.ListResult) bool) {
		var listed int64
		for i, name := range names {
			result := l.result(ctx, req, client, name)
			if result.Identity != nil {
				listed++
			}
			full := req.Limit > 0 && listed == req.Limit
			if full && i+1 < len(names) {
				result.Diagnostics.AddWarning("The list of "+l.kind.noun()+"s is cut short",
					fmt.Sprintf("%d names match, and the limit is %d. Set a higher limit in the list block.", len(names), req.Limit))
			}
			if !push(result) || full || result.Diagnostics.HasError() {
				return
			}
		}
	}
}

func (l *objectList[T]) matchingNames(ctx context.Context, client *catalog.Client, config tfvalue.Object) ([]meta.Name, error) {
	databases, err := client.MatchDatabases(ctx, databasePatterns(config))
	if err != nil {
		return nil, err
	}
	var names []meta.Name
	for _, database := range databases {
		objects := []string{""}
		if l.names != nil {
			if objects, err = l.names(client, ctx, database); err != nil {
				return nil, err
			}
		}
		for _, object := range objects {
			names = append(names, meta.NewName(database, object))
		}
	}
	pattern := cmp.Or(config.Text("pattern"), "*")
	return slices.DeleteFunc(names, func(name meta.Name) bool { return !meta.MatchPattern(pattern, cmp.Or(name.Object, name.Database)) }), nil
}

// result has only a diagnostic for an object that could not be imported and planned.
func (l *objectList[T]) result(ctx context.Context, req list.ListRequest, client *catalog.Client, name meta.Name) list.ListResult {
	// An empty state asks for no more than the cached read gives.
	wanted := tfvalue.Object{}
	if req.IncludeResource {
		wanted = nil
	}
	var failed list.ListResult
	object, err := l.kind.read(ctx, client, name, wanted)
	if diagnose.Error(&failed.Diagnostics, l.cannot("read", name), client.ErrIfServerDown(ctx, err)) {
		return failed
	}
	var state tfvalue.Object
	if err == nil {
		state = l.adopted(ctx, object)
		err = l.checkDeclarable(state)
	}
	if err != nil {
		failed.Diagnostics.AddWarning("Skipped "+l.kind.noun()+" "+name.String(), diagnose.Sentence(err))
		return failed
	}
	result := req.NewListResult(ctx)
	result.DisplayName = name.String()
	setIdentity(ctx, result.Identity, state)
	if req.IncludeResource {
		result.Resource.Raw = state.Value(result.Resource.Raw.Type())
	}
	return result
}

func (l *objectList[T]) checkDeclarable(state tfvalue.Object) error {
	if problems := l.kind.problems(state); len(problems) > 0 {
		return problems[0]
	}
	name := nameOf(state)
	return errors.Join(meta.CheckDatabaseName(name.Database), meta.CheckObjectName(cmp.Or(name.Object, name.Database)))
}
