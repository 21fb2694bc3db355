package review

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/claim"
	"terraform-provider-metastore/internal/reconcile/dependents"
)

// parallelism is as many calls as the catalog client makes at once for a batch.
const parallelism = 4

// planAll asks the planner twice. The first round only gathers what each resource means to do, so that in the second
// each sees all the others, which in Terraform's own run it cannot.
func (r *reviewer) planAll(ctx context.Context) error {
	resources := attrs.Convert(r.plan.Resources, r.resourceOf)
	for server := range r.servers {
		if err := r.readAhead(ctx, server, resources); err != nil {
			return err
		}
	}
	for _, res := range resources {
		if _, isOpen := r.envs[res.Server]; !isOpen {
			r.envs[res.Server] = r.newEnv(ctx, res.Server, resources)
		}
		env := r.envs[res.Server]
		env.Client = nil
		if r.folders[res.Resource].IsContext {
			env.Views = nil
		}
		_, claims := res.plan(ctx, env)
		if r.folders[res.Resource].IsContext {
			claims = slices.DeleteFunc(claims, func(c claim.Claim) bool { return !c.Act.Takes() })
		}
		env.Run.Add(claims)
		r.claims[res.Address] = claims
	}
	var done atomic.Int64
	objects, err := parallel.Try(ctx, parallelism, resources, func(ctx context.Context, res *resource) (objects []*object, err error) {
		defer planfile.Recover(&err)
		env := r.envs[res.Server]
		if r.folders[res.Resource].IsContext {
			env.Client, env.Views = nil, nil
		}
		objects, _ = res.plan(ctx, env)
		for _, o := range objects {
			o.trustUndoOfPlan()
		}
		r.progress(int(done.Add(1)), len(resources))
		return objects, ctx.Err()
	})
	r.objects = slices.Concat(objects...)
	return err
}

// newEnv has no client for a server that cannot be asked.
func (r *reviewer) newEnv(ctx context.Context, server string, resources []*resource) reconcile.Env {
	env := r.servers[server]
	if env.StandIn = env.Catalog(); env.Client == nil {
		env = reconcile.Env{StandIn: newStateCatalog(ctx, server, resources)}
	}
	env.Views, env.Run = &dependents.Run{}, &claim.Registry{}
	for _, res := range resources {
		if res.Server == server && res.reverts() {
			env.Run.TakeBack(reconcile.Table.Claims(nil, res.After, false)[0].Object)
		}
	}
	return env
}

// readAhead has the client cache the tables that change, a hundred in a call. It also finds out if the server is down,
// which the planner would leave to the apply.
func (r *reviewer) readAhead(ctx context.Context, server string, resources []*resource) (err error) {
	client := r.servers[server].Client
	if r.databases[server], err = client.DatabaseNames(ctx); err != nil {
		return err
	}
	names := map[string][]string{}
	for _, res := range resources {
		if res.state != nil && res.Action != planfile.Keep && res.Server == server && res.object().noun() == "table" {
			name := planfile.Name(res.state)
			names[name.Database] = append(names[name.Database], name.Object)
		}
	}
	for database, tables := range names {
		for _, read := range client.Tables(ctx, database, tables) {
			if err := client.ErrIfServerDown(ctx, read.Err); err != nil {
				return err
			}
		}
	}
	return nil
}

// newStateCatalog stands in for a server, with the tables and views that the plan has from before the apply. It has the
// planner create each of them, once one is read. Without views and tags, nothing needs them.
func newStateCatalog(ctx context.Context, server string, resources []*resource) dependents.Known {
	isNeeded := slices.ContainsFunc(resources, func(r *resource) bool {
		return r.Kind == "view" || r.Latest()["views"] != nil || r.state["views"] != nil || mayHaveTags(r.state) || mayHaveTags(r.Latest())
	})
	return sync.OnceValue(func() dependents.Changes {
		env := reconcile.Env{StandIn: dependents.Known(func() (none dependents.Changes) { return none }), Views: &dependents.Run{}}
		for _, r := range resources {
			if isNeeded && r.Server == server && r.state != nil {
				created := &planfile.Resource{Kind: r.Kind, Action: planfile.Create, After: r.state}
				(&resource{Resource: created, config: r.state}).plan(ctx, env)
			}
		}
		return env.Views.With(dependents.Changes{})
	})
}

// mayHaveTags looks at a resource's attributes, and at the words of a set's statements.
func mayHaveTags(values attrs.Object) bool {
	for _, attribute := range []string{meta.TagsAttribute, meta.ColumnTagsAttribute} {
		if tags, _ := values[attribute].(attrs.Object); len(tags) > 0 {
			return true
		}
	}
	statements, _ := values["tables"].(attrs.Object)
	for _, statement := range statements {
		if text, _ := statement.(string); strings.Contains(strings.ToLower(text), "tag") {
			return true
		}
	}
	return false
}
