package reconcile

import (
	"cmp"
	"context"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/reconcile/claim"
)

// Claims lists what a change means to do to which names. State is nil for a create, and config for a drop. Replaced is
// set if the object is to be dropped and created anew.
func (k *Kind[T]) Claims(state, config attrs.Object, replaced bool) []claim.Claim {
	switch {
	case config == nil:
		return []claim.Claim{k.claim(state, claim.Drop)}
	case state == nil:
		return []claim.Claim{k.claim(config, claim.Create)}
	case replaced:
		return []claim.Claim{k.claim(state, claim.Drop), k.claim(config, claim.Create)}
	case !NameKnown(config):
		// Most often the name turns out to be the same.
		return nil
	case NameOf(state) != NameOf(config):
		return []claim.Claim{k.claim(state, claim.RenameFrom), k.claim(config, claim.RenameTo)}
	}
	return []claim.Claim{k.claim(config, claim.Keep)}
}

func (k *Kind[T]) claim(values attrs.Object, act claim.Act) claim.Claim {
	kind, name := k.Noun, NameOf(values)
	if k.InTableList {
		kind = claim.Table
	}
	name.Database = cmp.Or(name.Database, "*")
	c := claim.Claim{Object: claim.Object{Kind: kind, Name: name.Database}, Act: act, By: k.Noun}
	if values.Has("database") {
		name.Object = cmp.Or(name.Object, "*")
		c = claim.InDatabase(kind, name, act, k.Noun)
	}
	c.Pattern = !NameKnown(values)
	c.Cascades = act == claim.Drop && kind == claim.Database && values.Flag("force_destroy")
	return c
}

// PlanReplacement judges an object that the user has asked to drop and to create anew, although it could stay.
func (k *Kind[T]) PlanReplacement(ctx context.Context, lake Lake, config attrs.Object, holdsDrift bool) (v Verdict) {
	if !NameKnown(config) || k.Guard == nil {
		return v
	}
	v = k.Guard(ctx, lake, Change[T]{From: NameOf(config), State: config})
	if holdsDrift && !config.Flag("force_destroy") {
		v.Findings.Add(finding.Errorf(finding.Force.Remedy(), "replacing it would lose the changes that someone else made to it"))
	}
	return v
}
