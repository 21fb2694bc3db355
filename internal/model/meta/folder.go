package meta

import (
	"iter"
	"path"
	"strings"
)

// FolderPath is a location without its file system. Locations that are one folder have the same.
func FolderPath(text string) string { return parseLocation(text).path }

// ParentPaths yields the FolderPath of each folder above a location, nearest first.
func ParentPaths(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for folder := FolderPath(text); path.IsAbs(folder) && folder != "/"; {
			folder = path.Dir(folder)
			if !yield(folder) {
				return
			}
		}
	}
}

// SameFileSystem reports whether two locations may be on one file system or bucket. What either leaves out of scheme,
// host and port is the server's to fill in, and so may be the other's.
func SameFileSystem(first, second string) bool {
	a, b := parseLocation(first), parseLocation(second)
	hostA, portA, _ := strings.Cut(a.authority, ":")
	hostB, portB, _ := strings.Cut(b.authority, ":")
	agree := func(x, y string) bool { return x == "" || y == "" || strings.EqualFold(x, y) }
	return agree(storeOf(a.scheme), storeOf(b.scheme)) && agree(hostA, hostB) && agree(portA, portB)
}

// storeOf gives one name to the schemes of Hadoop's several drivers for one store.
func storeOf(scheme string) string {
	switch scheme {
	case "s3a", "s3n":
		return "s3"
	case "abfss":
		return "abfs"
	case "wasbs":
		return "wasb"
	default:
		return scheme
	}
}

// WayInside is the way from a folder to a location inside it, or to the folder itself.
func WayInside(folder, location string) (way string, isInside bool) {
	way, isInside = strings.CutPrefix(FolderPath(location)+"/", strings.TrimSuffix(FolderPath(folder), "/")+"/")
	return strings.TrimSuffix(way, "/"), isInside && location != "" && SameFileSystem(folder, location)
}
