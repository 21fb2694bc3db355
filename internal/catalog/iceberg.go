package catalog

import (
	"context"
	"errors"
	"io/fs"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// Files is where Iceberg tables keep their metadata.
type Files interface {
	// Read returns up to limit bytes. The error for a missing file matches fs.ErrNotExist.
	Read(ctx context.Context, location string, limit int64) ([]byte, error)
	Create(ctx context.Context, location string, content []byte) error
	Delete(ctx context.Context, location string) error
	// CheckMounted returns an error for a file: location that is no folder on this machine.
	CheckMounted(folder string) error
	HoldsFiles(ctx context.Context, folder string) (bool, error)
}

// IcebergTables reads and writes Iceberg tables: the metadata through Files, and the pointer to it through the client.
// Such a table is dropped like any other, with Client.DropTable.
type IcebergTables struct {
	client *Client
	files  Files
}

// Iceberg returns the client's view of Iceberg tables.
func (c *Client) Iceberg(files Files) IcebergTables { return IcebergTables{client: c, files: files} }

// Table returns ErrNotFound only if the metastore lacks the table. A missing metadata file is another error.
func (t IcebergTables) Table(ctx context.Context, name meta.Name) (*iceberg.Table, error) {
	entry, err := t.client.storedTable(ctx, name)
	if err != nil {
		return nil, err
	}
	_, table, err := t.load(ctx, entry)
	return table, err
}

// readFresh goes past the cache.
func (t IcebergTables) readFresh(ctx context.Context, name meta.Name) (*iceberg.Table, error) {
	entry, err := t.client.backend.Table(ctx, name)
	if err != nil {
		return nil, err
	}
	_, table, err := t.load(ctx, entry)
	return table, err
}

// load reads the metadata that an entry points at. Writers may delete old metadata as they commit, so if the file is
// gone it follows the pointer anew, and returns the entry that it ended at.
func (t IcebergTables) load(ctx context.Context, entry *meta.Table) (*meta.Table, *iceberg.Table, error) {
	for attempt := 1; ; attempt++ {
		file, err := iceberg.Pointer(entry)
		if err != nil {
			return nil, nil, err
		}
		content, err := t.files.Read(ctx, file, iceberg.MaxMetadataSize+1)
		if errors.Is(err, fs.ErrNotExist) && attempt < swapAttempts {
			newer, readErr := t.client.backend.Table(ctx, entry.FullName())
			if readErr != nil {
				return nil, nil, readErr
			}
			if entry = newer; newer.Properties[meta.PropertyMetadataLocation] != file {
				continue
			}
		}
		if err != nil {
			return nil, nil, err
		}
		metadata, err := iceberg.Decode(file, content)
		if err != nil {
			return nil, nil, err
		}
		table, err := iceberg.TableOf(entry, metadata)
		return entry, table, err
	}
}

func (t IcebergTables) object(w *Write, name meta.Name) object[iceberg.Table] {
	return object[iceberg.Table]{write: w, name: name, read: t.readFresh, created: func(table *iceberg.Table) int64 { return table.CreateTime }}
}
