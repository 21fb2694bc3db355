package reconcile

import (
	"context"
	"fmt"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// restoring is what the start of a table needs to know about its kind.
type restoring[T any] struct {
	// recorded reads the table behind an undo record's entry, or says why the planned table cannot be that one.
	recorded func(ctx context.Context, env Env, entry *meta.Table, planned *T) (*T, error)
	// CheckCurrent returns an error if the table has gone on since its record was taken.
	CheckCurrent func(ctx context.Context, env Env, entry *meta.Table) error
	// registers reports settings under which a create points at a table that exists in storage.
	registers func(settings attrs.Object) bool
	// choosesFolder is false for a new table whose folder is the business of its server, or of a format that the provider cannot read.
	choosesFolder func(planned *T) bool
	// needsOwnFolder is set if a new table gets another folder, unasked, when a live table has its usual one.
	needsOwnFolder bool
	// joins is the format, if any, whose table a create registers when it finds one in its declared location.
	joins engine.Kind
	// judgeEntering is set with joins. It judges what a create finds in its declared location: such a table, or none of any format.
	judgeEntering func(ctx context.Context, env Env, c Change[T]) (finding.List, error)
	// judgeNew is for a table that is neither restored nor registered. It may be nil.
	judgeNew func(env Env, c Change[T]) finding.List
}

var tableRestoring = restoring[meta.Table]{
	recorded: func(_ context.Context, _ Env, entry *meta.Table, planned *meta.Table) (*meta.Table, error) {
		if kind := engine.KindOf(entry); kind.KeepsOwnSchema() && !standsForMetadata(planned) {
			return nil, fmt.Errorf("its format was %s", kind)
		}
		return engine.Logical(entry).Clone(), nil
	},
	CheckCurrent: func(context.Context, Env, *meta.Table) error { return nil },
	registers:    func(attrs.Object) bool { return false },
	judgeNew: func(_ Env, c Change[meta.Table]) (found finding.List) {
		found.Add(engine.CheckNewEntry(c.Planned.WriteTo(&meta.Table{})))
		return found
	},
	choosesFolder: func(planned *meta.Table) bool { return !planned.IsTransactional() && !standsForMetadata(planned) },
}

// standsForMetadata reports a declared entry of a table that its own metadata defines, as with using = "hudi".
func standsForMetadata(planned *meta.Table) bool {
	return engine.KindOf(planned).KeepsOwnSchema() || engine.Kind(planned.Using).KeepsOwnSchema()
}
