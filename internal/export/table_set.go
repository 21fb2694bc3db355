package export

import (
	"bytes"
	"context"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/tableset"
)

const (
	tableSetFile = "table_set.tf"
	sqlFolder    = "tables"

	statementFiles Expression = `{ for f in fileset("${path.module}/` + sqlFolder + `", "*.sql") : ` +
		`trimsuffix(f, ".sql") => file("${path.module}/` + sqlFolder + `/${f}") }`
)

// addStatement puts a table into the set, if that is what the set's import will do, and with the same text.
func (e *exporter) addStatement(ctx context.Context, table *meta.Table) bool {
	entry, err := tableset.Set{Lake: reconcile.Lake{Client: e.client, Files: e.Files, Ignore: e.Ignore}}.Describe(ctx, table, e.database)
	if err != nil {
		return false
	}
	if e.tableSet == "" {
		e.tableSet = e.folder.Add(tableSetFile, Resource{
			Type: "metastore_table_set", Label: e.database.Name, ID: e.database.Name,
			Attributes: []Attribute{{"database", e.folder.DatabaseName()}, {"tables", statementFiles}},
		})
	}
	e.folder.files[sqlFolder+"/"+entry.Key+".sql"] = bytes.NewBufferString(entry.Text)
	e.folder.counts["tables in the set"]++
	return true
}
