package review

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/drift"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/claim"
	"terraform-provider-metastore/internal/reconcile/tableset"
)

// setReview sorts a set's verdict by table and view.
type setReview struct {
	set    *object
	state  tableset.State
	config tableset.Config
	// recorded has the statements from before the refresh, by attribute.
	recorded map[string]attrs.Object
	entries  map[string]*object
}

func (o *object) planSet(ctx context.Context, env reconcile.Env) (objects []*object, claims []claim.Claim) {
	s := o.readSet()
	set := tableset.Set{Env: env}
	if o.isDropped() {
		plan := set.PlanDestroy(s.state)
		claims = plan.Claims()
		s.add(set.Judge(ctx, plan), env)
		// The server still has the tables that the new set will create.
		s.state, set.Client = tableset.State{}, nil
	}
	switch {
	case o.config == nil:
	case !o.After.IsKnown("tables"):
		claims = append(claims, s.config.ClaimsOfUnknown()...)
	default:
		plan := set.Plan(s.state, s.config)
		claims = append(claims, plan.Claims()...)
		s.add(set.Judge(ctx, plan), env)
	}
	objects, o.drifted = []*object{o}, false
	for _, key := range slices.Sorted(maps.Keys(s.entries)) {
		objects = append(objects, s.entries[key])
	}
	return objects, claims
}

// readSet gives each entry the action that follows from the keys alone.
func (o *object) readSet() *setReview {
	s := &setReview{set: o, config: tableset.ConfigOf(o.After), entries: map[string]*object{}}
	s.state = tableset.StateOf(o.state)
	s.state.Imported = o.Importing
	s.recorded = map[string]attrs.Object{"tables": planfile.Entries(o.Recorded, "tables"), "views": planfile.Entries(o.Recorded, "views")}
	// The plan has passed, so views that leave without a word were imported and never declared.
	s.state.Views.Unconfirmed = s.state.Views.Unconfirmed || o.Importing || o.After != nil && o.After.IsNull("views")
	s.config.Database = cmp.Or(s.config.Database, s.state.Database)
	for attribute, sides := range map[string][2]map[string]tableset.Entry{
		"tables": {s.state.Tables, s.config.Tables}, "views": {s.state.Views.Entries, s.config.Views.Entries},
	} {
		for key := range attrs.Merged(sides[0], sides[1]) {
			stored, isStored := sides[0][key]
			planned, isPlanned := sides[1][key]
			entry := s.entry(attribute, key, stored.Text, planned.Text)
			switch {
			case o.action == planfile.Forget:
				entry.action = planfile.Forget
			case !isStored && s.config.Adopt.Has(key):
				entry.action = adopt
			case !isStored:
				entry.action = planfile.Create
			case !isPlanned && o.action == planfile.Update && !o.After.IsKnown(attribute):
			case !isPlanned && attribute == "views" && s.state.Views.Unconfirmed && !s.config.Drop.Has(key):
				entry.action = planfile.Forget
			case !isPlanned:
				s.drop(entry, planfile.Delete)
			case o.action == planfile.Replace:
				s.drop(entry, planfile.Replace)
			case entry.planned != entry.stored:
				entry.action = planfile.Update
				planned.Text = entry.withHeldDrift()
				sides[1][key] = planned
			}
			if isStored {
				stored.Private.AllAdopted = o.Importing
				sides[0][key] = stored
			}
		}
	}
	return s
}

func (s *setReview) entry(attribute, key, stored, planned string) *object {
	r := s.set.resource
	o := &object{
		resource: r, attribute: attribute, key: key, name: r.EntryName(key), id: meta.NewName(s.config.Database, key), action: planfile.Keep,
		held: r.holds[key], stored: stored, planned: planned, allowances: s.config.AllowancesOf(key),
		drifted: planfile.Text(s.recorded[attribute], key) != stored, sensitive: r.SensitiveEntry(attribute, key, stored+planned),
	}
	s.entries[key] = o
	return o
}

// withHeldDrift puts into the planned statement what someone else changed, and the apply leaves.
func (o *object) withHeldDrift() string {
	if len(o.held) == 0 {
		return o.planned
	}
	if stored, declared := o.table(o.stored, o.state), o.table(o.planned, o.After); stored != nil && declared != nil {
		o.planned = drift.Statement(drift.Sides[*ddl.Statement]{Base: stored, Server: stored, Declared: declared, Held: o.held}).Text
	}
	return o.planned
}

func (s *setReview) drop(o *object, action planfile.Action) {
	settings := s.config.Settings
	if s.set.isDropped() {
		settings = s.state.Settings
	}
	if o.action = action; o.attribute == "tables" {
		o.loss = o.dropLine(settings.ForceDestroy.Has(o.key))
	}
}

// named also has a table that the set drops without having declared it.
func (s *setReview) named(name string) *object {
	key := strings.ToLower(name)
	if s.entries[key] == nil && slices.Contains(s.state.Undeclared, key) {
		s.drop(s.entry("tables", key, "", ""), planfile.Delete)
	}
	return cmp.Or(s.entries[key], s.set)
}

func (s *setReview) add(v tableset.Verdict, env reconcile.Env) {
	for _, name := range v.Dropped {
		s.named(name)
	}
	for _, name := range v.Replaced {
		s.drop(s.named(name), planfile.Replace)
	}
	for _, name := range v.Released {
		s.named(name).action, s.named(name).loss = planfile.Forget, ""
	}
	for _, name := range v.Created {
		if o := s.named(name); o.action == adopt && env.Client != nil {
			o.action = planfile.Create
		}
	}
	for _, name := range v.Adopted {
		s.named(name).action = adopt
	}
	for _, change := range v.Changes {
		name, line, _ := strings.Cut(change, ": ")
		o := s.named(name)
		if o.summary = append(o.summary, line); o.action == planfile.Keep {
			o.action = planfile.Update
		}
	}
	for _, fault := range slices.Concat(v.Errors, v.Warnings) {
		o := s.named(fault.Table)
		o.found.Add(fault.Err)
		o.found = o.withoutPutBack(o.found)
	}
	for _, name := range v.Taken {
		if o := s.named(name); !env.Run.Vacated(claim.Object{Kind: claim.Table, Name: o.id.String()}) {
			o.found = append(o.found, finding.Finding{Code: finding.CodeNameTaken})
		}
	}
	s.set.found = append(s.set.found, reconcile.WarnOfUnused(v.Unused)...)
	isRespelled := tableset.NewNames(v.Respelled...)
	for key, o := range s.entries {
		if o.action == planfile.Update && len(o.summary)+len(o.found) == 0 && (isRespelled.Has(key) || len(o.held) > 0) {
			o.action = planfile.Keep
		}
	}
}
