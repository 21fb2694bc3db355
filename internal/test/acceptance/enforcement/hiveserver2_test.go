//go:build enforcement

package enforcement_test

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/test/testenv"
	"terraform-provider-metastore/internal/transport/thriftcodec"
	"terraform-provider-metastore/internal/transport/thriftconn"
)

// hiveServer2 is Hive 4.0.1's SQL server with SQL-standard authorization on. It has no engine for jobs, so it runs only
// the queries that Hive answers by reading files itself: no joins, groups or sorting.
type hiveServer2 struct{ pool *thriftconn.Pool }

// hiveServerJars is what it needs beside the jars of the metastore.
var hiveServerJars = []string{
	"org.apache.hive:hive-service:4.0.1",
	"org.apache.hive:hive-metastore:4.0.1",
	"org.apache.hive:hive-llap-client:4.0.1",
	"org.apache.hive:hive-llap-tez:4.0.1",
	"org.apache.tez:tez-api:0.10.4",
	"org.apache.tez:tez-dag:0.10.4",
	"org.apache.tez:tez-mapreduce:0.10.4",
	"org.antlr:antlr-runtime:3.5.2",
	"org.codehaus.janino:janino:3.0.11",
	"org.codehaus.janino:commons-compiler:3.0.11",
	"org.apache.commons:commons-collections4:4.4",
	"org.apache.commons:commons-compress:1.23.0",
	"org.apache.commons:commons-text:1.10.0",
	"org.apache.commons:commons-math3:3.6.1",
	"org.apache.httpcomponents:httpclient:4.5.13",
	"com.google.code.gson:gson:2.9.0",
	"org.reflections:reflections:0.10.2",
	"org.javassist:javassist:3.28.0-GA",
}

// newHiveServer2 starts one before a metastore of the 4.0 line, and stops it when the test ends.
func newHiveServer2(t testing.TB, metastore *testenv.Metastore) *hiveServer2 {
	t.Helper()
	port, err := testenv.FreePort()
	if err != nil {
		t.Fatal(err)
	}
	process, err := startHiveServer2(t.Context(), t.TempDir(), port, metastore)
	if err != nil {
		t.Fatalf("starting HiveServer2: %v", err)
	}
	t.Cleanup(process.Kill)
	if err := process.WaitReady(t.Context(), testenv.Listening(testenv.LoopbackAddr(port))); err != nil {
		t.Fatalf("starting HiveServer2: %v", err)
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("HiveServer2's log ends:\n", process.LogTail())
		}
	})
	pool, err := thriftconn.NewPool(thriftconn.Config{URIs: []string{"thrift://" + testenv.LoopbackAddr(port)}, Timeout: 5 * time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(pool.Close)
	return &hiveServer2{pool}
}

func startHiveServer2(ctx context.Context, dir string, port int, metastore *testenv.Metastore) (*testenv.Process, error) {
	own, err := testenv.MavenArtifacts(ctx, hiveServerJars...)
	if err != nil {
		return nil, err
	}
	shared, err := testenv.MetastoreClasspath(ctx, testenv.Line40)
	if err != nil {
		return nil, err
	}
	const security = "org.apache.hadoop.hive.ql.security."
	site := testenv.SiteXML(map[string]string{
		"hive.metastore.uris":                          metastore.URI,
		"hive.server2.thrift.bind.host":                "127.0.0.1",
		"hive.server2.thrift.port":                     strconv.Itoa(port),
		"hive.server2.webui.port":                      "0",
		"hive.server2.authentication":                  "NOSASL",
		"hive.server2.enable.doAs":                     "false",
		"hive.server2.logging.operation.enabled":       "false",
		"hive.server2.max.start.attempts":              "1",
		"hive.server2.materializedviews.registry.impl": "DUMMY",
		"hive.security.authorization.enabled":          "true",
		"hive.security.authorization.manager":          security + "authorization.plugin.sqlstd.SQLStdHiveAuthorizerFactory",
		"hive.security.authenticator.manager":          security + "SessionStateUserAuthenticator",
		"hive.execution.engine":                        "mr",
		"hive.notification.event.poll.interval":        "0s",
		"hive.scheduled.queries.executor.enabled":      "false",
		"hive.query.results.cache.enabled":             "false",
		"hive.exec.scratchdir":                         filepath.Join(dir, "scratch"),
		"hive.exec.local.scratchdir":                   filepath.Join(dir, "local"),
		"hive.downloaded.resources.dir":                filepath.Join(dir, "resources"),
	})
	// A client is told only "Error running query", so the log starts each trace with its first cause.
	logConfig := strings.Replace(testenv.LogConfig, "%ex{8}", "%rEx{4}%n", 1)
	if err := testenv.WriteFiles(dir, map[string]string{"hive-site.xml": site, "log4j2.properties": logConfig}); err != nil {
		return nil, err
	}
	logs := filepath.Join(dir, "log4j2.properties")
	jvmArgs := []string{"-Xmx1g", "-Dfile.encoding=UTF-8", "-Dlog4j.configurationFile=" + logs, "-Djava.io.tmpdir=" + dir}
	argv, err := testenv.LoopbackJava(ctx, jvmArgs, slices.Concat([]string{dir}, own, shared), "org.apache.hive.service.server.HiveServer2")
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(argv[0], append(argv[1:], "--hiveconf", "hive.log4j.file="+logs, "--hiveconf", "hive.async.log.enabled=false")...)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "HIVE_HOME=", "HIVE_CONF_DIR=", "HADOOP_CONF_DIR=")
	return testenv.StartProcess(cmd, filepath.Join(dir, "hiveserver2.log"))
}

// handle names a session or an operation, and is sent back as it came.
type handle struct{ Unknown thriftcodec.Unknown }

type first[T any] struct {
	Value T `thrift:"1"`
}

// cliReply is a response of TCLIService: a status, and then two fields whose types vary.
type cliReply[Second, Third any] struct {
	Status struct {
		Code    int32  `thrift:"1"`
		Message string `thrift:"5"`
	} `thrift:"1"`
	Second Second `thrift:"2"`
	Third  Third  `thrift:"3"`
}

func callCLI[Second, Third, Request any](ctx context.Context, conn thriftconn.Caller, method string, request Request) (cliReply[Second, Third], error) {
	var result struct {
		Reply cliReply[Second, Third] `thrift:"0"`
	}
	err := conn.Call(ctx, method, first[Request]{request}, &result)
	if err == nil && result.Reply.Status.Code > 1 {
		err = errors.New(result.Reply.Status.Message)
	}
	return result.Reply, err
}

// textRows is a TRowSet of the protocol's first version, of which only strings are read.
type textRows struct {
	Rows []first[[]struct {
		Text first[string] `thrift:"7"`
	}] `thrift:"2"`
}

// SQL runs a statement as a user, and returns up to 1,000 rows. A value that is no string comes back empty.
func (h *hiveServer2) SQL(ctx context.Context, user, statement string) (rows [][]string, err error) {
	err = h.pool.WithConn(ctx, func(conn thriftconn.Caller) error {
		session, err := callCLI[int32, handle](ctx, conn, "OpenSession", struct {
			Version int32  `thrift:"1"`
			User    string `thrift:"2"`
		}{User: user})
		if err != nil {
			return err
		}
		operation, err := callCLI[handle, handle](ctx, conn, "ExecuteStatement", struct {
			Session   handle `thrift:"1"`
			Statement string `thrift:"2"`
		}{session.Third, statement})
		if err != nil || strings.HasPrefix(statement, "CREATE") {
			return err
		}
		fetched, err := callCLI[bool, textRows](ctx, conn, "FetchResults", struct {
			Operation   handle `thrift:"1"`
			Orientation int32  `thrift:"2"`
			Limit       int64  `thrift:"3"`
		}{Operation: operation.Second, Limit: 1000})
		for _, row := range fetched.Third.Rows {
			var values []string
			for _, value := range row.Value {
				values = append(values, value.Text.Value)
			}
			rows = append(rows, values)
		}
		return err
	})
	return rows, err
}
