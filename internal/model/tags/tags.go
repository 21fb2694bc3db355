// Package tags holds the tags of a database, a table or a view, and the form in which they are stored: one property of the
// object for each tag. So whatever carries an object's properties carries its tags, and an engine can show and set them.
package tags

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// These start the keys of the stored form. The guide on tags documents it, so it must stay readable.
const (
	// ObjectPrefix goes on with the tag.
	ObjectPrefix = "metastore.tag."
	// ColumnPrefix goes on with the column's path, a colon and the tag.
	ColumnPrefix = "metastore.column_tag."
	// UntagPrefix goes on in the same way, for a tag that a view's column does not inherit. Its value does not count.
	UntagPrefix = "metastore.column_untag."
	// IDPrefix goes on with the path of a tagged column. Its value is what the table's format knows the column by.
	IDPrefix = "metastore.column_id."
)

// Set is all the tags of one object. A nil map is not declared.
type Set struct {
	// Object has the object's own tags, which count for each of its columns too.
	Object map[string]string
	// Columns has the tags of columns and nested fields, by path.
	Columns map[string]map[string]string
	// Untagged has, by path, the tags that a view's column does not inherit.
	Untagged map[string][]string
}

// IsProperty reports whether a key belongs to the stored form.
func IsProperty(key string) bool {
	return strings.HasPrefix(key, "metastore.") &&
		slices.ContainsFunc([]string{ObjectPrefix, ColumnPrefix, UntagPrefix, IDPrefix}, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
}

// Of reads the tags in an object's properties. Its paths are canonical, and a map without entries is nil.
func Of(properties map[string]string) Set {
	var entries []Entry
	for key, value := range properties {
		if entry, isTag := EntryOf(key, value); isTag {
			entries = append(entries, entry)
		}
	}
	return SetOf(sorted(entries))
}

// SetOf undoes Set.Entries.
func SetOf(entries []Entry) (s Set) {
	for _, e := range entries {
		s.Add(e)
	}
	return s
}

// Add replaces an entry with the same column and tag.
func (s *Set) Add(e Entry) {
	switch {
	case e.Column == "":
		attrs.SetEntry(&s.Object, e.Tag, e.Value)
	case !e.Untag:
		own := s.Columns[e.Column]
		attrs.SetEntry(&own, e.Tag, e.Value)
		attrs.SetEntry(&s.Columns, e.Column, own)
	case !slices.Contains(s.Untagged[e.Column], e.Tag):
		attrs.SetEntry(&s.Untagged, e.Column, append(s.Untagged[e.Column], e.Tag))
	}
}

// IsEmpty reports a set without any entry.
func (s Set) IsEmpty() bool { return len(s.Entries()) == 0 }

// Entries lists the set in order, with canonical paths.
func (s Set) Entries() (entries []Entry) {
	for tag, value := range s.Object {
		entries = append(entries, Entry{Tag: tag, Value: value})
	}
	for column, own := range s.Columns {
		for tag, value := range own {
			entries = append(entries, Entry{Column: Canonical(column), Tag: tag, Value: value})
		}
	}
	for column, names := range s.Untagged {
		for _, tag := range names {
			entries = append(entries, Entry{Column: Canonical(column), Tag: tag, Value: untagValue, Untag: true})
		}
	}
	return sorted(entries)
}

// Properties is the stored form of the set. It is never nil.
func (s Set) Properties() map[string]string {
	properties := map[string]string{}
	for _, e := range s.Entries() {
		properties[e.Key()] = e.Value
	}
	return properties
}
