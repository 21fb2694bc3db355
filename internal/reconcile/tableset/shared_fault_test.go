package tableset_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"terraform-provider-metastore/internal/catalog/lock"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/reconcile/tableset"
)

func TestFaultsWithOneCauseAreToldOnce(t *testing.T) {
	refusal := finding.Finding{Code: "column_dropped", Message: "Column note is dropped."}
	var faults []tableset.Fault
	for table, err := range []error{
		errors.New("odd"), refusal, refusal,
		fmt.Errorf("lock 7: %w", lock.ErrBusy), fmt.Errorf("lock 8: %w", lock.ErrBusy),
		errors.New("connection refused"), errors.New("connection refused"), context.Canceled,
	} {
		faults = append(faults, tableset.Fault{Table: fmt.Sprint(table), Err: err})
	}
	own, shared := tableset.GroupFaults(faults)
	var groups []string
	for _, fault := range own {
		groups = append(groups, fault.Table)
	}
	for _, fault := range shared {
		groups = append(groups, fmt.Sprint(fault.Tables))
	}
	if got, want := fmt.Sprint(groups), "[0 1 2 [3 4] [5 6] [7]]"; got != want {
		t.Errorf("the groups are %s, want %s", got, want)
	}
}
