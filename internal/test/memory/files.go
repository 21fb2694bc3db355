package memory

import (
	"context"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/meta"
)

// Files is storage for locations of every scheme. A metastore makes, moves and deletes its folders in it. It is safe for
// concurrent use.
type Files struct {
	// Calls is nil in the handle that Outside returns.
	*Calls
	*tree
	// ConditionalDeltaCommits stands for the setting delta_commits of S3.
	ConditionalDeltaCommits bool
}

var _ driver.Files = (*Files)(nil)

// tree is keyed by qualified locations. A folder also exists if anything is in it.
type tree struct {
	mutex   sync.Mutex
	files   map[string]storedFile
	folders map[string]bool
}

type storedFile struct {
	content  string
	modified time.Time
}

// NewFiles returns empty storage.
func NewFiles() *Files {
	return &Files{Calls: newCalls[*Files](), tree: &tree{files: map[string]storedFile{}, folders: map[string]bool{}}}
}

// Outside returns the same storage as another client sees it: its calls are not counted, and meet no fault.
func (f *Files) Outside() *Files {
	return &Files{tree: f.tree, ConditionalDeltaCommits: f.ConditionalDeltaCommits}
}

// qualified spells a location as a server does whose default file system is the local one.
func qualified(location string) string {
	if location = meta.CleanLocation(location); strings.HasPrefix(location, "/") {
		return "file:" + location
	}
	return location
}

func isBelow(location, folder string) bool {
	return strings.HasPrefix(location, strings.TrimSuffix(folder, "/")+"/")
}

// useFiles makes one call. Like the real storage, it refuses a scheme that the provider cannot read.
func useFiles[T any](ctx context.Context, f *Files, method, location string, body func(key string) (T, error)) (T, error) {
	return intercept(ctx, f.Calls, Call{Method: method, Subject: location}, func() (none T, _ error) {
		if _, _, err := filesystem.Split(location); err != nil {
			return none, fmt.Errorf("%w: %w", driver.ErrNoAccessToStorage, err)
		}
		f.mutex.Lock()
		defer f.mutex.Unlock()
		return body(qualified(location))
	})
}

// List implements driver.Files.
func (f *Files) List(ctx context.Context, folder string) iter.Seq2[driver.File, error] {
	return f.ListAfter(ctx, folder, "")
}

// ListAfter implements driver.Files. Its calls count as List.
func (f *Files) ListAfter(ctx context.Context, folder, after string) iter.Seq2[driver.File, error] {
	return func(yield func(driver.File, error) bool) {
		listing, err := useFiles(ctx, f, "List", folder, func(key string) (map[string]driver.File, error) {
			found := map[string]driver.File{}
			for _, location := range slices.Concat(sortedKeys(f.files), sortedKeys(f.folders)) {
				rest, inside := strings.CutPrefix(location, strings.TrimSuffix(key, "/")+"/")
				name, _, isDeeper := strings.Cut(rest, "/")
				file := driver.File{Location: strings.TrimRight(folder, "/") + "/" + name, Name: name, IsFolder: isDeeper || f.folders[location]}
				if !file.IsFolder {
					file.Size, file.Modified = int64(len(f.files[location].content)), f.files[location].modified
				}
				if inside && name > after {
					found[name] = file
				}
			}
			return found, nil
		})
		if err != nil {
			yield(driver.File{}, err)
			return
		}
		// Ranging over a map keeps callers from relying on an order.
		for _, file := range listing {
			if !yield(file, nil) {
				return
			}
		}
	}
}

// ReadAt implements driver.Files.
func (f *Files) ReadAt(ctx context.Context, location string, offset, length int64) ([]byte, error) {
	return useFiles(ctx, f, "ReadAt", location, func(key string) ([]byte, error) {
		file, found := f.files[key]
		switch {
		case !found:
			return nil, fmt.Errorf("reading %s failed: %w", location, fs.ErrNotExist)
		case offset < 0 || length < 0:
			return nil, fmt.Errorf("reading %s failed: %w", location, fs.ErrInvalid)
		}
		rest := file.content[min(int64(len(file.content)), offset):]
		return []byte(rest[:min(int64(len(rest)), length)]), nil
	})
}

// Create implements driver.Files.
func (f *Files) Create(ctx context.Context, location string, content []byte) error {
	_, err := useFiles(ctx, f, "Create", location, func(key string) (any, error) {
		if file, found := f.files[key]; !found {
			f.files[key] = storedFile{string(content), time.Now()}
		} else if file.content != string(content) {
			return nil, fmt.Errorf("writing %s failed: %w", location, fs.ErrExist)
		}
		return nil, nil
	})
	return err
}

// ContestedCreate implements driver.Files.
func (f *Files) ContestedCreate(folder string) (_ driver.CreateFunc, isSafe bool) {
	system, _, err := filesystem.Split(folder)
	return f.Create, err != nil || system != filesystem.S3 || f.ConditionalDeltaCommits
}

// Delete implements driver.Files.
func (f *Files) Delete(ctx context.Context, location string) error {
	_, err := useFiles(ctx, f, "Delete", location, func(key string) (any, error) {
		delete(f.files, key)
		return nil, nil
	})
	return err
}

// CheckMounted implements driver.Files.
func (f *Files) CheckMounted(folder string) error {
	if strings.HasPrefix(qualified(folder), "file:") && !f.Exists(folder) {
		return fmt.Errorf("%s is not on this machine: %w", folder, driver.ErrNoAccessToStorage)
	}
	return nil
}

func (t *tree) holdsAnything(folder string) bool {
	inside := func(location string) bool { return isBelow(location, folder) }
	return slices.ContainsFunc(sortedKeys(t.files), inside) || slices.ContainsFunc(sortedKeys(t.folders), inside)
}

// Put writes a file, over any that is there.
func (t *tree) Put(location, content string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.files[qualified(location)] = storedFile{content, time.Now()}
}

// MakeFolder creates a folder unless it exists.
func (t *tree) MakeFolder(location string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.folders[qualified(location)] = true
}

// Exists reports whether there is a file or a folder at the location.
func (t *tree) Exists(location string) bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	key := qualified(location)
	_, isFile := t.files[key]
	return isFile || t.folders[key] || t.holdsAnything(key)
}

// Under lists the locations of the files in a folder, at any depth, in order.
func (t *tree) Under(folder string) []string {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	return slices.DeleteFunc(sortedKeys(t.files), func(key string) bool { return !isBelow(key, qualified(folder)) })
}

// RemoveAll deletes a file, or a folder with all that is in it.
func (t *tree) RemoveAll(location string) { t.move(location, "") }

// move renames a file or folder, or deletes it if to is empty.
func (t *tree) move(from, to string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	moveKeys(t.files, qualified(from), qualified(to))
	moveKeys(t.folders, qualified(from), qualified(to))
}

func moveKeys[V any](entries map[string]V, from, to string) {
	for _, key := range sortedKeys(entries) {
		if key != from && !isBelow(key, from) {
			continue
		}
		if to != "" {
			entries[to+key[len(from):]] = entries[key]
		}
		delete(entries, key)
	}
}
