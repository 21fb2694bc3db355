package reconcile

import (
	"cmp"
	"context"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// judgeTable asks the server if it can, since only that knows which engine owns the table, and what is not recorded.
func judgeTable(ctx context.Context, lake Lake, c Change[meta.Table]) evolve.Report {
	if lake.Client != nil {
		report, err := lake.Client.PreviewTable(ctx, TableUpdate(c))
		report.Findings = append(report.Findings, Refusal(err)...)
		if err == nil || report.Err() != nil {
			return report
		}
	}
	before, after := c.Objects()
	return evolve.Judge(before, after, lake.Readers...).Allow(c.Allowances.Permit)
}

func guardTable(ctx context.Context, lake Lake, c Change[meta.Table]) (v Verdict) {
	before, planned := c.Objects()
	switch {
	case c.Config == nil:
		return guardTableDrop(ctx, lake, c.State)
	case c.State == nil:
		planned = TableSpec(c.Config).New("")
	case c.Edit.Empty() && !c.Plan.Flag("delete_data"):
		return v
	case c.allowsReplacement() && evolve.Judge(before, planned).NeedsReplacement:
		v.Replace = []string{"partition_keys"}
		v.warn(CodeReplaced, "Its partition keys change, so it is dropped with its partitions and grants, and created anew.")
		return v
	case !c.Edit.Empty():
		v.Report = judgeTable(ctx, lake, c)
	}
	v.Findings = append(v.Findings, TableFolder(ctx, lake, c, nil)...)
	if lake.Client != nil && c.Config.Known("constraints") {
		v.check(lake.Client.CheckConstraintTypes(ctx, planned.Constraints))
	}
	externalKnown := c.Plan.Known("external") || c.State == nil && c.Config.IsNull("external")
	if !externalKnown || !c.Plan.Known("properties") {
		return v
	}
	if c.State == nil && planned.IsTransactional() && planned.IsExternal() {
		v.Findings.Refuse(finding.Path{"external"}, "A transactional table cannot be external, which is the default: set external = false.")
	}
	if c.Plan.Flag("delete_data") {
		v.check(checkDeletesData(ctx, lake, planned, catalog.CheckOwnsData(planned)))
	}
	return v
}

// checkDeletesData refuses delete_data where a drop would leave the files. notOwned is why that is so on any server.
func checkDeletesData(ctx context.Context, lake Lake, entry *meta.Table, notOwned error) error {
	if lake.Client == nil {
		return notOwned
	}
	if server, err := lake.Client.Server(ctx); err == nil && server.KeepsFiles {
		return catalog.KeepsFiles("this catalog never deletes files. After a drop, delete them yourself")
	}
	return cmp.Or(notOwned, lake.Client.CheckDeletesData(ctx, entry))
}

func guardTableDrop(ctx context.Context, lake Lake, state attrs.Object) (v Verdict) {
	if lake.Client == nil {
		return v
	}
	if table, err := lake.Client.Table(ctx, NameOf(state)); err == nil {
		v.check(lake.Client.CheckDrop(ctx, table, dropOptions(state, meta.PrivateState{})))
	}
	return v
}
