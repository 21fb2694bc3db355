package testenv

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// ZooKeeper is a running ZooKeeper of one member.
type ZooKeeper struct {
	Addr string // host:port

	dir     string
	process *Process
}

// StartZooKeeper starts the ZooKeeper that comes with the 4.0 metastore.
func StartZooKeeper(ctx context.Context) (z *ZooKeeper, err error) {
	z = new(ZooKeeper)
	if z.dir, err = os.MkdirTemp("", "zookeeper-"); err != nil {
		return nil, err
	}
	if err := z.start(ctx); err != nil {
		z.Stop()
		return nil, fmt.Errorf("starting ZooKeeper: %w", err)
	}
	return z, nil
}

func (z *ZooKeeper) start(ctx context.Context) error {
	jdk, err := Java(ctx, metastoreJava)
	if err != nil {
		return err
	}
	jars, err := MetastoreClasspath(ctx, Line40)
	if err != nil {
		return err
	}
	serverOnly, err := MavenArtifacts(ctx, "org.xerial.snappy:snappy-java:1.1.10.5", "io.dropwizard.metrics:metrics-core:4.1.12.1")
	if err != nil {
		return err
	}
	port, err := FreePort()
	if err != nil {
		return err
	}
	z.Addr = LoopbackAddr(port)
	config := fmt.Sprintf("dataDir=data\nclientPortAddress=%s\nclientPort=%d\nadmin.enableServer=false\nforceSync=no\n", loopback, port)
	if err := WriteFiles(z.dir, map[string]string{"zoo.cfg": config}); err != nil {
		return err
	}
	cmd := exec.Command(jdk.Tool("java"), append(LightJVM(), "-Dzookeeper.jmx.log4j.disable=true", "-cp", Classpath(slices.Concat(serverOnly, jars)...),
		"org.apache.zookeeper.server.ZooKeeperServerMain", "./zoo.cfg")...)
	cmd.Dir = z.dir
	if z.process, err = StartProcess(cmd, filepath.Join(z.dir, "zookeeper.log")); err != nil {
		return err
	}
	return z.process.WaitReady(ctx, Listening(z.Addr))
}

// MetastoreConfig returns the settings that make a 4.0 metastore register here.
func (z *ZooKeeper) MetastoreConfig() map[string]string {
	return map[string]string{
		"metastore.service.discovery.mode":     "zookeeper",
		"metastore.thrift.uris":                z.Addr,
		"metastore.thrift.bind.host":           loopback,
		"metastore.zookeeper.kerberos.enabled": "false",
	}
}

// Stop ends the server and deletes its data.
func (z *ZooKeeper) Stop() {
	if z.process != nil {
		z.process.Kill()
	}
	_ = os.RemoveAll(z.dir)
}
