// Package engine knows how query engines and table formats represent things in a metastore table: Spark's second
// schema, the views of Hive, Spark and Trino, and the tables whose truth is in Iceberg, Delta or Hudi metadata.
package engine

import (
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// Kind says who defines a table.
type Kind string

// The kinds of table. A Spark table is one with Spark's copy of the schema, whether or not Hive can read it too.
const (
	Hive    Kind = "hive"
	Spark   Kind = "spark"
	Iceberg Kind = "iceberg"
	Delta   Kind = "delta"
	Hudi    Kind = "hudi"
	ACID    Kind = "acid"
	View    Kind = "view"
)

const (
	keyTableType      = "table_type"
	keyStorageHandler = "storage_handler"
)

// KindOf gives the same answer for a stored table and for its Logical form.
func KindOf(t *meta.Table) Kind {
	tableType, handler := t.Properties[keyTableType], t.Properties[keyStorageHandler]
	provider := strings.ToLower(t.Properties[keySparkProvider])
	switch {
	case t.IsView():
		return View
	case strings.EqualFold(tableType, "iceberg") || strings.HasPrefix(handler, "org.apache.iceberg."):
		return Iceberg
	case provider == "delta" || strings.EqualFold(tableType, "delta") || strings.HasPrefix(handler, "io.delta."):
		return Delta
	case provider == "hudi" || provider == "org.apache.hudi" || strings.HasPrefix(t.Storage.InputFormat, "org.apache.hudi."):
		return Hudi
	case t.IsTransactional():
		return ACID
	case provider != "" || hasSparkSchema(t.Properties):
		return Spark
	default:
		return Hive
	}
}
