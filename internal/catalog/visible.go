package catalog

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/meta"
)

// CheckVisible returns driver.ErrNoAccessToStorage for a location of the database's on another machine's disk.
func (c *Client) CheckVisible(ctx context.Context, database, location string) error {
	found, err := c.Database(ctx, database)
	if errors.Is(err, driver.ErrNotFound) {
		found = &meta.Database{}
	} else if err != nil {
		return err
	}
	return walk.CheckVisible(c.config.Files, found.Location, location)
}

// visibleLocation gives a bare path the file system of the database's folder, and fails for one on another machine's disk.
// The default database stands in for one that is yet to be created.
func (c *Client) visibleLocation(ctx context.Context, database, location string) (string, error) {
	if system, _, err := filesystem.Split(location); err == nil && system != filesystem.Disk {
		return location, nil
	}
	found, err := c.Database(ctx, database)
	if errors.Is(err, driver.ErrNotFound) {
		found, err = c.Database(ctx, "default")
	}
	if errors.Is(err, driver.ErrNotFound) {
		found = &meta.Database{}
	} else if err != nil {
		return "", err
	}
	if strings.HasPrefix(location, "/") {
		root, err := url.Parse(found.Location)
		if err != nil || root.Scheme != "file" && root.Scheme != "hdfs" {
			return "", fmt.Errorf("only the metastore knows which file system %s is on. Give the location a scheme", location)
		}
		location = strings.TrimSuffix(root.Scheme+"://"+root.Host, "//") + location
	}
	return location, walk.CheckVisible(c.config.Files, found.Location, location)
}
