package meta

import (
	"slices"
	"strings"
)

// DefaultCatalog is the catalog that every metastore since Hive 3 has.
const DefaultCatalog = "hive"

// Catalog is a namespace of databases.
type Catalog struct {
	Name, Comment, Location string
	// CreateTime is in Unix seconds, and 0 on a server that does not keep it.
	CreateTime int64
	// Origin is the backend's own immutable form of the object.
	Origin any
}

// Spec declares everything about the catalog that can be declared.
func (c *Catalog) Spec() CatalogSpec {
	return CatalogSpec{Name: c.Name, Comment: new(c.Comment), Location: new(c.Location)}
}

// CatalogSpec is what is declared about a catalog.
type CatalogSpec struct {
	Name              string
	Comment, Location *string
}

// Fields lists the declarations. The server cannot clear a comment, so one that is no longer declared stays.
func (s CatalogSpec) Fields() Fields[Catalog] {
	return slices.Concat(
		TextField("name", lowered(&s.Name), func(c *Catalog) *string { return &c.Name }),
		TextField("comment", s.Comment, func(c *Catalog) *string { return &c.Comment }),
		LocationField("location", s.Location, func(c *Catalog) *string { return &c.Location }),
	)
}

// New returns the catalog to create.
func (s CatalogSpec) New() *Catalog {
	return s.Fields().WriteTo(&Catalog{Name: strings.ToLower(s.Name)})
}
