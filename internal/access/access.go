// Package access holds what the access control systems in the packages below it share: their errors, and the
// three-way comparison that detects a concurrent edit.
package access

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

// ErrUnconfirmed means that the reply to a write was lost, and that reading back did not show the change.
var ErrUnconfirmed = finding.Sentinel(finding.Replan.Remedy(), "the reply was lost and the server does not show the change")

// Conflict returns a conflict for the fields in which the server's value differs from both the prior and the
// planned one, or nil if there are none. The function diff names the fields in which two values differ.
func Conflict[T any](prior, planned, server T, diff func(a, b T) []string) error {
	fromPlan := diff(planned, server)
	fields := slices.DeleteFunc(diff(prior, server), func(field string) bool { return !slices.Contains(fromPlan, field) })
	if len(fields) == 0 {
		return nil
	}
	return catalog.Conflict(fields...)
}

// Set returns the distinct values in order, or nil if there are none. It leaves its argument alone.
func Set(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}

// FoldedSet is Set for names whose case and surrounding space do not count. It returns them in lower case.
func FoldedSet(values []string) []string {
	folded := make([]string, len(values))
	for i, value := range values {
		folded[i] = Fold(value)
	}
	return Set(folded)
}

// Fold returns the stored form of a name whose case and surrounding space do not count.
func Fold(name string) string {
	return strings.ToLower(strings.TrimSpace(name))
}

// Without returns the elements of from that are not in others, in their order.
func Without[T comparable](from, others []T) []T {
	drop := make(map[T]bool, len(others))
	for _, other := range others {
		drop[other] = true
	}
	return slices.DeleteFunc(slices.Clone(from), func(element T) bool { return drop[element] })
}

// CheckFree takes the error of a read, and returns nil if that found nothing under the name that a create is to use.
func CheckFree(what string, readErr error) error {
	if exists, err := driver.Exists(what, readErr); !exists {
		return err
	}
	return fmt.Errorf("%s %w", what, driver.ErrExists)
}
