package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

const memoryKey = "memory"

// objectResource is the resource of every objectKind.
type objectResource[T any] struct {
	configured
	kind objectKind[T]
}

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithValidateConfig
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
	resource.ResourceWithIdentity
} = (*objectResource[meta.Table])(nil)

func (r *objectResource[T]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName + "_" + r.kind.noun()
	resp.ResourceBehavior.MutableIdentity = true
}

func (r *objectResource[T]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.kind.schema()
}

func (r *objectResource[T]) ValidateConfig(_ context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	config := tfvalue.ObjectOf(req.Config.Raw)
	addProblems(&resp.Diagnostics, config, r.kind.problems(config))
}

// cannot is the summary of an error.
func (r *objectResource[T]) cannot(verb string, name meta.Name) string {
	return fmt.Sprintf("Cannot %s %s %s", verb, strings.ReplaceAll(r.kind.noun(), "_", " "), name)
}

func (r *objectResource[T]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	config := tfvalue.ObjectOf(req.Config.Raw)
	name := nameOf(config)
	client, err := r.data.catalog()
	var object *T
	if err == nil {
		object, err = r.kind.create(diagnose.Listen(ctx, &resp.Diagnostics), client, config)
	}
	// State must stay unset after an error: Terraform would taint the object, and the next apply would drop it.
	if diagnose.Error(&resp.Diagnostics, r.cannot("create", name), diagnose.WithImportAdvice(err, r.kind.noun(), name.String())) {
		return
	}
	state := r.completed(tfvalue.ObjectOf(req.Plan.Raw), object)
	r.save(ctx, saved{&resp.State, resp.Identity, resp.Private, &resp.Diagnostics}, state, object, meta.PrivateState{})
}

func (r *objectResource[T]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	prior := tfvalue.ObjectOf(req.State.Raw)
	setIdentity(ctx, resp.Identity, prior)
	object, err := r.read(ctx, nameOf(prior), prior)
	if errors.Is(err, driver.ErrNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if diagnose.Error(&resp.Diagnostics, r.cannot("read", nameOf(prior)), err) {
		return
	}
	state, memory := r.refreshed(prior, object, loadPrivate[meta.PrivateState](ctx, req.Private, memoryKey, &resp.Diagnostics))
	r.save(ctx, saved{&resp.State, resp.Identity, resp.Private, &resp.Diagnostics}, state, object, memory)
}

func (r *objectResource[T]) read(ctx context.Context, name meta.Name, state tfvalue.Object) (*T, error) {
	client, err := r.data.catalog()
	if err != nil {
		return nil, err
	}
	return r.kind.read(ctx, client, name, state)
}

func (r *objectResource[T]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	memory := loadPrivate[meta.PrivateState](ctx, req.Private, memoryKey, &resp.Diagnostics)
	change := plannedChange[T]{state: tfvalue.ObjectOf(req.State.Raw), config: tfvalue.ObjectOf(req.Config.Raw), plan: tfvalue.ObjectOf(req.Plan.Raw)}
	change.edit = r.diff(change.state, change.config, memory)
	setIdentity(ctx, resp.Identity, change.state)
	client, err := r.data.catalog()
	var object *T
	if err == nil {
		object, err = r.kind.update(diagnose.Listen(ctx, &resp.Diagnostics), client, change)
	}
	var state tfvalue.Object
	switch failed := diagnose.Error(&resp.Diagnostics, r.cannot("update", nameOf(change.state)), err); {
	case object == nil:
		return
	case failed:
		state, memory = r.refreshed(change.state, object, memory)
	default:
		state = r.completed(change.plan, object)
		memory.Adopted = meta.Undeclared(r.kind.fields(state), r.kind.fields(change.config))
	}
	r.save(ctx, saved{&resp.State, resp.Identity, resp.Private, &resp.Diagnostics}, state, object, memory)
}

func (r *objectResource[T]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := tfvalue.ObjectOf(req.State.Raw)
	memory := loadPrivate[meta.PrivateState](ctx, req.Private, memoryKey, &resp.Diagnostics)
	client, err := r.data.catalog()
	if err == nil {
		err = r.kind.drop(diagnose.Listen(ctx, &resp.Diagnostics), client, state, memory)
	}
	diagnose.Error(&resp.Diagnostics, r.cannot("drop", nameOf(state)), err)
}

// completed fills in what the plan left unknown.
func (r *objectResource[T]) completed(plan tfvalue.Object, object *T) tfvalue.Object {
	state := maps.Clone(plan)
	for attribute, value := range r.kind.values(object) {
		if !state[attribute].IsKnown() {
			state.Set(attribute, value)
		}
	}
	return state
}

// saved is the part that the responses to create, read, update and import have in common.
type saved struct {
	state    *tfsdk.State
	identity *tfsdk.ResourceIdentity
	private  privateState
	diags    *diag.Diagnostics
}

func (r *objectResource[T]) save(ctx context.Context, to saved, state tfvalue.Object, object *T, memory meta.PrivateState) {
	state.Set("id", nameOf(state).String())
	to.state.Raw = state.Value(to.state.Raw.Type())
	setIdentity(ctx, to.identity, state)
	savePrivate(ctx, to.private, memoryKey, meta.Observe(memory, r.kind.created(object), r.kind.actual(object), r.kind.fields(state)), to.diags)
}
