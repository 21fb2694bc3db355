package masking

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// masked is a column that has a mask in a service.
type masked struct {
	service string
	mask.Place
}

// lift is masks that one change takes away. If another change of the plan brings one back, the column is bare in between:
// Terraform does not order a removal after what takes its place.
type lift struct {
	cause   string
	columns []masked
}

func maskedIn(policies []mask.Policy, survey mask.Survey) (ordered []masked, isMasked map[masked]bool) {
	isMasked = map[masked]bool{}
	for _, t := range survey.Columns {
		for _, p := range policies {
			if column := (masked{p.Service, t.Place}); p.Covers(t) && !isMasked[column] {
				ordered, isMasked[column] = append(ordered, column), true
			}
		}
	}
	return ordered, isMasked
}

func (j judge) noteLift(cause string, before []masked, stays map[masked]bool) {
	if lifted := slices.DeleteFunc(before, func(column masked) bool { return stays[column] }); len(lifted) > 0 {
		j.ledger.lifts = append(j.ledger.lifts, lift{cause, lifted})
	}
}

// noteLiftsOfDatabase is for a database's tag, which its tables can take over only after it, since they depend on it. If
// the policies cannot be read, the write lifts no mask.
func (j judge) noteLiftsOfDatabase(ctx context.Context, d *Declaration) {
	database := meta.NewName(d.Name, "")
	if _, changesTags := d.Changes.Tags[database]; !changesTags || len(d.Changes.Tables) > 0 {
		return
	}
	policies, _ := j.Keeper.Policies(ctx)
	if len(policies) == 0 {
		return
	}
	stored, err := j.survey(ctx, j.source, dependents.Changes{}, []meta.Name{database})
	if j.failed(err) {
		return
	}
	if planned, err := j.survey(ctx, j.source, d.Changes, stored.Objects); !j.failed(err) {
		before, _ := maskedIn(policies, stored)
		_, stays := maskedIn(policies, planned)
		j.noteLift("the change of "+d.String(), before, stays)
	}
}

func (j judge) noteLiftsOfPolicy(ctx context.Context, change PolicyChange) {
	if change.Before == nil || change.After != nil && (change.After.Tag == "" || change.After.Includes(*change.Before)) {
		return
	}
	policies, _ := j.Keeper.Policies(ctx)
	stored, err := j.Lake(j.source)(ctx, change.Before.Databases, nil)
	if j.failed(err) {
		return
	}
	before, _ := maskedIn([]mask.Policy{*change.Before}, stored)
	_, stays := maskedIn(applied(policies, change), stored)
	j.noteLift("the change of the mask policy "+change.Before.ID(), before, stays)
}

func applied(stored []mask.Policy, changes ...PolicyChange) []mask.Policy {
	policies := slices.Clone(stored)
	for _, change := range changes {
		if change.Before != nil {
			policies = slices.DeleteFunc(policies, func(p mask.Policy) bool { return p.ID() == change.Before.ID() })
		}
	}
	for _, change := range changes {
		if change.After != nil {
			policies = append(policies, *change.After)
		}
	}
	return policies
}

// checkLifts counts the policies that the plan changes. Those that it leaves alone keep their masks all along.
func (j judge) checkLifts(ctx context.Context) {
	if len(j.ledger.lifts) == 0 {
		return
	}
	policies, _ := j.Keeper.Policies(ctx)
	changes, _ := merged(j.ledger.declarations)
	for _, l := range j.ledger.lifts {
		var names []meta.Name
		for _, column := range l.columns {
			names = append(names, column.Table)
		}
		planned, err := j.survey(ctx, j.source, changes, names)
		if j.failed(err) {
			return
		}
		_, isMasked := maskedIn(applied(policies, j.ledger.policies...), planned)
		if i := slices.IndexFunc(l.columns, func(column masked) bool { return isMasked[column] }); i >= 0 {
			j.refuse(fmt.Sprintf("This plan lifts masks by %s, and puts them back by another change.", l.cause),
				"Terraform may lift them first, which would leave %s readable in between. Apply what adds the masks, and then what removes them. "+
					"To rename a policy's block, use a moved block.", l.columns[i].Place)
		}
	}
}
