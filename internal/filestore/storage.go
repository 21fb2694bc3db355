// Package filestore reads and writes the metadata files of Iceberg tables, on local disks and on S3-compatible servers.
package filestore

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"sync"

	"terraform-provider-metastore/internal/model/iceberg"
)

// driver is one kind of file system. A path is a location without its scheme.
type driver interface {
	open(ctx context.Context, path string) (io.ReadCloser, error)
	create(ctx context.Context, path string, content []byte) error
	remove(ctx context.Context, path string) error
	holdsFiles(ctx context.Context, folder string) (bool, error)
}

// Files is safe for concurrent use.
type Files struct {
	s3 func() (driver, error)
}

// New makes no call, and looks for S3 credentials only once a location needs them.
func New(settings S3) *Files {
	return &Files{s3: sync.OnceValues(settings.connect)}
}

func (f *Files) use(verb, location string, act func(d driver, path string) error) error {
	isS3, path, err := iceberg.SplitLocation(location)
	if err != nil {
		return err
	}
	var d driver = disk{}
	if isS3 {
		d, err = f.s3()
	}
	if err == nil {
		err = act(d, path)
	}
	switch {
	case err == nil:
		return nil
	case isS3 && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("%s %s failed; check the provider's s3 block and the bucket's policy: %w", verb, location, err)
	case !isS3:
		return fmt.Errorf("%s %s failed; a file: location must be the same folder here as where the engines run: %w", verb, location, err)
	default:
		return fmt.Errorf("%s %s failed: %w", verb, location, err)
	}
}

// Read returns up to limit bytes of a file. The error for a missing one matches fs.ErrNotExist.
func (f *Files) Read(ctx context.Context, location string, limit int64) (content []byte, err error) {
	err = f.use("reading", location, func(d driver, path string) error {
		file, err := d.open(ctx, path)
		if err != nil {
			return err
		}
		defer file.Close()
		content, err = io.ReadAll(io.LimitReader(file, limit))
		return err
	})
	return content, err
}

// Create stores a file under a name that is new, and returns once it is durable.
func (f *Files) Create(ctx context.Context, location string, content []byte) error {
	return f.use("writing", location, func(d driver, path string) error { return d.create(ctx, path, content) })
}

// Delete removes a file.
func (f *Files) Delete(ctx context.Context, location string) error {
	return f.use("deleting", location, func(d driver, path string) error { return d.remove(ctx, path) })
}

// CheckMounted returns an error for a file: location that is no folder on this machine.
func (*Files) CheckMounted(folder string) error {
	if isS3, path, err := iceberg.SplitLocation(folder); err == nil && !isS3 {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("%s is not on the machine that runs Terraform: %w", folder, err)
		}
	}
	return nil
}

// HoldsFiles reports whether a folder exists and is not empty.
func (f *Files) HoldsFiles(ctx context.Context, folder string) (holds bool, err error) {
	err = f.use("listing", folder, func(d driver, path string) (err error) {
		holds, err = d.holdsFiles(ctx, path)
		return err
	})
	return holds, err
}
