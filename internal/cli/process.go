package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
)

// Main is Run for this process's arguments and streams. A signal stops the command in good order, so that it releases its
// locks and deletes its plan files.
func Main() int {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	// Under nohup a hangup is ignored, and asking for it would undo that.
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	// Otherwise Go ends the program at once when the reader of its output has gone, as head does. This way the write fails.
	// It must not stop the command, since a server's broken connection raises the same signal.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
}
