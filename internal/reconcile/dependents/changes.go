package dependents

import (
	"maps"
	"slices"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/model/tags"
)

// Changes are what a plan would do. A nil value drops its name, as a rename does with the old one.
type Changes struct {
	Tables map[meta.Name]*Table
	// Views has declared views. One whose columns are absent, or have no types, takes them from its query.
	Views map[meta.Name]*meta.View
	// IcebergViews has the declared ones, which Tables lists too. Only a Lineage reads their queries.
	IcebergViews map[meta.Name]*iceberg.View
	// Tags has all the tags that a database, a table or a view will have. One that it lacks keeps those on the server.
	Tags map[meta.Name]tags.Set
	// UnknownTags has those of which some tags are known only when the change is made.
	UnknownTags map[meta.Name]bool
}

// drops reports a name that is gone afterwards.
func (c Changes) drops(name meta.Name) bool {
	return c.Has(name) && c.Tables[name] == nil && c.Views[name] == nil
}

func (c Changes) names() []meta.Name {
	return slices.Concat(sortedNames(c.Tables), sortedNames(c.Views))
}

// Has reports whether a table or a view is among the changes.
func (c Changes) Has(name meta.Name) bool {
	_, isTable := c.Tables[name]
	_, isView := c.Views[name]
	return isTable || isView
}

// Add lets a later change replace an earlier one of its kind. A drop does not hide what is created under the same name.
func (c *Changes) Add(more Changes) {
	addAll(&c.Tables, more.Tables)
	addAll(&c.Views, more.Views)
	addAll(&c.IcebergViews, more.IcebergViews)
	addAll(&c.Tags, more.Tags)
	addAll(&c.UnknownTags, more.UnknownTags)
}

// addAll leaves a map that can be written to.
func addAll[V any](to *map[meta.Name]V, more map[meta.Name]V) {
	if *to == nil {
		*to = map[meta.Name]V{}
	}
	maps.Copy(*to, more)
}

// Only returns the changes of the names that pass the test.
func (c Changes) Only(keeps func(meta.Name) bool) Changes {
	return Changes{
		Tables: only(c.Tables, keeps), Views: only(c.Views, keeps), IcebergViews: only(c.IcebergViews, keeps),
		Tags: only(c.Tags, keeps), UnknownTags: only(c.UnknownTags, keeps),
	}
}

func only[V any](all map[meta.Name]V, keeps func(meta.Name) bool) map[meta.Name]V {
	kept := maps.Clone(all)
	maps.DeleteFunc(kept, func(name meta.Name, _ V) bool { return !keeps(name) })
	return kept
}
