package fieldtree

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

// renamesByPath has the key of each path.
type renamesByPath map[string]string

func (r Renames) byPath() renamesByPath {
	index := make(renamesByPath, len(r))
	for from, to := range r {
		if path, err := ParsePath(from); err == nil {
			index[path.Key()] = to
		}
	}
	return index
}

// Problems checks the entries against each other.
func (r Renames) Problems() finding.List {
	var found finding.List
	index, taken := r.byPath(), map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(r)) {
		path, err := ParsePath(from)
		target := path[:max(len(path)-1, 0)].Child(r[from]).Key()
		_, chained := index[target]
		switch {
		case err != nil:
		case target == path.Key():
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

// merge returns the declared fields. One that exists keeps its id, comment, details and spelling. parent is the path
// that the existing fields have now.
func merge[D any](r renamesByPath, parent Path, existing, declared []Column[D]) []Column[D] {
	known, wanted := ByName(existing), ByName(declared)
	for _, c := range existing {
		to, isRenamed := r[parent.Child(c.Name).Key()]
		_, taken := known[strings.ToLower(to)]
		if _, stays := wanted[strings.ToLower(c.Name)]; isRenamed && !taken && !stays {
			known[strings.ToLower(to)] = c
		}
	}
	merged := make([]Column[D], len(declared))
	for i, d := range declared {
		c := known[strings.ToLower(d.Name)]
		if c.Type != d.Type {
			c.Fields = nil
		}
		c.Fields = merge(r, parent.Child(c.Name), c.Fields, d.Fields)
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

// renameConflicts explains each entry that could not act although it seems meant to. Guessing would put one column's
// data under another's name. Every field of both schemas has its id.
func renameConflicts[D any](r Renames, before, after Index[D]) (messages []string) {
	renames := r.byPath()
	for _, old := range before.All {
		to, isRenamed := renames[old.Path.Key()]
		if !isRenamed {
			continue
		}
		var parent Path
		if old.Parent != nil {
			now := after.ByID[old.Parent.ID]
			if now == nil || now.Type != old.Parent.Type {
				continue
			}
			parent = now.Path
		}
		target, stays := after.ByPath[parent.Child(to).Key()], after.ByID[old.ID] != nil
		switch {
		case target == nil || target.ID == old.ID:
		case stays && before.ByID[target.ID] == nil:
			messages = append(messages, fmt.Sprintf("Both %s and %s are declared. To rename it and use its name again, add the new %[1]s in a "+
				"later change; otherwise remove the rename.", old.Path, to))
		case !stays:
			messages = append(messages, fmt.Sprintf("Column %s cannot be renamed to %s, which the table has already. Drop that column in a "+
				"change of its own, or remove the rename.", old.Path, to))
		}
	}
	return messages
}
