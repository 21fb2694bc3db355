//go:build servers

package glue_test

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/gluetest"
)

func TestThrottlingIsWaitedOut(t *testing.T) {
	l := newLake(t)
	l.Reset(func(call gluetest.Call) gluetest.Fault {
		// More than the tries that a fault gets.
		if call.Operation == "UpdateTable" && call.Number <= 5 || call.Number == 1 {
			return gluetest.Fault{Code: gluetest.Throttled}
		}
		return gluetest.Fault{}
	})
	l.must(l.update("orders", setTier))
	l.must(l.addDays(2))
	l.equal("the version", l.stored("orders")["VersionId"], "2")
	l.equal("the partitions", l.columnCounts(), map[int]int{1: 2})
}

func TestEndlessThrottlingEndsWithTheTimeout(t *testing.T) {
	l := newLake(t)
	l.settings.Timeout = 3 * time.Second
	l.on("GetTable", always, gluetest.Fault{Code: gluetest.Throttled})
	_, err := l.client().Table(t.Context(), l.orders())
	l.says(err, "ThrottlingException", "kept throttling")
	l.equal("it passes for a refusal of the table", errors.Is(err, driver.ErrRefused), false)
}

func TestAFailedReadIsNeverADeletion(t *testing.T) {
	for name, c := range map[string]struct {
		fault   gluetest.Fault
		says    string
		calls   int
		refusal bool
	}{
		"denied":       {gluetest.Fault{Code: gluetest.Denied}, "IAM must allow", 1, true},
		"expired":      {gluetest.Fault{Code: "ExpiredTokenException"}, "Renew or correct the AWS credentials", 1, false},
		"broken":       {gluetest.Fault{Code: gluetest.InternalFailure}, "InternalServiceException", 4, false},
		"disconnected": {gluetest.Fault{LoseReply: true}, "no usable reply", 4, false},
	} {
		t.Run(name, func(t *testing.T) {
			l := newLake(t)
			l.on("GetTable", always, c.fault)
			_, err := l.client().Table(t.Context(), l.orders())
			l.says(err, c.says)
			l.equal("calls", len(l.Calls("GetTable")), c.calls)
			l.equal("it concerns the table alone", errors.Is(err, driver.ErrRefused), c.refusal)

			l.on("GetUserDefinedFunctions", always, c.fault)
			l.says(l.backend().DropDatabase(t.Context(), l.db, false), "was not dropped")
			l.equal("drops", len(l.Calls("Delete")), 0)
		})
	}
}

func TestAnEndpointThatIsNotGlue(t *testing.T) {
	l := newLake(t)
	for says, handler := range map[string]http.HandlerFunc{
		"GetTable":        http.NotFound,
		"holds no result": func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte("{}")) },
	} {
		server := httptest.NewServer(handler)
		l.settings.Glue.Endpoint = server.URL
		_, err := l.client().Table(t.Context(), l.orders())
		l.says(err, says)
		server.Close()
	}
	err := l.backend().DropTable(t.Context(), l.orders(), false)
	l.says(err, "DeleteTable was not sent", "endpoint")
	l.equal("it passes for a lost reply", errors.Is(err, driver.ErrReplyLost), false)
}

func TestNoWriteIsSentTwice(t *testing.T) {
	writes := map[string]func(*lake) error{
		"UpdateTable":          func(l *lake) error { return l.update("orders", setTier) },
		"BatchCreatePartition": func(l *lake) error { return l.addDays(3) },
		"DeleteTable":          func(l *lake) error { return l.client().DropTable(l.t.Context(), l.orders(), catalog.DropOptions{}) },
		"DeleteDatabase":       func(l *lake) error { return l.client().DropDatabase(l.t.Context(), l.db, true, meta.PrivateState{}) },
		"CreateTable": func(l *lake) error {
			_, err := l.client().CreateTable(l.t.Context(), l.spec("lines"))
			return err
		},
		"CreateUserDefinedFunction": func(l *lake) error {
			_, err := l.client().CreateFunction(l.t.Context(), meta.FunctionSpec{Database: l.db, Name: "f", ClassName: "a.B"})
			return err
		},
	}
	for operation, write := range writes {
		t.Run(operation, func(t *testing.T) {
			l := newLake(t)
			for _, fault := range []gluetest.Fault{{LoseRequest: true}, {Code: gluetest.InternalFailure}, {LoseReply: true}} {
				l.on(operation, 1, fault)
				if err := write(l); fault.LoseReply {
					l.must(err)
				} else {
					l.says(err, "may still be running")
				}
				l.equal("calls", len(l.Calls(operation)), 1)
			}
		})
	}
}

func TestAnUpdateStartsOverWhenAnotherLandsFirst(t *testing.T) {
	l := newLake(t)
	other := gluetest.Start(t)
	l.Reset(func(call gluetest.Call) gluetest.Fault {
		if call.Operation == "UpdateTable" && call.Number == 1 {
			rival := &lake{t: t, db: l.db, settings: gluetest.Settings(t, other.URL)}
			if err := rival.update("orders", func(spec *meta.TableSpec) { spec.Comment = new("Theirs") }); err != nil {
				t.Error(err)
			}
		}
		return gluetest.Fault{}
	})
	l.must(l.update("orders", setTier))
	table, updates := l.stored("orders"), l.Calls("UpdateTable")
	l.equal("both changes", []any{table.At("Parameters", "comment"), table.At("Parameters", "tier")}, []any{"Theirs", "gold"})
	l.equal("the versions sent", []any{updates[0].Request["VersionId"], updates[1].Request["VersionId"]}, []any{"1", "2"})
}

func TestADatabaseThatFillsAfterTheCheckStays(t *testing.T) {
	l := newLake(t)
	l.must(l.backend().DropTable(t.Context(), l.orders(), false))
	l.Reset(func(call gluetest.Call) gluetest.Fault {
		if call.Operation == "GetUserDefinedFunctions" && call.Number == 1 {
			gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "late"}}`, l.db)
		}
		return gluetest.Fault{}
	})
	l.says(l.client().DropDatabase(t.Context(), l.db, false, meta.PrivateState{}), "Glue would drop late with it")
	l.equal("the table", l.stored("late")["Name"], "late")
}
