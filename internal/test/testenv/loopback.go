package testenv

import (
	"context"
	_ "embed"
	"slices"
)

var (
	//go:embed java/LoopbackLauncher.java
	launcherSource string
	//go:embed java/LoopbackSocketImpl.java
	socketSource string
)

// LoopbackJava returns the command line that runs mainClass on Java 8 with every java.net.ServerSocket bound to
// loopback, for servers that have no setting for it. It does not cover NIO channels. Append the program's arguments.
func LoopbackJava(ctx context.Context, jvmArgs, classpath []string, mainClass string) ([]string, error) {
	jdk, err := Java(ctx, metastoreJava)
	if err != nil {
		return nil, err
	}
	classes, err := jdk.Compile(ctx, map[string]string{"LoopbackLauncher.java": launcherSource, "LoopbackSocketImpl.java": socketSource})
	if err != nil {
		return nil, err
	}
	return slices.Concat(
		[]string{jdk.Tool("java"), "-Xbootclasspath/a:" + classes, "-Xverify:none"}, LightJVM(), jvmArgs,
		[]string{"-cp", Classpath(classpath...), "LoopbackLauncher", mainClass},
	), nil
}
