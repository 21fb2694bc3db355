package provider

import (
	"context"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-metastore/internal/provider/tfvalue"
)

// columnsAside carries the columns of tables past the framework, in the calls that every plan makes for every table.
// tfvalue.Aside says why.
type columnsAside struct {
	frameworkServer
	// tables has the resources that require a list of columns, by their type's name.
	tables func() map[string]tableType
}

type tableType struct {
	valueType tftypes.Type
	// required names the attributes that every column must have.
	required []string
}

func withColumnsAside(framework frameworkServer) columnsAside {
	return columnsAside{framework, sync.OnceValue(func() map[string]tableType {
		tables := map[string]tableType{}
		// Terraform asks for the schemas too, and so hears of any fault in them.
		schemas, _ := framework.GetProviderSchema(context.Background(), &tfprotov6.GetProviderSchemaRequest{})
		for name, schema := range schemas.ResourceSchemas {
			for _, attribute := range schema.Block.Attributes {
				if attribute.Name == "columns" && attribute.Required && attribute.NestedType != nil {
					tables[name] = tableType{schema.ValueType(), requiredIn(attribute.NestedType)}
				}
			}
		}
		return tables
	})}
}

func requiredIn(object *tfprotov6.SchemaObject) (names []string) {
	for _, attribute := range object.Attributes {
		if attribute.Required {
			names = append(names, attribute.Name)
		}
	}
	return names
}

// remove takes the columns out of a request's values. The function that it returns puts them into the response's value, which
// may be nil, and ends the call.
func (s columnsAside) remove(ctx context.Context, typeName string, values ...**tfprotov6.DynamicValue) (context.Context, func(**tfprotov6.DynamicValue)) {
	table, isTable := s.tables()[typeName]
	if !isTable {
		return ctx, func(**tfprotov6.DynamicValue) {}
	}
	aside := &tfvalue.Aside{Required: table.required}
	for _, value := range values {
		table.rewrite(value, aside.Remove)
	}
	return aside.In(ctx), func(answer **tfprotov6.DynamicValue) {
		if answer != nil {
			table.rewrite(answer, aside.PutBack)
		}
		aside.Forget()
	}
}

// rewrite leaves a value that it cannot read to the framework, which reports it.
func (t tableType) rewrite(encoded **tfprotov6.DynamicValue, change func(tftypes.Value) tftypes.Value) {
	if *encoded == nil {
		return
	}
	value, err := (*encoded).Unmarshal(t.valueType)
	if err != nil {
		return
	}
	changed, err := tfprotov6.NewDynamicValue(t.valueType, change(value))
	if err != nil {
		panic(err) // Both kinds of change keep the type.
	}
	*encoded = &changed
}

func (s columnsAside) ValidateResourceConfig(ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	short := *req
	ctx, finish := s.remove(ctx, req.TypeName, &short.Config)
	defer finish(nil)
	return s.frameworkServer.ValidateResourceConfig(ctx, &short)
}

func (s columnsAside) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	short := *req
	ctx, finish := s.remove(ctx, req.TypeName, &short.CurrentState)
	resp, err := s.frameworkServer.ReadResource(ctx, &short)
	finish(&resp.NewState)
	return resp, err
}

func (s columnsAside) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	short := *req
	ctx, finish := s.remove(ctx, req.TypeName, &short.PriorState, &short.Config, &short.ProposedNewState)
	resp, err := s.frameworkServer.PlanResourceChange(ctx, &short)
	finish(&resp.PlannedState)
	return resp, err
}
