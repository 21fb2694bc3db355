package delta

import (
	"encoding/json"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

const needsMapping = `since data files know a column by its name. Declare the property "` + propertyMapping + `" = "name", in this change or before.`

// schema compares the columns by their numbers, and gives the commit a new schema if they differ.
func (e *evolution) schema() {
	unchanged := len(e.Summary)
	last := len(e.old.All)
	for _, field := range fieldtree.Flatten(e.after.Columns) {
		if field.ID == 0 || e.isNew() {
			last++
			field.ID = last
		}
	}
	e.now = fieldtree.IndexOf(e.after.Columns)
	startsMapping := e.mapColumns()
	e.rules().Judge(e.Renames, e.old, e.now)
	if len(e.Summary) > unchanged {
		e.call("UPDATE SCHEMA")
	}
	if len(e.Summary) > unchanged || startsMapping || e.isNew() {
		e.commit.metaData = e.commit.metaData.with("schemaString", encodeSchema(e.after.Columns))
	}
}

func (e *evolution) rules() fieldtree.Rules[details] {
	return fieldtree.Rules[details]{
		Report: &e.Report, Code: finding.CodeDeltaRule, Added: e.added, Kept: e.kept, CanDrop: e.canDrop, TakesValues: takesValues, HasRows: e.hasRows,
	}
}

func (e *evolution) added(field *placed) {
	inside := fieldtree.Flatten([]Column{*field.Column})
	// Spark also holds a field of a null struct to NOT NULL, so it could not rewrite the old rows.
	if slices.ContainsFunc(inside, func(f *placed) bool { return f.Required }) && e.hasRows() {
		e.impossible("columns", "The new column %s cannot be NOT NULL or have such a field, since the rows that are stored have no "+
			"value for it. Declare it without.", field.Path)
	}
	if defaultOf(*field.Column) != "" && !e.isNew() {
		e.impossible("columns", "Delta gives no default to the new column %s, since the stored rows would not have it. "+
			"Add the column first, and its default in a later change.", field.Path)
	}
	for _, f := range inside {
		e.checkNewType(field, f.Type)
	}
}

func (e *evolution) checkNewType(field *placed, text string) {
	if (Column{Type: text}).IsNested() {
		return
	}
	if t := hivetype.Of(text); t.Verbatim || t.Collation != "" || t.Name == "void" || strings.HasPrefix(t.Name, "interval") {
		e.impossible("columns", "Column %s cannot be given the type %s: it is not among those that every Delta engine stores.", field.Path, text)
	}
}

func (e *evolution) canDrop(old *placed) bool {
	switch {
	case !isMapped(e.after):
		e.impossible("columns", "Column %s cannot be dropped without column mapping, "+needsMapping, old.Path)
	case old.InMapKey():
		e.impossible("columns", "Column %s is part of a map's key, and without it two keys could be the same.", old.Path)
	default:
		e.checkNotNamed(old, "dropped")
		return true
	}
	return false
}

func (e *evolution) kept(old, now *placed) {
	if old.Details.userDefined != nil && !fieldtree.SameType(*old.Column, *now.Column) {
		e.impossible("columns", "Column %s has a type that a class of Spark defines, so its fields cannot change.", old.Path)
	}
	if old.Name != now.Name {
		if !isMapped(e.after) {
			e.impossible("columns", "Column %s cannot be renamed without column mapping, "+needsMapping, old.Path)
		}
		e.checkNotNamed(old, "renamed")
	}
	if defaultOf(*old.Column) != defaultOf(*now.Column) {
		e.Note("change the default of column %s, for new rows", now.Path)
	}
	if old.Type != now.Type {
		e.retyped(old, now)
	}
	switch {
	case old.Required && !now.Required:
		e.Note("drop NOT NULL from column %s", now.Path)
	case !old.Required && now.Required:
		e.Note("make column %s NOT NULL", now.Path)
		if e.hasRows() {
			e.impossible("columns", "Column %s cannot become NOT NULL, since the table has rows that only an engine can check. "+
				"Add a CHECK constraint that it IS NOT NULL in Spark instead.", now.Path)
		}
	}
}

func (e *evolution) retyped(old, now *placed) {
	from, to := sparkTypeOf(*old.Column), sparkTypeOf(*now.Column)
	switch {
	case from.Name == "void":
		// No file has the column.
		e.Note("add column %s %s", now.Path, now.TypeText())
		e.added(now)
		return
	case loosensLength(from, to):
		e.Note("widen column %s from %s to %s", now.Path, old.Type, now.Type)
		return
	case !widens(from, to):
		e.impossible("columns", "Column %s cannot go from %s to %s: Delta only widens a number, a varchar, or a date to timestamp_ntz, "+
			"and never goes back. Add a column of the new type instead.", now.Path, old.TypeText(), now.TypeText())
		return
	}
	e.Note("widen column %s from %s to %s", now.Path, old.Type, now.Type)
	isPartition := now.Parent == nil && slices.ContainsFunc(e.after.PartitionBy, func(name string) bool { return strings.EqualFold(name, now.Name) })
	switch metadata := old.Details.metadata; {
	case !isOn(e.after.Properties, propertyWidening):
		e.impossible("columns", `Column %s can be widened only with the property %q = "true". Declare it, in this change or before.`,
			now.Path, propertyWidening)
	case metadata.has(keyGenerated) || metadata.has(keyIdentity):
		e.impossible("columns", "Engines generate the values of column %s, so its type cannot change.", now.Path)
	case isPartition && (from.Name == "date" || from.Name == "float" || to.Name == "decimal") && e.hasRows():
		e.impossible("columns", "The table is partitioned by %s, and engines do not agree on what the log's old partition values mean as %s.",
			now.Path, now.Type)
	case e.hasRows():
		e.Widening([]string{evolve.DeltaParquet}, "Parquet files", e.Readers, now.Path.Key(), from, to)
	}
	e.checkNotNamed(old, "widened")
	e.recordWidening(old, now)
}

// loosensLength reports a change that only writers see, since chars and varchars are stored as strings.
func loosensLength(from, to hivetype.Type) bool {
	return isSized(from) && (to.Name == "string" && to.Collation == "" || to.Name == "varchar" && to.Params[0] >= from.Params[0])
}

// widens has the changes of the feature typeWidening.
func widens(from, to hivetype.Type) bool {
	integers := []string{"tinyint", "smallint", "int", "bigint"}
	size := slices.Index(integers, from.Name)
	switch {
	case from.Verbatim || to.Verbatim:
		return false
	case to.Name == "double":
		return from.Name == "float" || size >= 0 && from.Name != "bigint"
	case to.Name == "decimal" && from.Name == "decimal":
		return to.Params[1] >= from.Params[1] && to.Params[0]-to.Params[1] >= from.Params[0]-from.Params[1]
	case to.Name == "decimal" && size >= 0:
		whole := to.Params[0] - to.Params[1]
		return whole >= 20 || whole >= 10 && from.Name != "bigint"
	}
	return size >= 0 && slices.Index(integers, to.Name) > size || from.Name == "date" && to.Name == hivetype.TimestampNTZ
}

// recordWidening adds to the history in the nearest field of a struct, from which readers learn what old files hold.
func (e *evolution) recordWidening(old, now *placed) {
	holder := now
	for !isStructField(holder) {
		holder = holder.Parent
	}
	change := object{}.with("fromType", storedPrimitive(old.Type)).with("toType", storedPrimitive(now.Type)).
		withText("fieldPath", strings.Join(now.Path[len(holder.Path):], "."))
	if e.protocol.supports(featureWideningPreview) {
		change = change.with("tableVersion", e.commit.Version())
	}
	history := member[[]json.RawMessage](holder.Details.metadata, keyTypeChanges)
	holder.Details.metadata = holder.Details.metadata.with(keyTypeChanges, append(history, encode(change)))
}
