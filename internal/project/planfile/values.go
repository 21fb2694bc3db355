package planfile

import (
	"encoding/json"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// Texts reads a list of strings that the resource may lack.
func Texts(values attrs.Object, attribute string) []string {
	list, _ := values[attribute].([]any)
	var texts []string
	for _, element := range list {
		if text, ok := element.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Text reads a string that the resource may lack.
func Text(values attrs.Object, attribute string) string {
	text, _ := values[attribute].(string)
	return text
}

// Entries reads a map that the resource may lack. Its keys are in lower case, as those of a table set are compared.
func Entries(values attrs.Object, attribute string) attrs.Object {
	entries, _ := values[attribute].(attrs.Object)
	lowered := make(attrs.Object, len(entries))
	for key, entry := range entries {
		lowered[strings.ToLower(key)] = entry
	}
	return lowered
}

func object(values map[string]any, unknown any) attrs.Object {
	if values == nil {
		return nil
	}
	converted, _ := tree(values, unknown).(attrs.Object)
	return converted
}

// tree converts decoded JSON, and puts attrs.Unknown wherever the mask has true. A number with a fraction becomes text.
func tree(value, unknown any) any {
	if unknown == true {
		return attrs.Unknown
	}
	switch value := value.(type) {
	case json.Number:
		if whole, err := value.Int64(); err == nil {
			return whole
		}
		return value.String()
	case []any:
		masks, _ := unknown.([]any)
		masks = append(masks, make([]any, len(value))...)
		elements := make([]any, len(value))
		for i, element := range value {
			elements[i] = tree(element, masks[i])
		}
		return elements
	case map[string]any:
		masks, _ := unknown.(map[string]any)
		members := make(attrs.Object, len(value))
		for key, member := range value {
			members[key] = tree(member, masks[key])
		}
		for key, mask := range masks {
			if mask == true {
				members[key] = attrs.Unknown
			}
		}
		return members
	}
	return value
}
