// Package engine knows how query engines and table formats represent things in a metastore table: Spark's second
// schema, the views of Hive, Spark and Trino, and the tables whose truth is in a table format's metadata, in Kudu or in Flink.
package engine

import (
	"cmp"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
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
	Paimon  Kind = "paimon"
	Kudu    Kind = "kudu"
	Flink   Kind = "flink"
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
	case provider == "paimon" || strings.EqualFold(tableType, "paimon") || strings.HasPrefix(handler, "org.apache.paimon.") ||
		strings.HasPrefix(t.Storage.InputFormat, "org.apache.paimon."):
		return Paimon
	case strings.HasSuffix(handler, ".KuduStorageHandler"):
		return Kudu
	case isFlinkGeneric(t.Properties):
		return Flink
	case t.IsTransactional():
		return ACID
	case provider != "" || hasSparkSchema(t.Properties):
		return Spark
	default:
		return Hive
	}
}

// DeclareAs is the advice to manage an entry with the resource that fits it.
func DeclareAs(t *meta.Table) finding.Remedy {
	if t.IsView() && hasIcebergViewType(t) {
		return finding.DeclareAs.On("iceberg_view")
	}
	return finding.DeclareAs.On(cmp.Or(map[Kind]string{View: "view", Iceberg: "iceberg_table", Delta: "delta_table"}[KindOf(t)], "table"))
}

func hasIcebergViewType(t *meta.Table) bool {
	return strings.EqualFold(t.Properties[keyTableType], "iceberg-view")
}

// isFlinkGeneric follows Flink's HiveCatalog, which keeps tables of Kafka, JDBC and the like in the metastore too.
func isFlinkGeneric(properties map[string]string) bool {
	if generic, ok := properties["is_generic"]; ok {
		return strings.EqualFold(generic, "true")
	}
	return properties["flink.connector"] != "" || properties["flink.connector.type"] != ""
}

// KeepsOwnSchema reports a kind of table of which the metastore has at most a copy.
func (k Kind) KeepsOwnSchema() bool {
	_, ok := tableFormats[k]
	return ok
}

// DropDeletesRows reports a table that loses its rows when its entry is dropped, even if the drop asks to keep them. Kudu
// follows the metastore's events, and deletes a managed or purging table when it sees the drop.
func DropDeletesRows(t *meta.Table) bool {
	return KindOf(t) == Kudu && (t.Type == meta.ManagedTable || t.Purges())
}
