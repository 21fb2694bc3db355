//go:build servers

package glue_test

import (
	"errors"
	"strconv"
	"testing"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/gluetest"
)

// failing fails the partition with one value.
func failing(value, code string) gluetest.Fault {
	return gluetest.Fault{Items: func(item string) string {
		if item == value {
			return code
		}
		return ""
	}}
}

func TestAFailedItemUndoesTheCreate(t *testing.T) {
	for _, code := range []string{"InvalidInputException", gluetest.InternalFailure} {
		t.Run(code, func(t *testing.T) {
			l := newLake(t)
			// By name, dt=99 is in the second batch.
			l.on("BatchCreatePartition", always, failing("99", code))
			l.says(l.addDays(130), "dt=99", code)
			l.equal("the partitions", l.columnCounts(), map[int]int{})
		})
	}
}

func TestAPartlyLostBatchIsReported(t *testing.T) {
	l := newLake(t)
	fault := failing("1", gluetest.InternalFailure)
	fault.LoseReply = true
	l.on("BatchCreatePartition", 1, fault)
	err := l.addDays(3)
	l.says(err, "Of the 3 partitions in that batch, 2 exist now")
	l.equal("it says that some are left", errors.Is(err, catalog.ErrLeftBehind), true)
}

func TestOnlyThrottledItemsAreSentAgain(t *testing.T) {
	l := newLake(t)
	l.on("BatchCreatePartition", 2, failing("1", gluetest.Throttled))
	l.must(l.addDays(3))
	l.equal("the partitions", l.columnCounts(), map[int]int{1: 3})
	l.equal("items in the last call", len(l.Calls("BatchCreatePartition")[2].Request["PartitionInputList"].([]any)), 1)
}

func TestUnprocessedKeysAreAskedForAgain(t *testing.T) {
	l := newLake(t)
	l.must(l.addDays(3))
	l.on("BatchGetPartition", 3, failing("1", "unprocessed"))
	found, err := l.client().Partitions(t.Context(), l.orders(), []string{"dt=0", "dt=1", "dt=2", "dt=absent"})
	l.must(err)
	l.equal("the partitions found", len(found), 3)
}

func TestAFailedItemFailsAMoveOrADrop(t *testing.T) {
	l := newLake(t)
	l.must(l.addDays(30))
	moved := days(30)
	moved["dt=1"], moved["dt=2"] = "s3://cold/1", "s3://cold/2"
	l.on("BatchUpdatePartition", always, failing("2", gluetest.Denied))
	_, err := l.client().UpdatePartitions(t.Context(), l.orders(), catalog.PartitionChange{Table: l.orders(), Prior: days(30), Planned: moved, Allowed: evolve.AllowIf(true)})
	l.says(err, "only 1 of 2", "dt=2", gluetest.Denied)

	l.on("BatchDeletePartition", always, failing("9", gluetest.Denied))
	l.says(l.client().DropPartitions(t.Context(), catalog.PartitionChange{Table: l.orders(), Prior: days(30), Force: true}), "only 29 of 30", "dt=9")
	l.equal("the partitions", l.columnCounts(), map[int]int{1: 1})
}

func TestAFailedCascadePutsTheTableBack(t *testing.T) {
	l := newLake(t)
	l.must(l.addDays(90))
	l.on("BatchUpdatePartition", always, failing("9", gluetest.Denied))
	l.says(l.update("orders", addColumn), "dt=9", "put back as it was")
	l.equal("the table's second column", l.stored("orders").At("StorageDescriptor", "Columns", 1), nil)

	// The same plan applies again, even through a lost reply, and passes over a partition that was dropped meanwhile.
	l.Reset(func(call gluetest.Call) gluetest.Fault {
		if call.Operation == "BatchUpdatePartition" && call.Number == 3 {
			gluetest.Moto(t, "DeletePartition", `{"DatabaseName": %q, "TableName": "orders", "PartitionValues": ["9"]}`, l.db)
		}
		return gluetest.Fault{LoseReply: call.Operation == "UpdateTable"}
	})
	l.must(l.update("orders", addColumn))
	l.equal("the partitions", l.columnCounts(), map[int]int{2: 89})
}

func TestListsOfSeveralPages(t *testing.T) {
	l := newLake(t)
	for i := range 45 {
		name := "n" + strconv.Itoa(i)
		l.must(l.backend().CreateFunction(t.Context(), &meta.Function{Database: l.db, Name: name, ClassName: "a.B"}))
		gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q}}`, l.db+name)
	}
	functions, err := l.client().FunctionNames(t.Context(), l.db)
	l.must(err)
	databases, err := l.client().MatchDatabases(t.Context(), []string{l.db + "n*"})
	l.must(err)
	l.equal("functions and databases", []int{len(functions), len(databases)}, []int{45, 45})
}
