// Package acctest is what acceptance tests share: a real metastore, the provider under a real Terraform, and a second
// client that plays everyone else.
package acctest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/backend/hms"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

// User is who the provider and the outside client act as.
const User = "tester"

// Lake is one test's corner of a metastore: every database whose name starts with DB.
type Lake struct {
	Server *testenv.Metastore
	// DB is a unique database name. The database does not exist until the test creates it.
	DB string
	// Outside calls the server directly, with no cache and no lock.
	Outside *hms.Client
	// URI is where the provider connects. A test may point it at a proxy.
	URI string
	// Settings is more text for the provider block.
	Settings string

	t testing.TB
}

// New uses the shared metastore of the selected line.
func New(t testing.TB) *Lake {
	t.Helper()
	return On(t, testenv.SharedMetastore(t))
}

// On uses the given metastore. The lake's databases are dropped when the test ends.
func On(t testing.TB, server *testenv.Metastore) *Lake {
	t.Helper()
	lake := &Lake{Server: server, DB: testenv.UniqueName("shop"), URI: server.URI, t: t}
	var err error
	lake.Outside, err = hms.New(Settings(t, server.URI))
	lake.Must(err)
	t.Cleanup(func() {
		defer lake.Outside.Close()
		ctx := context.WithoutCancel(t.Context())
		// Tidying up is no part of any test, and the server may be gone.
		names, _ := lake.Outside.DatabaseNames(ctx)
		for _, name := range names {
			if strings.HasPrefix(name, lake.DB) {
				_ = lake.Outside.DropDatabase(ctx, name, true)
			}
		}
	})
	return lake
}

// Settings are resolved connection settings for User.
func Settings(t testing.TB, uri string) connection.Settings {
	t.Helper()
	settings, err := connection.Settings{URIs: []string{uri}, User: User}.Resolve()
	if err != nil {
		t.Fatal(err)
	}
	return settings
}

// Must ends the test on an error.
func (l *Lake) Must(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

// Expand replaces $db with the lake's database name.
func (l *Lake) Expand(text string) string { return strings.ReplaceAll(text, "$db", l.DB) }

// Config is a whole configuration: the provider block, and the parts with $db expanded.
func (l *Lake) Config(parts ...string) string {
	provider := fmt.Sprintf("provider \"metastore\" {\n  uris = [%q]\n  user = %q\n%s\n}\n", l.URI, User, l.Settings)
	return provider + l.Expand(strings.Join(parts, "\n"))
}

// Name is the name of an object in the lake's database.
func (l *Lake) Name(object string) meta.Name { return meta.NewName(l.DB, object) }

// WithDatabase creates the lake's database from outside.
func (l *Lake) WithDatabase() *Lake {
	l.t.Helper()
	l.Must(l.Outside.CreateDatabase(l.t.Context(), meta.DatabaseSpec{Name: l.DB}.New(User)))
	return l
}

// Database reads the lake's database from the server.
func (l *Lake) Database() *meta.Database {
	l.t.Helper()
	database, err := l.Outside.Database(l.t.Context(), l.DB)
	l.Must(err)
	return database
}

// AlterDatabase changes the lake's database from outside.
func (l *Lake) AlterDatabase(edit func(*meta.Database)) {
	l.t.Helper()
	database := l.Database()
	edit(database)
	l.Must(l.Outside.AlterDatabase(l.t.Context(), database))
}

// Orders is the external Parquet table orders (id bigint, note string), partitioned by dt string.
func (l *Lake) Orders() *meta.Table {
	return meta.TableSpec{
		Database: l.DB, Name: "orders",
		Columns:       []meta.ColumnSpec{{Name: "id", Type: "bigint"}, {Name: "note", Type: "string"}},
		PartitionKeys: []meta.ColumnSpec{{Name: "dt", Type: "string"}},
	}.New(User)
}

// CreateTable creates a table from outside.
func (l *Lake) CreateTable(table *meta.Table) {
	l.t.Helper()
	l.Must(l.Outside.CreateTable(l.t.Context(), table))
}

// Table reads a table or view of the lake's database as the server stores it.
func (l *Lake) Table(name string) *meta.Table {
	l.t.Helper()
	table, err := l.Outside.Table(l.t.Context(), l.Name(name))
	l.Must(err)
	return table
}

// HasTable reports whether the server has the table or view.
func (l *Lake) HasTable(name string) bool {
	l.t.Helper()
	found, err := driver.Exists(l.Outside.Table(l.t.Context(), l.Name(name)))
	l.Must(err)
	return found
}

// AlterTable changes a table or view from outside.
func (l *Lake) AlterTable(name string, edit func(*meta.Table)) {
	l.t.Helper()
	before := l.Table(name)
	after := before.Clone()
	edit(after)
	l.Must(l.Outside.AlterTable(l.t.Context(), before, after, driver.AlterOptions{}))
}

// PutFile writes a file into a table's folder, and returns a function that reports whether it is still there.
func (l *Lake) PutFile(table string) (survives func() bool) {
	l.t.Helper()
	path := filepath.Join(strings.TrimPrefix(l.Table(table).Location, "file:"), "part-0")
	l.Must(os.WriteFile(path, []byte("rows"), 0o600))
	return func() bool {
		_, err := os.Stat(path)
		return !errors.Is(err, os.ErrNotExist)
	}
}

// Locks lists the locks on the lake's databases.
func (l *Lake) Locks() []driver.Lock {
	l.t.Helper()
	locks, err := l.Outside.Locks(l.t.Context())
	l.Must(err)
	return slices.DeleteFunc(locks, func(lock driver.Lock) bool { return !strings.HasPrefix(lock.Name.Database, l.DB) })
}
