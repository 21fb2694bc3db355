package testenv

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
)

// The databases that METASTORE_TEST_DATABASE can put behind a metastore.
const (
	Derby      = "derby"
	PostgreSQL = "postgres"
	MariaDB    = "mariadb"
)

func selectedDatabase() string { return cmp.Or(os.Getenv("METASTORE_TEST_DATABASE"), Derby) }

// NonASCII is text from as far outside ASCII as the selected database stores. Hive's MySQL schema holds only latin1.
func NonASCII() string {
	if selectedDatabase() == MariaDB {
		return "Größe"
	}
	return "注文 ✓"
}

type databaseServer interface {
	MetastoreOptions(context.Context) (MetastoreOptions, error)
	Stop()
}

// createDatabase gives the metastore an empty database of its own, and points the options at it.
func (m *Metastore) createDatabase(ctx context.Context, options *MetastoreOptions) (err error) {
	m.Database = cmp.Or(options.Database, selectedDatabase())
	if options.DerbySQL != "" {
		m.Database = Derby
	}
	var server databaseServer
	switch m.Database {
	case Derby:
		return createDerby(ctx, m.Line, m.Dir, options.DerbySQL)
	case PostgreSQL:
		server, err = StartPostgres(ctx, m.Line)
	case MariaDB:
		server, err = startMariaDB(ctx, m.Line)
	default:
		err = fmt.Errorf("there is no test database %q: use %s, %s or %s", m.Database, Derby, PostgreSQL, MariaDB)
	}
	if err != nil {
		return err
	}
	m.stopDatabase = server.Stop
	connection, err := server.MetastoreOptions(ctx)
	maps.Copy(connection.Config, options.Config)
	options.JDBCURL, options.JDBCDriver, options.Config = connection.JDBCURL, connection.JDBCDriver, connection.Config
	options.ExtraClasspath = append(connection.ExtraClasspath, options.ExtraClasspath...)
	return err
}
