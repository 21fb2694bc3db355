package delta

import (
	"encoding/json"
	"maps"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// tagID is what a tagged field is known by after a rename. When column mapping starts, each field's name becomes its
// physical one, so an id from before then stays true.
func tagID(field *placed) string { return physicalPath(field).Key() }

// storeTags comes after the schema, which gives new fields their physical names.
func (e *evolution) storeTags() {
	stored := map[string]string{}
	fieldtree.StoreTags(stored, e.after.Properties, e.after.Columns, tagID)
	maps.DeleteFunc(e.commit.configuration, func(key string, _ json.RawMessage) bool { return tags.IsProperty(key) })
	for key, value := range stored {
		e.commit.set(key, value)
	}
}

// tagProblems checks the paths against the columns, unless those are not declared.
func (s Spec) tagProblems() finding.List {
	if len(s.Columns) == 0 || len(s.Tags.Columns) == 0 {
		return meta.TagProblems(s.Tags, nil)
	}
	return meta.TagProblems(s.Tags, (&Table{Columns: ColumnSyntax.Columns(s.Columns)}).QueryColumns())
}
