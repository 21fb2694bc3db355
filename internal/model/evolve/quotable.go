package evolve

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// structuralAttributes say what an object is called, where it is and how it is laid out. A message about a change to
// one of them makes no sense without the values.
var structuralAttributes = []meta.FieldID{
	"database", "name", "owner", "owner_type", "type", "dialect", "class_name", "external", "location", "managed_location",
	"format", "using", "serde", "input_format", "output_format", "format_version", "columns", "partition_keys", "partition_by", "sort_by",
	"bucket_count", "bucket_columns", "sort_columns",
}

// switchKeys are the properties that take one of a few fixed words.
const switchKeys = meta.PropertyPurge + "|" + meta.PropertyTransactional + "|" + meta.PropertyTransactionKind + "|gc.enabled"

// Quotable reports whether a message may print the value of a field. Terraform does not tell a provider which values are
// sensitive, so all free text counts as such: comments, SQL, URLs, and properties other than those that decide how files
// are parsed.
func Quotable(id meta.FieldID) bool {
	attribute := id.Attribute()
	key, isEntry := id.EntryKey(attribute)
	switch {
	case !isEntry:
		return slices.Contains(structuralAttributes, id)
	case attribute == "properties" || attribute == "serde_properties" || attribute == "options":
		return isParsingKey(key)
	default:
		return attribute == "constraints" && !strings.HasPrefix(key, string(meta.Check)) && !strings.HasPrefix(key, string(meta.Default))
	}
}

// isParsingKey leaves out Avro's schema and its URL, which can hold anything.
func isParsingKey(key string) bool {
	return meta.MatchPattern(textKeys+"|"+readerKeys+"|"+switchKeys, key)
}

// NoteEntry adds the line for a key of a map attribute that is set, with its value only if that is Quotable.
func (r *Report) NoteEntry(attribute, key, value string) {
	if Quotable(meta.EntryID(attribute, key)) {
		r.Note("set %s[%q] to %.80q", attribute, key, value)
	} else {
		r.Note("set %s[%q]", attribute, key)
	}
}
