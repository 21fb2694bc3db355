package catalog

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// Create returns ErrExists rather than adopt a table. If it fails it leaves no table, or returns ErrLeftBehind.
func (t IcebergTables) Create(ctx context.Context, spec iceberg.Spec) (*iceberg.Table, error) {
	name, backend := spec.FullName(), t.client.backend
	return create(ctx, t.client, name, func(w *Write) (*iceberg.Table, error) {
		entryOnly := w.table(name, false)
		if err := entryOnly.checkAbsent(ctx); err != nil {
			return nil, err
		}
		table := spec.New(t.client.User())
		var err error
		if spec.Location == nil {
			if table.Location, err = t.defaultLocation(ctx, name); err != nil {
				return nil, t.client.blameMissingDatabase(ctx, name, err)
			}
		}
		first, err := iceberg.Create(table)
		if err != nil {
			return nil, err
		}
		entry, err := iceberg.NewEntry(table, first)
		if err != nil {
			return nil, err
		}
		commit := icebergCommit{t, w, name, first, func(found *iceberg.Table) bool { return found.Metadata.UUID == first.UUID }}
		err = commit.run(ctx, func(ctx context.Context) error { return backend.CreateTable(ctx, entry) })
		if errors.Is(err, ErrOutcomeUnknown) {
			return nil, fmt.Errorf("%w: %w", ErrLeftBehind, err)
		} else if err != nil {
			return nil, t.client.blameMissingDatabase(ctx, name, err)
		}
		// An engine may have committed already, so the table is not dropped again if this fails.
		stored, err := t.object(w, name).readBack(context.WithoutCancel(ctx), spec.Fields())
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrLeftBehind, err)
		}
		return stored, nil
	})
}

// defaultLocation is the folder that engines would choose, unless a table that was renamed or dropped has its metadata
// there. Cleaning up after one table would delete the other's files.
func (t IcebergTables) defaultLocation(ctx context.Context, name meta.Name) (string, error) {
	database, err := t.client.backend.Database(ctx, name.Database)
	if err != nil {
		return "", err
	}
	if database.Location == "" {
		return "", fmt.Errorf("the database %s has no location, so the table needs one: set location", name.Database)
	}
	// A metastore makes each database's folder. If that is not here, nothing written here would reach the engines.
	if server, err := t.client.backend.Server(ctx); err != nil {
		return "", err
	} else if err := t.files.CheckMounted(database.Location); err != nil && !server.KeepsFiles {
		return "", fmt.Errorf("the folder of the database %s: %w. Mount it, or set location", name.Database, err)
	}
	location := strings.TrimRight(database.Location, "/") + "/" + name.Object
	used, err := t.files.HoldsFiles(ctx, iceberg.MetadataFolder(location))
	if used {
		location += "-" + uuid.NewString()[:8]
	}
	return location, err
}
