package iceberg

import (
	"cmp"
	"slices"
	"strings"

	ice "github.com/apache/iceberg-go"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// typesOfVersion3 start the names of the types that earlier format versions lack.
var typesOfVersion3 = []string{"timestamp_ns", "timestamptz_ns", "variant", "unknown", "geometry", "geography"}

// schema compares the columns by field id, and adds a schema if they differ. A column that is dropped and added again
// gets a new id, and so does not get its old values back, unless it is restored.
func (e *evolution) schema() {
	planned, unchanged := fieldtree.Clone(e.after.Columns), len(e.Summary)
	e.restoreColumns(planned)
	assignIDs(planned, &e.next.LastColumnID)
	e.now = fieldtree.IndexOf(planned)
	e.rules().Judge(e.Renames, e.old, e.now)
	for _, field := range e.now.All {
		isNewer := slices.ContainsFunc(typesOfVersion3, func(name string) bool { return strings.HasPrefix(field.Type, name) })
		if isNewer && e.next.FormatVersion < 3 {
			e.impossible("columns", "Column %s is of type %s, which needs format version 3.", field.Path, field.Type)
		}
		if field.Details.write != nil && e.next.FormatVersion < 3 {
			e.impossible("columns", "Column %s has a default, which needs format version 3.", field.Path)
		}
		if field.Type == "unknown" && field.Required {
			e.impossible("columns", "Column %s is of type unknown, which is always null, so it cannot be required.", field.Path)
		}
	}
	identifiers := e.identifiers()
	if len(e.Summary) > unchanged && !e.failed() {
		if err := e.addSchema(planned, identifiers); err != nil {
			e.impossible("columns", "Cannot build the schema: %v.", err)
		}
	}
}

func (e *evolution) rules() fieldtree.Rules[defaults] {
	return fieldtree.Rules[defaults]{
		Report: &e.Report, Code: finding.CodeIcebergRule, Added: e.added, Kept: e.kept, TakesValues: takesValues,
		// A drop that the partitioning, the sort order or the identifier fields forbid is refused there.
		CanDrop: func(*placed) bool { return true },
		HasRows: func() bool { return e.before.Metadata.SnapshotCount > 0 },
	}
}

func (e *evolution) added(field *placed) {
	if field.Required && field.Details.initial == nil && e.hasData() {
		e.impossible("columns", "The new column %s cannot be required, since the rows that are stored have no value for it. "+
			"Give it a default, which needs format version 3, or add it as optional, fill it in an engine, and then require it.", field.Path)
	}
}

func (e *evolution) kept(old, now *placed) {
	if !sameDefault(*now.Column, old.Details.write, now.Details.write) {
		e.Note("change the default of column %s, for new rows", now.Path)
	}
	switch {
	case old.InMapKey() && fieldtree.Shape(*old.Column) != fieldtree.Shape(*now.Column):
		e.impossible("columns", "Iceberg never changes a map's key, and %s would change. Add a column of the new type instead.", old.Path)
	case old.Type == now.Type:
	case widens(old.Type, now.Type):
		e.Note("widen column %s from %s to %s", now.Path, old.Type, now.Type)
		if e.hasData() && strings.EqualFold(cmp.Or(e.before.Properties["write.format.default"], "parquet"), "parquet") {
			e.Widening([]string{evolve.IcebergParquet}, "Parquet files", e.Readers, now.Path.Key(), hivetype.Of(old.Type), hivetype.Of(now.Type))
		}
	default:
		e.impossible("columns", "Column %s cannot go from %s to %s: Iceberg widens only int to bigint, float to double, and a decimal's "+
			"precision. Add a column of the new type instead.", now.Path, old.TypeText(), now.TypeText())
	}
	switch {
	case old.Required && !now.Required:
		e.Note("make column %s optional", now.Path)
	case !old.Required && now.Required:
		e.Note("make column %s required", now.Path)
		if e.hasData() {
			e.Breaking(finding.CodeColumnRequired, "columns", now.Path.Key(),
				"Nothing checks the stored rows when column %s becomes required, and engines fail "+
					"or return wrong rows where it is null.", now.Path)
		}
	}
}

// widens is narrower than ice.PromoteType, which also has the conversions that only readers may make.
func widens(from, to string) bool {
	if strings.HasPrefix(from, "decimal") {
		old, oldErr := storedPrimitive(from)
		now, nowErr := storedPrimitive(to)
		if oldErr != nil || nowErr != nil {
			return false
		}
		_, err := ice.PromoteType(old, now)
		return err == nil
	}
	return from == "int" && to == "bigint" || from == "float" && to == "double"
}

func (e *evolution) addSchema(planned []Column, identifiers []int) (err error) {
	next := e.next
	schemas, schema, err := withSchema(next.Schemas, planned, identifiers)
	if err != nil {
		return err
	}
	next.Schemas, next.CurrentSchemaID, next.schema, next.columns = schemas, schema.ID, schema, planned
	if mapping, has := next.Properties[PropertyNameMapping]; has {
		next.Properties[PropertyNameMapping], err = updatedNameMapping(mapping, e.old, e.now, e.before.Metadata.LastColumnID)
	}
	return err
}
