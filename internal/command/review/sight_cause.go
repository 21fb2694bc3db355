package review

import (
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// kindsOfSystem has the resources that can change each system, by the start of its name.
var kindsOfSystem = map[string][]string{
	readers.GrantsName: {"grant", "object_grants", "database_grants", "role_member"}, "Ranger": {"ranger_policy", "ranger_role", "mask_policy"},
	readers.SentryName: {"sentry_role"}, readers.HDFSName: {"path_acl"},
}

// causeOf picks the changed resource that a gain is most likely due to, for the place of a finding and of its waiver.
func (l *sightLake) causeOf(s shift) *object {
	isInSystem := func(o *object) bool {
		system, _, _ := strings.Cut(s.System, " ")
		return slices.Contains(kindsOfSystem[s.System], o.Kind) || slices.Contains(kindsOfSystem[system], o.Kind)
	}
	namesReader := func(o *object) bool {
		return isInSystem(o) && slices.ContainsFunc(s.Who, func(p meta.Principal) bool { return holdsText(o.Latest(), p.Name) })
	}
	isObject := func(o *object) bool { return o.id == s.column.Table && l.byName[o.id] == o }
	isSource := func(o *object) bool {
		return l.byName[o.id] == o && slices.ContainsFunc(s.column.from, func(from mask.Place) bool { return from.Table == o.id })
	}
	for _, test := range []func(*object) bool{namesReader, isObject, isInSystem, isSource} {
		if i := slices.IndexFunc(l.changed, test); i >= 0 {
			return l.changed[i]
		}
	}
	return l.changed[0]
}

func holdsText(value any, text string) bool {
	holds := func(inner any) bool { return holdsText(inner, text) }
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, holds)
	case attrs.Object:
		return slices.ContainsFunc(slices.Collect(maps.Values(value)), holds)
	}
	return value == text
}
