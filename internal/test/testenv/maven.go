package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const dependencyPlugin = "org.apache.maven.plugins:maven-dependency-plugin:3.6.1"

// MavenArtifacts downloads artifacts without their dependencies, and returns their paths in the order given.
// Coordinates are group:artifact:version[:type[:classifier]].
func MavenArtifacts(ctx context.Context, coordinates ...string) ([]string, error) {
	return MavenClasspath(ctx, coordinates, "*:*")
}

// MavenClasspath downloads artifacts with their run-time dependencies, and returns the paths of them all. An exclusion
// is group:artifact, where either part may be "*".
func MavenClasspath(ctx context.Context, coordinates []string, exclusions ...string) ([]string, error) {
	pom, err := renderPOM(coordinates, exclusions)
	if err != nil {
		return nil, err
	}
	dir, err := Cached(ctx, CacheKey("maven", pom), func(dir string) error {
		if err := WriteFiles(dir, map[string]string{"pom.xml": pom}); err != nil {
			return err
		}
		cmd, err := mavenCommand(ctx, dependencyPlugin+":build-classpath", "-DincludeScope=runtime", "-Dmdep.outputFile=classpath")
		if err != nil {
			return err
		}
		cmd.Dir = dir
		doing := "downloading " + coordinates[0]
		if len(coordinates) > 1 {
			doing += fmt.Sprintf(" and %d more", len(coordinates)-1)
		}
		return RunStep(doing, cmd)
	})
	if err != nil {
		return nil, err
	}
	classpath, err := os.ReadFile(filepath.Join(dir, "classpath"))
	return filepath.SplitList(string(classpath)), err
}

// MavenArchive downloads a tar.gz artifact, and returns a folder with the content of the archive's top folder.
func MavenArchive(ctx context.Context, coordinate string) (string, error) {
	return Cached(ctx, CacheKey("archive", coordinate), func(dir string) error {
		paths, err := MavenArtifacts(ctx, coordinate)
		if err != nil {
			return err
		}
		return RunStep("unpacking "+filepath.Base(paths[0]),
			exec.CommandContext(ctx, "tar", "-xzf", paths[0], "-C", dir, "--strip-components=1"))
	})
}

func renderPOM(coordinates, exclusions []string) (string, error) {
	var excluded strings.Builder
	for _, exclusion := range exclusions {
		group, artifact, _ := strings.Cut(exclusion, ":")
		fmt.Fprintf(&excluded, "<exclusion><groupId>%s</groupId><artifactId>%s</artifactId></exclusion>", group, artifact)
	}

	elements := []string{"groupId", "artifactId", "version", "type", "classifier"}
	var pom strings.Builder
	pom.WriteString("<project><modelVersion>4.0.0</modelVersion><groupId>testenv</groupId><artifactId>download</artifactId>" +
		"<version>0</version><packaging>pom</packaging><dependencies>\n")
	for _, coordinate := range coordinates {
		parts := strings.Split(coordinate, ":")
		if len(parts) < 3 || len(parts) > len(elements) {
			return "", fmt.Errorf("%q is not group:artifact:version[:type[:classifier]]", coordinate)
		}
		pom.WriteString("<dependency>")
		for i, part := range parts {
			fmt.Fprintf(&pom, "<%s>%s</%[1]s>", elements[i], part)
		}
		fmt.Fprintf(&pom, "<exclusions>%s</exclusions></dependency>\n", excluded.String())
	}
	pom.WriteString("</dependencies></project>\n")
	return pom.String(), nil
}

// mavenCommand prefers the mvn on PATH, whose JVM is the one set up for the local network's mirrors and certificates.
func mavenCommand(ctx context.Context, args ...string) (*exec.Cmd, error) {
	root, err := cacheRoot()
	if err != nil {
		return nil, err
	}
	args = append([]string{"--batch-mode", "--quiet", "-Dmaven.repo.local=" + filepath.Join(root, "maven-repository")}, args...)
	env := append(os.Environ(), "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -XX:+UseSerialGC "+os.Getenv("MAVEN_OPTS"))

	mvn, err := exec.LookPath("mvn")
	if err != nil {
		prefix, err := Conda(ctx, "maven=3.9", "--no-deps")
		if err != nil {
			return nil, err
		}
		jdk, err := Java(ctx, metastoreJava)
		if err != nil {
			return nil, err
		}
		mvn = filepath.Join(prefix, "bin", "mvn")
		env = append(env, "JAVA_HOME="+jdk.Home)
		args = append(args, systemTrustStore()...)
	}
	cmd := exec.CommandContext(ctx, mvn, args...)
	cmd.Env = env
	return cmd, nil
}

// systemTrustStore returns the flag that makes a JVM trust the system's certificate authorities, where the system
// keeps them in Java's format. A JDK from conda-forge knows only the public ones.
func systemTrustStore() []string {
	for _, path := range []string{"/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"} {
		if _, err := os.Stat(path); err == nil {
			return []string{"-Djavax.net.ssl.trustStore=" + path}
		}
	}
	return nil
}
