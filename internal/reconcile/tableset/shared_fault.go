package tableset

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/finding"
)

// SharedFault is one cause that kept several tables from being written.
type SharedFault struct {
	// Tables are keys, in order.
	Tables []string
	// Err is the error of the first.
	Err error
}

// sharedCauses have errors that differ only in details, such as the number of a lock.
var sharedCauses = []error{context.Canceled, lock.ErrBusy, catalog.ErrServerDown, driver.ErrExists}

// GroupFaults separates the faults that are about one table from those that merely hit it, such as an interrupt or an outage.
func GroupFaults(faults []Fault) (own []Fault, shared []SharedFault) {
	keys := make([]string, len(faults))
	counts := map[string]int{}
	for i, fault := range faults {
		keys[i] = causeOf(fault)
		counts[keys[i]]++
	}
	positions := map[string]int{}
	for i, fault := range faults {
		if counts[keys[i]] == 1 && !errors.Is(fault, context.Canceled) && !errors.Is(fault, lock.ErrBusy) {
			own = append(own, fault)
			continue
		}
		position, seen := positions[keys[i]]
		if !seen {
			position, positions[keys[i]] = len(shared), len(shared)
			shared = append(shared, SharedFault{Err: fault.Err})
		}
		shared[position].Tables = append(shared[position].Tables, fault.Table)
	}
	for _, group := range shared {
		slices.Sort(group.Tables)
	}
	return own, shared
}

// causeOf is the same for faults that can be told as one. A refusal with a code never is, since its remedy names the table.
func causeOf(fault Fault) string {
	if f, _ := errors.AsType[finding.Finding](fault.Err); f.Code != "" {
		return fault.Error()
	}
	for _, cause := range sharedCauses {
		if errors.Is(fault, cause) {
			return cause.Error()
		}
	}
	return fault.Err.Error()
}
