package walk

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/parallel"
)

// File is a data file.
type File struct {
	driver.File
	// Folder is the way from the walked folder to the file's, such as "dt=1/hr=2". It is empty for a file directly in it.
	Folder string
}

// EachFile calls visit for every data file in a folder and below it, empty ones too, in no order. It makes one listing at a
// time, and holds only the names of sub-folders. A missing folder has no files.
func EachFile(ctx context.Context, files driver.Files, folder string, visit func(File)) error {
	return eachFile(ctx, files, folder, nil, visit)
}

func eachFile(ctx context.Context, files driver.Files, folder string, way []string, visit func(File)) error {
	if len(way) > maxDepth {
		return fmt.Errorf("%s is more than %d folders deep. Look for a symbolic link that leads in a circle", folder, maxDepth)
	}
	var inner []driver.File
	relative := strings.Join(way, "/")
	for file, err := range files.List(ctx, folder) {
		switch {
		case err != nil:
			return err
		case !IsData(file):
		case file.IsFolder:
			inner = append(inner, file)
		default:
			visit(File{File: file, Folder: relative})
		}
	}
	for _, file := range inner {
		if err := eachFile(ctx, files, file.Location, append(slices.Clip(way), file.Name), visit); err != nil {
			return err
		}
	}
	return nil
}

// Missing returns the set of those folders that do not exist. It lists the parent of many empty folders only once.
func Missing(ctx context.Context, files driver.Files, folders []string) (map[string]bool, error) {
	holds, err := parallel.Try(ctx, InFlight, folders, func(ctx context.Context, folder string) (bool, error) {
		return driver.HoldsFiles(ctx, files, folder)
	})
	if err != nil {
		return nil, err
	}
	var parents []string
	// unseen has, by parent and name, each spelling of a folder that no listing has shown yet.
	unseen := map[string]map[string][]string{}
	for i, folder := range folders {
		if parent, name, hasParent := SplitLocation(folder); hasParent && !holds[i] {
			if unseen[parent] == nil {
				unseen[parent], parents = map[string][]string{}, append(parents, parent)
			}
			unseen[parent][name] = append(unseen[parent][name], folder)
		}
	}
	if err := parallel.Each(ctx, InFlight, parents, func(ctx context.Context, parent string) error {
		for file, err := range files.List(ctx, parent) {
			// Spark also takes a single file for a location.
			delete(unseen[parent], file.Name)
			if err != nil || len(unseen[parent]) == 0 {
				return err
			}
		}
		return nil
	}); err != nil {
		return nil, err
	}
	missing := map[string]bool{}
	for _, names := range unseen {
		for _, spellings := range names {
			for _, folder := range spellings {
				missing[folder] = true
			}
		}
	}
	return missing, nil
}
