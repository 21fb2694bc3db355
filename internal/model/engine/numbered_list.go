package engine

import (
	"maps"
	"strconv"
	"strings"
)

// numberedList is how Spark keeps a list in parameters: its length under one key, and its items under a prefix and their
// positions.
type numberedList struct{ lengthKey, itemPrefix string }

// read returns no items for an absent list, and false for one that lacks some.
func (l numberedList) read(properties map[string]string) (items []string, complete bool) {
	text, ok := properties[l.lengthKey]
	if !ok {
		return nil, true
	}
	length, err := strconv.Atoi(text)
	if err != nil {
		return nil, false
	}
	for i := range length {
		item, ok := properties[l.itemPrefix+strconv.Itoa(i)]
		if !ok {
			return nil, false
		}
		items = append(items, item)
	}
	return items, true
}

// write replaces the list. An empty one leaves no key behind.
func (l numberedList) write(properties map[string]string, items []string) {
	maps.DeleteFunc(properties, func(key, _ string) bool { return key == l.lengthKey || strings.HasPrefix(key, l.itemPrefix) })
	if len(items) > 0 {
		properties[l.lengthKey] = strconv.Itoa(len(items))
	}
	for i, item := range items {
		properties[l.itemPrefix+strconv.Itoa(i)] = item
	}
}
