package meta

import (
	"fmt"
	"path"
	"regexp"
	"strings"
)

// A Hadoop path is not a URL: "%", "?" and "#" are ordinary characters in it.
var locationParts = regexp.MustCompile(`(?s)^(?:([A-Za-z][A-Za-z0-9+.-]*):(?://([^/]*))?)?(.*)$`)

type location struct{ scheme, authority, path string }

func parseLocation(text string) location {
	if text == "" {
		return location{}
	}
	parts := locationParts.FindStringSubmatch(text)
	l := location{scheme: strings.ToLower(parts[1]), authority: parts[2], path: path.Clean(parts[3])}
	if parts[3] == "" && l.authority != "" {
		l.path = "/"
	}
	return l
}

// CleanLocation spells a location as Hadoop stores it: no doubled or trailing slash, and "file:/x" for "file:///x".
func CleanLocation(text string) string {
	switch l := parseLocation(text); {
	case l.authority != "":
		return l.scheme + "://" + l.authority + l.path
	case l.scheme != "":
		return l.scheme + ":" + l.path
	default:
		return l.path
	}
}

// SameLocation reports whether stored is what a server makes of declared. The server fills in a missing scheme, host
// or port from its default file system, so the two arguments cannot be swapped.
func SameLocation(declared, stored string) bool {
	d, s := parseLocation(declared), parseLocation(stored)
	storedHost, _, _ := strings.Cut(s.authority, ":")
	return composed(d.path) == composed(s.path) && (d.scheme == "" || d.scheme == s.scheme) &&
		(d.authority == "" || strings.EqualFold(d.authority, s.authority) || strings.EqualFold(d.authority, storedHost))
}

// CheckLocation refuses a location whose meaning would depend on the server's working directory.
func CheckLocation(text string) error {
	if strings.TrimSpace(text) != text {
		return fmt.Errorf("the location %q starts or ends with a space", text)
	}
	if !path.IsAbs(parseLocation(text).path) {
		return fmt.Errorf(`the location %q is not absolute: write it like "s3a://bucket/folder" or "/warehouse/folder"`, text)
	}
	return nil
}
