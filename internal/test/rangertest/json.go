package rangertest

import (
	"encoding/json"
	"maps"
	"slices"
)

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
