package tfvalue

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/defaults"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/provider/diagnose"
)

// Private is the framework's private state, whose own type is internal.
type Private interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// LoadPrivate returns the zero value for a key that was never saved.
func LoadPrivate[T any](ctx context.Context, private Private, key string, diags *diag.Diagnostics) T {
	var value T
	stored, more := private.GetKey(ctx, key)
	diags.Append(more...)
	if len(stored) > 0 {
		diagnose.Error(diags, "Cannot read the resource's private state", json.Unmarshal(stored, &value))
	}
	return value
}

// SavePrivate stores a value as JSON.
func SavePrivate(ctx context.Context, private Private, key string, value any, diags *diag.Diagnostics) {
	encoded, err := json.Marshal(value)
	if !diagnose.Error(diags, "Cannot save the resource's private state", err) {
		diags.Append(private.SetKey(ctx, key, encoded)...)
	}
}

// Response is the part that the responses to create, read, update and import have in common.
type Response struct {
	state    *tfsdk.State
	identity *tfsdk.ResourceIdentity
	private  Private
	diags    *diag.Diagnostics
}

// Respond takes the fields of a response.
func Respond(state *tfsdk.State, identity *tfsdk.ResourceIdentity, private Private, diags *diag.Diagnostics) Response {
	return Response{state, identity, private, diags}
}

// Save stores a state with its identity, and one key of the private state.
func (r Response) Save(ctx context.Context, state attrs.Object, key string, private any) {
	r.state.Raw = Encode(r.state.Schema.Type().TerraformType(ctx), state)
	SetIdentity(ctx, r.identity, state)
	SavePrivate(ctx, r.private, key, private, r.diags)
}

// SetIdentity copies each name that an identity has from the state, in lower case.
func SetIdentity(ctx context.Context, identity *tfsdk.ResourceIdentity, state attrs.Object) {
	if identity == nil {
		return
	}
	names := attrs.Object{}
	for name := range identity.Schema.GetAttributes() {
		names[name] = strings.ToLower(state.Text(name))
	}
	identity.Raw = Encode(identity.Schema.Type().TerraformType(ctx), names)
}

// ImportID is the id that an import gives, or else the named parts of its identity, joined by dots.
func ImportID(req resource.ImportStateRequest, parts ...string) string {
	if req.ID != "" || req.Identity == nil {
		return strings.TrimSpace(req.ID)
	}
	return strings.TrimSpace(strings.Join(attrs.Convert(parts, Decode(req.Identity.Raw).Text), "."))
}

// Defaults has every attribute of a resource: the default of each switch, and null for all else.
func Defaults(ctx context.Context, resourceSchema schema.Schema) attrs.Object {
	values := Complete(resourceSchema.Type().TerraformType(ctx), attrs.Object{})
	for name, attribute := range resourceSchema.Attributes {
		if setting, ok := attribute.(schema.BoolAttribute); ok && setting.Default != nil {
			var fallback defaults.BoolResponse
			setting.Default.DefaultBool(ctx, defaults.BoolRequest{}, &fallback)
			values.Set(name, fallback.PlanValue.ValueBool())
		}
	}
	return values
}
