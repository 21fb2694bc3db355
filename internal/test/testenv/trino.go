package testenv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const trinoJava = 17

// Trino is a server of one node, whose catalogs "hive" and "lake", for Iceberg, are the shared metastore.
type Trino struct{ url, user string }

// As returns the same server for another user.
func (t *Trino) As(user string) *Trino { return &Trino{url: t.url, user: user} }

const trinoConfig = `coordinator=true
node-scheduler.include-coordinator=true
node.environment=test
node.bind-ip=%[1]s
node.internal-address=%[1]s
http-server.http.port=%[2]d
http-server.log.enabled=false
discovery.uri=http://%[1]s:%[2]d
web-ui.enabled=false
query.max-memory-per-node=512MB
task.concurrency=1
`

// NewTrino starts Trino, and stops it when the test ends. The settings are further lines of the properties of "hive".
func NewTrino(t testing.TB, settings ...string) *Trino {
	t.Helper()
	return newTrino(t, false, nil, settings)
}

// NewDeltaTrino is [NewTrino] with the catalog "delta" too, which reads Delta tables. It cannot write to those on disk.
func NewDeltaTrino(t testing.TB) *Trino {
	t.Helper()
	return newTrino(t, true, nil, nil)
}

// NewGuardedTrino is [NewTrino] under file-based access control. It reads the rules anew for each check, and they must let the
// user "tester" see the catalog hive. groups has lines of the form "group:user,user".
func NewGuardedTrino(t testing.TB, rulesFile, groups string) *Trino {
	t.Helper()
	return newTrino(t, false, map[string]string{
		"access-control.properties": "access-control.name=file\nsecurity.refresh-period=1ms\nsecurity.config-file=" + rulesFile,
		"group-provider.properties": "group-provider.name=file\nfile.group-file=etc/groups.txt",
		"groups.txt":                groups,
	}, []string{"hive.hive-views.enabled=true"})
}

// newTrino takes further files for Trino's folder etc.
func newTrino(t testing.TB, hasDelta bool, etc map[string]string, settings []string) *Trino {
	t.Helper()
	dir := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "etc"), 0o755), WriteFiles(filepath.Join(dir, "etc"), etc)); err != nil {
		t.Fatal(err)
	}
	port := freePort(t)
	trino := &Trino{url: "http://" + LoopbackAddr(port), user: "tester"}
	process, err := startTrino(t.Context(), dir, port, SharedMetastore(t), hasDelta, settings)
	if err == nil {
		t.Cleanup(process.Kill)
		err = process.WaitReady(t.Context(), func(ctx context.Context) error {
			_, err := trino.SQL(ctx, "SHOW SCHEMAS FROM hive")
			return err
		})
	}
	if err != nil {
		t.Fatalf("starting Trino: %v", err)
	}
	return trino
}

func startTrino(ctx context.Context, dir string, port int, metastore *Metastore, hasDelta bool, settings []string) (*Process, error) {
	jdk, err := Java(ctx, trinoJava)
	if err != nil {
		return nil, err
	}
	prefix, err := Conda(ctx, "trino-server=434", "--no-deps")
	if err != nil {
		return nil, err
	}
	home := filepath.Join(prefix, "opt", "trino-server")
	// Trino loads every plugin in its folder, which would take minutes with all of them.
	if err := errors.Join(
		WriteFiles(dir, map[string]string{"config.properties": fmt.Sprintf(trinoConfig, loopback, port)}),
		os.MkdirAll(filepath.Join(dir, "etc", "catalog"), 0o755),
		WriteFiles(filepath.Join(dir, "etc", "catalog"), map[string]string{
			"hive.properties": "connector.name=hive\nhive.non-managed-table-writes-enabled=true\nhive.metastore-timeout=2m\nhive.metastore.uri=" + metastore.URI +
				"\n" + strings.Join(settings, "\n"),
			"lake.properties": "connector.name=iceberg\nhive.metastore-timeout=2m\nhive.metastore.uri=" + metastore.URI,
		}),
		os.Mkdir(filepath.Join(dir, "plugin"), 0o755),
		os.Symlink(filepath.Join(home, "plugin", "hive"), filepath.Join(dir, "plugin", "hive")),
		os.Symlink(filepath.Join(home, "plugin", "iceberg"), filepath.Join(dir, "plugin", "iceberg")),
		os.Symlink(filepath.Join(home, "plugin", "password-authenticators"), filepath.Join(dir, "plugin", "password-authenticators")),
	); err != nil {
		return nil, err
	}
	if hasDelta {
		if err := errors.Join(
			WriteFiles(filepath.Join(dir, "etc", "catalog"), map[string]string{
				"delta.properties": "connector.name=delta_lake\nhive.metastore-timeout=2m\nhive.metastore.uri=" + metastore.URI,
			}),
			os.Symlink(filepath.Join(home, "plugin", "delta-lake"), filepath.Join(dir, "plugin", "delta-lake")),
		); err != nil {
			return nil, err
		}
	}
	cmd := exec.Command(jdk.Tool("java"), slices.Concat(LightJVM(), []string{
		"-Xmx2g", "-Duser.timezone=UTC", "-Dfile.encoding=UTF-8", "-Djava.io.tmpdir=" + dir, "-Djdk.attach.allowAttachSelf=true",
		"-Dconfig=config.properties", "-cp", filepath.Join(home, "lib", "*"), "io.trino.server.TrinoServer",
	})...)
	cmd.Dir = dir
	return StartProcess(cmd, filepath.Join(dir, "trino.log"))
}

// SQL runs one statement, and returns its rows with each value as text, and "NULL" for a null.
func (t *Trino) SQL(ctx context.Context, statement string) ([][]string, error) {
	// Trino takes queries some seconds before its node has announced its catalogs. Until then it can read no table.
	for start := time.Now(); ; time.Sleep(250 * time.Millisecond) {
		rows, err := t.runOnce(ctx, statement)
		if err == nil || !strings.HasSuffix(err.Error(), "No nodes available to run query") || time.Since(start) > time.Minute {
			return rows, err
		}
	}
}

func (t *Trino) runOnce(ctx context.Context, statement string) (rows [][]string, err error) {
	for method, url, body := http.MethodPost, t.url+"/v1/statement", statement; url != ""; method, body = http.MethodGet, "" {
		page, err := t.fetchPage(ctx, method, url, body)
		if err != nil {
			return nil, err
		}
		if page.Error != nil {
			return nil, fmt.Errorf("%s: %s", statement, page.Error.Message)
		}
		for _, values := range page.Data {
			row := make([]string, len(values))
			for i, value := range values {
				if row[i] = fmt.Sprint(value); value == nil {
					row[i] = "NULL"
				}
			}
			rows = append(rows, row)
		}
		url = page.NextURI
	}
	return rows, nil
}

type trinoPage struct {
	NextURI string
	Data    [][]any
	Error   *struct{ Message string }
}

func (t *Trino) fetchPage(ctx context.Context, method, url, body string) (page trinoPage, err error) {
	request, err := http.NewRequestWithContext(ctx, method, url, strings.NewReader(body))
	if err != nil {
		return page, err
	}
	request.Header.Set("X-Trino-User", t.user)
	// Without this, Trino rounds every timestamp to milliseconds.
	request.Header.Set("X-Trino-Client-Capabilities", "PARAMETRIC_DATETIME")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return page, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return page, fmt.Errorf("%s answered %s", url, response.Status)
	}
	decoder := json.NewDecoder(response.Body)
	decoder.UseNumber()
	err = decoder.Decode(&page)
	return page, err
}
