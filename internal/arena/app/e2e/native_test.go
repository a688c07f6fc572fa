//go:build linux

package e2e

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
	"github.com/hindcast/hindcast/transport/udp"
)

const screenWidth = 640

func buildNative(t *testing.T) string {
	for _, check := range [][]string{{"sh", "-c", "command -v Xvfb && command -v xdotool && command -v cc"},
		{"pkg-config", "--exists", "gl", "x11", "xcursor", "xrandr", "xinerama", "xi", "xxf86vm"}} {
		if err := exec.Command(check[0], check[1:]...).Run(); err != nil && os.Getenv("CI") == "true" {
			t.Fatalf("%s: %v", check, err)
		} else if err != nil {
			t.Skipf("%s: %v", check, err)
		}
	}
	program := filepath.Join(t.TempDir(), "hindcast-native")
	build := exec.Command("go", "build", "-tags", "native", "-o", program, "github.com/hindcast/hindcast/cmd/hindcast-native")
	build.Env = append(build.Environ(), "CGO_ENABLED=1")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return program
}

// start runs a program until the test ends, and returns its standard output.
func start(t *testing.T, env []string, name string, args ...string) *bufio.Scanner {
	cmd := exec.Command(name, args...)
	var stderr strings.Builder
	cmd.Env, cmd.Stderr = append(cmd.Environ(), env...), &stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(patience, func() { _ = cmd.Process.Kill() }).Stop()
		if _ = cmd.Wait(); !cmd.ProcessState.Success() {
			t.Errorf("%s ended with %v: %s", name, cmd.ProcessState, &stderr)
		}
	})
	return bufio.NewScanner(out)
}

type window struct {
	pilot
	xdotool func(args ...string)
	invite  func() string
}

// openDisplay starts an X server, and returns the variable that names it.
func openDisplay(t *testing.T) string {
	display := start(t, nil, "Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", strconv.Itoa(screenWidth)+"x400x24")
	if !display.Scan() {
		t.Fatal("Xvfb named no display")
	}
	return "DISPLAY=:" + display.Text()
}

func xdotoolIn(t *testing.T, env []string) func(args ...string) {
	return func(args ...string) {
		cmd := exec.Command("xdotool", args...)
		cmd.Env = append(cmd.Environ(), env...)
		must(t, cmd.Run())
	}
}

// openWindow runs the native client on a display of its own, and presses Enter at the start screen.
func openWindow(t *testing.T, program string, args ...string) window {
	env := []string{openDisplay(t), "XDG_CONFIG_HOME=" + t.TempDir()}
	lines := start(t, env, program, append(args, "--status", "--name", "Native", "--quality", "low", "--size", "320x200")...)
	var (
		mu     sync.Mutex
		status app.Status
		invite string
	)
	go func() {
		for lines.Scan() {
			var s app.Status
			err := json.Unmarshal(lines.Bytes(), &s)
			mu.Lock()
			if err == nil {
				status = s
			} else {
				invite = lines.Text() // it follows the URL
			}
			mu.Unlock()
		}
	}()
	xdotool := xdotoolIn(t, env)
	w := window{xdotool: xdotool, invite: func() string { mu.Lock(); defer mu.Unlock(); return invite }, pilot: pilot{
		t:      t,
		status: func() app.Status { mu.Lock(); defer mu.Unlock(); return status },
		move:   func(dx, dy int) { xdotool("mousemove_relative", "--", strconv.Itoa(dx), strconv.Itoa(dy)) },
		click:  func() { xdotool("click", "1") },
	}}
	w.until("the start screen", func(s app.Status) bool { return s.State == "menu" }, nil)
	xdotool("search", "--name", "Hindcast", "windowfocus", "--sync", "key", "Return")
	w.sees("Native")
	return w
}

func TestNativeClient(t *testing.T) {
	long.Only(t)
	program := buildNative(t)

	t.Run("turns, walks and hits a browser's player", func(t *testing.T) {
		browsertest.Require(t)
		h, server := serve(t)
		w := openWindow(t, program, "--link", "rtt=200ms", hindcast.Invite{Addr: h.SharedAddr, Key: server.PublicKey()}.String())
		page := join(t, h.URL, "Page", "")

		was := page.sees("Native")
		w.xdotool("keydown", "w")
		page.seesWalk(was)
		w.xdotool("keyup", "w")

		const strokes, counts = 4, 400 // two and a half screens
		w.move(1, 0)                   // the first position after a grab only anchors the cursor
		before := w.settle().Camera.Aim
		for range strokes {
			w.move(counts, 0)
		}
		w.until("the whole turn", func(s app.Status) bool {
			missing := before.To(s.Camera.Aim).Yaw + strokes*counts*degreesPerCount
			return missing > -0.5 && missing < 0.5
		}, nil)
		w.shoot("Page")
	})

	t.Run("hosts a friend, without vsync", func(t *testing.T) {
		w := openWindow(t, program, "--listen", "127.0.0.1:0", "--bots", "1", "--uncapped")
		w.xdotool("key", "--repeat", "300", "--delay", "1", "ctrl+v") // of a clipboard with no text, while frames are drawn
		invite, err := hindcast.ParseInvite(w.invite())
		must(t, err)
		line, err := udp.Dial(invite.Addr)
		must(t, err)
		friend, err := hindcast.NewClient(rules.New(rules.Options{}).Game, hindcast.ClientConfig{Endpoint: line, Key: invite.Key, Name: "Friend"})
		must(t, err)
		go func() { _ = friend.Run(t.Context()) }()
		w.sees("Friend")
		w.until("the bot", func(s app.Status) bool { return len(s.Players) == 3 }, nil)
	})
}
