package iceberg

import "terraform-provider-metastore/internal/model/meta"

// HiveColumns are the table's columns as its entry in a metastore lists them.
func (t *Table) HiveColumns() []meta.Column { return hiveColumns(t.Columns) }
