package fileimport

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
)

// The largest table that is converted.
const (
	MaxFiles      = 1_000_000
	MaxPartitions = 100_000
)

// TooLarge refuses a table that has more than the limit of something.
func TooLarge(limit int, what string) error {
	return conversion.Refusal("It has more than %d %s, the most that is converted here. Use Spark's procedure, which runs on a cluster: "+
		"CALL spark_catalog.system.migrate('database.table'). Try it with snapshot first, and compare the rows.", limit, what)
}

// listed is a data file in few bytes, since all of a table's are held at once.
type listed struct {
	folder *conversion.Folder
	// name is the way to the file from its folder.
	name string
	size int64
	// key changes with the file, and with what the catalog says about its folder.
	key uint64
}

func (f listed) location() string { return strings.TrimRight(f.folder.Location, "/") + "/" + f.name }

func hashOf(parts ...any) uint64 {
	sum := sha256.Sum256(fmt.Appendf(nil, "%#v", parts))
	return binary.BigEndian.Uint64(sum[:])
}

// list returns the data files of the folders, in the order of the folders and then by name.
func list(ctx context.Context, files driver.Files, folders []*conversion.Folder, limit int) ([]listed, error) {
	ctx, stop := context.WithCancelCause(driver.WithPatience(ctx))
	defer stop(nil)
	var count atomic.Int64
	found, err := parallel.Try(ctx, walk.InFlight, folders, func(ctx context.Context, folder *conversion.Folder) (own []listed, _ error) {
		err := walk.EachFile(ctx, files, folder.Location, func(file walk.File) {
			if count.Add(1) > int64(limit) {
				stop(TooLarge(limit, "files"))
				return
			}
			name := strings.TrimPrefix(file.Folder+"/"+file.Name, "/")
			own = append(own, listed{folder, name, file.Size, hashOf(folder.Partition, folder.Format, file.Location, file.Size, file.Modified.UnixMilli())})
		})
		slices.SortFunc(own, func(a, b listed) int { return strings.Compare(a.name, b.name) })
		return own, err
	})
	if count.Load() > int64(limit) {
		return nil, TooLarge(limit, "files")
	}
	return slices.Concat(found...), err
}

// checkAreFolders refuses a location that is a single file. Spark reads that file, and a listing of it is empty.
func checkAreFolders(ctx context.Context, files driver.Files, folders []*conversion.Folder, found []listed) error {
	hasFiles := map[*conversion.Folder]bool{}
	for _, file := range found {
		hasFiles[file.folder] = true
	}
	isEmpty, parents := map[string]bool{}, map[string]bool{}
	for _, folder := range folders {
		if parent, name, hasParent := walk.SplitLocation(folder.Location); hasParent && !hasFiles[folder] {
			isEmpty[parent+name], parents[parent] = true, true
		}
	}
	return parallel.Each(ctx, walk.InFlight, slices.Sorted(maps.Keys(parents)), func(ctx context.Context, parent string) error {
		for file, err := range files.List(ctx, parent) {
			if err != nil {
				return err
			} else if file.Size > 0 && isEmpty[parent+file.Name] {
				return conversion.Refusal("The location %s is a file. Move that into a folder, and make the folder the location.", file.Location)
			}
		}
		return nil
	})
}

// checkSharedFolders refuses two partitions that have the same files. A delete in one would take the rows from both.
func checkSharedFolders(found []listed) error {
	owners := map[string]*conversion.Folder{}
	for i, file := range found {
		if i > 0 && found[i-1].folder == file.folder {
			continue
		}
		location := meta.CleanLocation(file.folder.Location)
		if other := owners[location]; other != nil {
			return conversion.Refusal("%s is in both partitions %s and %s, and Iceberg lists a file once. Drop one of them.",
				file.location(), other.Partition, file.folder.Partition)
		}
		owners[location] = file.folder
	}
	return nil
}

// fingerprint takes the sum of the files' keys.
func fingerprint(folders []*conversion.Folder, sum uint64) string {
	for _, folder := range folders {
		sum += hashOf(folder.Partition, folder.Format, folder.Location)
	}
	return strconv.FormatUint(sum, 16)
}

// Fingerprint lists the folders. It equals Survey.Fingerprint if no folder and no file has come, gone or changed.
func Fingerprint(ctx context.Context, files driver.Files, folders []*conversion.Folder) (string, error) {
	// What has arrived since the survey may be past its limit.
	found, err := list(ctx, files, folders, 2*MaxFiles)
	var sum uint64
	for _, file := range found {
		sum += file.key
	}
	return fingerprint(folders, sum), err
}
