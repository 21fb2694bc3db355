package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// adoptedKey is set in private state from an import until the first update. An import cannot see the configuration, so
// what that turns out to lack is let go, and not removed from the server.
const adoptedKey = "adopted"

// accessResource is every resource of a policy system. C is that system's client.
type accessResource[C any] struct {
	configured
	// noun ends the type name.
	noun   string
	schema schema.Schema
	client func(accessClients) (*C, error)

	// naming lists the attributes that id reads.
	naming []string
	id     func(tfvalue.Object) string
	// parseID returns a state that is enough for read.
	parseID func(id string) (tfvalue.Values, error)
	// same reports whether two objects differ in spelling at most.
	same func(a, b tfvalue.Object) bool
	// unmanaged lists the attributes that are null, and left as the server has them, unless they are declared.
	unmanaged []string

	// check, replaced and preview may be nil.
	check func(config tfvalue.Object) finding.List
	// replaced names the attributes whose change takes a new object.
	replaced func(state, plan tfvalue.Object) []string
	// preview warns of what a planned change does beyond its diff. The client is nil if it cannot be had yet.
	preview func(ctx context.Context, client *C, change accessChange)

	// read returns the attributes that it finds on the server, or policy.ErrNotFound.
	read func(ctx context.Context, client *C, state tfvalue.Object) (tfvalue.Values, error)
	// write creates or updates. It sets the plan's computed attributes, other than id.
	write  func(ctx context.Context, client *C, change accessChange) error
	remove func(ctx context.Context, client *C, state tfvalue.Object) error
}

// accessChange is a create, in which state is nil, or an update.
type accessChange struct {
	state, plan tfvalue.Object
	// adopted is set if state comes from an import.
	adopted bool
	diags   *diag.Diagnostics
}

// leaves reports whether the change has no say in an unmanaged attribute. One that was declared and no longer is gets cleared.
func (c accessChange) leaves(attribute string) bool {
	return c.plan[attribute].IsNull() && (c.state == nil || c.adopted || c.state[attribute].IsNull())
}

// left returns those of the attributes that the change leaves.
func (c accessChange) left(attributes ...string) []string {
	return slices.DeleteFunc(attributes, func(attribute string) bool { return !c.leaves(attribute) })
}

func (r *accessResource[C]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName + "_" + r.noun
}

func (r *accessResource[C]) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema
}

func (r *accessResource[C]) cannot(verb string, o tfvalue.Object) string {
	return fmt.Sprintf("Cannot %s %s %s", verb, strings.ReplaceAll(r.noun, "_", " "), r.id(o))
}

func (r *accessResource[C]) save(ctx context.Context, state *tfsdk.State, o tfvalue.Object) {
	o.Set("id", r.id(o))
	state.Raw = o.Value(r.schema.Type().TerraformType(ctx))
}

// refreshed returns state with what the server has, in state's spelling where that means the same.
func (r *accessResource[C]) refreshed(ctx context.Context, state tfvalue.Object) (tfvalue.Object, error) {
	fresh, err := r.fetch(ctx, state)
	if err != nil {
		return nil, err
	}
	for _, attribute := range r.unmanaged {
		if state[attribute].IsNull() {
			fresh[attribute] = state[attribute]
		}
	}
	r.keepSpelling(state, fresh)
	return fresh, nil
}

func (r *accessResource[C]) fetch(ctx context.Context, state tfvalue.Object) (tfvalue.Object, error) {
	client, err := r.client(r.data.access)
	if err != nil {
		return nil, err
	}
	values, err := r.read(ctx, client, state)
	if err != nil {
		return nil, err
	}
	fresh := maps.Clone(state)
	for name, value := range values {
		fresh.Set(name, value)
	}
	return fresh, nil
}

func (r *accessResource[C]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := tfvalue.ObjectOf(req.State.Raw)
	fresh, err := r.refreshed(ctx, state)
	if errors.Is(err, driver.ErrNotFound) {
		resp.State.RemoveResource(ctx)
	} else if !diagnose.Error(&resp.Diagnostics, r.cannot("read", state), err) {
		r.save(ctx, &resp.State, fresh)
	}
}

func (r *accessResource[C]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	values, err := r.parseID(strings.TrimSpace(req.ID))
	if diagnose.Error(&resp.Diagnostics, "Invalid import id", err) {
		return
	}
	named := tfvalue.ObjectOf(tfvalue.Encode(r.schema.Type().TerraformType(ctx), values))
	state, err := r.fetch(ctx, named)
	if !diagnose.Error(&resp.Diagnostics, r.cannot("import", named), err) {
		r.save(ctx, &resp.State, state)
		savePrivate(ctx, resp.Private, adoptedKey, true, &resp.Diagnostics)
	}
}

// writing runs one write, unless the provider may not write.
func (r *accessResource[C]) writing(ctx context.Context, diags *diag.Diagnostics, write func(context.Context, *C) error) error {
	if r.data.config.Flag("read_only") {
		return errors.New("the provider has read_only = true, so it changes no access rules. Remove that setting to apply changes")
	}
	client, err := r.client(r.data.access)
	if err != nil {
		return err
	}
	return write(diagnose.Listen(ctx, diags), client)
}

func (r *accessResource[C]) apply(ctx context.Context, change accessChange) error {
	return r.writing(ctx, change.diags, func(ctx context.Context, client *C) error { return r.write(ctx, client, change) })
}

func (r *accessResource[C]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	plan := maps.Clone(tfvalue.ObjectOf(req.Plan.Raw))
	err := r.apply(ctx, accessChange{plan: plan, diags: &resp.Diagnostics})
	if errors.Is(err, access.ErrUnconfirmed) {
		err = fmt.Errorf("%w; %w", err, catalog.ErrLeftBehind)
	}
	if !diagnose.Error(&resp.Diagnostics, r.cannot("create", plan), diagnose.WithImportAdvice(err, r.noun, r.id(plan))) {
		r.save(ctx, &resp.State, plan)
	}
}

func (r *accessResource[C]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	change := accessChange{
		state: tfvalue.ObjectOf(req.State.Raw), plan: maps.Clone(tfvalue.ObjectOf(req.Plan.Raw)),
		adopted: loadPrivate[bool](ctx, req.Private, adoptedKey, &resp.Diagnostics), diags: &resp.Diagnostics,
	}
	if !diagnose.Error(&resp.Diagnostics, r.cannot("update", change.state), r.apply(ctx, change)) {
		r.save(ctx, &resp.State, change.plan)
		savePrivate(ctx, resp.Private, adoptedKey, false, &resp.Diagnostics)
		return
	}
	ctx, cancel := access.CleanupContext(ctx)
	defer cancel()
	if reached, err := r.refreshed(ctx, change.state); err == nil {
		r.save(ctx, &resp.State, reached)
	}
}

func (r *accessResource[C]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := tfvalue.ObjectOf(req.State.Raw)
	diagnose.Error(&resp.Diagnostics, r.cannot("destroy", state), r.writing(ctx, &resp.Diagnostics, func(ctx context.Context, client *C) error {
		return r.remove(ctx, client, state)
	}))
}
