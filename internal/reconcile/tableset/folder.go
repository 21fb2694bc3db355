package tableset

import (
	"context"
	"slices"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
)

// judgeFolders goes through the tables in order, so that of two in one folder it is always the same that gets the finding.
func (s Set) judgeFolders(ctx context.Context, p *Plan, changes []Change, v *Verdict) {
	dropped := func(name meta.Name) bool {
		_, found := slices.BinarySearch(p.drops, name.Object)
		return found && name.Database == p.config.Database
	}
	for _, change := range changes {
		if formatOf(change.Planned) == icebergFormat {
			v.add(change.Key, reconcile.IcebergFolder(ctx, s.Lake, icebergFormat.change(change), dropped))
			continue
		}
		plain := plainFormat.change(change)
		if change.Recorded == nil {
			plain.Planned = change.Planned.CreateSpec().Fields()
		}
		v.add(change.Key, reconcile.TableFolder(ctx, s.Lake, plain, dropped))
	}
}
