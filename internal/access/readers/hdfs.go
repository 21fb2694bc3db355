package readers

import (
	"context"
	"fmt"
	"path"
	"strings"

	"terraform-provider-metastore/internal/access/hdfsacl"
	"terraform-provider-metastore/internal/model/meta"
)

// HDFSName is the name of the system of HDFS.
const HDFSName = "HDFS"

// HDFS is the permissions of tables' folders. Whoever can list one reads every column, with no mask.
type HDFS struct {
	// Path refuses a location on another cluster.
	Path        func(location string) (string, error)
	Permissions func(ctx context.Context, path string) (hdfsacl.Permissions, error)
}

// hdfsOf asks the NameNode, once for each folder. The result is for one goroutine.
func hdfsOf(client *hdfsacl.Client) HDFS {
	known := map[string]hdfsacl.Permissions{}
	return HDFS{Path: client.Path, Permissions: func(ctx context.Context, path string) (hdfsacl.Permissions, error) {
		if _, isKnown := known[path]; !isKnown {
			permissions, err := client.Permissions(ctx, path)
			if err != nil {
				return permissions, fmt.Errorf("reading %s: %w", path, err)
			}
			known[path] = permissions
		}
		return known[path], nil
	}}
}

// IsOnHDFS reports whether the NameNode's permissions can apply to a location.
func IsOnHDFS(location string) bool {
	scheme, _, _ := strings.Cut(strings.ToLower(location), ":")
	return scheme == "hdfs" || scheme == "webhdfs" || scheme == "swebhdfs"
}

// Name is HDFSName.
func (HDFS) Name() string { return HDFSName }

// Readers has those who can list the table's folder and pass each folder above it. It does not look at single files.
func (h HDFS) Readers(ctx context.Context, t Target) ([]Reader, error) {
	if !IsOnHDFS(t.Location) {
		return nil, nil
	}
	folder, err := h.Path(t.Location)
	if err != nil {
		return nil, err
	}
	// folders leads from the table's up to the root.
	var folders []hdfsacl.Permissions
	var s search
	for at := folder; ; at = path.Dir(at) {
		permissions, err := h.Permissions(ctx, at)
		if err != nil {
			return nil, err
		}
		folders, s.obstacles = append(folders, permissions), append(s.obstacles, namedIn(permissions)...)
		if at == path.Dir(at) {
			break
		}
	}
	for _, p := range namedIn(folders[0]) {
		s.named = append(s.named, Who{p})
	}
	s.judge = func(who Who) (o outcome) {
		allowed, entry := folders[0].Allows(who.UserName(), who.Named(Group), hdfsacl.List)
		for _, above := range folders[1:] {
			if passes, _ := above.Allows(who.UserName(), who.Named(Group), hdfsacl.Pass); allowed && !passes {
				return outcome{helpers: namedIn(above)}
			}
		}
		return outcome{Reader: Reader{System: HDFSName, Rule: entry + " on " + folder}, allowed: allowed}
	}
	return s.run()
}

func namedIn(permissions hdfsacl.Permissions) (named []meta.Principal) {
	for _, subject := range permissions.Named() {
		named = append(named, meta.Principal{Type: subject.Kind, Name: subject.Name})
	}
	return named
}
