package testenv

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// derbyFolder is the database's folder, relative to the JVM's working directory.
const derbyFolder = "derby"

// derbyFlags trade durability across a power cut for speed, and break deadlocks early so that the server retries.
var derbyFlags = []string{
	"-Dderby.system.durability=test",
	"-Dderby.locks.deadlockTimeout=1",
	"-Dderby.storage.pageCacheSize=8000",
	"-Dderby.language.statementCacheSize=2000",
}

// createDerby puts a database with the line's schema below dir, by copying a cached one.
func createDerby(ctx context.Context, line, dir, moreSQL string) error {
	scripts, err := SchemaScripts(ctx, line, "derby")
	if err != nil {
		return err
	}
	amendments := distributions[line].amendments + moreSQL
	template, err := Cached(ctx, CacheKey("derby-"+line, append(scripts, amendments)...), func(dir string) error {
		return runDerbyScripts(ctx, dir, scripts, amendments)
	})
	if err != nil {
		return err
	}
	return os.CopyFS(filepath.Join(dir, derbyFolder), os.DirFS(filepath.Join(template, derbyFolder)))
}

func runDerbyScripts(ctx context.Context, dir string, scripts []string, amendments string) error {
	jdk, err := Java(ctx, metastoreJava)
	if err != nil {
		return err
	}
	jars, err := MavenArtifacts(ctx, commonJars...)
	if err != nil {
		return err
	}
	input := fmt.Sprintf("CONNECT 'jdbc:derby:%s;create=true';\n", derbyFolder)
	for _, script := range scripts {
		input += fmt.Sprintf("RUN '%s';\n", strings.ReplaceAll(script, "'", "''"))
	}
	args := slices.Concat(LightJVM(), derbyFlags, []string{"-Dij.outfile=ij.log", "-cp", Classpath(jars...), "org.apache.derby.tools.ij"})
	cmd := exec.CommandContext(ctx, jdk.Tool("java"), args...)
	cmd.Dir = dir
	cmd.Stdin = strings.NewReader(input + amendments)
	if err := RunStep("creating the metastore's schema", cmd); err != nil {
		return err
	}

	// ij carries on after a failed statement, and exits with 0.
	log, err := os.ReadFile(filepath.Join(dir, "ij.log"))
	if _, failure, failed := bytes.Cut(log, []byte("ERROR ")); failed {
		message, _, _ := bytes.Cut(failure, []byte("\n"))
		return fmt.Errorf("creating the metastore's schema in %s: %s", dir, message)
	}
	return err
}
