// Package filestore lists, reads and writes files on local disks, HDFS, S3-compatible servers, Google Cloud Storage and
// Azure Storage.
package filestore

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"os"
	"strings"
	"sync"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

const (
	// pageSize is the most that S3 and Google list in one reply.
	pageSize = 1000
	// maxFileSize keeps the end of a range within what servers parse.
	maxFileSize = 1 << 50
	// draftSuffix ends the name of a file that is still being written. Listings leave those out.
	draftSuffix = ".metastore-draft"
)

// draftName starts with a dot, so that engines skip the file.
func draftName() string { return "." + uuid.NewString() + draftSuffix }

// store is one kind of file system. It takes the paths of filesystem.Split, and marks its errors as errors.go describes.
type store interface {
	// list stops when yield returns false. It leaves Location empty, and may skip the names up to after.
	list(ctx context.Context, folder, after string, yield func(driver.File) bool) error
	// open returns the content from offset on. length is at least 1, and the reader may give more than that.
	open(ctx context.Context, path string, offset, length int64) (io.ReadCloser, error)
	create(ctx context.Context, path string, content []byte) error
	remove(ctx context.Context, path string) error
}

// Settings say how to reach each file system. What they leave out comes from where that system's own tools look.
type Settings struct {
	S3    storageconfig.S3
	GCS   storageconfig.GCS
	Azure storageconfig.Azure
	// HDFS opens the WebHDFS client. Nil stands for a site without one.
	HDFS func() (*webhdfs.Client, error)
	// Unusable has the reason, which may be nil, why a file system's settings cannot be used yet.
	Unusable map[filesystem.Kind]error
}

// WithHDFS is a command's storage: this HDFS, and the clouds as the environment describes them.
func WithHDFS(settings accessconfig.HDFS, metastore connection.Settings) *Files {
	return New(Settings{HDFS: func() (*webhdfs.Client, error) { return settings.Client(metastore) }})
}

// Files implements driver.Files.
type Files struct {
	unusable map[filesystem.Kind]error
	stores   map[filesystem.Kind]func() (store, error)
	contacts contacts
	// isS3Conditional is set if no engine overwrites a file on S3 that it means to create.
	isS3Conditional bool
}

// New makes no call, and looks for a file system's credentials only once a location needs them.
func New(settings Settings) *Files {
	deltaCommits := cmp.Or(settings.S3.DeltaCommits, os.Getenv(storageconfig.DeltaCommitsVariable))
	isConditional := strings.EqualFold(strings.TrimSpace(deltaCommits), storageconfig.ConditionalCommits)
	return &Files{unusable: settings.Unusable, isS3Conditional: isConditional, stores: map[filesystem.Kind]func() (store, error){
		filesystem.Disk:  func() (store, error) { return disk{}, nil },
		filesystem.S3:    sync.OnceValues(func() (store, error) { return connectS3(settings.S3) }),
		filesystem.GCS:   sync.OnceValues(func() (store, error) { return connectGCS(settings.GCS) }),
		filesystem.Azure: sync.OnceValues(func() (store, error) { return connectAzure(settings.Azure) }),
		filesystem.HDFS:  sync.OnceValues(settings.connectHDFS),
	}}
}

// AssumeConditionalDeltaCommits sets S3's DeltaCommits, before the first use.
func (f *Files) AssumeConditionalDeltaCommits() *Files {
	f.isS3Conditional = true
	return f
}

const listing = "listing"

// use runs act on the location's store, and returns its error as a *failure.
func (f *Files) use(ctx context.Context, verb, location string, act func(ctx context.Context, s store, path string) error) error {
	system, path, err := filesystem.Split(location)
	if err != nil {
		return &failure{driver.ErrNoAccessToStorage, err}
	}
	if err := f.unusable[system]; err != nil {
		return &failure{driver.ErrNoAccessToStorage, fmt.Errorf("%s %s failed: %w", verb, location, err)}
	}
	s, err := f.stores[system]()
	if err != nil {
		return explain(verb, location, system, marked{errNoLogin, err})
	}
	// On HDFS and on disk this is the same for every path.
	bucket, _, _ := strings.Cut(path, "/")
	key := contact{system: system, bucket: bucket, isHasty: verb == listing && !driver.IsPatient(ctx)}
	err = f.contacts.try(ctx, key, func(ctx context.Context) error { return act(ctx, s, path) })
	return explain(verb, location, system, err)
}

// List implements driver.Files.
func (f *Files) List(ctx context.Context, folder string) iter.Seq2[driver.File, error] {
	return f.ListAfter(ctx, folder, "")
}

// ListAfter implements driver.Files.
func (f *Files) ListAfter(ctx context.Context, folder, after string) iter.Seq2[driver.File, error] {
	return func(yield func(driver.File, error) bool) {
		parent, wanted := strings.TrimRight(folder, "/")+"/", true
		err := f.use(ctx, listing, folder, func(ctx context.Context, s store, path string) error {
			return s.list(ctx, path, after, func(file driver.File) bool {
				// An object store marks a folder with an object whose key is the folder's own, which leaves no name.
				if file.Name == "" || strings.HasSuffix(file.Name, "_$folder$") || strings.HasSuffix(file.Name, draftSuffix) {
					return true
				}
				if file.IsFolder {
					file = driver.File{Name: file.Name, IsFolder: true}
				}
				file.Location = parent + file.Name
				wanted = yield(file, nil)
				return wanted
			})
		})
		if wanted && err != nil && !errors.Is(err, fs.ErrNotExist) {
			yield(driver.File{}, err)
		}
	}
}

// ReadAt implements driver.Files.
func (f *Files) ReadAt(ctx context.Context, location string, offset, length int64) (content []byte, err error) {
	if offset < 0 || length < 0 {
		return nil, fmt.Errorf("reading %s failed: there are no %d bytes at offset %d", location, length, offset)
	}
	offset, length = min(offset, maxFileSize), min(length, maxFileSize)
	err = f.use(ctx, "reading", location, func(ctx context.Context, s store, path string) error {
		file, err := s.open(ctx, path, offset, max(length, 1))
		if errors.Is(err, errPastEnd) {
			return nil
		} else if err != nil {
			return err
		}
		defer file.Close()
		// A buffer that grows takes twice the memory, so a file that knows its size gets one that fits.
		var buffer bytes.Buffer
		if onDisk, ok := file.(fs.File); ok {
			if info, err := onDisk.Stat(); err == nil {
				buffer.Grow(int(min(max(info.Size()-offset, 0), length)) + bytes.MinRead)
			}
		}
		if _, err = buffer.ReadFrom(io.LimitReader(file, length)); err == nil {
			content = buffer.Bytes()
		}
		return err
	})
	return content, err
}

// Create implements driver.Files.
func (f *Files) Create(ctx context.Context, location string, content []byte) error {
	return f.create(ctx, location, content, false)
}

// ContestedCreate implements driver.Files.
func (f *Files) ContestedCreate(folder string) (_ driver.CreateFunc, isSafe bool) {
	system, _, err := filesystem.Split(folder)
	create := func(ctx context.Context, location string, content []byte) error {
		return f.create(ctx, location, content, true)
	}
	return create, err != nil || system != filesystem.S3 || f.isS3Conditional
}

func (f *Files) create(ctx context.Context, location string, content []byte, isContested bool) error {
	err := f.use(ctx, "writing", location, func(ctx context.Context, s store, path string) error {
		if _, isDisk := s.(disk); isDisk {
			s = disk{mustLink: isContested}
		}
		return s.create(ctx, path, content)
	})
	if !errors.Is(err, fs.ErrExist) {
		return err
	}
	stored, readErr := f.ReadAt(ctx, location, 0, int64(len(content))+1)
	switch {
	// Google also answers with a failed precondition when an organisation's policy forbids the write.
	case errors.Is(readErr, fs.ErrNotExist):
		return &failure{nil, err}
	case readErr != nil:
		return &failure{nil, fmt.Errorf("%s exists, and it is unknown whether this write made it: %w", location, readErr)}
	case bytes.Equal(stored, content):
		return nil
	}
	return err
}

// Delete implements driver.Files.
func (f *Files) Delete(ctx context.Context, location string) error {
	err := f.use(ctx, "deleting", location, func(ctx context.Context, s store, path string) error { return s.remove(ctx, path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// CheckMounted implements driver.Files.
func (*Files) CheckMounted(folder string) error {
	system, path, err := filesystem.Split(folder)
	if err == nil && system == filesystem.Disk {
		if _, err := os.Stat(path); err != nil {
			return &failure{driver.ErrNoAccessToStorage, fmt.Errorf("%s is not on this machine: %w", folder, err)}
		}
	}
	return nil
}
