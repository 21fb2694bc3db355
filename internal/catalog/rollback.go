package catalog

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/deltalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrInUse refuses to undo the create of a table that someone has written to since, or may have.
var ErrInUse = errors.New("the table stays")

func inUse(reason string) error { return fmt.Errorf("%w, because %s", ErrInUse, reason) }

// createdTable is a table as the client created it.
type createdTable struct {
	digest [sha256.Size]byte
	// hasOwnFolder is false for a declared location, which may have held files before.
	hasOwnFolder bool
	// discovered is the most partitions that the client has registered from the table's folders.
	discovered int
	// firstCommit is that of a Delta table. It is nil if the table is only registered.
	firstCommit *delta.Snapshot
}

func (c *Client) createdAs(name meta.Name) createdTable {
	recorded, _ := c.created.Load(name)
	made, _ := recorded.(createdTable)
	return made
}

// entryDigest changes when an engine alters a table or records statistics, as Hive, Trino and Impala do when they insert.
func entryDigest(t *meta.Table) [sha256.Size]byte {
	return sha256.Sum256(fmt.Appendf(nil, "%q", []any{t.Comment, t.Owner, t.Location, t.Storage, t.Properties, t.SerdeProperties,
		fmt.Sprint(t.Columns, t.Bucketing, t.CreateTime)}))
}

// UndoCreates drops tables that this client created. One that an engine has written to since stays, with an error that
// matches ErrInUse. An interrupt does not stop it.
func (c *Client) UndoCreates(ctx context.Context, drops []TableDrop, files driver.Files) []TableResult {
	ctx = context.WithoutCancel(ctx)
	guarded := make([]TableDrop, len(drops))
	for i, drop := range drops {
		check := func(table *meta.Table) error { return c.checkUnwritten(ctx, table, files) }
		guarded[i] = TableDrop{Name: drop.Name, Options: DropOptions{Force: true, Private: drop.Options.Private, check: check}}
	}
	entries := attrs.Convert(drops, func(drop TableDrop) *meta.Table {
		// If this read fails, so does the drop.
		entry, _ := c.backend.Table(ctx, drop.Name)
		return cmp.Or(entry, &meta.Table{})
	})
	results := c.DropTables(ctx, guarded)
	for i, result := range results {
		// Left behind, the table's one metadata file or commit would keep the next try out of its folder.
		switch first := c.createdAs(drops[i].Name).firstCommit; {
		case result.Err != nil:
		case pointerOf(entries[i]) != "":
			_ = files.Delete(ctx, pointerOf(entries[i]))
		case first != nil:
			_ = deltalog.At(files, engine.DeltaFolder(entries[i])).Discard(ctx, first)
		}
	}
	return results
}

// checkUnwritten runs under the table's lock.
func (c *Client) checkUnwritten(ctx context.Context, table *meta.Table, files driver.Files) error {
	if c.WasRestored(table.FullName()) {
		return inUse("it was restored, with its rows")
	}
	if pointerOf(table) != "" {
		return c.Iceberg(files).checkUncommitted(ctx, table)
	}
	made := c.createdAs(table.FullName())
	if engine.KindOf(table) == engine.Delta {
		return c.Delta(files).checkUncommitted(ctx, table, made)
	}
	if made.digest != entryDigest(table) {
		return inUse("an engine has changed it or written to it")
	}
	if err := c.checkUnpartitioned(ctx, table, made.discovered); err != nil {
		return err
	}
	// Other stores are not looked at, since a plain table needs no login to them. Its entry can be made again over its files.
	isVisible := files != nil && strings.HasPrefix(table.Location, "file:") && files.CheckMounted(table.Location) == nil
	if !isVisible && table.IsTransactional() {
		return inUse("it is an ACID table, which an engine can write to without changing its entry")
	}
	if isVisible && (made.hasOwnFolder || table.IsTransactional()) {
		if holds, err := driver.HoldsFiles(ctx, files, table.Location); holds || err != nil && table.IsTransactional() {
			return inUse("its folder is not empty")
		}
	}
	return nil
}

// checkUnpartitioned refuses a table with more partitions than the client has given it.
func (c *Client) checkUnpartitioned(ctx context.Context, table *meta.Table, own int) error {
	store, ok := c.backend.(driver.PartitionStore)
	if !ok || len(table.PartitionKeys) == 0 {
		return nil
	}
	partitioned, err := store.HasPartitions(ctx, table.FullName())
	if partitioned && own > 0 {
		var names []string
		names, err = store.PartitionNames(ctx, table)
		partitioned = len(names) > own
	}
	if partitioned {
		return inUse("an engine has given it partitions")
	}
	return err
}

// checkUnused guards the undo within one create, which only a client that takes no locks can get ahead of. first is the
// table as it was read back, or nil.
func (w *Write) checkUnused(ctx context.Context, name meta.Name, first *meta.Table) error {
	now, err := w.client.backend.Table(ctx, name)
	if found, err := driver.Exists(now, err); !found {
		return err
	}
	switch {
	case engine.DropDeletesRows(now):
		return inUse("Kudu would delete its rows")
	case first != nil && entryDigest(first) != entryDigest(now):
		return inUse("an engine has changed it or written to it")
	}
	return w.client.checkUnpartitioned(ctx, now, 0)
}

// dropUnwritten undoes the adding of those of the partitions that no engine has altered, or recorded statistics of.
func (p *partitionWrite) dropUnwritten(ctx context.Context, names []string) error {
	found, err := p.read(ctx, names)
	if err != nil {
		return err
	}
	unwritten := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		first, now := p.placed[name], found[name]
		return first != nil && now != nil && first.Details != nil && now.Details != nil && entryDigest(first.Details) != entryDigest(now.Details)
	})
	if len(unwritten) == 0 {
		return nil
	}
	p.plan.found = found
	return p.drop(ctx, unwritten)
}
