// Package tool builds and runs the programs that a benchmark is made of.
package tool

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

const (
	module = "github.com/hindcast/hindcast"
	// stopWait is how long a program has to stop before it is killed.
	stopWait  = 3 * time.Second
	tailBytes = 2048
)

// Context ends on an interrupt, or after the limit.
func Context(limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(ctx, limit)
	return ctx, func() { cancel(); stop() }
}

// Root returns the module's folder.
func Root(ctx context.Context) (string, error) {
	out, err := Start(ctx, "go", "list", "-m", "-f", "{{.Dir}}", module).Wait()
	return strings.TrimSpace(string(out)), err
}

// Build compiles one of the module's commands, such as "cmd/hindcast", into dir, and returns its path.
func Build(ctx context.Context, dir, command string) (string, error) {
	path := filepath.Join(dir, filepath.Base(command))
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	_, err := Start(ctx, "go", "build", "-o", path, module+"/"+command).Wait()
	return path, err
}

// A Process is a program that stops when its context ends.
type Process struct {
	// PID is 0 if it could not be started.
	PID int
	// Done is closed when it has ended.
	Done chan struct{}

	process *os.Process
	stdout  bytes.Buffer
	stderr  tail
	err     error
}

// Start starts a program. Wait reports any failure to start.
func Start(ctx context.Context, name string, args ...string) *Process {
	p := &Process{Done: make(chan struct{})}
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	cmd.Stdout = &p.stdout
	cmd.Stderr = &p.stderr
	cmd.WaitDelay = stopWait
	cmd.SysProcAttr = tiedToParent()
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	err := cmd.Start()
	if err == nil {
		p.PID, p.process = cmd.Process.Pid, cmd.Process
	}
	go func() {
		defer close(p.Done)
		if err == nil {
			err = cmd.Wait()
		}
		if err != nil {
			p.err = fmt.Errorf("%s %s: %w: %s", filepath.Base(name), strings.Join(args, " "), err, bytes.TrimSpace(p.stderr))
		}
	}()
	return p
}

// Interrupt asks the program to finish.
func (p *Process) Interrupt() {
	if p.process != nil {
		_ = p.process.Signal(os.Interrupt) // fails only if it has ended already, which Wait reports
	}
}

// Wait returns what the program printed. Its error ends with the tail of the program's standard
// error.
func (p *Process) Wait() ([]byte, error) {
	<-p.Done
	return p.stdout.Bytes(), p.err
}

// JSON waits for a program and reads what it printed.
func JSON[T any](p *Process) (v T, err error) {
	out, err := p.Wait()
	if err != nil {
		return v, err
	}
	if err := json.Unmarshal(out, &v); err != nil {
		return v, fmt.Errorf("reading the result %.80q: %w", out, err)
	}
	return v, nil
}

// A tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p...)
	*t = (*t)[max(len(*t)-tailBytes, 0):]
	return len(p), nil
}
