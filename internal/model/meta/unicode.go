package meta

import "golang.org/x/text/unicode/norm"

// composed is text in Unicode's normal form C. Terraform turns every string into that form, in configuration and state
// alike, so "e" with a combining accent on the server can only ever be declared and recorded as "é".
func composed(text string) string { return norm.NFC.String(text) }

// storedKey returns the spelling that a map has for a key, or the key itself if the map lacks it.
func storedKey(entries map[string]string, key string) string {
	if _, ok := entries[key]; ok || norm.NFD.IsNormalString(key) && norm.NFC.IsNormalString(key) {
		return key
	}
	for stored := range entries {
		if composed(stored) == composed(key) {
			return stored
		}
	}
	return key
}
