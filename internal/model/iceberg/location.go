package iceberg

import (
	"errors"
	"fmt"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// ErrUnsupportedStorage reports a location on a file system that there is no driver for.
var ErrUnsupportedStorage = errors.New("the provider reads and writes Iceberg metadata only at file:, s3:, s3a: and s3n: locations")

// SplitLocation returns a path on this machine, or a bucket and a key with a slash between them. As in Hadoop, "%", "?"
// and "#" are ordinary characters.
func SplitLocation(location string) (isS3 bool, path string, err error) {
	clean := meta.CleanLocation(location)
	switch scheme, rest, _ := strings.Cut(clean, ":"); {
	case strings.HasPrefix(clean, "/"):
		return false, clean, nil
	case scheme == "file" && !strings.HasPrefix(rest, "//"):
		return false, rest, nil
	case (scheme == "s3" || scheme == "s3a" || scheme == "s3n") && strings.HasPrefix(rest, "//"):
		// A key may hold doubled slashes, so it is not cleaned.
		_, path, _ = strings.Cut(location, "://")
		return true, path, nil
	default:
		return false, "", finding.Errorf(finding.DeclareAs.On("table"), "%w, not at %s. Only an engine can create a table there",
			ErrUnsupportedStorage, location)
	}
}

// checkLocation wants a scheme, since the provider cannot know the engines' default file system.
func checkLocation(location string) error {
	if strings.HasPrefix(location, "/") {
		return fmt.Errorf(`the location %q needs a scheme, as in "s3a://bucket/folder" or "file:/warehouse/folder"`, location)
	}
	if err := meta.CheckLocation(location); err != nil {
		return err
	}
	_, _, err := SplitLocation(location)
	return err
}
