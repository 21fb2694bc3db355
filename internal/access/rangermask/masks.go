package rangermask

import (
	"cmp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// Service is what decides the form of a service's masks.
type Service struct {
	Name, Type string
	Zones      []ranger.Zone
}

// slot is the one place that Ranger has for a policy of some type on a column.
type slot struct {
	mask.Place
	catalog, zone string
	kind          ranger.PolicyType
}

// Target is a column as the service names it. Only Trino's has catalogs.
func (s Service) Target(at mask.Place, catalog string) ranger.Target {
	return ranger.ColumnTarget(s.Type, catalog, at.Table.Database, at.Table.Object, at.Column)
}

// slotOf reports in isExact whether the policy is on just one column.
func (s Service) slotOf(p ranger.Policy) (_ slot, isExact bool) {
	isExact = len(p.AdditionalResources) == 0
	name := func(level string) string {
		match := p.Resource[level]
		isExact = isExact && len(match.Values) == 1 && !match.Excludes
		return strings.ToLower(strings.Join(match.Values, ","))
	}
	at := slot{zone: p.Zone, kind: p.Type}
	at.Place = mask.Place{Table: meta.Name{Database: name(databaseLevel(s.Type)), Object: name(ranger.Table)}, Column: name(ranger.Column)}
	if s.Type == ranger.TrinoType {
		at.catalog = name(ranger.Catalog)
	}
	return at, isExact
}

// Masks returns the Ranger policies that the mask policies ask for, in the order of their columns.
func (s Service) Masks(policies []mask.Policy, tagged []mask.Tagged) (masks []ranger.Policy) {
	engine := mask.HiveWithRanger
	if s.Type == ranger.TrinoType {
		engine = mask.TrinoWithRanger
	}
	for _, column := range mask.Cover(policies, tagged, engine) {
		catalogs := []string{""}
		if s.Type == ranger.TrinoType {
			catalogs = mask.Catalogs(slices.Concat(attrs.Convert(column.Policies, func(p *mask.Policy) []string { return p.Catalogs })...))
		}
		for _, catalog := range catalogs {
			masks = append(masks, s.maskOf(column, catalog))
		}
	}
	return masks
}

func (s Service) maskOf(column mask.Column, catalog string) ranger.Policy {
	target := s.Target(column.Place, catalog)
	p := ranger.Policy{
		Service: s.Name, Zone: ranger.ZoneOf(s.Zones, s.Name, target), Enabled: true, Audit: true, Resource: target.Resource(),
		Description: "Terraform keeps this for a tagged column, and undoes any edit.",
		Labels:      access.Set(attrs.Convert(column.Policies, func(p *mask.Policy) string { return ownerLabel + p.Name })),
	}
	name := strings.TrimPrefix(catalog+"."+column.Place.String(), ".")
	if s.Type == ranger.TrinoType || !column.IsComplex() {
		p.Name, p.Type, p.Masks = "metastore_mask: "+name, ranger.MaskPolicy, maskRules(column.Mask, column.Except())
		return p
	}
	// Hive casts each mask to the column's type, and has no cast to a complex one. A mask there, even NULL, fails every query
	// of the table. A denial fails only those that ask for the column.
	p.Name, p.Priority, p.Deny = "metastore_mask_denial: "+name, ranger.OverridePriority, []ranger.Rule{ruleFor(everyone())}
	if except := column.Except(); !except.IsEmpty() {
		p.DenyExceptions = []ranger.Rule{ruleFor(except)}
	}
	return p
}

func everyone() mask.Principals { return mask.Principals{Groups: []string{ranger.Public}} }

func ruleFor(who mask.Principals) ranger.Rule {
	return ranger.Rule{Users: who.Users, Groups: who.Groups, Roles: who.Roles, Accesses: ranger.Accesses("select")}
}

// maskRules has the exceptions first, since the first rule that names a user wins.
func maskRules(m mask.Mask, except mask.Principals) []ranger.Rule {
	exempt, masked := ruleFor(except), ruleFor(everyone())
	exempt.Mask.Type, masked.Mask = ranger.NoMask, ranger.Mask{Type: m.Kind.InRanger(), Expression: m.Expression}
	if except.IsEmpty() {
		return []ranger.Rule{masked}
	}
	return []ranger.Rule{exempt, masked}
}

// IsOwnedBy reports whether a Ranger policy has the label of one of the mask policies.
func IsOwnedBy(p ranger.Policy, names []string) bool {
	return slices.ContainsFunc(OwnersOf(p), func(owner string) bool { return slices.Contains(names, owner) })
}

// rivals finds the masks of others that fall on a column. Most name their tables, and are looked up by those.
type rivals struct {
	byTable map[string][]*ranger.Policy
	others  []*ranger.Policy
}

func (r *rivals) add(p *ranger.Policy) {
	tables := p.Resource[ranger.Table]
	if len(p.AdditionalResources) > 0 || tables.Excludes || strings.ContainsAny(strings.Join(tables.Values, ""), "*?{") {
		r.others = append(r.others, p)
		return
	}
	for _, table := range access.FoldedSet(tables.Values) {
		attrs.SetEntry(&r.byTable, table, append(r.byTable[table], p))
	}
}

func (r *rivals) of(s Service, at slot) (found []*ranger.Policy) {
	for _, p := range slices.Concat(r.byTable[at.Table.Object], r.others) {
		catalogs := []string{at.catalog}
		if at.catalog == mask.AnyCatalog {
			catalogs = append(catalogs, p.Catalogs()...)
		}
		if p.Zone == at.zone && slices.ContainsFunc(catalogs, func(catalog string) bool { return p.CoversAnyone(s.Target(at.Place, catalog)) }) {
			found = append(found, p)
		}
	}
	slices.SortFunc(found, func(a, b *ranger.Policy) int { return cmp.Compare(a.Name, b.Name) })
	return found
}
