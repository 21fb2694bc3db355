package catalog

import (
	"context"
	"errors"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// icebergCommit is one attempt to make a table point at new metadata.
type icebergCommit struct {
	IcebergTables
	write *Write
	// name is the one that the table has afterwards.
	name meta.Name
	// metadata is nil if the pointer stays.
	metadata *iceberg.Metadata
	// landed judges the table as it is read back.
	landed func(*iceberg.Table) bool
}

// run stores the metadata file, and then makes the call that points at it. The file is deleted again only if the call
// was never made, or if the server refused it and reading back agrees. After a lost reply it stays: the call may yet
// arrive, and an orphan harms nobody.
func (c icebergCommit) run(ctx context.Context, call func(context.Context) error) error {
	if c.metadata != nil {
		content, err := c.metadata.Encode()
		if err == nil {
			err = c.files.Create(ctx, c.metadata.File, content)
		}
		if err != nil {
			return err
		}
	}
	writing, err := c.write.Begin(ctx)
	if err != nil {
		c.discard(context.WithoutCancel(ctx))
		return err
	}
	happened := func() (bool, error) {
		table, err := c.readFresh(writing, c.name)
		if errors.Is(err, driver.ErrNotFound) || errors.Is(err, iceberg.ErrNotIceberg) {
			return false, nil
		}
		return err == nil && c.landed(table), err
	}
	err = c.write.Send(writing, func() error { return call(writing) }, happened)
	if !errors.Is(err, driver.ErrRefused) && !errors.Is(err, driver.ErrModified) || errors.Is(err, driver.ErrReplyLost) {
		return err
	}
	// A server also answers with an error when a listener fails after the commit, or when its own retry meets its first try.
	switch done, readErr := happened(); {
	case readErr != nil:
		return finding.Errorf(finding.Replan.Remedy(), "%w: the server answered %q, and reading back failed: %s",
			ErrOutcomeUnknown, err.Error(), readErr.Error())
	case done:
		return nil
	}
	c.discard(writing)
	return err
}

// discard deletes a file that nothing points at. A failure leaves an orphan, which is not worth an error.
func (c icebergCommit) discard(ctx context.Context) {
	if c.metadata != nil {
		_ = c.files.Delete(ctx, c.metadata.File)
	}
}
