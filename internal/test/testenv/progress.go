package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const (
	progressInterval = 5 * time.Second
	tailLines        = 40
)

// RunStep runs a slow preparation step, and says on stderr what it is doing until it ends. The command's own output
// appears only in the error.
func RunStep(doing string, cmd *exec.Cmd) error {
	fmt.Fprintf(os.Stderr, "testenv: %s\n", doing)
	done := make(chan error, 1)
	go func() {
		output, err := cmd.CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s: %w\n%s", doing, err, tail(output))
		}
		done <- err
	}()

	start := time.Now()
	ticks := time.Tick(progressInterval)
	for {
		select {
		case err := <-done:
			return err
		case <-ticks:
			fmt.Fprintf(os.Stderr, "testenv: still %s (%s)\n", doing, time.Since(start).Round(time.Second))
		}
	}
}

func tail(output []byte) string {
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
