package provider

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
)

// guard never replaces a table.
func (k icebergKind) guard(ctx context.Context, client *catalog.Client, change plannedChange[iceberg.Table], diags *diag.Diagnostics) path.Paths {
	if change.config == nil {
		guardTableDrop(ctx, client, change.state, diags)
		return nil
	}
	// These are judged together, so one that is not known yet leaves the verdict to the apply.
	isUnknown := func(attribute string) bool {
		return !change.plan.KnownAt(attribute) && (change.state != nil || !change.config[attribute].IsNull())
	}
	canJudge := !slices.ContainsFunc([]string{"columns", "renamed_columns", "partition_by", "sort_by", "format_version"}, isUnknown)
	switch {
	case !canJudge:
	case change.state == nil:
		_, err := iceberg.Create(icebergSpec(change.config).New(""))
		diagnose.Error(diags, "Cannot create table "+nameOf(change.config).String(), err)
	case client != nil && !change.edit.Empty():
		name := nameOf(change.state).String()
		report, err := client.Iceberg(k.files).Preview(ctx, icebergUpdate(change))
		addGuard(diags, "Cannot update table "+name, err)
		addReport(diags, name, report)
	}
	if client != nil && change.plan.Flag("delete_data") && !isUnknown("properties") {
		addGuard(diags, "Cannot plan table "+nameOf(change.config).String(), checkDeletesIcebergData(ctx, client, change))
	}
	return nil
}

// checkDeletesIcebergData judges delete_data on the metastore's entry as the plan will leave it.
func checkDeletesIcebergData(ctx context.Context, client *catalog.Client, change plannedChange[iceberg.Table]) error {
	entry := &meta.Table{Type: meta.ExternalTable, Properties: map[string]string{}}
	if change.state != nil {
		var err error
		if entry, err = client.Table(ctx, nameOf(change.state)); err != nil {
			return err
		}
	}
	iceberg.CopyProperties(entry, change.state.Map("properties"), change.plan.Map("properties"))
	if catalog.CheckOwnsData(entry) != nil {
		return catalog.KeepsFiles(`the metastore deletes an Iceberg table's folder only on Hive 4, and only with the property "gc.enabled" = "true"`)
	}
	return client.CheckDeletesData(ctx, entry)
}
