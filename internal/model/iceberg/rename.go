package iceberg

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// Renames maps the path of a column or nested field, such as "address.zip", to its new name. An entry acts only while
// the table has the old name and the declaration has the new one instead, so it may stay after it was applied.
type Renames map[string]string

func parsePath(text string) (fieldPath, error) { return parseAll(text, readPath) }

// renamesByPath has the key of each path.
type renamesByPath map[string]string

func (r Renames) byPath() renamesByPath {
	index := make(renamesByPath, len(r))
	for from, to := range r {
		if path, err := parsePath(from); err == nil {
			index[path.key()] = to
		}
	}
	return index
}

func (r Renames) problems() finding.List {
	var found finding.List
	index, taken := r.byPath(), map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(r)) {
		path, err := parsePath(from)
		target := path[:max(len(path)-1, 0)].child(r[from]).key()
		_, chained := index[target]
		switch {
		case err != nil:
		case target == path.key():
			err = fmt.Errorf("letter case is only spelling, so this is no rename of %s", path)
		case chained:
			err = fmt.Errorf("%q is renamed too. Rename one column at a time, and remove an entry once it is applied", r[from])
		case taken[target]:
			err = fmt.Errorf("two columns are renamed to %q. Remove the entry that was applied", r[from])
		default:
			err = meta.CheckColumnName(r[from])
		}
		taken[target] = true
		found.Add(err, "renamed_columns", from)
	}
	return found
}

// merge returns the declared fields. One that exists keeps its id, comment, defaults and spelling. parent is the path
// that the existing fields have now.
func (r renamesByPath) merge(parent fieldPath, existing, declared []Column) []Column {
	known, wanted := byName(existing), byName(declared)
	for _, c := range existing {
		to, isRenamed := r[parent.child(c.Name).key()]
		_, taken := known[strings.ToLower(to)]
		if _, stays := wanted[strings.ToLower(c.Name)]; isRenamed && !taken && !stays {
			known[strings.ToLower(to)] = c
		}
	}
	merged := make([]Column, len(declared))
	for i, d := range declared {
		c := known[strings.ToLower(d.Name)]
		if c.Type != d.Type {
			c.Fields = nil
		}
		c.Fields = r.merge(parent.child(c.Name), c.Fields, d.Fields)
		if !strings.EqualFold(c.Name, d.Name) {
			c.Name = d.Name
		}
		if !strings.EqualFold(c.Type, d.Type) {
			c.Type = d.Type
		}
		c.Required = d.Required
		merged[i] = c
	}
	return merged
}
