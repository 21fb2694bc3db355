package reconcile

import (
	"slices"

	"terraform-provider-metastore/internal/model/meta"
)

// Someone makes a change that is held, and later undoes it. If the configuration has declared that change meanwhile, the
// undoing is drift in its turn; if not, all is as it was. A refresh cannot see the configuration, so it makes a
// provisional hold. The plan that follows confirms it or ignores it, and the next refresh drops it unless it was confirmed.

// dropUndone removes the holds whose field has its declared value again. A new hold on one of those fields is provisional.
func dropUndone[T any](held []meta.Held, now meta.Fields[T]) (left []meta.Held, undone map[meta.FieldID]bool) {
	undone = map[meta.FieldID]bool{}
	left = slices.DeleteFunc(slices.Clone(held), func(h meta.Held) bool {
		field, _ := fieldByID(now, h.Field)
		isOver := meta.Fingerprint(field.Value) == h.Declared
		undone[h.Field] = undone[h.Field] || isOver
		return isOver
	})
	return left, undone
}

// standsAgainst reports whether a hold keeps the planned value from being written.
func standsAgainst(h meta.Held, planned string) bool {
	return !h.Provisional || meta.Fingerprint(planned) == h.Declared
}

// confirm makes lasting the holds that a plan has used.
func confirm(held []meta.Held) {
	for i := range held {
		held[i].Provisional = false
	}
}

func withoutProvisional(held []meta.Held) []meta.Held {
	return slices.DeleteFunc(slices.Clone(held), func(h meta.Held) bool { return h.Provisional })
}
