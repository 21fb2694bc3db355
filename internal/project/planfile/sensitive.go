package planfile

import (
	"cmp"
	"slices"
	"strings"
)

// Withheld stands in a report for a value that the plan marks as sensitive.
const Withheld = "(sensitive)"

// Sensitive reports whether some of the value at the path is sensitive, before or after the apply.
func (r *Resource) Sensitive(path ...string) bool {
	return slices.ContainsFunc(r.sensitiveMasks, func(mask any) bool { return marks(mask, path) })
}

func marks(mask any, path []string) bool {
	switch mask := mask.(type) {
	case map[string]any:
		if len(path) > 0 {
			return marks(mask[path[0]], path[1:])
		}
		for _, inner := range mask {
			if marks(inner, nil) {
				return true
			}
		}
	case []any:
		return slices.ContainsFunc(mask, func(inner any) bool { return marks(inner, path) })
	}
	return mask == true
}

// shortestSecret keeps a sensitive "1" or "id" from blanking out parts of every line. Such values are withheld by
// their place in the plan, as all others are.
const shortestSecret = 4

// collectSecrets adds each string of the value that the mask marks.
func collectSecrets(value, mask any, secrets map[string]bool) {
	switch value := value.(type) {
	case string:
		if mask == true && len(strings.TrimSpace(value)) >= shortestSecret {
			secrets[value] = true
		}
	case map[string]any:
		masks, _ := mask.(map[string]any)
		for key, inner := range value {
			if mask == true {
				collectSecrets(inner, true, secrets)
			} else if masks[key] != nil {
				collectSecrets(inner, masks[key], secrets)
			}
		}
	case []any:
		masks, _ := mask.([]any)
		for i, inner := range value {
			if mask == true {
				collectSecrets(inner, true, secrets)
			} else if i < len(masks) {
				collectSecrets(inner, masks[i], secrets)
			}
		}
	}
}

func longestFirst(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }

// hidesKeys reports whether a set's map of statements is sensitive as a whole, and so are the names in it.
func hidesKeys(mask any) bool {
	attributes, _ := mask.(map[string]any)
	return mask == true || attributes["tables"] == true || attributes["views"] == true
}

// SensitiveEntry reports whether a set's statement is sensitive, or may be filled with a value that is.
func (r *Resource) SensitiveEntry(attribute, key, text string) bool {
	if r.Sensitive("variables") && strings.Contains(text, "${") {
		return true
	}
	return slices.ContainsFunc(r.sensitiveMasks, func(mask any) bool {
		attributes, _ := mask.(map[string]any)
		entries, _ := attributes[attribute].(map[string]any)
		if entries[key] == true {
			return true
		}
		for spelled, inner := range entries {
			if inner == true && strings.EqualFold(spelled, key) {
				return true
			}
		}
		return mask == true || attributes[attribute] == true
	})
}
