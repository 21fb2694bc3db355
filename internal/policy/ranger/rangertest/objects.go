package rangertest

import (
	"encoding/json"
	"maps"
	"slices"
)

// Policies returns copies of the stored policies, in the order of their numbers.
func (a *Admin) Policies() []Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return copies(a.policies, func(Object) bool { return true })
}

// Roles returns copies of the stored roles, in the order of their numbers.
func (a *Admin) Roles() []Object {
	a.mu.Lock()
	defer a.mu.Unlock()
	return copies(a.roles, func(Object) bool { return true })
}

// EditPolicy replaces members of the named policy with those of a JSON object, as another user would.
func (a *Admin) EditPolicy(name, members string) {
	a.edit(a.policies, name, members)
}

// EditRole is EditPolicy for a role.
func (a *Admin) EditRole(name, members string) {
	a.edit(a.roles, name, members)
}

func (a *Admin) edit(store map[int64]Object, name, members string) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, object := range store {
		if object["name"] == name {
			must(json.Unmarshal([]byte(members), &object))
			object["version"] = number(object["version"]) + 1
			dropEmpty(object)
			return
		}
	}
	panic("rangertest: nothing is named " + name)
}

func copies(store map[int64]Object, keep func(Object) bool) []Object {
	var kept []Object
	for _, id := range slices.Sorted(maps.Keys(store)) {
		if keep(store[id]) {
			var clone Object
			must(json.Unmarshal([]byte(text(store[id])), &clone))
			kept = append(kept, clone)
		}
	}
	return kept
}

// dropEmpty removes what Ranger leaves out of a reply: nulls, and empty strings, lists and maps.
func dropEmpty(value any) {
	switch value := value.(type) {
	case []any:
		for _, element := range value {
			dropEmpty(element)
		}
	case Object:
		for key, member := range value {
			dropEmpty(member)
			if slices.Contains([]string{"null", `""`, "[]", "{}"}, text(member)) {
				delete(value, key)
			}
		}
	}
}

func elements[T any](value any) []T {
	list, _ := value.([]any)
	typed := make([]T, len(list))
	for i, element := range list {
		typed[i], _ = element.(T)
	}
	return typed
}

func number(value any) float64 {
	n, _ := value.(float64)
	return n
}

func word(value any) string {
	s, _ := value.(string)
	return s
}

func text(value any) string {
	data, err := json.Marshal(value)
	must(err)
	return string(data)
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}
