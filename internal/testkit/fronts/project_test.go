//go:build fronts

package fronts

import (
	"bufio"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// A folder is where commands run.
type folder struct {
	*testing.T
	dir string
}

func absolute(path string) string {
	path, _ = filepath.Abs(path)
	return path
}

var (
	checkout = absolute("../../..")
	testdata = absolute("testdata")
	tsc      = absolute("node_modules/.bin/tsc")
)

var strictC = []string{"-Wall", "-Wextra", "-Werror", "-pedantic", "-O2"}

func (f folder) in(t *testing.T) folder { return folder{t, f.dir} }

func (f folder) path(name string) string { return filepath.Join(f.dir, name) }

func (f folder) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(f.Context(), 10*time.Minute)
	f.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir = f.dir
	cmd.Env = append(cmd.Environ(), "LD_LIBRARY_PATH="+f.dir, "DOTNET_NOLOGO=1", "DOTNET_CLI_TELEMETRY_OPTOUT=1", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1",
		"DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1")
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

func (f folder) run(words ...string) string {
	f.Helper()
	var out, log strings.Builder
	cmd := f.command(words...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); err != nil {
		f.Fatalf("%s: %v\n%s%s", words, err, &out, &log)
	}
	return out.String()
}

// start runs a command until the test ends, and returns a function that waits for its next line.
func (f folder) start(words ...string) (nextLine func() string) {
	var log strings.Builder
	cmd := f.command(words...)
	cmd.Stderr = &log
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	return func() string {
		if !lines.Scan() {
			f.Fatal(words, "ended:", cmd.Wait(), &log)
		}
		return lines.Text()
	}
}

// host starts play or serve on a free port.
func (f folder) host(words ...string) (url, invite string) {
	next := f.start(append(words, "--listen", "127.0.0.1:0")...)
	lastWord := func(line string) string { return line[strings.LastIndex(line, " ")+1:] }
	return lastWord(next()), lastWord(next())
}

func (f folder) copyIn(paths ...string) {
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err == nil {
			err = os.WriteFile(f.path(filepath.Base(path)), text, 0o666)
		}
		if err != nil {
			f.Fatal(err)
		}
	}
}

func (f folder) sub(name string) folder {
	if err := os.MkdirAll(f.path(name), 0o777); err != nil {
		f.Fatal(err)
	}
	return folder{f.T, f.path(name)}
}

// dotnetBuild builds the folder's project into bin, with no server left running and no package source but the folder.
func (f folder) dotnetBuild() {
	f.run("dotnet", "build", "-c", "Release", "-o", "bin", "--source", f.dir, "--disable-build-servers", "-p:NuGetAudit=false", "-p:UseAppHost=false")
}

// inBrowser runs a script that drives a browser. Firefox has WebGL only with a display.
func (f folder) inBrowser(script, browser string, args ...string) string {
	f.Helper()
	return f.run(append([]string{"xvfb-run", "-a", "-s", "-screen 0 1280x900x24", "node", filepath.Join(testdata, script), browser}, args...)...)
}
