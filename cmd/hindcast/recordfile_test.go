package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// startPlay runs hindcast play until the test ends, and returns its invite.
func startPlay(t *testing.T, args ...string) string {
	out, in := io.Pipe()
	root := rootCommand()
	root.SetArgs(append([]string{"play", "--listen=127.0.0.1:0", "--no-open", "--bots=1"}, args...))
	root.SetOut(in)
	root.SetErr(io.Discard)
	ctx, stop := context.WithCancel(context.Background())
	go func() { _ = in.CloseWithError(root.ExecuteContext(ctx)) }()
	t.Cleanup(func() {
		stop()
		if _, err := io.Copy(io.Discard, out); err != nil {
			t.Error(err)
		}
	})
	lines := bufio.NewScanner(out)
	lines.Scan() // the page's URL
	if !lines.Scan() {
		t.Fatal(lines.Err())
	}
	return lines.Text()
}

// publicFile returns a file that anyone can read, alone in its folder.
func publicFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "match.hcr")
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantPrivate(t *testing.T, path string) {
	t.Helper()
	if info, err := os.Stat(path); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("%s is %v: %v", path, info, err)
	}
}

func wantText(t *testing.T, path, want string) {
	t.Helper()
	if text, err := os.ReadFile(path); string(text) != want {
		t.Errorf("%s holds %.40q, want %q: %v", path, text, want, err)
	}
}

func TestARefusedCommandTouchesNoFile(t *testing.T) {
	old := publicFile(t, "precious")
	dir := filepath.Dir(old)
	fresh := filepath.Join(dir, "new.hcr")
	wantRefusal(t, "--overwrite", "lab", "--record", old, "--html", fresh)
	wantRefusal(t, "its own file", "lab", "--record", fresh, "--html", dir+"/./new.hcr")
	wantRefusal(t, "its own file", "lab", "--record", old, "--html", old, "--overwrite")
	wantRefusal(t, "rtt", "lab", "--link=rtt=soon", "--record", old, "--overwrite")
	wantRefusal(t, "rtt", "lab", "--link=rtt=soon", "--record", fresh, "--html", old)
	for _, path := range []string{old, fresh} {
		wantRefusal(t, "rtt", "play", "--no-open", "--listen=127.0.0.1:0", "--link=rtt=soon", "--record", path)
		wantRefusal(t, "--bots", "serve", "--bots=-1", "--record", path)
	}
	wantText(t, old, "precious")
	if files, _ := os.ReadDir(dir); len(files) != 1 {
		t.Errorf("the folder holds %v", files)
	}
}

func TestRecordingsAreTheirOwnersAlone(t *testing.T) {
	for _, path := range []string{publicFile(t, strings.Repeat("old", 1<<18)), filepath.Join(t.TempDir(), "new.hcr")} {
		if _, err := runTool("lab", "--players=1", "--duration=1s", "--record", path, "--overwrite"); err != nil {
			t.Fatal(err)
		}
		wantPrivate(t, path)
		wantReplays(t, path, 60)
	}
	path := publicFile(t, "")
	startPlay(t, "--record", path)
	wantPrivate(t, path)
}
