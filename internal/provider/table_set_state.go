package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
	"terraform-provider-metastore/internal/reconcile/tableset"
)

// tableSetMemory is a set's private state.
type tableSetMemory struct {
	Tables map[string]meta.PrivateState `json:"tables"`
	Cursor tableset.Cursor              `json:"cursor,omitzero"`
	// Import counts down the refreshes since an import. Terraform makes one in the run that imports, and so only that
	// run's plan finds it above 0.
	Import int `json:"import,omitempty"`
}

const importCountdown = 2

func loadTableSet(ctx context.Context, values tfvalue.Object, private privateState, diags *diag.Diagnostics) (tableset.State, tableSetMemory) {
	memory := loadPrivate[tableSetMemory](ctx, private, memoryKey, diags)
	state := tableset.State{Config: tableSetConfig(values), Undeclared: values.Strings("undeclared"), Imported: memory.Import > 0, Cursor: memory.Cursor}
	for name, entry := range state.Tables {
		entry.Memory = memory.Tables[name]
		state.Tables[name] = entry
	}
	return state, memory
}

// saveTableSet stores the state beside the settings in values.
func saveTableSet(ctx context.Context, to saved, values tfvalue.Object, state tableset.State, countdown int) {
	memory := tableSetMemory{Tables: make(map[string]meta.PrivateState, len(state.Tables)), Cursor: state.Cursor, Import: countdown}
	texts := make(map[string]string, len(state.Tables))
	for name, entry := range state.Tables {
		memory.Tables[name], texts[entry.Key] = entry.Memory, entry.Text
	}
	values = maps.Clone(values)
	values.Set("id", state.Database)
	values.Set("tables", texts)
	values.Set("undeclared", append([]string{}, state.Undeclared...))
	to.state.Raw = values.Value(to.state.Raw.Type())
	setIdentity(ctx, to.identity, values)
	savePrivate(ctx, to.private, memoryKey, memory, to.diags)
}
