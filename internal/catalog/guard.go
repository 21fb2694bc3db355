package catalog

import (
	"context"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// GuardError reports a drop that was refused because it would lose something, or could not do what was asked.
type GuardError struct {
	// Attribute is the setting that decides.
	Attribute string
	Message   string
	// OtherObjects is set where the cause is what the object contains, which the same run may be about to remove.
	OtherObjects bool
}

func (e *GuardError) Error() string { return e.Message }

func needsForce(reason string, otherObjects bool) error {
	return &GuardError{Attribute: "force_destroy", OtherObjects: otherObjects, Message: reason + ". A second apply could not undo this drop, so it needs " +
		"force_destroy. A destroy sees only stored values: set force_destroy, apply that, and then destroy"}
}

// DropOptions are the settings under which a table is dropped.
type DropOptions struct {
	Force      bool
	DeleteData bool
	// Location is where the plan saw the table. Files are deleted only if it is still there.
	Location string
	Memory   meta.Memory
}

// CheckDrop returns a *GuardError if the table may not be dropped under the options.
func (c *Client) CheckDrop(ctx context.Context, table *meta.Table, options DropOptions) error {
	if options.DeleteData {
		if err := c.CheckDeletesData(ctx, table); err != nil {
			return err
		}
	}
	switch {
	case options.Force:
		return nil
	case engine.KindOf(table) == engine.Iceberg:
		return needsForce("this is an Iceberg table, and only the metastore knows its current metadata file", false)
	case table.IsTransactional():
		return needsForce("this is an ACID table, and only the metastore knows which of its files are committed", false)
	}
	partitioned, err := c.backend.HasPartitions(ctx, table.FullName())
	if partitioned {
		return needsForce("the table has partitions", true)
	}
	return err
}

// CheckDeletesData returns a *GuardError if dropping the table cannot delete its files.
func (c *Client) CheckDeletesData(ctx context.Context, table *meta.Table) error {
	if err := CheckOwnsData(table); err != nil || table.Type != meta.ExternalTable {
		return err
	}
	server, err := c.backend.Server(ctx)
	if err != nil || server.PurgesExternalTables {
		return err
	}
	return &GuardError{Attribute: "delete_data", Message: "this server never deletes an external table's files, even with " +
		meta.PropertyPurge + ". Remove delete_data, or make the table managed"}
}

// CheckOwnsData is the part of CheckDeletesData that holds on every server.
func CheckOwnsData(table *meta.Table) error {
	if table.Type != meta.ExternalTable || table.Purges() {
		return nil
	}
	return &GuardError{Attribute: "delete_data", Message: "the metastore never deletes the files of a plain external table. " +
		"Remove delete_data, set external = false, or on Hive 4 set the property " + meta.PropertyPurge + ` = "true"`}
}
