package masking

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// OrderAttribute holds the ids of the mask policies that a declaration refers to. A provider cannot see depends_on, but it
// can see a value.
const OrderAttribute = "masked_by"

// Declaration is a resource that changes databases, tables or views.
type Declaration struct {
	// Noun and Name say which, as in "table_set" and "shop".
	Noun, Name string
	Changes    dependents.Changes
	// MaskedBy has an empty id for one that is not known yet.
	MaskedBy []string
}

func (d *Declaration) String() string { return "the metastore_" + d.Noun + " " + d.Name }

// PolicyChange is a mask policy that the plan creates, changes or destroys.
type PolicyChange struct {
	// Before is nil for a policy that writes do not heed yet, and After for one that goes. In After, a tag that is not known
	// yet is empty, and so are the service and the name.
	Before, After *mask.Policy
}

// widens reports whether the policy may come to mask a column that it would not have masked.
func (c PolicyChange) widens() bool {
	return c.After != nil && (c.Before == nil || !c.Before.Includes(*c.After))
}

func (c PolicyChange) newlyCovers(t mask.Tagged) bool {
	after := *c.After
	after.Tag = cmp.Or(after.Tag, t.Tag)
	isSamePlace := c.Before != nil && c.Before.Service == after.Service && slices.Equal(c.Before.Catalogs, after.Catalogs)
	return after.Covers(t) && (!isSamePlace || !c.Before.Covers(t))
}

// Rendering is rules that were made from the catalog as it was before the apply.
type Rendering struct {
	Policies []mask.Policy
	// Ahead has the columns that they mask although the catalog has no such tagged column yet.
	Ahead []mask.Place
}

// ledger has what the declarations of a plan have said so far. Whatever their order, the later of two that are at odds
// gets the error.
type ledger struct {
	mutex        sync.Mutex
	declarations []*Declaration
	policies     []PolicyChange
	renderings   []Rendering
	// lifts are the masks that the plan takes away from columns that stay.
	lifts []lift
	// reported has the messages so far, up to their columns.
	reported map[string]bool
}

// PlanDeclaration records a change of the catalog, and returns why it could leave a tagged column without its mask.
func (r *Run) PlanDeclaration(ctx context.Context, source dependents.Catalog, d Declaration) (found finding.List) {
	names := NamesIn(d.Changes)
	if r == nil || len(names) == 0 {
		return nil
	}
	found.Add(r.Keeper.Check(ctx, &write{
		run: r, source: source, change: Change{Effect: func() dependents.Changes { return d.Changes }}, seen: map[meta.Name]bool{},
	}))
	j := judge{r, source, &found}
	r.ledger.mutex.Lock()
	defer r.ledger.mutex.Unlock()
	r.ledger.declarations = append(r.ledger.declarations, &d)
	for _, change := range r.ledger.policies {
		if !d.follows(change) {
			j.checkOrder(ctx, change, names)
		}
	}
	for _, rendering := range r.ledger.renderings {
		j.checkRendering(ctx, rendering, names)
	}
	j.noteLiftsOfDatabase(ctx, &d)
	j.checkLifts(ctx)
	return found
}

// PlanPolicy records the change of a policy, and returns why it could leave a tagged column without its mask.
func (r *Run) PlanPolicy(ctx context.Context, source dependents.Catalog, change PolicyChange) (found finding.List) {
	j := judge{r, source, &found}
	r.ledger.mutex.Lock()
	defer r.ledger.mutex.Unlock()
	r.ledger.policies = append(r.ledger.policies, change)
	j.checkOrder(ctx, change, nil)
	j.noteLiftsOfPolicy(ctx, change)
	j.checkLifts(ctx)
	return found
}

// PolicyApplied tells the later plans of an apply that writes now heed the policy.
func (r *Run) PolicyApplied(id string) {
	r.ledger.mutex.Lock()
	defer r.ledger.mutex.Unlock()
	r.ledger.policies = slices.DeleteFunc(r.ledger.policies, func(c PolicyChange) bool { return c.After != nil && c.After.ID() == id })
}

// PlanRendering records rules, and returns the tagged columns of the plan that they lack.
func (r *Run) PlanRendering(ctx context.Context, source dependents.Catalog, rendering Rendering) (found finding.List) {
	r.ledger.mutex.Lock()
	defer r.ledger.mutex.Unlock()
	r.ledger.renderings = append(r.ledger.renderings, rendering)
	judge{r, source, &found}.checkRendering(ctx, rendering, nil)
	return found
}

func (d *Declaration) follows(change PolicyChange) bool {
	return !change.widens() || slices.ContainsFunc(d.MaskedBy, func(id string) bool { return id == "" || id == change.After.ID() })
}

// judge works under the ledger's mutex.
type judge struct {
	*Run
	source dependents.Catalog
	found  *finding.List
}

// checkOrder leaves out the declarations that follow the policy. What they write is masked, and so are the views on it,
// whenever those are written.
func (j judge) checkOrder(ctx context.Context, change PolicyChange, names []meta.Name) {
	unordered := slices.DeleteFunc(slices.Clone(j.ledger.declarations), func(d *Declaration) bool { return d.follows(change) })
	for _, e := range j.exposures(ctx, unordered, names, change.newlyCovers) {
		label := "NAME"
		if !strings.ContainsAny(change.After.Name, "= ./") {
			label = cmp.Or(change.After.Name, label)
		}
		j.refuse(fmt.Sprintf("This plan has the mask policy %s cover more, and Terraform may write %s first.", change.After.ID(), e.cause),
			"That would leave %s readable in between. Add this to that resource, with the name of the policy's own block:\n\n"+
				"  %s = [metastore_mask_policy.%s.id]\n\nThe policy must then not refer to that resource, in depends_on either.",
			e.what, OrderAttribute, label)
	}
}

func (j judge) checkRendering(ctx context.Context, rendering Rendering, names []meta.Name) {
	lacks := func(t mask.Tagged) bool {
		return !slices.Contains(rendering.Ahead, t.Place) && slices.ContainsFunc(rendering.Policies, func(p mask.Policy) bool { return p.Covers(t) })
	}
	for _, e := range j.exposures(ctx, j.ledger.declarations, names, lacks) {
		j.refuse(fmt.Sprintf("metastore_trino_rules is read before %s is written.", e.cause),
			"So its rules would have no mask for %s. Add this to the data source, with the name of that resource's block:\n\n"+
				"  depends_on = [metastore_%s.NAME]", e.what, e.cause.Noun)
	}
}

func (j judge) refuse(cause, format string, args ...any) {
	if j.ledger.reported[cause] {
		return
	}
	if j.ledger.reported == nil {
		j.ledger.reported = map[string]bool{}
	}
	j.ledger.reported[cause] = true
	*j.found = append(*j.found, finding.Finding{Code: finding.CodeMaskUnordered, Message: cause + " " + fmt.Sprintf(format, args...)})
}

// failed reports a survey that could not be made. The apply cannot make up for it, since it sees one write at a time.
func (j judge) failed(err error) bool {
	if err != nil {
		j.found.Add(fmt.Errorf("it is not known whether this plan leaves a tagged column without its mask: %w", err))
	}
	return err != nil
}

// exposure is tagged columns that a declaration brings about.
type exposure struct {
	cause *Declaration
	what  string
}

// exposures looks at the named objects and the views on them, or without names at all that the declarations change.
func (j judge) exposures(ctx context.Context, declarations []*Declaration, names []meta.Name, counts func(mask.Tagged) bool) (found []exposure) {
	changes, writers := merged(declarations)
	if names == nil {
		names = NamesIn(changes)
	}
	planned, err := j.survey(ctx, j.source, changes, names)
	var stored mask.Survey
	if err == nil && len(planned.Columns) > 0 {
		stored, err = j.survey(ctx, j.source, dependents.Changes{}, planned.Objects)
	}
	if j.failed(err) {
		return nil
	}
	columns := map[*Declaration][]string{}
	for _, name := range planned.Pending {
		columns[writers[name]] = append(columns[writers[name]], "whatever "+name.String()+" turns out to have")
	}
	for _, t := range planned.NewSince(stored) {
		if counts(t) {
			cause := causeOf(t, writers, declarations)
			columns[cause] = append(columns[cause], t.Place.String())
		}
	}
	for _, d := range declarations {
		if list := columns[d]; list != nil {
			found = append(found, exposure{d, catalog.SomeNames(slices.Compact(slices.Sorted(slices.Values(list))))})
		}
	}
	return found
}

func merged(declarations []*Declaration) (all dependents.Changes, writers map[meta.Name]*Declaration) {
	writers = map[meta.Name]*Declaration{}
	for _, d := range declarations {
		all.Add(d.Changes)
		for _, name := range NamesIn(d.Changes) {
			writers[name] = d
		}
	}
	return all, writers
}

// causeOf prefers whoever declares the tag, since one reference there does for all the views that inherit it.
func causeOf(t mask.Tagged, writers map[meta.Name]*Declaration, declarations []*Declaration) *Declaration {
	for _, place := range append(slices.Clone(t.From), t.Place) {
		if writers[place.Table] != nil {
			return writers[place.Table]
		}
	}
	return declarations[len(declarations)-1]
}
