package delta

import (
	"errors"
	"maps"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrNotDelta reports an entry of the catalog that is some other kind of table, or a view.
var ErrNotDelta = errors.New("not a Delta table")

// FolderOf returns the folder that a catalog's entry names.
func FolderOf(entry *meta.Table) (string, error) {
	folder := engine.DeltaFolder(entry)
	switch {
	case engine.KindOf(entry) != engine.Delta:
		return "", finding.Errorf(engine.DeclareAs(entry), "%s is %w", entry.FullName(), ErrNotDelta)
	case folder == "":
		return "", finding.Errorf(finding.DeclareAs.On("table"), "%s names no folder, so another catalog keeps it, and it is %w of this one",
			entry.FullName(), ErrNotDelta)
	}
	return folder, nil
}

// isEntryProperty reports a property that only the catalog acts on. It stays out of the log, where changing it would fail
// the engines' running writes.
func isEntryProperty(key string) bool {
	return key == meta.PropertyManagedBy || key == meta.PropertyPurge
}

// EntryProperties are those of the table's properties that its entry holds. Hive 4 gives purge to a managed table by itself.
func EntryProperties(entry *meta.Table) map[string]string {
	own := attrs.Merged(entry.Properties)
	maps.DeleteFunc(own, func(key, _ string) bool {
		return !isEntryProperty(key) || key == meta.PropertyPurge && entry.IsTranslated()
	})
	return own
}

// Join is TableOf with the entry's own properties in place of any of their names in the log.
func Join(entry *meta.Table, folder string, snapshot *Snapshot) (*Table, error) {
	table, err := TableOf(entry, folder, snapshot)
	if err != nil {
		return nil, err
	}
	table = table.InLog()
	maps.Copy(table.Properties, EntryProperties(entry))
	return table, nil
}

// InLog returns a copy without the entry's own properties.
func (t *Table) InLog() *Table {
	clone := t.Clone()
	maps.DeleteFunc(clone.Properties, func(key, _ string) bool { return isEntryProperty(key) })
	return clone
}

// EntryAfter is the entry that stands for the table, which was before until now. Beside the entry's own properties it has
// copies of the comment and the columns, for tools that read only the catalog.
func (t *Table) EntryAfter(before *Table) *meta.Table {
	entry := engine.NewDeltaEntry(t.Location)
	if before.Entry != nil {
		entry = before.Entry.Clone()
	}
	entry.Database, entry.Name, entry.Owner, entry.Comment = t.Database, t.Name, t.Owner, t.Comment
	if before.Owner != t.Owner && entry.OwnerType != "" {
		entry.OwnerType = "user"
	}
	engine.DescribeDelta(entry, t.Location, t.QueryColumns())
	CopyProperties(entry, before.Properties, t.Properties)
	return entry
}

// CopyProperties makes in the entry the changes that lead from one set of the table's properties to another: those of its own
// properties, and of the copies that Spark may have put there.
func CopyProperties(entry *meta.Table, before, after map[string]string) {
	for _, key := range engine.ChangedKeys(before, after) {
		_, hasCopy := entry.Properties[key]
		switch value, stays := after[key]; {
		case !isEntryProperty(key) && (!hasCopy || meta.IsEngineProperty(key)):
		case stays:
			entry.SetProperty(key, value)
		default:
			delete(entry.Properties, key)
		}
	}
}
