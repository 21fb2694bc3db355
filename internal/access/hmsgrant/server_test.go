//go:build servers

package hmsgrant_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

// watched is the real backend, with each write to roles and grants passed to a function that decides how it ends.
type watched struct {
	*hms.Client
	around func(call string, send func() error) error
}

func (w *watched) Grant(ctx context.Context, rows []meta.Grant) error {
	return w.around(fmt.Sprint("grant ", len(rows)), func() error { return w.Client.Grant(ctx, rows) })
}

func (w *watched) Revoke(ctx context.Context, rows []meta.Grant, onlyOption bool) error {
	return w.around(fmt.Sprint("revoke ", len(rows)), func() error { return w.Client.Revoke(ctx, rows, onlyOption) })
}

func (w *watched) CreateRole(ctx context.Context, name, owner string) error {
	return w.around("create role", func() error { return w.Client.CreateRole(ctx, name, owner) })
}

func (w *watched) DropRole(ctx context.Context, name string) error {
	return w.around("drop role", func() error { return w.Client.DropRole(ctx, name) })
}

func (w *watched) GrantRole(ctx context.Context, member meta.RoleMember) error {
	return w.around("grant role", func() error { return w.Client.GrantRole(ctx, member) })
}

func (w *watched) RevokeRole(ctx context.Context, member meta.RoleMember, onlyOption bool) error {
	return w.around("revoke role", func() error { return w.Client.RevokeRole(ctx, member, onlyOption) })
}

type failer interface {
	Helper()
	Fatal(...any)
}

func must(t failer, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

type fixture struct {
	*hmsgrant.Client
	backend *watched
	// outside is another client of the same metastore.
	outside         *hms.Client
	database, table meta.Name
	calls           []string
}

func setUp(t *testing.T) *fixture {
	t.Helper()
	settings, err := connection.Settings{URIs: []string{testenv.SharedMetastore(t).URI}, User: "deployer"}.Resolve()
	must(t, err)
	outside, err := hms.New(settings)
	must(t, err)
	t.Cleanup(outside.Close)
	name := testenv.UniqueName("grants")
	f := &fixture{outside: outside, backend: &watched{Client: outside}, database: meta.Name{Database: name}, table: meta.NewName(name, "orders")}
	f.endWrites(func(send func() error) error { return send() })
	f.Client, err = hmsgrant.New(catalog.New(f.backend, catalog.Config{User: settings.User}))
	must(t, err, outside.CreateDatabase(t.Context(), &meta.Database{Name: name}), outside.CreateTable(t.Context(), &meta.Table{
		Database: name, Name: "orders", Type: meta.ExternalTable, Properties: map[string]string{"EXTERNAL": "TRUE"},
		Columns: []meta.Column{{Name: "id", Type: "bigint"}},
	}))
	t.Cleanup(func() { must(t, outside.DropDatabase(context.Background(), name, true)) })
	return f
}

// endWrites starts a new record of calls, and lets end carry out each.
func (f *fixture) endWrites(end func(send func() error) error) {
	f.calls = nil
	f.backend.around = func(call string, send func() error) error {
		f.calls = append(f.calls, call)
		return end(send)
	}
}

func (f *fixture) held(t failer, object meta.Name) hmsgrant.Rights {
	t.Helper()
	rows, err := f.Rows(context.Background(), object)
	must(t, err)
	return hmsgrant.Held(rows)
}

func (f *fixture) expectCalls(t *testing.T, want ...string) {
	t.Helper()
	if !slices.Equal(f.calls, want) {
		t.Errorf("calls %q, want %q", f.calls, want)
	}
	f.calls = nil
}

func rights(principal meta.Principal, privileges ...string) hmsgrant.Rights {
	return hmsgrant.RightsOf(hmsgrant.Statement{Principal: principal, Privileges: privileges})
}

func TestAnyRowsBecomeAnyRightsAndNoStepGivesMore(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	rapid.Check(t, func(t *rapid.T) {
		object, columns := f.database, []string{""}
		if rapid.Bool().Draw(t, "on table") {
			object, columns = f.table, []string{"", "id"}
		}
		f.endWrites(func(send func() error) error { return send() })
		must(t, f.Replace(ctx, object, nil, hmsgrant.Rights{}))
		for i := range rapid.IntRange(0, 4).Draw(t, "rows") {
			must(t, f.outside.Grant(ctx, []meta.Grant{{
				Object: object, Principal: ann, Column: rapid.SampledFrom(columns).Draw(t, "column"),
				Privilege:   rapid.SampledFrom([]string{"SELECT", "select", "INSERT", "All"}).Draw(t, "spelling"),
				GrantOption: rapid.Bool().Draw(t, "option"), Grantor: meta.Principal{Type: "user", Name: []string{"deployer", "a", "b", "c"}[i]},
			}}))
		}
		before, want := f.held(t, object), rightsOn(columns...).Draw(t, "want")
		failAt := rapid.IntRange(0, 4).Draw(t, "failing call")
		f.endWrites(func(send func() error) error {
			if len(f.calls) == failAt {
				return driver.ErrRefused
			}
			err := send()
			if excess := f.held(t, object).Beyond(before).Beyond(want); len(excess) > 0 {
				t.Fatalf("after %q: %v", f.calls, excess.Lines())
			}
			return err
		})
		err := f.Replace(ctx, object, before, want)
		if failAt > 0 && len(f.calls) >= failAt {
			want, err = before, nil
		}
		if got := f.held(t, object); err != nil || !maps.Equal(got, want) {
			t.Fatalf("after %q: %v, want %v: %v", f.calls, got.Lines(), want.Lines(), err)
		}
	})
}

func TestOnlyTheDifferenceIsWritten(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	must(t, f.outside.Grant(ctx, []meta.Grant{{Object: f.table, Principal: ann, Privilege: "select", Grantor: bob}}))
	must(t, f.Adjust(ctx, f.table, nil, rights(ann, "SELECT")))
	f.expectCalls(t)

	both := hmsgrant.RightsOf(hmsgrant.Statement{Principal: ann, Privileges: []string{"SELECT"}}, hmsgrant.Statement{Principal: bob, Privileges: []string{"SELECT"}})
	must(t, f.Replace(ctx, f.table, rights(ann, "SELECT"), both))
	f.expectCalls(t, "grant 1")

	must(t, f.Adjust(ctx, f.table, rights(bob, "SELECT"), rights(bob, "INSERT", "UPDATE")))
	f.expectCalls(t, "grant 2", "revoke 1")

	err := f.Replace(ctx, f.table, both, rights(ann, "SELECT"))
	if conflict, ok := errors.AsType[*catalog.ConflictError](err); !ok || !strings.Contains(conflict.Error(), "INSERT to user Bob") {
		t.Errorf("stale plan: %v", err)
	}
	f.expectCalls(t)

	rows, err := f.RowsOf(ctx, bob)
	must(t, err)
	rows = slices.DeleteFunc(rows, func(row meta.Grant) bool { return row.Object != f.table })
	hasAuthorizers := testenv.SelectedLine() != "2.3"
	if len(rows) != 2 || rows[0].Privilege != strings.ToUpper(rows[0].Privilege) || rows[0].Grantor.Name != "deployer" || (rows[0].Authorizer == "SQL") != hasAuthorizers {
		t.Errorf("not written as Hive does: %+v", rows)
	}
}

func TestWhatTheServerWouldAcceptInSilenceIsRefused(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	absent := meta.NewName(f.database.Database, "absent")
	if err := f.Adjust(ctx, absent, nil, rights(ann, "SELECT")); !errors.Is(err, driver.ErrNotFound) {
		t.Errorf("missing table: %v", err)
	}
	must(t, f.Adjust(ctx, absent, rights(ann, "SELECT"), nil))
	onColumn := hmsgrant.RightsOf(hmsgrant.Statement{Principal: ann, Columns: []string{"nope"}, Privileges: []string{"SELECT"}})
	for message, want := range map[string]hmsgrant.Rights{"no column nope": onColumn, "no role nobody": rights(hmsgrant.NewPrincipal("role", "nobody"), "SELECT")} {
		if err := f.Adjust(ctx, f.table, nil, want); err == nil || !strings.Contains(err.Error(), message) {
			t.Errorf("%s: %v", message, err)
		}
	}
	f.expectCalls(t)
	for _, object := range []meta.Name{absent, {Database: "no_such_database"}} {
		if _, err := f.HeldAt(ctx, object, nil); !errors.Is(err, driver.ErrNotFound) {
			t.Errorf("reading %s: %v", object, err)
		}
	}
}

func TestEveryWriteSurvivesALostReply(t *testing.T) {
	f, ctx := setUp(t), t.Context()
	f.endWrites(func(send func() error) error {
		must(t, send())
		return driver.ErrReplyLost
	})
	role := testenv.UniqueName("role")
	member := meta.RoleMember{Role: role, Principal: ann}
	admin := meta.RoleMember{Role: role, Principal: ann, AdminOption: true}
	granted := rights(hmsgrant.NewPrincipal("role", role), "SELECT")
	must(t, f.CreateRole(ctx, role), f.AddMember(ctx, member), f.SetAdminOption(ctx, admin), f.Adjust(ctx, f.table, nil, granted))
	f.expectCalls(t, "create role", "grant role", "revoke role", "grant role", "grant 1")

	if stored, err := f.Member(ctx, role, ann); err != nil || !stored.AdminOption {
		t.Errorf("stored %+v, %v", stored, err)
	}
	if err := errors.Join(f.CreateRole(ctx, role), f.AddMember(ctx, member)); !errors.Is(err, driver.ErrExists) {
		t.Errorf("creating again: %v", err)
	}
	if err := f.DropRole(ctx, role, false); !errors.Is(err, hmsgrant.ErrRoleInUse) || !strings.Contains(err.Error(), "privileges on "+f.table.String()+", the member user ann") {
		t.Errorf("dropping a role in use: %v", err)
	}

	must(t, f.SetAdminOption(ctx, member), f.RemoveMember(ctx, member), f.Adjust(ctx, f.table, granted, nil), f.DropRole(ctx, role, false))
	must(t, f.RemoveMember(ctx, member), f.Adjust(ctx, f.table, granted, nil), f.DropRole(ctx, role, false))
	f.expectCalls(t, "revoke role", "revoke role", "revoke 1", "drop role")
}
