package provider

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-metastore/internal/provider/diagnose"
)

// privateState is the framework's private state, whose own type is internal.
type privateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// loadPrivate returns the zero value for a key that was never saved.
func loadPrivate[T any](ctx context.Context, private privateState, key string, diags *diag.Diagnostics) T {
	var value T
	stored, more := private.GetKey(ctx, key)
	diags.Append(more...)
	if len(stored) > 0 {
		diagnose.Error(diags, "Cannot read the resource's private state", json.Unmarshal(stored, &value))
	}
	return value
}

func savePrivate(ctx context.Context, private privateState, key string, value any, diags *diag.Diagnostics) {
	encoded, err := json.Marshal(value)
	if !diagnose.Error(diags, "Cannot save the resource's private state", err) {
		diags.Append(private.SetKey(ctx, key, encoded)...)
	}
}
