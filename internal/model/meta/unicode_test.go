package meta_test

import (
	"testing"

	"terraform-provider-metastore/internal/model/meta"
)

func TestWhatTerraformRecordsHoldsForTextInAnyNormalForm(t *testing.T) {
	spec := func(word string) meta.TableSpec {
		return meta.TableSpec{
			Comment: &word, Owner: &word, Location: new("/lake/" + word), Properties: map[string]string{word: word},
			Columns:     []meta.ColumnSpec{{Name: "a", Type: "string", Comment: &word}},
			Constraints: []meta.ConstraintSpec{{Type: meta.Check, Expression: "a <> '" + word + "'"}},
		}
	}
	stored, recorded := spec("Cafe\u0301").New("ann"), spec("Caf\u00e9").Fields()
	for _, f := range recorded.Differing(stored) {
		t.Errorf("%s differs", f.ID)
	}
	edit := meta.Diff(recorded, spec("Cafe").Fields(), meta.PrivateState{})
	for _, f := range edit.Conflicts(stored) {
		t.Errorf("%s is in conflict", f.ID)
	}
	if edit.Changes.WriteTo(stored); stored.Comment != "Cafe" || stored.Properties["Cafe\u0301"] != "" {
		t.Errorf("the edit leaves %+v", stored)
	}
}
