package deltalog

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
)

const (
	// hintName is the file that names a recent checkpoint. It may be stale, torn or missing.
	hintName = "_last_checkpoint"
	// longListing is the number of files from which asking the hint where to start is quicker than listing on.
	longListing = 1000
	// versionDigits start the name of every other file.
	versionDigits = 20
	anyVersion    = math.MaxInt64
)

func versionName(version int64) string { return fmt.Sprintf("%0*d", versionDigits, version) }

func (l Log) commitFile(version int64) driver.File {
	name := versionName(version) + ".json"
	return driver.File{Location: l.folder + "/" + name, Name: name}
}

func parseDigits(text string, digits int) (int64, bool) {
	number, err := strconv.ParseInt(text, 10, 64)
	return number, err == nil && len(text) == digits && text[0] != '+' && text[0] != '-'
}

// listing has a log's files from one version on.
type listing struct {
	from               int64
	commits, checksums map[int64]driver.File
	// compactions are by their first version.
	compactions map[int64][]compaction
	// checkpoints has the files of each version's, by what their names have in common.
	checkpoints map[int64]map[string]*checkpoint
	hasHint     bool
	// newest is the highest version that any file stands for, or -1. claimant is the name of that file.
	newest   int64
	claimant string
}

type compaction struct {
	driver.File
	last int64
}

type checkpoint struct {
	files  []driver.File
	wanted int64
}

func (found *listing) claim(version int64, name string) {
	if version > found.newest {
		found.newest, found.claimant = version, name
	}
}

// add passes over other files, such as those that writers have yet to give their names.
func (found *listing) add(file driver.File, upTo int64) {
	found.hasHint = found.hasHint || file.Name == hintName
	parts := strings.Split(file.Name, ".")
	version, isNumbered := parseDigits(parts[0], versionDigits)
	if !isNumbered || file.IsFolder || len(parts) < 2 || version < found.from || version > upTo {
		return
	}
	switch ending := parts[len(parts)-1]; {
	case len(parts) == 2 && ending == "json":
		found.commits[version] = file
	case len(parts) == 2 && ending == "crc":
		found.checksums[version] = file
	case len(parts) == 4 && parts[2] == "compacted" && ending == "json":
		last, isNumbered := parseDigits(parts[1], versionDigits)
		if !isNumbered || last <= version || last > upTo || file.Size == 0 {
			return
		}
		found.compactions[version], version = append(found.compactions[version], compaction{file, last}), last
	case parts[1] != "checkpoint":
		return
	case len(parts) == 3 && ending == "parquet", len(parts) == 4 && (ending == "parquet" || ending == "json"):
		found.addCheckpoint(version, file.Name, 1, file)
	case len(parts) == 5 && ending == "parquet":
		part, _ := parseDigits(parts[2], 10)
		count, isNumbered := parseDigits(parts[3], 10)
		if !isNumbered || part < 1 || part > count {
			return
		}
		found.addCheckpoint(version, parts[3], count, file)
	default:
		return
	}
	found.claim(version, file.Name)
}

// addCheckpoint leaves out an empty file, as Spark does: some storage shows one while it is written.
func (found *listing) addCheckpoint(version int64, key string, wanted int64, file driver.File) {
	if found.checkpoints[version] == nil {
		found.checkpoints[version] = map[string]*checkpoint{}
	}
	c := cmp.Or(found.checkpoints[version][key], &checkpoint{wanted: wanted})
	if found.checkpoints[version][key] = c; file.Size > 0 {
		c.files = append(c.files, file)
	}
}

// wholeCheckpoint has the files of one that lacks no part, or is nil.
func (found *listing) wholeCheckpoint(version int64) []driver.File {
	for _, key := range slices.Backward(slices.Sorted(maps.Keys(found.checkpoints[version]))) {
		if c := found.checkpoints[version][key]; int64(len(c.files)) == c.wanted {
			return c.files
		}
	}
	return nil
}

// newestCheckpoint is the version of the last whole one up to a version, or -1.
func (found *listing) newestCheckpoint(upTo int64) int64 {
	newest := int64(-1)
	for version := range found.checkpoints {
		if version > newest && version <= upTo && found.wholeCheckpoint(version) != nil {
			newest = version
		}
	}
	return newest
}

// head is the newest version that can be read, if nothing before it is missing. It is -1 if there is none.
func (found *listing) head() int64 {
	head := found.newestCheckpoint(anyVersion)
	for version := range found.commits {
		head = max(head, version)
	}
	for _, compactions := range found.compactions {
		for _, c := range compactions {
			head = max(head, c.last)
		}
	}
	return head
}

func newListing(from int64) *listing {
	return &listing{
		from: from, newest: -1, commits: map[int64]driver.File{}, checksums: map[int64]driver.File{},
		compactions: map[int64][]compaction{}, checkpoints: map[int64]map[string]*checkpoint{},
	}
}

// list finds the files from one version up to another.
func (l Log) list(ctx context.Context, from, upTo int64) (*listing, error) {
	found := newListing(from)
	for file, err := range l.files.ListAfter(driver.WithPatience(ctx), l.folder, versionName(from)) {
		if err != nil {
			return nil, err
		}
		found.add(file, upTo)
	}
	return found, nil
}

// listRecent finds at least the files that the newest version needs.
func (l Log) listRecent(ctx context.Context) (*listing, error) {
	found, count := newListing(0), 0
	for file, err := range l.files.List(driver.WithPatience(ctx), l.folder) {
		if err != nil {
			return nil, err
		}
		found.add(file, anyVersion)
		if count++; count == longListing {
			break
		}
	}
	if count < longListing && !found.hasHint {
		return found, nil
	}
	hinted, err := l.readHint(ctx)
	if err == nil && count == longListing {
		if found, err = l.list(ctx, max(hinted, 0), anyVersion); err == nil && hinted > 0 && found.newestCheckpoint(anyVersion) < 0 {
			found, err = l.list(ctx, 0, anyVersion)
		}
	}
	if err != nil {
		return nil, err
	}
	found.claim(hinted, hintName)
	return found, nil
}

// readHint returns -1 if the hint is missing or torn, as it may be while a writer replaces it.
func (l Log) readHint(ctx context.Context) (int64, error) {
	content, err := l.files.ReadAt(ctx, l.folder+"/"+hintName, 0, chunkSize)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return -1, err
	}
	hint := struct{ Version int64 }{-1}
	if json.Unmarshal(content, &hint) != nil {
		hint.Version = -1
	}
	return hint.Version, nil
}

// segment has the files that make up one version: a checkpoint, or none, and the commits after it in order.
type segment struct {
	// start is the checkpoint's version, or 0.
	start, version      int64
	checkpoint, commits []driver.File
}

func (l Log) segment(found *listing, version int64) (segment, error) {
	done := found.newestCheckpoint(version)
	parts := segment{start: max(done, 0), version: version, checkpoint: found.wholeCheckpoint(done)}
	for done < version {
		file, exists := found.commits[done+1]
		last := done + 1
		for _, c := range found.compactions[done+1] {
			if c.last > last && c.last <= version {
				file, last, exists = c.File, c.last, true
			}
		}
		if !exists {
			return parts, l.damaged("it has version %d, but lacks the commit %s and a whole checkpoint after that", version, l.commitFile(last).Name)
		}
		parts.commits, done = append(parts.commits, file), last
	}
	return parts, nil
}
