package tableset

import (
	"context"
	"errors"
	"strings"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/sql/ddl"
)

// Format reads and writes the tables of one kind of statement. The set does the rest: keys, drops, order and partial
// progress. Its methods are called concurrently, and the tables that they get are logical ones (see engine.Logical).
type Format interface {
	// Claims reports whether a statement is the format's own, and Owns the same of a table.
	Claims(statement *ddl.Statement) bool
	Owns(table *meta.Table) bool

	// Validate checks a user's statement beyond its syntax.
	Validate(statement *ddl.Statement) error
	// Describe gives the statement of a table that is imported, adopted or exported, or the reason why it has none.
	// The table has its constraints.
	Describe(ctx context.Context, table *meta.Table, database *meta.Database) (Entry, error)
	// Refresh gives the recorded statement with the table's drift in it.
	Refresh(ctx context.Context, recorded *ddl.Statement, memory meta.PrivateState, table *meta.Table) (Entry, error)

	// Compare works offline, since Terraform plans again during the apply and demands the same answer.
	Compare(change Change) Comparison
	// Judge gives the verdict on a create, or on an update in place. It leaves to the apply what it cannot read, and
	// returns an error only for a plan that cannot succeed.
	Judge(ctx context.Context, change Change) (evolve.Report, error)
	// Create and Update return an outcome for each change, in order.
	Create(ctx context.Context, changes []Change) []Outcome
	Update(ctx context.Context, changes []Change) []Outcome
}

// Change is one table's way from its recorded statement to its planned one.
type Change struct {
	Name meta.Name
	// Key is the name as the configuration spells it.
	Key string
	// Recorded is nil for a create.
	Recorded, Planned      *ddl.Statement
	Memory                 meta.PrivateState
	AllowBreaking, Cascade bool
}

// Comparison says how two statements differ in meaning. The zero value is a mere change of spelling.
type Comparison struct {
	Differs bool
	// NeedsReplacement is set for a change that cannot be made in place.
	NeedsReplacement bool
	// Released lists imported values that the planned statement lacks, and that stay on the server.
	Released []meta.FieldID
}

// Outcome is the result of a write.
type Outcome struct {
	// Entry describes the table as it is now: by the planned text after a success. It is nil if nothing was written or
	// nothing is known. Its Key is not used.
	Entry *Entry
	Err   error
}

func (s Set) formatOf(statement *ddl.Statement) Format {
	return s.firstFormat(func(f Format) bool { return f.Claims(statement) })
}

func (s Set) firstFormat(fits func(Format) bool) Format {
	for _, format := range s.Formats {
		if fits(format) {
			return format
		}
	}
	return plain{client: s.Client, ignore: s.Ignore}
}

// sameFormat reports whether one format claims both statements.
func (s Set) sameFormat(a, b *ddl.Statement) bool {
	for _, format := range s.Formats {
		if format.Claims(a) != format.Claims(b) {
			return false
		}
	}
	return true
}

// longestFileStem leaves room for ".sql" in a file name of 255 bytes.
const longestFileStem = 251

// Describe gives the entry under which a table is imported and exported, or the reason why a set cannot hold it. The
// table has its constraints.
func (s Set) Describe(ctx context.Context, table *meta.Table, database *meta.Database) (Entry, error) {
	if strings.Contains(table.Name, "/") || len(table.Name) > longestFileStem {
		return Entry{}, errors.New("its name cannot be that of a file")
	}
	entry, err := s.firstFormat(func(f Format) bool { return f.Owns(table) }).Describe(ctx, table, database)
	entry.Key = table.Name
	return entry, err
}
