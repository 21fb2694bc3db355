package ranger

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

// Definition is what Ranger calls a service definition: the levels, permissions and masks of one type of service.
type Definition struct {
	Name        string
	Resources   []LevelDefinition
	AccessTypes []Named
	Masks       ViewDefinition `json:"dataMaskDef"`
	RowFilters  ViewDefinition `json:"rowFilterDef"`
	Configs     []ConfigDefinition
}

// Named is a permission or a type of mask.
type Named struct{ Name string }

// LevelDefinition describes one level of a resource, such as a table or a path.
type LevelDefinition struct {
	Name, Parent string
	// Mandatory is unset for a level that a policy may leave out above or beside its others.
	Mandatory bool
	// IsValidLeaf lets a policy stop at a level that has others below it.
	IsValidLeaf                           bool
	RecursiveSupported, ExcludesSupported bool
	// MatcherOptions has its switches as text or as booleans.
	MatcherOptions map[string]any
	// AccessTypeRestrictions are the only permissions that mean something on a resource that ends at this level.
	AccessTypeRestrictions []string
}

// ViewDefinition says where masks or row filters can be. Its levels repeat only what differs from the service's own.
type ViewDefinition struct {
	Resources   []LevelDefinition
	AccessTypes []Named
	MaskTypes   []Named
}

// ConfigDefinition describes one setting of a service.
type ConfigDefinition struct {
	Name, Type, DefaultValue string
	Mandatory                bool
}

func named(names ...string) []Named {
	return each(names, func(name string) Named { return Named{name} })
}

func namesOf(list []Named) []string { return each(list, func(n Named) string { return n.Name }) }

// hive is the definition that Apache Ranger ships for Hive. It lets a Hive policy be checked without a server.
var hive = &Definition{
	Name: "hive",
	Resources: []LevelDefinition{
		{Name: Database, Mandatory: true, ExcludesSupported: true, IsValidLeaf: true},
		{Name: Table, Parent: Database, Mandatory: true, ExcludesSupported: true, IsValidLeaf: true},
		{Name: Column, Parent: Table, Mandatory: true, ExcludesSupported: true},
		{Name: Function, Parent: Database, Mandatory: true, ExcludesSupported: true},
		{Name: URL, Mandatory: true, RecursiveSupported: true},
		{Name: HiveService, Mandatory: true},
		{Name: Global, Mandatory: true},
	},
	AccessTypes: named("select", "update", "create", "drop", "alter", "index", "lock", "read", "write", "refresh",
		"repladmin", "serviceadmin", "tempudfadmin", "all"),
	Masks: ViewDefinition{
		Resources: withoutWildcards(Database, Table, Column), AccessTypes: named("select"),
		MaskTypes: named("MASK", "MASK_SHOW_LAST_4", "MASK_SHOW_FIRST_4", "MASK_HASH", "MASK_NULL", "MASK_NONE",
			"MASK_DATE_SHOW_YEAR", customMask),
	},
	RowFilters: ViewDefinition{Resources: withoutWildcards(Database, Table), AccessTypes: named("select")},
}

func withoutWildcards(levels ...string) []LevelDefinition {
	return each(levels, func(name string) LevelDefinition {
		return LevelDefinition{Name: name, MatcherOptions: map[string]any{"wildCard": false}}
	})
}

func (d *Definition) view(kind PolicyType) ViewDefinition {
	switch kind {
	case MaskPolicy:
		return d.Masks
	case RowFilterPolicy:
		return d.RowFilters
	}
	return ViewDefinition{Resources: d.Resources, AccessTypes: d.AccessTypes}
}

// levelIn returns the zero value for a level that the list lacks.
func levelIn(levels []LevelDefinition, name string) LevelDefinition {
	if i := slices.IndexFunc(levels, func(l LevelDefinition) bool { return l.Name == name }); i >= 0 {
		return levels[i]
	}
	return LevelDefinition{}
}

// hierarchy is a path of levels from the outside in, at whose end a policy may stop.
type hierarchy []LevelDefinition

func (h hierarchy) String() string {
	return strings.Join(each(h, func(l LevelDefinition) string { return l.Name }), " > ")
}

// holds reports whether the resource has all of the mandatory levels, and no level from elsewhere.
func (h hierarchy) holds(resource Resource) bool {
	present := 0
	for _, level := range h {
		if _, isSet := resource[level.Name]; isSet {
			present++
		} else if level.Mandatory {
			return false
		}
	}
	return present == len(resource) && present > 0
}

// hierarchies lists those that one type of policy can be on.
func (d *Definition) hierarchies(kind PolicyType) []hierarchy {
	var found []hierarchy
	var descend func(above hierarchy, parent string) bool
	descend = func(above hierarchy, parent string) (hasChildren bool) {
		for _, listed := range d.view(kind).Resources {
			level := levelIn(d.Resources, listed.Name)
			if level.Name == "" || level.Parent != parent {
				continue
			}
			hasChildren = true
			path := append(slices.Clone(above), level)
			if listed.IsValidLeaf {
				found = append(found, path)
			}
			if !descend(path, level.Name) && !listed.IsValidLeaf {
				found = append(found, path)
			}
		}
		return hasChildren
	}
	descend(nil, "")
	return found
}

// conform returns the policy with what a declaration leaves to the definition: which level is the recursive one, the
// permission that masks and row filters are on, and how a mask's type is spelt.
func (d *Definition) conform(p Policy) Policy {
	resources := each(p.Resources(), func(resource Resource) Resource {
		conformed := Resource{}
		for name, match := range resource {
			match.Recursive = resource.IsRecursive() && levelIn(d.Resources, name).RecursiveSupported
			conformed[name] = match
		}
		return conformed
	})
	p.Resource, p.AdditionalResources = resources[0], resources[1:]
	view := d.view(p.Type)
	conformRule := func(r Rule) Rule {
		if permissions := namesOf(view.AccessTypes); len(permissions) > 0 && !slices.Contains(permissions, "select") {
			r.Accesses = Accesses(permissions[0])
		}
		for _, mask := range view.MaskTypes {
			if strings.EqualFold(mask.Name, r.Mask.Type) {
				r.Mask.Type = mask.Name
			}
		}
		return r
	}
	p.Masks, p.RowFilters = each(p.Masks, conformRule), each(p.RowFilters, conformRule)
	return p
}

// Definition reads the definition of a type of service, once.
func (c *Client) Definition(ctx context.Context, serviceType string) (*Definition, error) {
	if known, ok := c.definitions.Load(serviceType); ok {
		return known.(*Definition), nil // Only definitions are stored.
	}
	if err := CheckService(serviceType); err != nil {
		return nil, err
	}
	definition := &Definition{}
	if err := c.call(ctx, http.MethodGet, "servicedef/name/"+url.PathEscape(serviceType), nil, nil, definition); err != nil {
		return nil, fmt.Errorf("reading the definition of the service type %q: %w", serviceType, err)
	}
	c.definitions.Store(serviceType, definition)
	return definition, nil
}

// DefinitionOf reads the definition of a service's type. It fails with driver.ErrNotFound if there is no such service.
func (c *Client) DefinitionOf(ctx context.Context, service string) (*Definition, error) {
	stored, err := c.findService(ctx, service)
	if err != nil {
		return nil, err
	}
	return c.Definition(ctx, stored.value.Type)
}

// prepared checks a policy that is about to be written, and conforms it. One that fits Hive needs no call for that.
func (c *Client) prepared(ctx context.Context, want Policy) (Policy, error) {
	if want.FitsHive() {
		return hive.conform(want), nil
	}
	definition, err := c.DefinitionOf(ctx, want.Service)
	if errors.Is(err, driver.ErrNotFound) {
		return want, finding.Errorf(finding.CreateFirst.On("ranger_service"), "there is no service %q that this user may see", want.Service)
	}
	if err != nil {
		return want, err
	}
	return definition.conform(want), definition.Check(want).Err()
}
