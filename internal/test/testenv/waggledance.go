package testenv

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
)

// WaggleDance is a running Waggle Dance. It speaks the calls of Hive 2.3.
type WaggleDance struct {
	URI      string // thrift://host:port
	AdminURL string // http://host:port

	dir     string
	process *Process
}

// StartWaggleDance starts a Waggle Dance whose database-resolution is MANUAL or PREFIXED, with the given content of
// waggle-dance-federation.yml.
func StartWaggleDance(ctx context.Context, resolution, federation string) (w *WaggleDance, err error) {
	w = new(WaggleDance)
	if w.dir, err = os.MkdirTemp("", "waggle-dance-"); err != nil {
		return nil, err
	}
	if err := w.start(ctx, resolution, federation); err != nil {
		w.Stop()
		return nil, fmt.Errorf("starting Waggle Dance: %w", err)
	}
	return w, nil
}

func (w *WaggleDance) start(ctx context.Context, resolution, federation string) error {
	jar, err := MavenArtifacts(ctx, "com.hotels:waggle-dance-boot:3.13.3:jar:exec")
	if err != nil {
		return err
	}
	java, err := LoopbackJava(ctx, []string{"-Xmx512m", "-Djava.io.tmpdir=" + w.dir}, jar, "org.springframework.boot.loader.PropertiesLauncher")
	if err != nil {
		return err
	}
	port, portErr := FreePort()
	adminPort, adminErr := FreePort()
	server := fmt.Sprintf("port: %d\ndatabase-resolution: %s\n", port, resolution)
	if err := errors.Join(portErr, adminErr, WriteFiles(w.dir, map[string]string{"server.yml": server, "federation.yml": federation})); err != nil {
		return err
	}
	w.URI, w.AdminURL = "thrift://"+LoopbackAddr(port), "http://"+LoopbackAddr(adminPort)
	cmd := exec.Command(java[0], append(java[1:],
		"--server-config="+filepath.Join(w.dir, "server.yml"), "--federation-config="+filepath.Join(w.dir, "federation.yml"),
		"--server.address="+loopback, "--server.port="+strconv.Itoa(adminPort))...)
	cmd.Dir = w.dir
	if w.process, err = StartProcess(cmd, filepath.Join(w.dir, "waggle-dance.log")); err != nil {
		return err
	}
	return w.process.WaitReady(ctx, func(ctx context.Context) error {
		return errors.Join(Listening(LoopbackAddr(port))(ctx), Listening(LoopbackAddr(adminPort))(ctx))
	})
}

// Stop ends the server and deletes its files.
func (w *WaggleDance) Stop() {
	if w.process != nil {
		w.process.Kill()
	}
	_ = os.RemoveAll(w.dir)
}
