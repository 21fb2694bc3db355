package testenv

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// The metastore lines.
const (
	Line42 = "4.2"
	Line41 = "4.1"
	Line40 = "4.0"
	Line31 = "3.1"
	Line23 = "2.3"
)

// IsHive4 reports whether a line is 4.0 or later.
func IsHive4(line string) bool { return line >= Line40 }

// metastoreJava is the one Java version that every line up to 4.0 supports.
const metastoreJava = 8

const (
	archive40 = "org.apache.hive:hive-standalone-metastore-server:4.0.1:tar.gz:bin"
	archive31 = "org.apache.hive:hive-standalone-metastore:3.1.3:tar.gz:bin"
)

// A distribution says where the parts of one line come from.
type distribution struct {
	archive     string   // holds the schema scripts
	archiveJars bool     // whether the archive's lib folder holds the server
	schema      []string // the scripts, in order, less their ".<dialect>.sql"
	jars        []string
	listener    listenerUse
	amendments  string // SQL that Derby runs after the schema
	// java is set for a line that is too new for metastoreJava. Such a line replaces some jars of the 4.0 archive.
	java int
}

// listenerUse says when a line's servers run DbNotificationListener.
type listenerUse int

const (
	listenerMissing listenerUse = iota
	// On Derby, 3.1 can give a transaction's event the row id of another client's event. Its open_txns and commit_txn
	// then fail at random, so a server that many tests write to at once does without the listener.
	listenerOnRequest
	listenerAlways
)

// Derby cannot compare the CLOB that holds a table parameter, so the server's compare-and-swap always fails on the stock
// schema. The 4.0 line gets a column that compares, as on PostgreSQL and MySQL; 2.3 keeps the stock one, to test that case.
const comparableParameters = `ALTER TABLE "APP"."TABLE_PARAMS" DROP COLUMN "PARAM_VALUE";
ALTER TABLE "APP"."TABLE_PARAMS" ADD COLUMN "PARAM_VALUE" VARCHAR(32672);
`

// narrowComments gives the 2.3 line the column comments of an old MySQL schema.
const narrowComments = `ALTER TABLE "APP"."COLUMNS_V2" DROP COLUMN "COMMENT";
ALTER TABLE "APP"."COLUMNS_V2" ADD COLUMN "COMMENT" VARCHAR(256);
`

// commonJars is what every line needs and no archive has. Hadoop's shaded client keeps its Guava apart from Hive's.
var commonJars = []string{
	"org.apache.hadoop:hadoop-client-api:3.3.6",
	"org.apache.hadoop:hadoop-client-runtime:3.3.6",
	"org.apache.derby:derby:10.14.2.0",
	"org.apache.derby:derbytools:10.14.2.0",
	"org.slf4j:slf4j-api:1.7.36",
	"commons-cli:commons-cli:1.5.0",
	"commons-codec:commons-codec:1.15",
	"commons-collections:commons-collections:3.2.2",
	"commons-io:commons-io:2.11.0",
	"commons-logging:commons-logging:1.2",
}

// after40 describes a line whose server is not published with an archive. Its hive-exec holds the server's classes, but
// no schema scripts, so it starts on the schema of 4.0 and adds the tables and columns that it misses.
func after40(version string, java int) distribution {
	return distribution{
		archive: archive40, archiveJars: true, schema: []string{"hive-schema-4.0.0"}, amendments: comparableParameters, java: java,
		jars: []string{
			"org.apache.hive:hive-exec:" + version,
			"org.apache.hadoop:hadoop-client-api:3.4.1",
			"org.apache.hadoop:hadoop-client-runtime:3.4.1",
			"org.apache.hadoop:hadoop-hdfs:3.4.1",
			"org.datanucleus:datanucleus-api-jdo:6.0.5",
			"org.datanucleus:datanucleus-core:6.0.10",
			"org.datanucleus:datanucleus-rdbms:6.0.10",
			"org.datanucleus:javax.jdo:3.2.1",
			"org.apache.httpcomponents:httpclient:4.5.13",
			"com.google.code.gson:gson:2.9.0",
			"javax.servlet:javax.servlet-api:3.1.0",
		},
	}
}

// replacedAfter40 starts the names of the jars of which the lines after 4.0 have their own.
var replacedAfter40 = []string{"hive-", "datanucleus-", "javax.jdo-", "hadoop-client-"}

var distributions = map[string]distribution{
	Line42: after40("4.2.1", 21),
	Line41: after40("4.1.0", 17),
	Line40: {
		archive:     archive40,
		archiveJars: true,
		schema:      []string{"hive-schema-4.0.0"},
		jars:        []string{"org.apache.hive:hive-exec:4.0.1", "javax.servlet:javax.servlet-api:3.1.0"},
		listener:    listenerMissing,
		amendments:  comparableParameters,
	},
	Line31: {
		archive:     archive31,
		archiveJars: true,
		schema:      []string{"hive-schema-3.1.0"},
		jars: []string{
			"org.apache.hive:hive-exec:3.1.3",
			"org.apache.hive.hcatalog:hive-hcatalog-server-extensions:3.1.3",
		},
		listener: listenerOnRequest,
	},
	// 2.3 has no archive of its own. The scripts that lead to its schema are in that of 3.1.
	Line23: {
		archive: archive31,
		schema: []string{
			"hive-schema-1.2.0", "upgrade-1.2.0-to-2.0.0", "upgrade-2.0.0-to-2.1.0", "upgrade-2.1.0-to-2.2.0", "upgrade-2.2.0-to-2.3.0",
		},
		jars: []string{
			"org.apache.hive:hive-metastore:2.3.10",
			"org.apache.hive:hive-exec:2.3.10",
			"org.apache.hive.hcatalog:hive-hcatalog-server-extensions:2.3.10",
			"org.apache.thrift:libfb303:0.9.3",
			"org.antlr:antlr-runtime:3.5.2",
			"org.datanucleus:datanucleus-api-jdo:4.2.4",
			"org.datanucleus:datanucleus-core:4.1.17",
			"org.datanucleus:datanucleus-rdbms:4.1.19",
			"org.datanucleus:javax.jdo:3.2.0-m3",
			"javax.transaction:transaction-api:1.1",
			"com.zaxxer:HikariCP:2.5.1",
			"com.jolbox:bonecp:0.8.0.RELEASE",
			"commons-dbcp:commons-dbcp:1.4",
			"commons-pool:commons-pool:1.5.4",
			"com.fasterxml.jackson.core:jackson-annotations:2.12.0",
			"com.fasterxml.jackson.core:jackson-core:2.12.0",
			"com.fasterxml.jackson.core:jackson-databind:2.12.0",
			"org.apache.logging.log4j:log4j-1.2-api:2.17.1",
			"org.apache.logging.log4j:log4j-api:2.17.1",
			"org.apache.logging.log4j:log4j-core:2.17.1",
			"org.apache.logging.log4j:log4j-slf4j-impl:2.17.1",
		},
		listener:   listenerAlways,
		amendments: narrowComments,
	},
}

// Lines returns every metastore line, newest first.
func Lines() []string {
	return []string{Line42, Line41, Line40, Line31, Line23}
}

// SelectedLine returns the line that METASTORE_TEST_LINE names, or 4.0.
func SelectedLine() string {
	return cmp.Or(os.Getenv("METASTORE_TEST_LINE"), Line40)
}

func distributionOf(line string) (distribution, error) {
	dist, ok := distributions[line]
	if !ok {
		return dist, fmt.Errorf("there is no metastore line %q: use one of %s", line, strings.Join(Lines(), ", "))
	}
	return dist, nil
}

// MetastoreClasspath returns the jars of a line's server, which also hold its Java client and Hadoop's.
func MetastoreClasspath(ctx context.Context, line string) ([]string, error) {
	dist, err := distributionOf(line)
	if err != nil {
		return nil, err
	}
	common, err := MavenArtifacts(ctx, commonJars...)
	if err != nil {
		return nil, err
	}
	var server []string
	if dist.archiveJars {
		home, err := MavenArchive(ctx, dist.archive)
		if err != nil {
			return nil, err
		}
		if server, err = filepath.Glob(filepath.Join(home, "lib", "*.jar")); err != nil {
			return nil, err
		}
		// Derby's jar is sealed, so two versions of it cannot share a class path.
		server = slices.DeleteFunc(server, func(jar string) bool { return strings.HasPrefix(filepath.Base(jar), "derby-") })
	}
	// hive-exec bundles copies of many libraries, so it comes after the originals.
	rest, err := MavenArtifacts(ctx, dist.jars...)
	originals := slices.DeleteFunc(slices.Concat(common, server), func(jar string) bool {
		isReplaced := func(prefix string) bool { return strings.HasPrefix(filepath.Base(jar), prefix) }
		return dist.java != 0 && slices.ContainsFunc(replacedAfter40, isReplaced)
	})
	return append(originals, rest...), err
}

// SchemaScripts returns the paths of the SQL scripts that, run in order, create a line's schema in a database of the
// given dialect, such as "derby" or "postgres".
func SchemaScripts(ctx context.Context, line, dialect string) ([]string, error) {
	dist, err := distributionOf(line)
	if err != nil {
		return nil, err
	}
	home, err := MavenArchive(ctx, dist.archive)
	if err != nil {
		return nil, err
	}
	var scripts []string
	for _, name := range dist.schema {
		scripts = append(scripts, filepath.Join(home, "scripts", "metastore", "upgrade", dialect, name+"."+dialect+".sql"))
	}
	return scripts, nil
}
