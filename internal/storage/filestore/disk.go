package filestore

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"terraform-provider-metastore/internal/catalog/driver"
)

// disk leaves permissions to the umask, since engines that run as other users share the folders.
type disk struct {
	// mustLink refuses a create on a mount without hard links, where it could replace a file that is created at the same moment.
	mustLink bool
}

func diskError(err error) error {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		return marked{errMissing, err}
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return marked{errDenied, err}
	}
	return err
}

func (disk) list(ctx context.Context, folder, after string, yield func(driver.File) bool) error {
	opened, err := os.Open(folder) //nolint:gosec // The table's location is the user's to choose.
	if err != nil {
		return diskError(err)
	}
	defer opened.Close()
	for ctx.Err() == nil {
		names, err := opened.Readdirnames(pageSize)
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return diskError(err)
		}
		for _, name := range names {
			if name <= after {
				continue
			}
			// Engines follow symbolic links, and so does this.
			info, err := os.Stat(filepath.Join(folder, name))
			if err = diskError(err); errors.Is(err, errMissing) {
				continue
			}
			if err != nil || !yield(driver.File{Name: name, Size: info.Size(), Modified: info.ModTime(), IsFolder: info.IsDir()}) {
				return err
			}
		}
	}
	return context.Cause(ctx)
}

func (disk) open(_ context.Context, path string, offset, _ int64) (io.ReadCloser, error) {
	file, err := os.Open(path) //nolint:gosec // The table's location is the user's to choose.
	if err != nil {
		return nil, diskError(err)
	}
	info, err := file.Stat()
	if err == nil {
		_, err = file.Seek(min(offset, info.Size()), io.SeekStart)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// The ways to give a draft its name, which tests take away.
var link, rename = os.Link, os.Rename

func (d disk) create(_ context.Context, path string, content []byte) error {
	draft := filepath.Join(filepath.Dir(path), draftName())
	defer os.Remove(draft)
	err := os.MkdirAll(filepath.Dir(path), 0o777) //nolint:gosec // See disk.
	if err == nil {
		err = writeNew(draft, content)
	}
	if err == nil && link(draft, path) != nil {
		if _, err := os.Lstat(path); err == nil {
			return errTaken
		}
		if d.mustLink {
			return marked{errDenied, errors.New("this mount has no hard links, so the write could replace another writer's file")}
		}
		// Many mounts have no hard links. A rename there replaces a file that was created since the line above. Mounts
		// of object stores may lack renames too, but show a file only once it is closed.
		if rename(draft, path) != nil {
			err = writeNew(path, content)
		}
	}
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS) {
		return marked{errDenied, err}
	}
	return err
}

func writeNew(path string, content []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666) //nolint:gosec // See disk.
	if errors.Is(err, fs.ErrExist) {
		return errTaken
	} else if err != nil {
		return err
	}
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		_ = os.Remove(path)
	}
	return err
}

func (disk) remove(_ context.Context, path string) error { return diskError(os.Remove(path)) }
