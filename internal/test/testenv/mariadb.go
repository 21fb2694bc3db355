package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
)

// mariaDB is a running server whose database "metastore" has Hive's stock MySQL schema, with its latin1 columns.
type mariaDB struct {
	dir, port string
	process   *Process
}

func startMariaDB(ctx context.Context, line string) (db *mariaDB, err error) {
	db = &mariaDB{}
	if db.dir, err = os.MkdirTemp("", "mariadb-"); err != nil {
		return nil, err
	}
	if err := db.start(ctx, line); err != nil {
		db.Stop()
		return nil, fmt.Errorf("starting MariaDB: %w", err)
	}
	return db, nil
}

// mariadbd finds the server, which conda-forge does not have. Debian keeps it outside an ordinary user's path.
func mariadbd() (string, error) {
	for _, name := range []string{"mariadbd", "/usr/sbin/mariadbd"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", fmt.Errorf(`install it with "apt-get install mariadb-server-core mariadb-client-core" or "brew install mariadb": %w`,
		exec.ErrNotFound)
}

func (db *mariaDB) start(ctx context.Context, line string) error {
	program, err := mariadbd()
	if err != nil {
		return err
	}
	scripts, err := SchemaScripts(ctx, line, "mysql")
	if err != nil {
		return err
	}
	port, err := FreePort()
	if err != nil {
		return err
	}
	db.port = strconv.Itoa(port)
	me, err := user.Current()
	if err != nil {
		return err
	}
	common := []string{"--no-defaults", "--datadir=" + filepath.Join(db.dir, "data"), "--user=" + me.Username}
	install := exec.CommandContext(ctx, "mariadb-install-db", append(common, "--auth-root-authentication-method=normal")...)
	if err := runQuietly(install); err != nil {
		return err
	}
	cmd := exec.Command(program, append(common, "--bind-address="+loopback, "--port="+db.port, "--socket="+filepath.Join(db.dir, "socket"),
		"--max-connections=300", "--innodb-flush-log-at-trx-commit=0")...)
	if db.process, err = StartProcess(cmd, filepath.Join(db.dir, "mariadb.log")); err != nil {
		return err
	}
	if err := db.process.WaitReady(ctx, func(ctx context.Context) error { return db.run(ctx, "CREATE DATABASE metastore") }); err != nil {
		return err
	}
	if err := db.run(ctx, "GRANT ALL ON metastore.* TO hive@localhost IDENTIFIED BY 'test'"); err != nil {
		return err
	}
	for _, script := range scripts {
		sql, err := os.ReadFile(script)
		if err == nil {
			err = db.run(ctx, "USE metastore;\n"+string(sql))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (db *mariaDB) run(ctx context.Context, sql string) error {
	cmd := exec.CommandContext(ctx, "mariadb", "--no-defaults", "--host="+loopback, "--port="+db.port, "--user=root")
	cmd.Stdin = strings.NewReader(sql)
	return runQuietly(cmd)
}

// MetastoreOptions uses MySQL's own driver, as Hive's documentation does.
func (db *mariaDB) MetastoreOptions(ctx context.Context) (MetastoreOptions, error) {
	driver, err := MavenArtifacts(ctx, "com.mysql:mysql-connector-j:8.0.31")
	return MetastoreOptions{
		Config:         map[string]string{"javax.jdo.option.ConnectionUserName": "hive", "javax.jdo.option.ConnectionPassword": "test"},
		ExtraClasspath: driver,
		JDBCURL:        fmt.Sprintf("jdbc:mysql://%s:%s/metastore?sslMode=DISABLED&characterEncoding=UTF-8", loopback, db.port),
		JDBCDriver:     "com.mysql.cj.jdbc.Driver",
	}, err
}

func (db *mariaDB) Stop() {
	if db.process != nil {
		db.process.Kill()
	}
	_ = os.RemoveAll(db.dir)
}
