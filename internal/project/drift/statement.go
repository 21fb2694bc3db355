package drift

import (
	"maps"
	"slices"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/reconcile/format"
)

// Patched is a declared statement with the server's changes.
type Patched struct {
	Text string
	// InPlace is false if the statement had to be printed anew, without its comments and variables.
	InPlace bool
	// Conflicts are the attributes that both sides have changed in different ways.
	Conflicts []string
}

// Statement is Attribute for a whole statement.
func Statement(sides Sides[*ddl.Statement]) (patched Patched) {
	own := format.OfStatement(sides.Declared)
	if own != format.OfStatement(sides.Server) {
		return converted(sides)
	}
	if own != format.OfStatement(sides.Base) {
		// The conversion has been declared already.
		sides.Base = sides.Server
	}
	merge := format.Merge{Base: sides.Base, Server: sides.Server, Declared: sides.Declared}
	if !sides.NoEdits {
		merge.Attributes = func(base, server, declared attrs.Object, declares func(string) bool) attrs.Object {
			merged := maps.Clone(declared)
			for _, name := range slices.Sorted(maps.Keys(declared)) {
				if !declares(name) && !slices.ContainsFunc(sides.Held, func(h Hold) bool { return h.Concerns(name) }) && !isStorage(name) {
					continue
				}
				var conflict bool
				merged[name], conflict = Attribute(name, Sides[any]{Base: base[name], Server: server[name], Declared: declared[name], Held: sides.Held})
				if conflict {
					patched.Conflicts = append(patched.Conflicts, name)
				}
			}
			return merged
		}
	}
	patched.Text, patched.InPlace = own.Merge(merge)
	return patched
}

// Edited reports whether a declared statement means something else than the recorded one.
func Edited(recorded, declared *ddl.Statement) bool {
	own := format.OfStatement(declared)
	return own != format.OfStatement(recorded) || own.Compare(format.Change{Recorded: recorded, Planned: declared}).Differs
}

// isStorage reports the attributes that one STORED AS declares together.
func isStorage(name string) bool {
	return name == "serde" || name == "input_format" || name == "output_format"
}
