package driver

import (
	"context"
	"errors"
	"iter"
	"time"
)

// ErrNoAccessToStorage means that this machine has no way to a location: the scheme is unknown, settings or a login are
// lacking, the server cannot be reached, or it denies the request. It says nothing about whether the file exists.
var ErrNoAccessToStorage = errors.New("no access to the storage")

// Files is the storage that tables are on. It is safe for concurrent use.
type Files interface {
	// List yields what is directly in a folder, in no order, and fetches it a page at a time. A missing folder is empty.
	// An error is the last thing yielded. The first listing in a bucket gives up on a server that is silent for a few
	// seconds, unless the context is from WithPatience.
	List(ctx context.Context, folder string) iter.Seq2[File, error]
	// ListAfter is List for a caller that needs only the names that sort after one. Storage that cannot start there lists all.
	ListAfter(ctx context.Context, folder, after string) iter.Seq2[File, error]
	// ReadAt returns length bytes from offset on, or fewer if the file ends first. The error for a missing file matches
	// fs.ErrNotExist.
	ReadAt(ctx context.Context, location string, offset, length int64) ([]byte, error)
	// Create stores a file, which readers see whole or not at all. If the name is taken, the error matches fs.ErrExist.
	// A file that already has this very content counts as created, so that a call can be repeated after a lost reply.
	// Writers that race for one name must therefore each put something of their own into the content.
	Create(ctx context.Context, location string, content []byte) error
	// ContestedCreate returns Create for names in a folder that engines want too, such as a Delta table's next commit. It
	// makes no call. isSafe is false where an engine could overwrite the file, which is on S3 unless the settings deny it.
	// Where the create could overwrite an engine's file, it fails with ErrNoAccessToStorage.
	ContestedCreate(folder string) (create CreateFunc, isSafe bool)
	// Delete removes a file. A missing one is no error.
	Delete(ctx context.Context, location string) error
	// CheckMounted returns ErrNoAccessToStorage for a file: location that does not exist on this machine.
	CheckMounted(folder string) error
}

// CreateFunc has the contract of Files.Create.
type CreateFunc func(ctx context.Context, location string, content []byte) error

// File is a file or a folder in a listing.
type File struct {
	// Location is the listed folder as the caller spelt it, a slash, and Name.
	Location, Name string
	// Size and Modified are zero for a folder.
	Size     int64
	Modified time.Time
	IsFolder bool
	// Revision changes with the content. Only storage whose times are no finer than a second has one.
	Revision string
}

// HoldsFiles reports whether there is anything in a folder, if only another folder.
func HoldsFiles(ctx context.Context, files Files, folder string) (bool, error) {
	for _, err := range files.List(ctx, folder) {
		return err == nil, err
	}
	return false, nil
}

type patienceKey struct{}

// WithPatience is for listings that the caller cannot do without. They wait for a slow server as long as a read does.
// It is part of the context since an apply or a command sets it once for all the listings below it.
func WithPatience(ctx context.Context) context.Context {
	return context.WithValue(ctx, patienceKey{}, true)
}

// IsPatient reports whether the context is from WithPatience.
func IsPatient(ctx context.Context) bool { return ctx.Value(patienceKey{}) != nil }
