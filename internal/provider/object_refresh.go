package provider

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
	"terraform-provider-metastore/internal/sql/hivetype"
)

// refreshed returns the state that describes the object. An attribute keeps its spelling while the server agrees with it.
func (r *objectResource[T]) refreshed(prior tfvalue.Object, object *T, memory meta.PrivateState) (tfvalue.Object, meta.PrivateState) {
	recorded := r.kind.fields(prior)
	drifted := recorded.Differing(object)
	state, chosen := maps.Clone(prior), r.kind.serverChosen()
	for attribute, value := range r.kind.values(object) {
		if _, isChosen := chosen[attribute]; isChosen && prior[attribute].IsNull() {
			state.Set(attribute, value)
		} else if drifted.Touches(attribute) {
			state.Set(attribute, trackedPart(attribute, prior, value, drifted))
		}
	}
	if owner, ok := r.kind.(propertyOwner[T]); ok && prior.Flag("exclusive_properties") {
		properties := maps.Clone(*owner.properties(object))
		maps.DeleteFunc(properties, func(key, _ string) bool { return r.keepsProperty(state, key) })
		if all := merged(properties, state.Map("properties")); len(all) > len(state.Map("properties")) {
			state.Set("properties", all)
			// They were never declared, so turning the setting off lets them go.
			memory.Adopted = append(memory.Adopted, meta.Undeclared(r.kind.fields(state), recorded)...)
		}
	}
	return state, memory
}

// keepsProperty reports whether a key is someone else's to keep: it is neither adopted nor removed as foreign.
func (r *objectResource[T]) keepsProperty(state tfvalue.Object, key string) bool {
	// Hive 4 adds purge to a managed table that it stores as external.
	managed := state.Bool("external") != nil && !state.Flag("external")
	return r.data.ignore.Ignores(key) || managed && key == meta.PropertyPurge
}

// trackedPart cuts the server's value of a drifted attribute down to the entries that state tracks, and keeps the
// spelling of those that have not drifted, so that a plan shows only the drift.
func trackedPart[T any](attribute string, prior tfvalue.Object, actual any, drifted meta.Fields[T]) any {
	switch actual := actual.(type) {
	case map[string]string:
		entries := prior.Map(attribute)
		for key := range entries {
			if value, ok := actual[key]; !ok {
				delete(entries, key)
			} else if slices.ContainsFunc(drifted, func(f meta.Field[T]) bool { return f.ID == meta.EntryID(attribute, key) }) {
				entries[key] = value
			}
		}
		return entries
	case columnValues:
		return trackedColumns(prior.Objects(attribute), actual)
	case icebergColumnValues:
		return actual.tracked(prior)
	case constraintValues:
		return trackedConstraints(prior.Objects(attribute), actual)
	}
	return actual
}

// trackedColumns has every column of the server's, with a comment only where state has one.
func trackedColumns(prior []tfvalue.Object, actual columnValues) []tfvalue.Values {
	byName := make(map[string]tfvalue.Object, len(prior))
	for _, column := range prior {
		byName[strings.ToLower(column.Text("name"))] = column
	}
	return tfvalue.List(actual, func(column tfvalue.Values) tfvalue.Values {
		name, _ := column["name"].(string)
		recorded, ok := byName[strings.ToLower(name)]
		if !ok {
			return tfvalue.Values{"name": name, "type": column["type"]}
		}
		tracked := merged(column, tfvalue.Values{"name": recorded["name"], "comment": nil})
		if stored, _ := column["type"].(string); hivetype.Same(stored, recorded.Text("type")) {
			tracked["type"] = recorded["type"]
		}
		if recorded.String("comment") != nil {
			comment, _ := column["comment"].(*string)
			tracked["comment"] = cmp.Or(comment, new(""))
		}
		return tracked
	})
}
