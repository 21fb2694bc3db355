package pull_test

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
	"terraform-provider-metastore/internal/test/laketest"
)

// An outsideEdit is what another client does to one attribute of the objects in testdata/everything: to a resource's object,
// and to its twin in the set. It can be made any number of times, and n is different each time.
type outsideEdit struct {
	// attribute is such as "table.comment".
	attribute string
	// words has, in lower case and with "|" between them, something from each line that a pull may change. The comment on
	// a line may go only if the word that the line has starts with "-".
	words string
	make  func(p *project, n int)
}

var awkward = []string{"plain", `it's "quoted"`, "${var} %{if}", `back\slash`, "two\nlines", "größe 注文"}

func text(n int) string { return fmt.Sprint(awkward[n%len(awkward)], n) }

func other(now, a, b string) string {
	if now == a {
		return b
	}
	return a
}

func retier(properties map[string]string, n int) {
	properties["tier"] = text(n)
	delete(properties, "team")
}

const tierWords = "tier|team"

// retag is retier for the tags of a column, or of the object.
func retag(own map[string]string, n int) {
	own["level"] = text(n)
	delete(own, "zone")
}

const tagWords = "level|zone"

// editTags edits the tags in an object's properties.
func editTags(properties *map[string]string, edit func(*tags.Set)) {
	set := tags.Of(*properties)
	edit(&set)
	*properties = attrs.Merged(tags.Without(*properties), set.Properties())
}

// untag keeps the earlier ones. Putting one of those back would lift a mask, so the plan would fail before any pull.
func untag(set *tags.Set, n int) {
	set.Untagged = map[string][]string{"id": append(set.Untagged["id"], fmt.Sprint("kind", n))}
}

func onDatabase(attribute, words string, edit func(d *meta.Database, n int)) outsideEdit {
	return outsideEdit{"database." + attribute, words, func(p *project, n int) { p.AlterDatabase(func(d *meta.Database) { edit(d, n) }) }}
}

func onTable(name, attribute, words string, edit func(t *meta.Table, n int)) outsideEdit {
	return outsideEdit{"table." + attribute, words, func(p *project, n int) {
		for _, name := range []string{name, name + "_set"} {
			p.AlterTable(name, func(t *meta.Table) { edit(t, n) })
		}
	}}
}

// changeNote changes the third column of plain and of its twin. The metastore then loses the column's constraint, so that is
// added again, as Hive does for CHANGE COLUMN ... UNIQUE.
func (p *project) changeNote(edit func(*meta.Column)) {
	for _, table := range []string{"plain", "plain_set"} {
		constraints, err := p.Server.Constraints(p.t.Context(), p.Name(table))
		p.Must(err)
		unique := constraints[slices.IndexFunc(constraints, func(c meta.Constraint) bool { return c.Type == meta.Unique })]
		p.Must(p.Server.DropConstraint(p.t.Context(), driver.TableConstraint{Table: p.Name(table), Constraint: unique}))
		p.AlterTable(table, func(t *meta.Table) {
			edit(&t.Columns[2])
			name := t.Columns[2].Name
			t.Bucketing.SortBy[0].Name, t.Bucketing.Columns[0], unique.Columns = name, name, []string{name}
		})
		p.Must(p.Server.AddConstraint(p.t.Context(), driver.TableConstraint{Table: p.Name(table), Constraint: unique}))
	}
}

func (p *project) renamePlainNote(n int) {
	p.changeNote(func(c *meta.Column) { c.Name = fmt.Sprint("note", n) })
}

func (p *project) alterIceberg(name string, edit func(*iceberg.Spec)) {
	p.t.Helper()
	tables := p.Client().Iceberg(p.Server.Files)
	table, err := tables.Table(p.t.Context(), p.Name(name))
	p.Must(err)
	spec := table.Spec()
	edit(&spec)
	_, err = tables.Update(p.t.Context(), catalog.IcebergUpdate{
		From: p.Name(name), To: p.Name(name), Edit: meta.Diff(table.Spec().Fields(), spec.Fields(), meta.PrivateState{}),
		Options: iceberg.Options{Renames: spec.Renames, Allowed: func(finding.Finding) bool { return true }},
	})
	p.Must(err)
}

func onIceberg(attribute, words string, edit func(s *iceberg.Spec, n int)) outsideEdit {
	return outsideEdit{"iceberg_table." + attribute, words, func(p *project, n int) {
		for _, name := range []string{"events", "events_set"} {
			p.alterIceberg(name, func(s *iceberg.Spec) { edit(s, n) })
		}
	}}
}

// renameNote renames the third column, and all that names it follows, as in Iceberg's own library.
func renameNote(s *iceberg.Spec, n int) {
	old, name := s.Columns[2].Name, fmt.Sprint("note", n)
	s.Columns[2].Name, s.Renames = name, iceberg.Renames{old: name}
	for _, terms := range [][]string{s.PartitionBy, s.SortBy, s.IdentifierFields} {
		for i := range terms {
			terms[i] = strings.Replace(terms[i], old, name, 1)
		}
	}
	const metrics = "write.metadata.metrics.column."
	s.Properties[metrics+name] = s.Properties[metrics+old]
	delete(s.Properties, metrics+old)
}

func (p *project) alterView(name string, edit func(*meta.View)) {
	p.AlterTable(name, func(t *meta.Table) {
		view, err := engine.DecodeView(t)
		p.Must(err)
		edit(view)
		edited, err := engine.EncodeView(view, t)
		p.Must(err)
		*t = *edited
	})
}

func onView(attribute, words string, edit func(v *meta.View, n int)) outsideEdit {
	return outsideEdit{"view." + attribute, words, func(p *project, n int) {
		p.alterView("report", func(v *meta.View) { edit(v, n) })
		// The views of a set share one dialect, and their columns are derived.
		if attribute != "dialect" && attribute != "columns" {
			p.alterView("report_set", func(v *meta.View) { edit(v, n) })
		}
	}}
}

var deltaTwins = []string{"visits", "visits_set"}

func (p *project) alterDeltaTwins(edit func(*delta.Spec)) {
	p.t.Helper()
	tables := p.Client().Delta(p.Server.Files)
	for _, name := range attrs.Convert(deltaTwins, p.Name) {
		table, err := tables.Table(p.t.Context(), name)
		p.Must(err)
		spec := table.Spec()
		if edit(&spec); *spec.Location != table.Location {
			p.copyDeltaLog(table.Location, *spec.Location)
		}
		_, err = tables.Update(p.t.Context(), catalog.DeltaUpdate{
			From: name, To: name, Edit: meta.Diff(table.Spec().Fields(), spec.Fields(), meta.PrivateState{}),
			Options: delta.Options{Renames: spec.Renames, Allowed: func(finding.Finding) bool { return true }},
		})
		p.Must(err)
	}
}

// copyDeltaLog copies every commit, since the clustering columns are in an action of their own.
func (p *project) copyDeltaLog(from, to string) {
	p.t.Helper()
	for version := range p.DeltaLog(from).Commits {
		content, err := p.Server.Files.ReadAt(p.t.Context(), laketest.DeltaCommit(from, version), 0, math.MaxInt32)
		p.Must(err)
		p.Must(p.Server.Files.Create(p.t.Context(), laketest.DeltaCommit(to, version), content))
	}
}

func onDelta(attribute, words string, edit func(s *delta.Spec, n int)) outsideEdit {
	return outsideEdit{"delta_table." + attribute, words, func(p *project, n int) { p.alterDeltaTwins(func(s *delta.Spec) { edit(s, n) }) }}
}

// renameDeltaNote renames the third column, and the clustering follows.
func renameDeltaNote(s *delta.Spec, n int) {
	old, name := s.Columns[2].Name, fmt.Sprint("note", n)
	s.Columns[2].Name, s.Renames = name, delta.Renames{old: name}
	if i := slices.Index(s.ClusterBy, old); i >= 0 {
		s.ClusterBy[i] = name
	}
}

func uncluster(s *delta.Spec) { s.ClusterBy = []string{} }

const unclusterWords = "-most|-readers|cluster|)|]"

// repartitionDelta does what DROP FEATURE clustering and CREATE OR REPLACE do. No table is both clustered and partitioned,
// so it passes a clustered one by.
func repartitionDelta(p *project, _ int) {
	for _, name := range deltaTwins {
		table, err := p.Client().Delta(p.Server.Files).Table(p.t.Context(), p.Name(name))
		p.Must(err)
		if spec := table.Spec(); len(spec.ClusterBy) == 0 {
			key := other(strings.Join(spec.PartitionBy, ","), "id", spec.Columns[1].Name)
			p.CommitDelta(name, func(log *laketest.DeltaLog) {
				features, _ := log.Protocol["writerFeatures"].([]any)
				log.Protocol["writerFeatures"] = slices.DeleteFunc(features, func(feature any) bool { return feature == "clustering" })
				log.Metadata["partitionColumns"] = []string{key}
			})
		}
	}
}

func onIcebergView(attribute, words string, edit func(s *iceberg.ViewSpec, n int)) outsideEdit {
	return outsideEdit{"iceberg_view." + attribute, words, func(p *project, n int) {
		views, name := p.Client().IcebergViews(p.Server.Files), p.Name("board")
		view, err := views.View(p.t.Context(), name)
		p.Must(err)
		spec := view.Spec()
		edit(&spec, n)
		_, err = views.Update(p.t.Context(), name, name, meta.Diff(view.Spec().Fields(), spec.Fields(), meta.PrivateState{}))
		p.Must(err)
	}}
}

func onFunction(attribute string, edit func(f *meta.Function, n int)) outsideEdit {
	return outsideEdit{"function." + attribute, attribute, func(p *project, n int) {
		function, err := p.Server.Function(p.t.Context(), p.Name("score"))
		p.Must(err)
		edit(function, n)
		// An alter leaves the resources as they are.
		p.Must(p.Server.DropFunction(p.t.Context(), p.Name("score")))
		p.Must(p.Server.CreateFunction(p.t.Context(), function))
	}}
}

func onCatalog(attribute string, edit func(c *meta.Catalog, n int)) outsideEdit {
	return outsideEdit{"catalog." + attribute, attribute, func(p *project, n int) {
		stored, err := p.Server.Catalog(p.t.Context(), "other")
		p.Must(err)
		edit(stored, n)
		p.Must(p.Server.AlterCatalog(p.t.Context(), stored))
	}}
}

func onConnector(attribute string, edit func(c *meta.DataConnector, n int)) outsideEdit {
	return outsideEdit{"data_connector." + attribute, attribute, func(p *project, n int) {
		stored, err := p.Server.DataConnector(p.t.Context(), "erp")
		p.Must(err)
		edit(stored, n)
		p.Must(p.Server.AlterDataConnector(p.t.Context(), stored))
	}}
}

// toggle revokes a user's privilege on a table if it is granted, and grants it otherwise.
func (p *project) toggle(table, user, privilege string, option bool) {
	p.t.Helper()
	rows, err := p.Server.Grants(p.t.Context(), p.Name(table), "")
	p.Must(err)
	if rows = slices.DeleteFunc(rows, func(g meta.Grant) bool { return g.Principal.Name != user || g.Privilege != privilege }); len(rows) > 0 {
		p.Must(p.Server.Revoke(p.t.Context(), rows, false))
		return
	}
	p.Must(p.Server.Grant(p.t.Context(), []meta.Grant{{
		Principal: meta.Principal{Type: "user", Name: user}, Object: p.Name(table), Privilege: privilege, GrantOption: option,
		Grantor: meta.Principal{Type: "user", Name: "admin"},
	}}))
}

const blockWords = "grant {|}|principal|privileges|with_grant_option"

var outsideEdits = []outsideEdit{
	onDatabase("comment", "comment", func(d *meta.Database, n int) { d.Comment = text(n) }),
	onDatabase("location", "location", func(d *meta.Database, n int) { d.Location += fmt.Sprint(n) }),
	onDatabase("managed_location", "location", func(d *meta.Database, n int) { d.ManagedLocation += fmt.Sprint(n) }),
	onDatabase("owner", "owner", func(d *meta.Database, n int) { d.Owner = fmt.Sprint("user", n) }),
	onDatabase("owner_type", "owner", func(d *meta.Database, _ int) { d.OwnerType = other(d.OwnerType, "role", "user") }),
	onDatabase("tags", tagWords, func(d *meta.Database, n int) { editTags(&d.Properties, func(s *tags.Set) { retag(s.Object, n) }) }),
	onDatabase("properties", tierWords, func(d *meta.Database, n int) { retier(d.Properties, n) }),

	onTable("plain", "comment", "comment", func(t *meta.Table, n int) { t.Comment = text(n) }),
	onTable("plain", "owner", "owner", func(t *meta.Table, n int) { t.Owner = fmt.Sprint("user", n) }),
	onTable("plain", "owner_type", "owner", func(t *meta.Table, _ int) { t.OwnerType = other(t.OwnerType, "role", "user") }),
	onTable("plain", "external", "external|managed", func(t *meta.Table, _ int) {
		meta.TableSpec{Database: t.Database, Name: t.Name, External: new(!t.IsExternal())}.Fields().WriteTo(t)
	}),
	onTable("plain", "location", "location", func(t *meta.Table, n int) { t.Location += fmt.Sprint(n) }),
	onTable("plain", "format", "format|stored|serde|mode|extra|)", func(t *meta.Table, _ int) {
		t.Storage, _ = meta.StorageOf(other(t.Storage.Format(), "parquet", "orc"))
	}),
	onTable("classes", "serde", "serde|format|stored", func(t *meta.Table, n int) { t.Storage.Serde += fmt.Sprint(n) }),
	onTable("classes", "input_format", "serde|format|stored", func(t *meta.Table, n int) { t.Storage.InputFormat += fmt.Sprint(n) }),
	onTable("classes", "output_format", "serde|format|stored", func(t *meta.Table, n int) { t.Storage.OutputFormat += fmt.Sprint(n) }),
	onTable("source", "using", "using|sep|options|)", func(t *meta.Table, _ int) {
		t.Properties["spark.sql.sources.provider"] = other(t.Properties["spark.sql.sources.provider"], "json", "csv")
	}),
	onTable("source", "options", "sep", func(t *meta.Table, n int) { t.SerdeProperties["sep"] = fmt.Sprint(n) }),
	onTable("plain", "columns", "num", func(t *meta.Table, _ int) { t.Columns[1].Type = other(t.Columns[1].Type, "int", "bigint") }),
	{"table.columns", "note", func(p *project, n int) { p.changeNote(func(c *meta.Column) { c.Comment = text(n) }) }},
	{"table.columns", "note", (*project).renamePlainNote},
	onTable("plain", "columns", "deep|box", func(t *meta.Table, n int) {
		t.Columns[3].Type = strings.Replace(t.Columns[3].Type, ">", fmt.Sprintf(",deep%d:date>", n), 1)
	}),
	onTable("plain", "columns", "hot", func(t *meta.Table, n int) {
		t.Columns = append(t.Columns, meta.Column{Name: fmt.Sprint("hot", n), Type: "string", Comment: text(n)})
	}),
	onTable("plain", "columns", "-spare", func(t *meta.Table, _ int) {
		t.Columns = slices.DeleteFunc(t.Columns, func(c meta.Column) bool { return c.Name == "spare" })
	}),
	onTable("plain", "partition_keys", "dt", func(t *meta.Table, n int) { t.PartitionKeys[0].Comment = text(n) }),
	onTable("plain", "bucket_count", "bucket", func(t *meta.Table, _ int) { t.Bucketing.Count++ }),
	onTable("plain", "bucket_columns", "bucket", func(t *meta.Table, _ int) { t.Bucketing.Columns = append(t.Bucketing.Columns[:1], "id") }),
	onTable("plain", "sort_columns", "sort", func(t *meta.Table, _ int) { t.Bucketing.SortBy[0].Descending = !t.Bucketing.SortBy[0].Descending }),
	onTable("plain", "tags", tagWords, func(t *meta.Table, n int) { editTags(&t.Properties, func(s *tags.Set) { retag(s.Object, n) }) }),
	onTable("plain", "column_tags", tagWords, func(t *meta.Table, n int) {
		editTags(&t.Properties, func(s *tags.Set) { retag(s.Columns["box.h"], n) })
	}),
	onTable("plain", "properties", tierWords, func(t *meta.Table, n int) { retier(t.Properties, n) }),
	onTable("plain", "serde_properties", "mode|extra", func(t *meta.Table, n int) {
		t.SerdeProperties["mode"] = text(n)
		delete(t.SerdeProperties, "extra")
	}),
	{"table.constraints", "-primary", func(p *project, _ int) {
		for _, name := range []meta.Name{p.Name("plain"), p.Name("plain_set")} {
			constraints, err := p.Server.Constraints(p.t.Context(), name)
			p.Must(err)
			for _, c := range slices.DeleteFunc(constraints, func(c meta.Constraint) bool { return c.Type != meta.PrimaryKey }) {
				p.Must(p.Server.DropConstraint(p.t.Context(), driver.TableConstraint{Table: name, Constraint: c}))
			}
		}
	}},

	onIceberg("comment", "comment", func(s *iceberg.Spec, n int) { s.Comment = new(text(n)) }),
	onIceberg("tags", tagWords, func(s *iceberg.Spec, n int) { retag(s.Tags.Object, n) }),
	onIceberg("column_tags", tagWords, func(s *iceberg.Spec, n int) { retag(s.Tags.Columns["box.h"], n) }),
	onIceberg("owner", "owner", func(s *iceberg.Spec, n int) { s.Owner = new(fmt.Sprint("user", n)) }),
	onIceberg("location", "location", func(s *iceberg.Spec, n int) { *s.Location += fmt.Sprint(n) }),
	onIceberg("format_version", "version", func(s *iceberg.Spec, _ int) { s.FormatVersion = 3 }),
	onIceberg("columns", "note", renameNote),
	onIceberg("columns", "num", func(s *iceberg.Spec, _ int) { s.Columns[1].Type, s.Columns[1].Required = "bigint", false }),
	onIceberg("columns", "note", func(s *iceberg.Spec, n int) { s.Columns[2].Comment = new(text(n)) }),
	onIceberg("columns", "deep|box", func(s *iceberg.Spec, n int) {
		s.Columns[3].Type = strings.Replace(s.Columns[3].Type, ">", fmt.Sprintf(",deep%d:date>", n), 1)
	}),
	onIceberg("columns", "wide", func(s *iceberg.Spec, n int) {
		old, rest, _ := strings.Cut(strings.TrimPrefix(s.Columns[3].Type, "struct<"), ":")
		s.Columns[3].Type, s.Renames = fmt.Sprintf("struct<w%d:%s", n, rest), iceberg.Renames{"box." + old: fmt.Sprint("w", n)}
	}),
	onIceberg("columns", "hot", func(s *iceberg.Spec, n int) {
		s.Columns = append(s.Columns, iceberg.ColumnSpec{Name: fmt.Sprint("hot", n), Type: "timestamptz", Comment: new(text(n))})
	}),
	onIceberg("columns", "-spare", func(s *iceberg.Spec, _ int) {
		s.Columns = slices.DeleteFunc(s.Columns, func(c iceberg.ColumnSpec) bool { return c.Name == "spare" })
	}),
	onIceberg("partition_by", "bucket", func(s *iceberg.Spec, n int) { s.PartitionBy[0] = fmt.Sprintf("bucket(%d, id)", n) }),
	onIceberg("sort_by", "id asc|id desc|oldest", func(s *iceberg.Spec, _ int) { s.SortBy[0] = other(s.SortBy[0], "id desc", "id") }),
	onIceberg("identifier_fields", "identifier", func(s *iceberg.Spec, _ int) { s.IdentifierFields = []string{"id"} }),
	onIceberg("properties", tierWords, func(s *iceberg.Spec, n int) { retier(s.Properties, n) }),

	onDelta("comment", "comment", func(s *delta.Spec, n int) { s.Comment = new(text(n)) }),
	onDelta("tags", tagWords, func(s *delta.Spec, n int) { retag(s.Tags.Object, n) }),
	onDelta("column_tags", tagWords, func(s *delta.Spec, n int) { retag(s.Tags.Columns["box.h"], n) }),
	onDelta("owner", "owner", func(s *delta.Spec, n int) { s.Owner = new(fmt.Sprint("user", n)) }),
	onDelta("columns", "note", renameDeltaNote),
	onDelta("columns", "num", func(s *delta.Spec, _ int) { s.Columns[1].Type, s.Columns[1].Required = "bigint", false }),
	onDelta("columns", "deep|box", func(s *delta.Spec, n int) {
		s.Columns[3].Type = strings.Replace(s.Columns[3].Type, "<", fmt.Sprintf("<deep%d:date,", n), 1)
	}),
	onDelta("columns", "hot", func(s *delta.Spec, n int) {
		s.Columns = append(s.Columns, delta.ColumnSpec{Name: fmt.Sprint("hot", n), Type: "timestamp", Comment: new(text(n))})
	}),
	onDelta("columns", "-spare", func(s *delta.Spec, _ int) {
		s.Columns = slices.DeleteFunc(s.Columns, func(c delta.ColumnSpec) bool { return c.Name == "spare" })
	}),
	onDelta("properties", tierWords, func(s *delta.Spec, n int) { retier(s.Properties, n) }),
	onDelta("properties", "small", func(s *delta.Spec, _ int) { s.Properties["delta.constraints.small"] = "id < 99" }),
	onDelta("cluster_by", "most", func(s *delta.Spec, _ int) {
		if len(s.ClusterBy) > 0 {
			s.ClusterBy[0] = other(s.ClusterBy[0], s.Columns[1].Name, "id")
		}
	}),
	onDelta("cluster_by", unclusterWords, func(s *delta.Spec, _ int) { uncluster(s) }),
	onDelta("location", "location", func(s *delta.Spec, n int) { *s.Location += fmt.Sprint(n) }),
	{"delta_table.partition_by", "partition", repartitionDelta},
	{"delta_table.partition_by", "partition|" + unclusterWords, func(p *project, n int) {
		p.alterDeltaTwins(uncluster)
		repartitionDelta(p, n)
	}},

	onView("comment", "comment", func(v *meta.View, n int) { v.Comment = text(n) }),
	onView("owner", "owner", func(v *meta.View, n int) { v.Owner = fmt.Sprint("user", n) }),
	onView("dialect", "dialect", func(v *meta.View, _ int) { v.Dialect = other(v.Dialect, meta.DialectHive, meta.DialectSpark) }),
	onView("sql", "select", func(v *meta.View, n int) { v.SQL = fmt.Sprintf("SELECT %d AS id", n) }),
	onView("columns", "columns", func(v *meta.View, n int) { v.Columns[0].Comment = text(n) }),
	onView("tags", tagWords, func(v *meta.View, n int) { editTags(&v.Properties, func(s *tags.Set) { retag(s.Object, n) }) }),
	onView("column_tags", tagWords, func(v *meta.View, n int) { editTags(&v.Properties, func(s *tags.Set) { retag(s.Columns["id"], n) }) }),
	onView("untagged_columns", "kind", func(v *meta.View, n int) { editTags(&v.Properties, func(s *tags.Set) { untag(s, n) }) }),
	onView("properties", tierWords, func(v *meta.View, n int) { retier(v.Properties, n) }),

	onIcebergView("comment", "comment", func(s *iceberg.ViewSpec, n int) { s.Comment = new(text(n)) }),
	onIcebergView("location", "location", func(s *iceberg.ViewSpec, n int) { *s.Location += fmt.Sprint(n) }),
	onIcebergView("default_catalog", "catalog", func(s *iceberg.ViewSpec, n int) { s.DefaultCatalog = new(fmt.Sprint("lake", n)) }),
	onIcebergView("default_database", "default_database", func(s *iceberg.ViewSpec, n int) { s.DefaultDatabase = new(fmt.Sprint("db", n)) }),
	onIcebergView("sql", "select", func(s *iceberg.ViewSpec, n int) { s.SQL["spark"] = fmt.Sprintf("SELECT id FROM events LIMIT %d", n) }),
	onIcebergView("columns", "columns", func(s *iceberg.ViewSpec, _ int) { s.Columns[0].Type = other(s.Columns[0].Type, "bigint", "int") }),
	onIcebergView("tags", tagWords, func(s *iceberg.ViewSpec, n int) { retag(s.Tags.Object, n) }),
	onIcebergView("column_tags", tagWords, func(s *iceberg.ViewSpec, n int) { retag(s.Tags.Columns["id"], n) }),
	onIcebergView("untagged_columns", "kind", func(s *iceberg.ViewSpec, n int) { untag(&s.Tags, n) }),
	onIcebergView("properties", tierWords, func(s *iceberg.ViewSpec, n int) { retier(s.Properties, n) }),

	onFunction("class_name", func(f *meta.Function, n int) { f.ClassName += fmt.Sprint(n) }),
	onFunction("owner", func(f *meta.Function, n int) { f.Owner = fmt.Sprint("user", n) }),
	onFunction("resources", func(f *meta.Function, n int) {
		f.Resources = append(f.Resources, meta.FunctionResource{Type: "file", URI: fmt.Sprint("s3a://udfs/", n)})
	}),

	onCatalog("comment", func(c *meta.Catalog, n int) { c.Comment = text(n) }),
	onCatalog("location", func(c *meta.Catalog, n int) { c.Location += fmt.Sprint(n) }),
	onConnector("url", func(c *meta.DataConnector, n int) { c.URL += fmt.Sprint(n) }),
	onConnector("comment", func(c *meta.DataConnector, n int) { c.Comment = text(n) }),
	onConnector("owner", func(c *meta.DataConnector, n int) { c.Owner = fmt.Sprint("user", n) }),
	onConnector("owner_type", func(c *meta.DataConnector, _ int) { c.OwnerType = other(c.OwnerType, "role", "user") }),
	onConnector("properties", func(c *meta.DataConnector, n int) {
		c.Properties = maps.Clone(c.Properties)
		retier(c.Properties, n)
	}),

	{"partitions.partitions", "dt=1", func(p *project, n int) {
		partition := p.Partition("days", "dt=1")
		partition.Location += fmt.Sprint(n)
		p.Must(p.Server.AlterPartitions(p.t.Context(), p.Table("days"), []*meta.Partition{partition}))
	}},
	{"partitions.partitions", "dt=2", func(p *project, _ int) {
		if slices.Contains(p.PartitionNames("days"), "dt=2") {
			p.Must(p.Server.DropPartitions(p.t.Context(), p.Table("days"), [][]string{{"2"}}))
		}
	}},
	{"object_grants.grant", blockWords, func(p *project, _ int) { p.toggle("days", "etl", "INSERT", false) }},
	{"object_grants.grant", blockWords, func(p *project, _ int) { p.toggle("days", "bob", "SELECT", false) }},
	{"object_grants.grant", blockWords, func(p *project, n int) { p.toggle("days", fmt.Sprint("user", n), "DELETE", true) }},
	{"grant.privileges", "privileges|with_grant_option", func(p *project, _ int) { p.toggle("source", "eve", "UPDATE", true) }},
	{"grant.with_grant_option", "with_grant_option", func(p *project, _ int) {
		rows, err := p.Server.Grants(p.t.Context(), p.Name("source"), "")
		p.Must(err)
		p.Must(p.Server.Revoke(p.t.Context(), slices.DeleteFunc(rows, func(g meta.Grant) bool { return !g.GrantOption }), true))
	}},
	{"role_member.with_admin_option", "with_admin_option", func(p *project, _ int) {
		members, err := p.Server.RoleMembers(p.t.Context(), "analyst")
		p.Must(err)
		p.Must(p.Server.RevokeRole(p.t.Context(), members[0], false))
		members[0].AdminOption = !members[0].AdminOption
		p.Must(p.Server.GrantRole(p.t.Context(), members[0]))
	}},
}
