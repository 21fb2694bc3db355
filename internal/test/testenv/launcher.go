package testenv

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// log4jToStderr keeps a server's standard output free for its launcher.
const log4jToStderr = `log4j.rootLogger=WARN,stderr
log4j.appender.stderr=org.apache.log4j.ConsoleAppender
log4j.appender.stderr.Target=System.err
log4j.appender.stderr.layout=org.apache.log4j.PatternLayout
log4j.appender.stderr.layout.ConversionPattern=%d %p %c{1}: %m%n
`

// launcherCommand compiles a main class against jars, and returns the command line that runs it. The folders come
// first on its class path.
func launcherCommand(ctx context.Context, class, source string, jars, folders []string, jvmArgs ...string) ([]string, error) {
	jdk, err := Java(ctx, metastoreJava)
	if err != nil {
		return nil, err
	}
	classes, err := jdk.Compile(ctx, map[string]string{class + ".java": source}, jars...)
	if err != nil {
		return nil, err
	}
	return LoopbackJava(ctx, append([]string{"-Xmx512m"}, jvmArgs...), slices.Concat(folders, []string{classes}, jars), class)
}

// launcher is a Java server that is started through a main class of ours.
type launcher struct {
	class, source string
	// jars downloads or builds its class path.
	jars func(context.Context) ([]string, error)
	// files go into the server's folder, which is on its class path.
	files map[string]string
	args  []string
	// kdc may be nil.
	kdc *KDC
	// stdin and stdout may be nil.
	stdin, stdout *os.File
}

func artifacts(coordinates ...string) func(context.Context) ([]string, error) {
	return func(ctx context.Context) ([]string, error) { return MavenArtifacts(ctx, coordinates...) }
}

// start runs the server until the test ends.
func (l launcher) start(t testing.TB) *Process {
	t.Helper()
	dir := t.TempDir()
	l.files["log4j.properties"] = log4jToStderr
	if err := WriteFiles(dir, l.files); err != nil {
		t.Fatal(err)
	}
	jars, err := l.jars(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	var jvmArgs []string
	if l.kdc != nil {
		jvmArgs = append(jvmArgs, l.kdc.JVMArg())
	}
	argv, err := launcherCommand(t.Context(), l.class, l.source, jars, []string{dir}, jvmArgs...)
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(argv[0], append(argv[1:], l.args...)...)
	cmd.Dir = dir
	// A server would pick up the settings of a Hadoop or Hive that is installed on this machine.
	cmd.Env = append(os.Environ(), "HIVE_HOME=", "HIVE_CONF_DIR=", "HADOOP_CONF_DIR=", "HADOOP_USER_NAME="+HDFSSuperuser)
	if l.stdin != nil {
		cmd.Stdin, cmd.Stdout = l.stdin, l.stdout
	}
	process, err := StartProcess(cmd, filepath.Join(dir, "server.log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(process.Kill)
	return process
}

// addService creates the principal of a service on localhost, and returns its full name and its keytab.
func addService(t testing.TB, kdc *KDC, service string) (principal, keytab string) {
	t.Helper()
	keytab, err := kdc.AddPrincipal(t.Context(), service+"/localhost")
	if err != nil {
		t.Fatal(err)
	}
	return service + "/localhost@" + Realm, keytab
}

func freePort(t testing.TB) int {
	t.Helper()
	port, err := FreePort()
	if err != nil {
		t.Fatal(err)
	}
	return port
}
