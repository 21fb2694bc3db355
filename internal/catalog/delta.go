package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"terraform-provider-metastore/internal/catalog/deltalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// DeltaTables reads and writes Delta tables: the log in a table's folder, and the entry that names that folder. Such a table is
// dropped like any other, with Client.DropTable.
type DeltaTables struct {
	client *Client
	files  driver.Files
}

// Delta returns the client's view of Delta tables.
func (c *Client) Delta(files driver.Files) DeltaTables { return DeltaTables{c, files} }

// Table returns ErrNotFound only if the catalog lacks the table. A missing or damaged log is another error.
func (t DeltaTables) Table(ctx context.Context, name meta.Name) (*delta.Table, error) {
	entry, err := t.client.storedTable(ctx, name)
	if err != nil {
		return nil, err
	}
	return t.TableOf(ctx, entry)
}

// TableOf reads the table that an entry names. The error for a folder without a log matches fs.ErrNotExist.
func (t DeltaTables) TableOf(ctx context.Context, entry *meta.Table) (*delta.Table, error) {
	folder, err := delta.FolderOf(entry)
	if err != nil {
		return nil, err
	}
	return t.tableIn(ctx, entry, folder)
}

func (t DeltaTables) tableIn(ctx context.Context, entry *meta.Table, folder string) (*delta.Table, error) {
	if _, _, err := filesystem.Split(folder); err != nil {
		return nil, finding.Errorf(finding.DeclareAs.On("table"), "%w, so the Delta log in %s cannot be read", err, folder)
	}
	snapshot, err := deltalog.At(t.files, folder).Read(ctx)
	if err != nil {
		return nil, classifyLogError(err)
	}
	return delta.Join(entry, folder, snapshot)
}

// classifyLogError tells a fault of one table from an outage of its storage.
func classifyLogError(err error) error {
	switch {
	case errors.Is(err, deltalog.ErrNoLog):
		return finding.Finding{Message: err.Error() + ", or it is not on this machine", Cause: errors.Join(err, fs.ErrNotExist)}
	case errors.Is(err, deltalog.ErrDamaged):
		return err
	}
	return fmt.Errorf("%w: %w", ErrStorageDown, err)
}

// IsAtStamp reports whether the table's log is known to define what it did when it had the stamp. If that cannot be told,
// reading the table gives the reason.
func (t DeltaTables) IsAtStamp(ctx context.Context, entry *meta.Table, stamp string) bool {
	unchanged, _ := deltalog.At(t.files, engine.DeltaFolder(entry)).Unchanged(ctx, stamp)
	return unchanged
}

// readFresh goes past the cache.
func (t DeltaTables) readFresh(ctx context.Context, name meta.Name) (*delta.Table, error) {
	entry, err := t.client.backend.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	return t.TableOf(ctx, entry)
}

// hasEntry returns a function that reads back whether the catalog has the entry that was sent for a table.
func (t DeltaTables) hasEntry(ctx context.Context, sent *meta.Table) func() (bool, error) {
	return func() (bool, error) {
		found, err := t.client.backend.Table(context.WithoutCancel(ctx), sent.FullName())
		if exists, err := driver.Exists(found, err); !exists {
			return false, err
		}
		return meta.SameLocation(engine.DeltaFolder(sent), engine.DeltaFolder(found)) && sameDeltaEntry(sent, found), nil
	}
}

// sameDeltaEntry compares what every server stores as it is sent.
func sameDeltaEntry(a, b *meta.Table) bool {
	sameColumn := func(a, b meta.Column) bool { return a.Name == b.Name && a.Type == b.Type }
	return a.Owner == b.Owner && maps.Equal(delta.EntryProperties(a), delta.EntryProperties(b)) && slices.EqualFunc(a.Columns, b.Columns, sameColumn)
}
