package reconcile

import (
	"context"
	"errors"
	"io/fs"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/syntax/query"
)

// IcebergTable is the kind of Iceberg tables.
var IcebergTable = &Kind[iceberg.Table]{
	Noun:         "iceberg_table",
	Fields:       func(values attrs.Object) meta.Fields[iceberg.Table] { return IcebergSpec(values).Fields() },
	Values:       func(t *iceberg.Table) attrs.Values { return IcebergValues(t.Spec()) },
	Actual:       func(object *iceberg.Table) meta.Fields[iceberg.Table] { return object.Spec().Fields() },
	Created:      func(object *iceberg.Table) int64 { return object.CreateTime },
	ServerChosen: map[string][]string{"owner": nil, "location": nil, "format_version": nil},
	InTableList:  true,
	Problems: func(config attrs.Object) finding.List {
		if !config.Known("columns") {
			return without(IcebergSpec(config).Problems(), "partition_by", "sort_by", "identifier_fields")
		}
		return IcebergSpec(config).Problems()
	},
	Properties:   func(object *iceberg.Table) *map[string]string { return &object.Properties },
	Tagged:       func(t *iceberg.Table) evolve.Tagged { return tagged(t.Properties, t.QueryColumns()) },
	KeptProperty: func(key string) bool { return key == iceberg.PropertyParquetCodec },
	Tracked: map[string]func(recorded, actual []attrs.Object) any{
		"columns": trackedTreeColumns(iceberg.ColumnSyntax, treeColumnValues),
	},
	FollowRenames: func(recorded attrs.Object, t *iceberg.Table) attrs.Values {
		return attrs.Values{"properties": IcebergSpec(recorded).PropertiesAfterRenames(t)}
	},
	Read: func(ctx context.Context, env Env, name meta.Name, _ bool) (*iceberg.Table, error) {
		return env.Client.Iceberg(env.Files).Table(ctx, name)
	},
	Create: func(ctx context.Context, env Env, config attrs.Object) (*iceberg.Table, error) {
		return env.Client.Iceberg(env.Files).Create(ctx, IcebergSpec(config))
	},
	Update: func(ctx context.Context, env Env, c Change[iceberg.Table]) (_ *iceberg.Table, err error) {
		if c.Edit.Finishes() {
			if c, err = finishConversion(ctx, env, c); err != nil {
				return nil, err
			}
		}
		return env.Client.Iceberg(env.Files).Update(spelt(ctx, c.Config), icebergUpdate(c))
	},
	Drop:      dropTable,
	Evolution: icebergEvolution,
	Guard:     guardIcebergTable,
	Shape:     icebergShape,
}

// spelt gives a rename the letter case of the declared name.
func spelt(ctx context.Context, config attrs.Object) context.Context {
	return driver.WithSpelling(ctx, meta.Name{Database: config.Text("database"), Object: config.Text("name")})
}

var icebergRestoring = restoring[iceberg.Table]{
	recorded: func(ctx context.Context, env Env, entry *meta.Table, _ *iceberg.Table) (*iceberg.Table, error) {
		table, err := env.Client.Iceberg(env.Files).Recorded(ctx, entry)
		if errors.Is(err, fs.ErrNotExist) {
			// A later commit may have deleted the file.
			err = env.Client.Iceberg(env.Files).CheckNoLaterCommits(ctx, entry)
		}
		return table, err
	},
	CheckCurrent: func(ctx context.Context, env Env, entry *meta.Table) error {
		return env.Client.Iceberg(env.Files).CheckNoLaterCommits(ctx, entry)
	},
	registers:      func(settings attrs.Object) bool { return !settings.IsNull("register_from") },
	choosesFolder:  func(*iceberg.Table) bool { return true },
	needsOwnFolder: true,
}

// IcebergSpec reads the declarations of an Iceberg table.
func IcebergSpec(values attrs.Object) iceberg.Spec {
	return iceberg.Spec{
		Database: values.Text("database"), Name: values.Text("name"), Comment: values.String("comment"), Owner: values.String("owner"),
		Location: values.String("location"), FormatVersion: int(values.Int("format_version")),
		Columns: attrs.Each(values, "columns", treeColumnSpecOf), Renames: values.Map("renamed_columns"),
		PartitionBy: values.Strings("partition_by"), SortBy: values.Strings("sort_by"), Properties: values.Map("properties"),
		IdentifierFields: values.Strings("identifier_fields"), RegisterFrom: values.Text("register_from"), Tags: TagsOf(values),
	}
}

// IcebergValues undoes IcebergSpec, as TableValues does for other tables. It lacks the settings, such as renamed_columns.
func IcebergValues(spec iceberg.Spec) attrs.Values {
	values := attrs.Values{
		"database": spec.Database, "name": spec.Name, "comment": spec.Comment, "owner": spec.Owner, "location": spec.Location,
		"format_version": nil, "columns": attrs.Convert(spec.Columns, treeColumnValues), "properties": attrs.Merged(spec.Properties),
		"partition_by": attrs.Listed(spec.PartitionBy), "sort_by": attrs.Listed(spec.SortBy), "identifier_fields": attrs.Listed(spec.IdentifierFields),
	}
	if spec.FormatVersion != 0 {
		values["format_version"] = spec.FormatVersion
	}
	return WithTags(values, spec.Tags)
}

func icebergUpdate(c Change[iceberg.Table]) catalog.IcebergUpdate {
	options := iceberg.Options{Renames: c.Settings.Map("renamed_columns"), Restored: c.Settings.Strings("restored_columns"), Allowed: c.Allowances.Permit}
	return catalog.IcebergUpdate{From: c.From, To: c.To, Edit: c.Edit, Options: options}
}

func judgeIcebergTable(ctx context.Context, env Env, c Change[iceberg.Table]) (report evolve.Report) {
	if c.Edit.Empty() {
		return report
	}
	if env.Client != nil {
		var err error
		report, err = env.Client.Iceberg(env.Files).Preview(ctx, icebergUpdate(c))
		report.Findings = append(report.Findings, Refusal(err)...)
		if err == nil || report.Err() != nil {
			return report
		}
	}
	if env.StandIn == nil {
		return report
	}
	// A new table with the recorded definition stands in for the table's own metadata.
	before := c.Recorded.WriteTo(iceberg.Spec{}.New(""))
	metadata, err := iceberg.Create(before)
	if err == nil {
		before, err = iceberg.TableOf(&meta.Table{Database: before.Database, Name: before.Name, Owner: before.Owner}, metadata)
	}
	if err == nil {
		options := icebergUpdate(c).Options
		options.Readers = env.Readers
		_, report = iceberg.Evolve(before, c.Edit.Changes.WriteTo(before.Clone()), options)
	}
	return report
}

// judgedTogether are the attributes of which one that is not known yet leaves the verdict to the apply.
var judgedTogether = []string{"columns", "renamed_columns", "restored_columns", "partition_by", "sort_by", "identifier_fields", "format_version"}

// guardIcebergTable never replaces a table.
func guardIcebergTable(ctx context.Context, env Env, c Change[iceberg.Table]) (v Verdict) {
	switch {
	case c.Config == nil:
		return guardTableDrop(ctx, env, c.State)
	case slices.ContainsFunc(judgedTogether, c.isUnknown):
	case c.State == nil && !c.Config.IsNull("register_from"):
		v.Report = judgeRegistration(ctx, env, c)
	case c.State == nil:
		_, err := iceberg.Create(IcebergSpec(c.Config).New(""))
		v.Findings.Add(err)
	default:
		v.Report = judgeIcebergTable(ctx, env, c)
	}
	if !c.isUnknown("columns") && (c.State == nil || !c.Edit.Empty()) {
		v.Findings = append(v.Findings, IcebergSpec(c.Config).Warnings()...)
	}
	if c.State != nil && !c.Config.IsNull("register_from") && !c.State.Same(c.Config, "register_from") {
		v.warn(finding.CodeAlreadyRegistered, "register_from counts only when the table is created. %s exists, and keeps its metadata.", c.From)
	}
	// A registered table is meant to share its folder.
	if c.State != nil || c.Config.IsNull("register_from") {
		v.Findings = append(v.Findings, FormatFolder(ctx, env, engine.Iceberg, c, nil)...)
	}
	if env.Client != nil && c.Plan.Flag("delete_data") && !c.isUnknown("properties") {
		v.check(checkDeletesIcebergData(ctx, env, c))
	}
	return v
}

// checkDeletesIcebergData judges delete_data on the metastore's entry as the plan will leave it.
func checkDeletesIcebergData(ctx context.Context, env Env, c Change[iceberg.Table]) (err error) {
	entry := &meta.Table{Type: meta.ExternalTable, Location: c.Config.Text("location"), Properties: map[string]string{}}
	if c.State != nil {
		if entry, err = env.Client.Table(ctx, c.From); err != nil {
			return err
		}
	}
	iceberg.CopyProperties(entry, c.State.Map("properties"), c.Plan.Map("properties"))
	if catalog.CheckOwnsData(entry) != nil {
		err = catalog.KeepsFiles(`only Hive 4 and REST catalogs delete an Iceberg table's files, ` +
			`and only with the property "gc.enabled" = "true"`)
	}
	return checkDeletesData(ctx, env, entry, err)
}

func icebergShape(c Change[iceberg.Table], before, after *iceberg.Table, e *Effect) {
	shape := func(t *iceberg.Table) *dependents.Table {
		return &dependents.Table{Columns: t.QueryColumns(), Types: query.IcebergTypes}
	}
	e.reshape(c.To, shape(before), shape(after))
}
