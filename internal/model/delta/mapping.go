package delta

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/model/fieldtree"
)

const noMapping = "none"

func mappingMode(properties map[string]string) string {
	return cmp.Or(strings.ToLower(properties[propertyMapping]), noMapping)
}

// isMapped reports a table whose data files know each field by a physical name, which outlasts a rename.
func isMapped(t *Table) bool { return mappingMode(t.Properties) != noMapping }

// physicalPath leads to the field in data files.
func physicalPath(field *placed) fieldtree.Path {
	if field == nil {
		return nil
	}
	return physicalPath(field.Parent).Child(physicalName(*field.Column))
}

func physicalName(c Column) string {
	return cmp.Or(member[string](c.Details.metadata, keyPhysicalName), c.Name)
}

// MappingID is the id that column mapping gives a field for good, or 0.
func MappingID(c Column) int { return member[int](c.Details.metadata, keyMappingID) }

// mapColumns gives each field that lacks them a physical name and an id. It reports whether column mapping starts here.
func (e *evolution) mapColumns() (starts bool) {
	from, to := mappingMode(e.before.Properties), mappingMode(e.after.Properties)
	starts = from == noMapping && to != noMapping
	switch {
	case e.isNew():
	case from != noMapping && !e.protocol.supports(featureMapping):
		e.impossible("properties", "The table has %s, but its protocol lacks the feature %s, so engines disagree on what its "+
			"columns hold. Repair it in the engine that made it.", propertyMapping, featureMapping)
	case from != to && (from != noMapping || to != "name"):
		e.impossible("properties", `%s cannot go from %q to %q, since that takes rewriting every file. It can only go from "none" to "name".`,
			propertyMapping, from, to)
	}
	if to == noMapping {
		e.restoreColumns(false)
		return false
	}
	last, _ := strconv.Atoi(e.before.Properties[propertyMaxColumnID])
	give := func(c *Column, name string) {
		last++
		c.Details.metadata = c.Details.metadata.with(keyPhysicalName, name).with(keyMappingID, last)
	}
	mapped := 0
	for _, old := range e.old.All {
		now := e.now.ByID[old.ID]
		switch {
		case !isStructField(old):
		case !starts:
			mapped, last = mapped+1, max(last, MappingID(*old.Column))
		case now != nil:
			// The files that exist have the name that the field had until now.
			give(now.Column, old.Name)
		default:
			last++
		}
	}
	// Each field that was ever dropped has left an id unused.
	e.restoreColumns(!starts && last > mapped)
	for _, field := range e.now.All {
		if isStructField(field) && MappingID(*field.Column) == 0 && e.old.ByID[field.ID] == nil {
			give(field.Column, cmp.Or(member[string](field.Details.metadata, keyPhysicalName), "col-"+uuid.NewString()))
		}
	}
	e.commit.set(propertyMaxColumnID, strconv.Itoa(last))
	return starts
}

// restoreColumns gives each new column that Options.Restored names the physical name of the dropped one of its name. Data
// files refer to a column by that, so its old values show again.
func (e *evolution) restoreColumns(hasDropped bool) {
	if e.isNew() || e.Earlier == nil {
		return
	}
	for _, field := range e.now.All {
		if e.old.ByID[field.ID] != nil || field.Parent != nil && (e.old.ByID[field.Parent.ID] == nil || !isStructField(field)) {
			continue
		}
		var dropped *Column
		if hasDropped {
			dropped = e.droppedField(field)
		}
		if e.rules().Restores(e.Restored, field, dropped) {
			takePhysicalNames(field.Column, *dropped, true)
		}
	}
}

// droppedField finds the last field that had the name in the same struct, and that the table does not have under another name.
func (e *evolution) droppedField(field *placed) *Column {
	inUse, idInUse := map[string]bool{}, map[int]bool{}
	for _, old := range e.old.All {
		inUse[physicalPath(old).Key()], idInUse[MappingID(*old.Column)] = true, true
	}
	delete(idInUse, 0)
	parent, tableID := physicalPath(field.Parent).Key(), e.before.Snapshot.ID()
	for snapshot := range e.Earlier {
		earlier, err := snapshot.table()
		if err != nil || snapshot.ID() != tableID {
			return nil
		}
		for _, old := range fieldtree.Flatten(earlier.Columns) {
			if strings.EqualFold(old.Name, field.Name) && physicalPath(old.Parent).Key() == parent &&
				!inUse[physicalPath(old).Key()] && !idInUse[MappingID(*old.Column)] {
				return old.Column
			}
		}
	}
	return nil
}

// takesValues reports whether files that were written for the old column can be read as the new one.
func takesValues(old, now Column) bool {
	known := fieldtree.ByName(old.Fields)
	return old.Type == now.Type && old.Details.userDefined == nil && !slices.ContainsFunc(now.Fields, func(field Column) bool {
		was, existed := known[strings.ToLower(field.Name)]
		return existed && !takesValues(was, field)
	})
}

// takePhysicalNames also takes the history of widenings, since the files may be older than those.
func takePhysicalNames(now *Column, old Column, isField bool) {
	if isField {
		now.Details.metadata = now.Details.metadata.with(keyPhysicalName, physicalName(old))
		for _, key := range []string{keyMappingID, keyTypeChanges} {
			if old.Details.metadata.has(key) {
				now.Details.metadata[key] = old.Details.metadata[key]
			}
		}
	}
	known := fieldtree.ByName(old.Fields)
	for i, field := range now.Fields {
		if was, existed := known[strings.ToLower(field.Name)]; existed {
			takePhysicalNames(&now.Fields[i], was, now.Type == fieldtree.Struct)
		}
	}
}
