package tableset_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/tableset"
	"terraform-provider-metastore/internal/test/memory"
)

// asOldState gives a table's entry the text, and the private state, of release 0.1.0.
func (r *runs) asOldState(name, rest string) {
	r.Declare(name, rest)
	entry := r.Declared.Tables[name]
	entry.Private.Lenient = true
	r.State.Tables[name] = entry
	r.Refresh()
}

func TestOldStateStaysEmptyAndKeepsItsTimestamps(t *testing.T) {
	r := newRuns(t)
	r.Declare("right", "(Id int, at timestamp_ntz, s string COLLATE unicode) USING parquet")
	r.Declare("wrong", "(id int, at timestamp, day timestamp) USING parquet PARTITIONED BY (day)")
	r.Apply()
	r.asOldState("right", "(id int, at timestamp, s string) USING parquet")
	r.asOldState("wrong", "(id int, at timestamp_ntz, day timestamp_ntz) USING parquet PARTITIONED BY (day)")
	verdict := r.Judge()
	r.MustHaveFaults(verdict.Errors)
	r.equal("the number of changes", len(verdict.Changes), 0)
	r.Declare("wrong", "(id int, at timestamp_ntz, more int, day timestamp_ntz) USING parquet PARTITIONED BY (day)")
	r.Apply()
	stored := engine.Logical(r.Table("wrong")).Columns
	r.equal("the columns after an edit", stored[1:], []meta.Column{{Name: "at", Type: "timestamp"}, {Name: "more", Type: "int"}})
	r.equal("the right table", engine.Logical(r.Table("right")).Columns[:2], []meta.Column{{Name: "Id", Type: "int"}, {Name: "at", Type: "timestamp_ntz"}})

	r.Declare("plain", "(Id int, at timestamp) USING parquet")
	r.Apply()
	r.asOldState("plain", "(id int, at timestamp) USING parquet")
	r.Declare("plain", "(id int, at timestamp_ntz) USING parquet")
	r.MustHaveFaults(r.Judge().Errors, "column_retyped")
}

func TestAnAdoptionStoresNoMaskAndNoMisprint(t *testing.T) {
	r := newRuns(t)
	table := r.Orders()
	table.Properties["api.token"], table.Properties["pattern"] = "secret", `\d+`
	r.CreateTable(table)
	r.Declared.Adopt = tableset.NewNames("orders")
	const printed = orders + " TBLPROPERTIES ('api.token' = '" + meta.Mask + "', 'pattern' = '%s', 'tier' = 'gold')"
	r.Declare("orders", fmt.Sprintf(printed, `\d+`))
	r.MustHaveFaults(r.Judge().Errors, "without doubling")
	r.Declare("orders", fmt.Sprintf(printed, `\\d+`))
	r.Apply()
	properties := r.Table("orders").Properties
	r.equal("the properties", []string{properties["api.token"], properties["tier"]}, []string{"secret", "gold"})

	r.Declare("copy", fmt.Sprintf(printed, ""))
	r.MustHaveFaults(r.Judge().Errors, "give the real value")
	r.MustHaveFaults(r.TryApply().Faults, "give the real value")
}

func TestATableThatFailsKeepsItsOldVariables(t *testing.T) {
	r := newRuns(t)
	fill := func(columnType string) map[string]string {
		variables := map[string]string{"type": columnType}
		r.Declared.Tables["t"] = tableset.Entry{Key: "t", Text: "CREATE TABLE t (id ${type}) STORED AS ORC", Variables: variables}
		return variables
	}
	fill("int")
	r.Apply()
	fill("bigint")
	r.Apply()
	r.equal("the type", r.Table("t").Columns[0].Type, "bigint")
	narrowed := fill("tinyint")
	r.MustHaveFaults(r.TryApply().Faults, "narrowed")
	r.equal("the text for state", r.State.Tables["t"].TextUnder(narrowed), "CREATE TABLE t (id bigint) STORED AS ORC")
}

func TestASetDeclaresOwners(t *testing.T) {
	for _, line := range []memory.Line{memory.Hive2, memory.Hive4} {
		r := runsOn(t, memory.Options{Line: line})
		r.Declare("orders", orders+"; ALTER TABLE orders SET OWNER USER `ann@x`")
		r.Apply()
		r.AlterTable("orders", func(table *meta.Table) { table.Owner = "bob" })
		r.Refresh()
		r.equal("the drift", strings.HasSuffix(r.State.Tables["orders"].Text, "USER `bob`"), true)
		r.Declare("orders", orders+"; ALTER TABLE orders SET OWNER ROLE sales")
		if line == memory.Hive2 {
			r.MustHaveFaults(r.Judge().Errors, "only users")
			continue
		}
		r.Apply()
		r.equal("the owner", r.Table("orders").OwnerType+" "+r.Table("orders").Owner, "role sales")
	}
}
