package provider

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/identityschema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func (r *objectResource[T]) inDatabase() bool {
	_, ok := r.kind.values(new(T))["database"]
	return ok
}

func (r *objectResource[T]) IdentitySchema(_ context.Context, _ resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	attributes := map[string]identityschema.Attribute{
		"name": identityschema.StringAttribute{RequiredForImport: true, Description: "The object's name."},
	}
	if r.inDatabase() {
		attributes["database"] = identityschema.StringAttribute{RequiredForImport: true, Description: "The name of its database."}
	}
	resp.IdentitySchema = identityschema.Schema{Attributes: attributes}
}

func setIdentity(ctx context.Context, identity *tfsdk.ResourceIdentity, state tfvalue.Object) {
	if identity != nil {
		identity.Raw = tfvalue.Encode(identity.Schema.Type().TerraformType(ctx), tfvalue.Values{
			"database": strings.ToLower(state.Text("database")), "name": strings.ToLower(state.Text("name")),
		})
	}
}

func (r *objectResource[T]) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	name, err := r.importName(req)
	if diagnose.Error(&resp.Diagnostics, "Invalid import id", err) {
		return
	}
	object, err := r.read(ctx, name, nil)
	if errors.Is(err, driver.ErrNotFound) {
		err = fmt.Errorf("the server has no such object. Check the name, and the provider's uris and catalog: %w", err)
	}
	if diagnose.Error(&resp.Diagnostics, r.cannot("import", name), err) {
		return
	}
	state := r.adopted(ctx, object)
	memory := meta.PrivateState{Adopted: meta.Undeclared(r.kind.fields(state), nil)}
	r.save(ctx, saved{&resp.State, resp.Identity, resp.Private, &resp.Diagnostics}, state, object, memory)
}

func (r *objectResource[T]) importName(req resource.ImportStateRequest) (meta.Name, error) {
	id := strings.TrimSpace(req.ID)
	if id == "" && req.Identity != nil {
		id = nameOf(tfvalue.ObjectOf(req.Identity.Raw)).String()
	}
	if r.inDatabase() {
		return meta.ParseName(id)
	}
	return meta.NewName(id, ""), meta.CheckDatabaseName(id)
}

// adopted is the state of an imported object. Its attributes are empty rather than null, because Terraform lets a plan
// keep a state's value in place of the configuration's only if neither is null.
func (r *objectResource[T]) adopted(ctx context.Context, object *T) tfvalue.Object {
	values, resourceSchema := r.kind.values(object), r.kind.schema()
	for name, attribute := range resourceSchema.Attributes {
		if setting, ok := attribute.(schema.BoolAttribute); ok && setting.Default != nil {
			var fallback defaults.BoolResponse
			setting.Default.DefaultBool(ctx, defaults.BoolRequest{}, &fallback)
			values[name] = fallback.PlanValue.ValueBool()
		}
	}
	state := tfvalue.ObjectOf(tfvalue.Encode(resourceSchema.Type().TerraformType(ctx), values))
	for _, attribute := range []string{"properties", "serde_properties"} {
		if properties := state.Map(attribute); properties != nil {
			maps.DeleteFunc(properties, func(key, value string) bool {
				return r.keepsProperty(state, key) && !meta.DefinesTable(key, value)
			})
			state.Set(attribute, properties)
		}
	}
	state.Set("id", nameOf(state).String())
	return state
}
