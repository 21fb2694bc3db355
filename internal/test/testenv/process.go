package testenv

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"syscall"
	"time"
)

const (
	readyTimeout = 5 * time.Minute
	stopTimeout  = 20 * time.Second
)

// Process is a server running as a child process. It and its own children die when this process does.
type Process struct {
	LogPath string

	cmd    *exec.Cmd
	exited chan struct{}
}

// StartProcess starts cmd, and appends to the file at logPath its stderr and, unless cmd redirects it, its stdout.
func StartProcess(cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stderr = log
	if cmd.Stdout == nil {
		cmd.Stdout = log
	}
	if cmd.SysProcAttr == nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{}
	}
	cmd.SysProcAttr.Setpgid = true
	if err := cmd.Start(); err != nil {
		return nil, err
	}

	p := &Process{LogPath: logPath, cmd: cmd, exited: make(chan struct{})}
	killGroup, err := watchGroup(cmd.Process.Pid)
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	go func() {
		_ = cmd.Wait()
		killGroup()
		close(p.exited)
	}()
	return p, nil
}

// watchGroup starts a shell that kills a process group as soon as its input closes. That happens when the returned
// function is called, or when this process ends in any way, a panic or SIGKILL included.
func watchGroup(group int) (kill func(), err error) {
	watchdog := exec.Command("sh", "-c", `read -r _; kill -s KILL -- "-$0"`, strconv.Itoa(group))
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	return func() {
		input.Close()
		_ = watchdog.Wait()
	}, watchdog.Start()
}

// WaitReady polls ready until it returns nil. If the process exits or takes too long, WaitReady kills it and returns
// an error with the end of its log.
func (p *Process) WaitReady(ctx context.Context, ready func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, readyTimeout)
	defer cancel()
	for {
		notReady := ready(ctx)
		if notReady == nil {
			return nil
		}
		select {
		case <-p.exited:
			return fmt.Errorf("%s ended before it was ready (%s):\n%s", p.cmd.Path, p.cmd.ProcessState, p.LogTail())
		default:
		}
		if err := pause(ctx); err != nil {
			p.Kill()
			return fmt.Errorf("waiting for %s: %w (%w):\n%s", p.cmd.Path, err, notReady, p.LogTail())
		}
	}
}

// Listening returns a check for [Process.WaitReady] that passes once addr accepts TCP connections.
func Listening(addr string) func(context.Context) error {
	return func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", addr)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// LogTail returns the last lines of the log.
func (p *Process) LogTail() string {
	log, err := os.ReadFile(p.LogPath)
	if err != nil {
		return err.Error()
	}
	return tail(log)
}

// Stop asks the process to end, kills it if it does not, and returns once it is gone.
func (p *Process) Stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM)
	select {
	case <-p.exited:
	case <-time.After(stopTimeout):
		p.Kill()
	}
}

// Kill ends the process as a crash would, and returns once it is gone.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill()
	<-p.exited
}
