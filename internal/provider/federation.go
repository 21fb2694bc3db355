package provider

import (
	"context"
	"errors"
	"maps"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/backend/waggledance"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

type federationResource struct{ configured }

var _ interface {
	resource.ResourceWithConfigure
	resource.ResourceWithModifyPlan
	resource.ResourceWithImportState
} = (*federationResource)(nil)

func newFederationResource() resource.Resource { return new(federationResource) }

func (r *federationResource) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typeName + "_federation"
}

func (r *federationResource) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "A federated store of a Waggle Dance, managed through the admin API that the provider's `waggle_dance` block " +
			"names. That API has no update, so a change removes the store and adds it again, and its databases are absent for that " +
			"moment. Settings that have no attribute here, such as a tunnel, are kept. The metastore behind the store is never touched.",
		Attributes: federationAttributes(),
	}
}

func (d *providerData) waggleDance() (*waggledance.Admin, error) {
	settings, err := d.settings()
	if err != nil {
		return nil, err
	}
	admin, err := waggledance.NewAdmin(settings)
	if admin == nil && err == nil {
		err = errors.New("the provider does not know Waggle Dance's admin API: set url in its waggle_dance block, or METASTORE_WAGGLE_DANCE_URL")
	}
	return admin, err
}

func (r *federationResource) write(change func(*waggledance.Admin) error) error {
	if err := catalog.New(nil, catalogConfig(r.data.config)).CheckWritable(); err != nil {
		return err
	}
	admin, err := r.data.waggleDance()
	if err != nil {
		return err
	}
	return change(admin)
}

func (r *federationResource) read(ctx context.Context, name string) (waggledance.Store, error) {
	admin, err := r.data.waggleDance()
	if err != nil {
		return waggledance.Store{}, err
	}
	store, err := admin.Store(ctx, name)
	if store.Primary {
		err = errors.New("this is the primary store, which only Waggle Dance's own configuration sets. Read it through the data source instead")
	}
	return store, err
}

var notInPrefix = regexp.MustCompile(`[.-]`)

func (r *federationResource) ModifyPlan(_ context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse) {
	plan := maps.Clone(tfvalue.ObjectOf(req.Plan.Raw))
	if plan == nil {
		return
	}
	plan["id"] = plan["name"]
	if req.State.Raw.IsNull() && tfvalue.ObjectOf(req.Config.Raw)["database_prefix"].IsNull() && plan["name"].IsKnown() {
		plan.Set("database_prefix", notInPrefix.ReplaceAllString(strings.ToLower(plan.Text("name")), "_")+"_")
	}
	resp.Plan.Raw = plan.Value(req.Plan.Raw.Type())
}

func (r *federationResource) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	store := withFederationSettings(waggledance.Store{}, tfvalue.ObjectOf(req.Plan.Raw))
	err := r.write(func(admin *waggledance.Admin) error { return admin.Add(ctx, store) })
	if errors.Is(err, driver.ErrExists) {
		err = diagnose.WithImportAdvice(driver.ErrExists, "federation", store.Name)
	}
	if !diagnose.Error(&resp.Diagnostics, "Cannot create federation "+store.Name, err) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r *federationResource) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := maps.Clone(tfvalue.ObjectOf(req.State.Raw))
	store, err := r.read(ctx, state.Text("name"))
	if errors.Is(err, driver.ErrNotFound) {
		resp.State.RemoveResource(ctx)
		return
	}
	if diagnose.Error(&resp.Diagnostics, "Cannot read federation "+state.Text("name"), err) {
		return
	}
	for _, attribute := range federationDrift(state, store) {
		state.Set(attribute, federationValues(store)[attribute])
	}
	resp.State.Raw = state.Value(req.State.Raw.Type())
}

func (r *federationResource) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	state := tfvalue.ObjectOf(req.State.Raw)
	err := r.write(func(admin *waggledance.Admin) error {
		current, err := r.read(ctx, state.Text("name"))
		if err != nil {
			return err
		}
		planned := withFederationSettings(current, tfvalue.ObjectOf(req.Plan.Raw))
		if drifted := federationDrift(state, current); drifted != nil && !planned.SameSettings(current) {
			return &catalog.ConflictError{Attribute: drifted[0], Reason: "someone else changed " + strings.Join(drifted, ", ")}
		}
		return admin.Replace(ctx, current, planned)
	})
	if !diagnose.Error(&resp.Diagnostics, "Cannot update federation "+state.Text("name"), err) {
		resp.State.Raw = req.Plan.Raw
	}
}

func (r *federationResource) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	name := tfvalue.ObjectOf(req.State.Raw).Text("name")
	diagnose.Error(&resp.Diagnostics, "Cannot remove federation "+name, r.write(func(admin *waggledance.Admin) error { return admin.Remove(ctx, name) }))
}

func (r *federationResource) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	store, err := r.read(ctx, strings.TrimSpace(req.ID))
	if !diagnose.Error(&resp.Diagnostics, "Cannot import federation "+req.ID, err) {
		resp.State.Raw = tfvalue.Encode(resp.State.Raw.Type(), federationValues(store))
	}
}
