package undo

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// FolderName is the folder of the records inside a database's folder. Engines pass over names that start with a dot.
const FolderName = ".metastore-undo"

// IDLayout is the layout of the time in a record's ID.
const IDLayout = "20060102T150405.000Z"

const extension = ".json.gz"

// Folder holds the records of one database, in a folder for each table.
type Folder struct {
	Files    driver.Files
	Location string
}

// File is a record as a listing shows it.
type File struct {
	Location string
	Table    meta.Name
	Taken    time.Time
	Reason   Reason
}

// ID tells a table's records apart. It is the time at which the record was taken.
func (f File) ID() string { return f.Taken.UTC().Format(IDLayout) }

// When is the time at which the record was taken, for a message.
func (f File) When() string { return f.Taken.UTC().Format("2006-01-02 15:04 UTC") }

// Join appends a database's or a table's name to a folder as one step, whatever characters the name has.
func Join(folder, name string) string {
	return strings.TrimRight(folder, "/") + "/" + strings.ReplaceAll(url.QueryEscape(name), ".", "%2E")
}

// Tables lists the tables that may have records.
func (f Folder) Tables(ctx context.Context) (map[string]bool, error) {
	tables := map[string]bool{}
	for file, err := range f.Files.List(ctx, f.Location) {
		if err != nil {
			return nil, err
		}
		if name, err := url.QueryUnescape(file.Name); err == nil && file.IsFolder {
			tables[name] = true
		}
	}
	return tables, nil
}

// List returns a table's records, the newest first.
func (f Folder) List(ctx context.Context, table meta.Name) ([]File, error) {
	var records []File
	for file, err := range f.Files.List(ctx, Join(f.Location, table.Object)) {
		if err != nil {
			return nil, err
		}
		stem, isRecord := strings.CutSuffix(file.Name, extension)
		id, reason, _ := strings.Cut(stem, "-")
		if taken, err := time.Parse(IDLayout, id); err == nil && isRecord {
			records = append(records, File{file.Location, table, taken, Reason(reason)})
		}
	}
	slices.SortFunc(records, func(a, b File) int { return b.Taken.Compare(a.Taken) })
	return records, nil
}

// Read returns an error that matches ErrUnreadable for a damaged or a newer record.
func Read(ctx context.Context, files driver.Files, file File) (*Record, error) {
	content, err := files.ReadAt(ctx, file.Location, 0, MaxSize+1)
	if err != nil {
		return nil, err
	}
	record, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Location, err)
	}
	return record, nil
}

// Write stores a new record. Its name sorts after those of the table's other records, even if their clock was ahead.
func (f Folder) Write(ctx context.Context, w *Writer) (File, error) {
	table := w.record.Entry.FullName()
	content, err := w.Bytes()
	if err != nil {
		return File{}, err
	}
	earlier, err := f.List(ctx, table)
	if err != nil {
		return File{}, err
	}
	file := File{Table: table, Taken: w.record.Taken.Truncate(time.Millisecond), Reason: w.record.Reason}
	if len(earlier) > 0 && !file.Taken.After(earlier[0].Taken) {
		file.Taken = earlier[0].Taken.Add(time.Millisecond)
	}
	file.Location = Join(f.Location, table.Object) + "/" + file.ID() + "-" + string(file.Reason) + extension
	return file, f.Files.Create(ctx, file.Location, content)
}
