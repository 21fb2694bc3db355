package testenv

import (
	"context"
	_ "embed"
)

//go:embed java/LoopbackSelectorProvider.java
var selectorSource string

// LoopbackChannels returns the JVM arguments that extend [LoopbackJava] to NIO channels. A metastore in HTTP mode
// needs them, because it has no setting for its address.
func LoopbackChannels(ctx context.Context) ([]string, error) {
	jdk, err := Java(ctx, metastoreJava)
	if err != nil {
		return nil, err
	}
	classes, err := jdk.Compile(ctx, map[string]string{"LoopbackSelectorProvider.java": selectorSource})
	return []string{"-Xbootclasspath/a:" + classes, "-Djava.nio.channels.spi.SelectorProvider=sun.nio.ch.LoopbackSelectorProvider"}, err
}
