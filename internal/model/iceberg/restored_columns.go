package iceberg

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/fieldtree"
)

// restoreColumns gives each new column that Options.Restored names the field id of the dropped one of its name. Data files
// refer to a column by that id, so its old values show again.
func (e *evolution) restoreColumns(planned []Column) {
	if e.isNew() {
		return
	}
	var history []fieldIndex
	for _, field := range fieldtree.Flatten(planned) {
		if field.ID != 0 || field.Parent != nil && (e.old.ByID[field.Parent.ID] == nil || field.Parent.Type != fieldtree.Struct) {
			continue
		}
		if history == nil {
			history = e.before.Metadata.history()
		}
		if dropped := e.droppedField(history, field); e.rules().Restores(e.Restored, field, dropped) {
			takeIDs(field.Column, *dropped)
		}
	}
}

// history indexes the table's schemas, the newest first.
func (m *Metadata) history() []fieldIndex {
	history := []fieldIndex{}
	for _, text := range slices.Backward(m.Schemas) {
		if _, columns, err := decodeSchema(text); err == nil {
			history = append(history, fieldtree.IndexOf(columns))
		}
	}
	return history
}

// droppedField finds the last field that had the name in the same struct, and that the table does not have under another name.
func (e *evolution) droppedField(history []fieldIndex, field *placed) *Column {
	parentID := func(p *placed) int {
		if p.Parent == nil {
			return 0
		}
		return p.Parent.ID
	}
	for _, schema := range history {
		for _, old := range schema.All {
			if e.old.ByID[old.ID] == nil && parentID(old) == parentID(field) && strings.EqualFold(old.Name, field.Name) {
				return old.Column
			}
		}
	}
	return nil
}

// takesValues reports whether files that were written for the old column can be read as the new one.
func takesValues(old, now Column) bool {
	known := fieldtree.ByName(old.Fields)
	return (old.Type == now.Type || widens(old.Type, now.Type)) && !slices.ContainsFunc(now.Fields, func(field Column) bool {
		was, existed := known[strings.ToLower(field.Name)]
		return existed && (!takesValues(was, field) || field.Required && !was.Required) || !existed && field.Required
	})
}

func takeIDs(now *Column, old Column) {
	now.ID, now.Details.initial = old.ID, old.Details.initial
	known := fieldtree.ByName(old.Fields)
	for i, field := range now.Fields {
		if was, existed := known[strings.ToLower(field.Name)]; existed {
			takeIDs(&now.Fields[i], was)
		}
	}
}
