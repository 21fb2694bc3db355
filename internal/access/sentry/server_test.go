//go:build access

package sentry_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// aroundWrites passes each call that changes something to a function, which decides whether to send it.
type aroundWrites struct {
	thriftconn.Caller
	around func(method string, send func() error) error
}

func (a aroundWrites) Call(ctx context.Context, method string, args, result any) error {
	send := func() error { return a.Caller.Call(ctx, method, args, result) }
	if strings.HasPrefix(method, "list_") {
		return send()
	}
	return a.around(method, send)
}

func drawRole(t *rapid.T, name string) sentry.Role {
	objects := []sentry.Object{
		{}, {URI: "hdfs://lake/Raw"}, {Database: "Shop"}, {Database: "shop", Table: "orders"}, {Database: "shop", Table: "orders", Column: "id"},
	}
	privilege := rapid.Custom(func(t *rapid.T) sentry.Privilege {
		p := sentry.Privilege{
			Object:      rapid.SampledFrom(objects).Draw(t, "object"),
			Action:      rapid.SampledFrom([]string{"ALL", "*", "select", "insert", "create", "drop", "lock"}).Draw(t, "action"),
			GrantOption: rapid.IntRange(0, 3).Draw(t, "option") == 3,
		}
		p.Server = sentry.DefaultServer
		return p
	}).Filter(func(p sentry.Privilege) bool {
		var problems finding.List
		p.Check(&problems, nil)
		return len(problems) == 0
	})
	return sentry.Role{
		Name: name, Groups: rapid.SliceOfN(rapid.SampledFrom([]string{"bi", "Ops"}), 0, 2).Draw(t, "groups"),
		Privileges: rapid.SliceOfN(privilege, 0, 5).Draw(t, "privileges"),
	}
}

func gives(role sentry.Role, group string, p sentry.Privilege) bool {
	return slices.Contains(role.Groups, group) && slices.ContainsFunc(sentry.Canonical(role.Privileges), func(held sentry.Privilege) bool {
		return held.Object == p.Object && (held.Action == p.Action || held.Action == sentry.All) && (held.GrantOption || !p.GrantOption)
	})
}

func TestSentry(t *testing.T) {
	pool, err := thriftconn.NewPool(thriftconn.Config{URIs: []string{testenv.StartSentry(t, nil)}, Service: sentry.Service})
	if err != nil {
		t.Fatal(err)
	}
	defer pool.Close()
	ctx, client := t.Context(), sentry.New(pool, testenv.SentryAdmin)
	orders := sentry.Privilege{Object: sentry.Object{Server: sentry.DefaultServer, Database: "shop", Table: "orders"}, Action: sentry.Select}

	t.Run("any role becomes any other, and no step gives more than either", func(t *testing.T) {
		rapid.Check(t, func(t *rapid.T) {
			from := drawRole(t, testenv.UniqueName("Role"))
			to := drawRole(t, from.Name)
			if err := client.Create(ctx, from); err != nil {
				t.Fatal(err)
			}
			defer func() { _ = client.Drop(ctx, from.Name) }()
			watched := sentry.New(aroundWrites{pool, func(method string, send func() error) error {
				err := send()
				now, _ := client.Role(ctx, from.Name)
				for _, group := range now.Groups {
					for _, p := range now.Privileges {
						if !gives(from, group, p) && !gives(to, group, p) {
							t.Fatalf("after %s, %s has %s", method, group, p)
						}
					}
				}
				return err
			}}, testenv.SentryAdmin)
			if err := watched.Update(ctx, from, to); err != nil {
				t.Fatal(err)
			}
			if now, err := client.Role(ctx, from.Name); err != nil || now.Diff(to) != nil {
				t.Fatalf("got %+v, %v", now, err)
			}
		})
	})

	t.Run("lost replies", func(t *testing.T) {
		var sent []string
		lossy := sentry.New(aroundWrites{pool, func(method string, send func() error) error {
			sent = append(sent, method)
			return errors.Join(send(), thriftconn.ErrReplyLost)
		}}, testenv.SentryAdmin)
		role := sentry.Role{Name: "lossy", Groups: []string{"bi"}, Privileges: []sentry.Privilege{orders}}
		if err := errors.Join(lossy.Create(ctx, role), lossy.Update(ctx, role, sentry.Role{Name: role.Name}), lossy.Drop(ctx, role.Name)); err != nil {
			t.Fatal(err)
		}
		if len(sent) != 6 || len(access.Set(sent)) != 6 {
			t.Errorf("sent %v", sent)
		}
	})

	t.Run("a failed create leaves nothing", func(t *testing.T) {
		failing := sentry.New(aroundWrites{pool, func(method string, send func() error) error {
			if method == "alter_sentry_role_add_groups" {
				return fmt.Errorf("%s: %w", method, thriftconn.ErrNotSent)
			}
			return send()
		}}, testenv.SentryAdmin)
		err := failing.Create(ctx, sentry.Role{Name: "half", Groups: []string{"bi"}})
		if _, readErr := client.Role(ctx, "half"); !errors.Is(err, thriftconn.ErrNotSent) || !errors.Is(readErr, driver.ErrNotFound) {
			t.Errorf("got %v, then %v", err, readErr)
		}
	})

	t.Run("clashes, denials and the site", func(t *testing.T) {
		role := sentry.Role{Name: "taken", Groups: []string{"bi"}, Privileges: []sentry.Privilege{orders}}
		if err := client.Create(ctx, role); err != nil {
			t.Fatal(err)
		}
		if err := client.Create(ctx, sentry.Role{Name: "TAKEN"}); !errors.Is(err, driver.ErrExists) {
			t.Errorf("second create: %v", err)
		}
		stale := sentry.Role{Name: "taken", Groups: role.Groups}
		if conflict, ok := errors.AsType[*catalog.ConflictError](client.Update(ctx, stale, stale)); !ok || !slices.Equal(conflict.Fields, []string{"privilege"}) {
			t.Errorf("stale update: %v", conflict)
		}
		if _, err := sentry.New(pool, "ann").Role(ctx, "taken"); err == nil || errors.Is(err, driver.ErrNotFound) || !strings.Contains(err.Error(), "admin.group") {
			t.Errorf("denial: %v", err)
		}
		if site, err := client.Site(ctx); err != nil || len(site) != 1 || site[0].Diff(role) != nil {
			t.Errorf("site: %+v, %v", site, err)
		}
	})
}
