package engine

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// Datasource is the name after USING in the statement that made a Spark table, and empty for any other table.
func Datasource(t *meta.Table) string {
	if !isDatasource(t) {
		return ""
	}
	return strings.ToLower(t.Properties[keySparkProvider])
}

// AsDatasource adds to the spec of a new table the parameters that Spark writes for CREATE TABLE ... USING its format.
// Spark finds the files through them alone, so the table needs a location. The error is of type finding.Finding.
func AsDatasource(spec meta.TableSpec) (meta.TableSpec, error) {
	table := spec.New("")
	schema, err := sparkFields{}.withColumns(nil, slices.Concat(table.Columns, table.PartitionKeys))
	if err != nil {
		return spec, refuse("columns", "%v", err)
	}
	properties := map[string]string{keySparkProvider: table.Storage.Format()}
	schema.write(properties)
	if err := writeSparkBucketing(table.Bucketing, schema, properties); err != nil {
		return spec, err
	}
	var keys []string
	for _, key := range table.PartitionKeys {
		keys = append(keys, key.Name)
	}
	if sparkPartitionColumns.write(properties, keys); len(keys) > 0 {
		properties["spark.sql.partitionProvider"] = "catalog"
	}
	options := map[string]string{"path": table.Location}
	maps.Copy(properties, spec.Properties)
	maps.Copy(options, spec.SerdeProperties)
	spec.Properties, spec.SerdeProperties = properties, options
	return spec, nil
}

// StoredNew turns a new logical table into the one to send. As Spark does, it keeps from other engines what they would
// misread in a datasource table: its buckets, and its CSV or JSON files.
func StoredNew(table *meta.Table) *meta.Table {
	datasource := Datasource(table)
	if datasource != "" {
		table.Bucketing = meta.Bucketing{}
	}
	if datasource == "csv" || datasource == "json" {
		table.Storage, _ = meta.StorageOf("sequencefile")
	}
	return table
}
