package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/undo"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrNoRecords reports a table or a database that can have no undo record, on any runner.
var ErrNoRecords = errors.New("no undo record can be kept")

// records is what a client remembers about undo records and the folders around them.
type records struct {
	// recorded and subfolders list, by database, the tables that have records and the folders in the database's own. Each
	// costs one listing, however many tables a run creates.
	recorded, subfolders *cache[listing]
	// folders has the folder of each database.
	folders *cache[string]
	// expected has the declared location of each database that the run is about to create, by name.
	expected sync.Map
	// recordedSince has the names of the tables that this client has written records of, which a listing may not show yet.
	recordedSince sync.Map
	// written has the location of the record of each of its drops, and restored the name of each table that it restored.
	written, restored sync.Map
	saidUnchecked     atomic.Bool
}

// listing has the names of the folders in a folder, or why this runner cannot list it.
type listing struct {
	folders map[string]bool
	denial  error
}

// listOnce remembers a denial too, which every further table of the database would meet.
func listOnce(ctx context.Context, known *cache[listing], database string, list func(context.Context) (map[string]bool, error)) (map[string]bool, error) {
	found, err := known.get(ctx, meta.NewName(database, ""), func(ctx context.Context) (listing, error) {
		folders, err := list(ctx)
		if errors.Is(err, driver.ErrNoAccessToStorage) {
			return listing{denial: err}, nil
		}
		return listing{folders: folders}, err
	})
	return found.folders, cmp.Or(err, found.denial)
}

// UndoLocation is that of the Config.
func (c *Client) UndoLocation() string { return c.config.UndoLocation }

func (c *Client) recordFolder(ctx context.Context, database string) (undo.Folder, error) {
	folder := undo.Folder{Files: c.config.Files, Location: undo.Join(c.config.UndoLocation, database)}
	if c.config.Files == nil {
		return folder, fmt.Errorf("%w, since this client has no storage", ErrNoRecords)
	} else if c.config.UndoLocation != "" {
		return folder, nil
	}
	location, err := c.databaseFolder(ctx, database)
	if err == nil && location == "" {
		err = finding.Errorf(finding.Configure.On("undo_location"), "%w, since the database has no location", ErrNoRecords)
	}
	folder.Location = strings.TrimRight(location, "/") + "/" + undo.FolderName
	return folder, err
}

// recordedTables lists the tables of a database that may have undo records.
func (c *Client) recordedTables(ctx context.Context, database string) (map[string]bool, error) {
	return listOnce(ctx, c.records.recorded, database, func(ctx context.Context) (map[string]bool, error) {
		folder, err := c.recordFolder(ctx, database)
		if err != nil {
			return nil, err
		}
		return folder.Tables(ctx)
	})
}

// Records lists a table's undo records, the newest first.
func (c *Client) Records(ctx context.Context, name meta.Name) ([]undo.File, error) {
	if _, isKnown := c.records.recordedSince.Load(name); !isKnown {
		if tables, err := c.recordedTables(ctx, name.Database); !tables[name.Object] {
			return nil, err
		}
	}
	folder, err := c.recordFolder(ctx, name.Database)
	if err != nil {
		return nil, err
	}
	return folder.List(ctx, name)
}

// TableRecords is Records without those of dropped partitions and of conversions.
func (c *Client) TableRecords(ctx context.Context, name meta.Name) ([]undo.File, error) {
	files, err := c.Records(ctx, name)
	return slices.DeleteFunc(files, func(file undo.File) bool { return !file.Reason.IsOfGoneTable() }), err
}

// ReadRecord reads one of a table's records. The error matches undo.ErrUnreadable if the record is damaged, is of a newer
// release, or was taken of another table or on another metastore.
func (c *Client) ReadRecord(ctx context.Context, name meta.Name, file undo.File) (*undo.Record, error) {
	record, err := undo.Read(ctx, c.config.Files, file)
	if err != nil {
		return nil, err
	}
	server, err := c.backend.Server(ctx)
	switch {
	case err != nil:
		return nil, err
	case record.Entry.FullName() != name:
		return nil, fmt.Errorf("%s: %w for %s, since it is a record of %s", file.Location, undo.ErrUnreadable, name, record.Entry.FullName())
	case server.ID != "" && record.Server != "" && record.Server != server.ID:
		return nil, fmt.Errorf("%s: %w here, since it was taken on another metastore", file.Location, undo.ErrUnreadable)
	}
	return record, nil
}

// WroteRecord reports a record of a drop that this client made.
func (c *Client) WroteRecord(file undo.File) bool {
	_, wrote := c.records.written.Load(file.Location)
	return wrote
}

// FirstUnchecked reports true once in the client's life, so that a run says only once that it cannot see the storage.
func (c *Client) FirstUnchecked() bool { return !c.records.saidUnchecked.Swap(true) }
