package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func (k tableKind) guard(ctx context.Context, client *catalog.Client, change plannedChange[meta.Table], diags *diag.Diagnostics) path.Paths {
	switch {
	case change.config == nil:
		guardTableDrop(ctx, client, change.state, diags)
		return nil
	case change.state == nil:
		guardPlannedTable(ctx, client, change, tableSpec(change.config).New(""), diags)
		return nil
	case change.edit.Empty() && (!change.plan.Flag("delete_data") || change.state.Flag("delete_data")):
		return nil
	}
	name := nameOf(change.state).String()
	before := k.fields(change.state).WriteTo(&meta.Table{})
	after := change.edit.Changes.WriteTo(before.Clone())
	update := tableUpdate(change)
	report := evolve.Judge(before, after).Allow(update.Allowed)
	if report.NeedsReplacement && change.allowsReplacement() {
		diags.AddWarning("Table "+name+" will be replaced", "Its partition keys change, so it is dropped with its partitions and grants, and created anew.")
		return path.Paths{path.Root("partition_keys")}
	}
	// Only the server knows which engine owns the table, and what state does not record.
	if client != nil {
		if online, err := client.PreviewTable(ctx, update); err == nil {
			report = online
		} else if _, stale := errors.AsType[*catalog.ConflictError](err); stale {
			diagnose.Error(diags, "Cannot update table "+name, err)
			return nil
		}
	}
	addReport(diags, name, report)
	guardPlannedTable(ctx, client, change, after, diags)
	return nil
}

// addReport lists a table's changes by name, since Terraform's diff of a list goes by position and misleads.
func addReport(diags *diag.Diagnostics, table string, report evolve.Report) {
	for _, f := range report.Findings.Of(finding.Error) {
		diags.AddAttributeError(diagnose.Path(f.Path), "Cannot update table "+table, diagnose.Sentence(f))
	}
	if len(report.Summary) == 0 || report.Err() != nil {
		return
	}
	detail := "  " + strings.Join(report.Summary, "\n  ")
	for _, f := range report.Findings {
		detail += "\n\n" + diagnose.Sentence(f)
	}
	diags.AddWarning("Changes to table "+table, detail)
}

// guardPlannedTable checks what the table will be against the settings and the server.
func guardPlannedTable(ctx context.Context, client *catalog.Client, change plannedChange[meta.Table], planned *meta.Table, diags *diag.Diagnostics) {
	summary := "Cannot plan table " + planned.FullName().String()
	if client != nil && change.config.KnownAt("constraints") {
		addGuard(diags, summary, client.CheckConstraintTypes(ctx, planned.Constraints))
	}
	isKnown := change.plan.KnownAt("properties") && (change.plan.KnownAt("external") || change.state == nil && change.config["external"].IsNull())
	if !isKnown {
		return
	}
	if change.state == nil && planned.IsTransactional() && planned.IsExternal() {
		diags.AddAttributeError(path.Root("external"), summary, "A transactional table cannot be external, which is the default: set external = false.")
	}
	if change.plan.Flag("delete_data") && !diagnose.Error(diags, summary, catalog.CheckOwnsData(planned)) && client != nil {
		addGuard(diags, summary, client.CheckDeletesData(ctx, planned))
	}
}

func guardTableDrop(ctx context.Context, client *catalog.Client, state tfvalue.Object, diags *diag.Diagnostics) {
	if client == nil {
		return
	}
	table, err := client.Table(ctx, nameOf(state))
	if err == nil {
		err = client.CheckDrop(ctx, table, dropOptions(state, meta.PrivateState{}))
	}
	addGuard(diags, "Cannot drop table "+nameOf(state).String(), err)
}
