package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
)

// Postgres is a running PostgreSQL server whose one database has a metastore's schema.
type Postgres struct {
	line, dir, prefix, port string
	user                    *syscall.Credential
	process                 *Process
}

// StartPostgres starts a server and creates the schema of a metastore line in it.
func StartPostgres(ctx context.Context, line string) (p *Postgres, err error) {
	p = &Postgres{line: line}
	if p.dir, err = os.MkdirTemp("", "postgres-"); err != nil {
		return nil, err
	}
	if err := p.start(ctx); err != nil {
		p.Stop()
		return nil, fmt.Errorf("starting PostgreSQL: %w", err)
	}
	return p, nil
}

func (p *Postgres) start(ctx context.Context) error {
	scripts, err := SchemaScripts(ctx, p.line, "postgres")
	if err != nil {
		return err
	}
	port, err := FreePort()
	if err != nil {
		return err
	}
	p.port = strconv.Itoa(port)
	if err := p.install(ctx); err != nil {
		return err
	}
	if err := runQuietly(p.server(ctx, "initdb", "--username=hive", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")); err != nil {
		return err
	}
	cmd := p.server(context.WithoutCancel(ctx), "postgres", "-h", loopback, "-p", p.port, "-k", "", "-F", "-c", "max_connections=300")
	if p.process, err = StartProcess(cmd, filepath.Join(p.dir, "postgres.log")); err != nil {
		return err
	}
	if err := p.process.WaitReady(ctx, func(ctx context.Context) error { return p.psql(ctx, "--command=SELECT 1") }); err != nil {
		return err
	}
	for _, script := range scripts {
		if err := p.psql(ctx, "--file="+script); err != nil {
			return err
		}
	}
	return nil
}

// install gives root a copy outside its cache, since PostgreSQL refuses to run as root and others cannot read that cache.
func (p *Postgres) install(ctx context.Context) (err error) {
	const spec, nobody = "postgresql=18", 65534
	if os.Geteuid() != 0 {
		p.prefix, err = Conda(ctx, spec)
		return err
	}
	p.prefix, p.user = filepath.Join(p.dir, "prefix"), &syscall.Credential{Uid: nobody, Gid: nobody}
	if err := condaInstall(ctx, p.prefix, spec); err != nil {
		return err
	}
	return os.Chown(p.dir, nobody, nobody)
}

func (p *Postgres) server(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, filepath.Join(p.prefix, "bin", program), append(args, "-D", filepath.Join(p.dir, "data"))...)
	cmd.Dir, cmd.SysProcAttr = p.dir, &syscall.SysProcAttr{Credential: p.user}
	return cmd
}

func (p *Postgres) psql(ctx context.Context, action string) error {
	return runQuietly(exec.CommandContext(ctx, filepath.Join(p.prefix, "bin", "psql"), "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1",
		"--host="+loopback, "--port="+p.port, "--username=hive", "--dbname=postgres", action))
}

// MetastoreOptions describes a metastore on this database. All such metastores share one warehouse.
func (p *Postgres) MetastoreOptions(ctx context.Context) (MetastoreOptions, error) {
	driver, err := MavenArtifacts(ctx, "org.postgresql:postgresql:42.5.1")
	return MetastoreOptions{
		Line:           p.line,
		Config:         map[string]string{"javax.jdo.option.ConnectionUserName": "hive"},
		ExtraClasspath: driver,
		JDBCURL:        fmt.Sprintf("jdbc:postgresql://%s:%s/postgres", loopback, p.port),
		JDBCDriver:     "org.postgresql.Driver",
		Warehouse:      filepath.Join(p.dir, "warehouse"),
	}, err
}

// Stop ends the server and deletes its data.
func (p *Postgres) Stop() {
	if p.process != nil {
		p.process.Stop()
	}
	_ = os.RemoveAll(p.dir)
}
