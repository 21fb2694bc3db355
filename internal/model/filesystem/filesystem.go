// Package filesystem tells which kind of storage a location is on.
package filesystem

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// ErrUnsupported reports a location on a file system that there is no driver for, or no address or login at all.
var ErrUnsupported = errors.New("the file system is out of reach")

// Kind is a kind of storage.
type Kind int

// The file systems.
const (
	Disk Kind = iota
	S3
	GCS
	Azure
	HDFS
)

var schemes = map[string]Kind{
	"file": Disk, "s3": S3, "s3a": S3, "s3n": S3, "gs": GCS,
	"abfs": Azure, "abfss": Azure, "wasb": Azure, "wasbs": Azure, "hdfs": HDFS, "webhdfs": HDFS, "swebhdfs": HDFS,
}

var loginInPath = regexp.MustCompile(`^[^/:@]*:[^@]*@`)

// CheckQualified is meta.CheckLocation for a location that the provider itself opens. That needs a scheme, since the
// provider cannot know the engines' default file system.
func CheckQualified(location string) error {
	if strings.HasPrefix(location, "/") {
		return fmt.Errorf(`the location %q needs a scheme, as in "s3a://bucket/folder" or "file:/warehouse/folder"`, location)
	}
	return meta.CheckLocation(location)
}

// Split returns a path on this machine, a whole location on HDFS, or a bucket and a key with a slash between
// them. As in Hadoop, "%", "?" and "#" are ordinary characters.
func Split(location string) (system Kind, path string, err error) {
	clean := meta.CleanLocation(location)
	if strings.HasPrefix(clean, "/") {
		return Disk, clean, nil
	}
	scheme, rest, _ := strings.Cut(clean, ":")
	system, known := schemes[scheme]
	hasHost := strings.HasPrefix(rest, "//")
	// A key may hold doubled slashes, so it is not cleaned.
	_, path, _ = strings.Cut(location, "://")
	bucket, _, _ := strings.Cut(path, "/")
	switch {
	case system == HDFS:
		return HDFS, clean, nil
	case known && system == Disk && !hasHost:
		return Disk, rest, nil
	case system == Azure && !strings.Contains(bucket, "@"):
		return 0, "", fmt.Errorf("%w: %s is not of the form %s://container@account.dfs.core.windows.net/folder",
			ErrUnsupported, location, scheme)
	case system == S3 && hasHost:
		// Hadoop 2 took keys in the form s3a://key:secret@bucket. They must not be sent as the name of a bucket.
		return S3, loginInPath.ReplaceAllString(path, ""), nil
	case system != Disk && hasHost:
		return system, path, nil
	}
	return 0, "", fmt.Errorf("%w: files are read and written only at file:, hdfs:, s3:, gs:, abfs: and wasb: locations, not at %s",
		ErrUnsupported, location)
}
