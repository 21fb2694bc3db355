package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// JDK is an installed Java development kit.
type JDK struct {
	Home string // the value for JAVA_HOME
}

// Java returns conda-forge's OpenJDK of a major version.
func Java(ctx context.Context, major int) (JDK, error) {
	prefix, err := Conda(ctx, fmt.Sprintf("openjdk=%d", major))
	if err != nil {
		return JDK{}, err
	}
	// Newer packages keep the JDK in lib/jvm and link to it from bin.
	javac, err := filepath.EvalSymlinks(filepath.Join(prefix, "bin", "javac"))
	if err != nil {
		return JDK{}, err
	}
	return JDK{Home: filepath.Dir(filepath.Dir(javac))}, nil
}

// Tool returns the path of one of the JDK's programs, such as "java" or "keytool".
func (j JDK) Tool(name string) string {
	return filepath.Join(j.Home, "bin", name)
}

// Compile compiles Java sources, given by file name, and returns the cached folder that holds their classes.
func (j JDK) Compile(ctx context.Context, sources map[string]string, classpath ...string) (string, error) {
	key := CacheKey("classes", j.Home, fmt.Sprint(sources), Classpath(classpath...))
	return Cached(ctx, key, func(dir string) error {
		var names []string
		for name := range sources {
			names = append(names, name)
		}
		if err := WriteFiles(dir, sources); err != nil {
			return err
		}
		args := slices.Concat([]string{"-proc:none", "-d", ".", "-cp", Classpath(append([]string{"."}, classpath...)...)}, names)
		cmd := exec.CommandContext(ctx, j.Tool("javac"), args...)
		cmd.Dir = dir
		return RunStep("compiling "+strings.Join(names, ", "), cmd)
	})
}

// Classpath joins jars and folders into a Java class path.
func Classpath(entries ...string) string {
	return strings.Join(entries, string(os.PathListSeparator))
}

// LightJVM returns the flags that make a short-lived JVM start fast and stay small.
func LightJVM() []string {
	return []string{"-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Djava.net.preferIPv4Stack=true"}
}
