//go:build linux && browsers

package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/app/apptest"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/tool"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
)

// reporter is added to the page. It only watches: all input comes from the X server, as a player's does.
const reporter = `<script type="module">
const errors = [];
let mouse = null;
addEventListener("error", (e) => errors.push(e.message));
addEventListener("unhandledrejection", (e) => errors.push(String(e.reason)));
addEventListener("mousemove", (e) => { mouse = { X: e.clientX, Y: e.clientY }; });
for (;;) {
  const field = document.querySelector("input:not([hidden])");
  const seen = { Status: window.arenaStatus?.(), Errors: errors, Mouse: mouse, Focused: document.hasFocus(),
    Field: field?.getBoundingClientRect(), Text: field?.value, InField: field === document.activeElement };
  await fetch(%q, { method: "POST", mode: "no-cors", body: JSON.stringify(seen) }).catch(() => {});
  await new Promise((later) => setTimeout(later, 60));
}
</script>`

// A sighting is what the reporter last saw.
type sighting struct {
	Status           app.Status
	Errors           []string
	Mouse            *struct{ X, Y float64 }
	Field            struct{ X, Y, Width, Height float64 }
	Text             string
	Focused, InField bool
}

// firefoxPreferences keep it off the network and out of its first-run pages, and allow WebGL in software.
const firefoxPreferences = `
user_pref("network.dns.disabled", true);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
user_pref("datareporting.policy.dataSubmissionEnabled", false);
user_pref("termsofuse.bypassNotification", true);
user_pref("browser.preonboarding.enabled", false);
user_pref("browser.aboutwelcome.enabled", false);
user_pref("browser.shell.checkDefaultBrowser", false);
user_pref("browser.startup.homepage_override.mstone", "ignore");
user_pref("webgl.force-enabled", true);
`

var desktopBrowsers = []struct {
	name, carrier string
	command       func(t *testing.T, home string) []string
}{
	{"Chromium", "WebTransport", func(t *testing.T, home string) []string {
		command := []string{browsertest.Require(t), "--user-data-dir=" + home,
			"--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run", "--test-type", "--disable-background-networking",
			"--disable-component-update", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"}
		if os.Geteuid() == 0 {
			command = append(command, "--no-sandbox")
		}
		return command
	}},
	{"Firefox", "WebTransport", func(t *testing.T, home string) []string {
		must(t, os.WriteFile(filepath.Join(home, "user.js"), []byte(firefoxPreferences), 0o600))
		return []string{"firefox-esr", "--no-remote", "--profile", home}
	}},
	{"WebKit", "WebSocket", func(t *testing.T, _ string) []string {
		found, _ := filepath.Glob("/usr/lib/*/webkit2gtk-4.?/MiniBrowser")
		if len(found) == 0 {
			t.Fatal("WebKit's MiniBrowser is not installed")
		}
		return []string{found[0]}
	}},
}

// A desktop is a browser in a window, on a display of its own.
type desktop struct {
	pilot
	xdotool func(args ...string)
	seen    atomic.Pointer[sighting]
}

// watchedPage returns the arena's page with the reporter in it.
func (d *desktop) watchedPage() fs.FS {
	d.seen.Store(new(sighting))
	sink := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if s := new(sighting); json.NewDecoder(r.Body).Decode(s) == nil {
			d.seen.Store(s)
		}
	}))
	d.t.Cleanup(sink.Close)
	page, err := fs.ReadFile(tool.Arena().Page, "index.html")
	must(d.t, err)
	return fstest.MapFS{"index.html": {Data: fmt.Appendf(page, reporter, sink.URL)}}
}

func (d *desktop) open(command []string, home string) {
	t := d.t
	env := []string{openDisplay(t), "HOME=" + home, "XDG_CACHE_HOME=" + home, "XDG_CONFIG_HOME=" + home, "XDG_DATA_HOME=" + home,
		"LC_ALL=C.UTF-8", "GTK_IM_MODULE=gtk-im-context-simple", "NO_AT_BRIDGE=1"}
	manager := exec.Command("matchbox-window-manager", "-use_titlebar", "no") // fills the screen with the window, and gives it the keyboard
	manager.Env = append(manager.Environ(), env...)
	must(t, manager.Start())
	t.Cleanup(func() {
		_ = manager.Process.Kill()
		_ = manager.Wait()
	})
	log, err := os.Create(filepath.Join(home, "browser.log"))
	must(t, err)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = append(cmd.Environ(), env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	must(t, cmd.Start())
	t.Cleanup(func() {
		d.screenshot(env)
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
		must(t, log.Close())
		if text, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("last seen: %+v\nthe browser wrote:\n%s", *d.seen.Load(), text)
		}
	})
	d.xdotool = xdotoolIn(t, env)
	d.status = func() app.Status { return d.seen.Load().Status }
	d.move = d.stroke
	d.click = func() { d.xdotool("click", "1") }
}

// screenshot keeps the screen in the folder $SCREENSHOTS, if that is set. It needs ImageMagick.
func (d *desktop) screenshot(env []string) {
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		cmd := exec.Command("import", "-window", "root", filepath.Join(dir, filepath.Base(d.t.Name())+".png"))
		cmd.Env = append(cmd.Environ(), env...)
		if err := cmd.Run(); err != nil {
			d.t.Log(err)
		}
	}
}

// stroke moves the mouse by no more than keeps it in the window, whose middle a browser warps it back to.
func (d *desktop) stroke(dx, dy int) {
	const most = 90
	d.xdotool("mousemove_relative", "--", strconv.Itoa(min(max(dx, -most), most)), strconv.Itoa(min(max(dy, -most), most)))
}

func (d *desktop) await(what string, wanted func(*sighting) bool, action func(app.Status)) *sighting {
	d.t.Helper()
	d.until(what, func(app.Status) bool { return wanted(d.seen.Load()) }, action)
	return d.seen.Load()
}

// pointAt puts the mouse over a place on the page.
func (d *desktop) pointAt(x, y float64) {
	const fromX, fromY = 300, 250
	d.xdotool("mousemove", strconv.Itoa(fromX), strconv.Itoa(fromY))
	time.Sleep(time.Second)
	d.await("the mouse", func(s *sighting) bool { return math.Hypot(s.Mouse.X-x, s.Mouse.Y-y) < 2 }, func(app.Status) {
		at := *d.seen.Load().Mouse
		d.xdotool("mousemove_relative", "--", strconv.Itoa(int(x-at.X)), strconv.Itoa(int(y-at.Y)))
		d.await("the move", func(s *sighting) bool { return *s.Mouse != at }, nil)
	})
}

// compose enters text through GTK's input method, which shows each letter's number until it is committed.
func (d *desktop) compose(text string) {
	for _, letter := range text {
		before := d.seen.Load().Text
		d.xdotool("key", "ctrl+shift+u", "type", fmt.Sprintf("%x ", letter))
		d.await("the letter", func(s *sighting) bool { return s.Text == before+string(letter) }, nil)
	}
}

func TestTheArenaInEachBrowser(t *testing.T) {
	for _, browser := range desktopBrowsers {
		t.Run(browser.name, func(t *testing.T) {
			d := &desktop{pilot: pilot{t: t}}
			arena := apptest.Rules(rules.Options{})
			h, server := serveGame(t, arena.Game, d.watchedPage(), "")
			must(t, arena.AddBot.Post(server, rules.Style{Name: "Bot"}))
			home := t.TempDir()
			d.open(append(browser.command(t, home), h.URL+"?debug=1&quality=low&name=Old"), home)

			d.await("the start screen", func(s *sighting) bool { return s.Field.Height > 0 }, nil)
			d.await("the window to have the mouse and the keyboard", func(s *sighting) bool { return s.Mouse != nil && s.Focused }, func(app.Status) {
				d.xdotool("mousemove", "20", "250", "mousemove", "21", "251")
				time.Sleep(300 * time.Millisecond)
			})
			d.xdotool("key", "Tab")
			d.await("Tab to reach the name", func(s *sighting) bool { return s.InField }, nil)
			d.xdotool("key", "End", "ctrl+a", "type", "Ann")
			field := d.await("the name", func(s *sighting) bool { return s.Text == "Ann" }, nil).Field

			d.pointAt(field.X+field.Width/2, field.Y+7.5*field.Height) // Play
			d.click()
			d.sees("Ann")
			d.sees("Bot")

			before := d.settle().Camera.Aim
			d.until("the turn", func(s app.Status) bool { return before.To(s.Camera.Aim).Yaw < -10 }, func(app.Status) {
				d.move(60, 0)
				d.settle()
			})
			d.shoot("Bot")

			d.xdotool("key", "Return")
			d.await("the chat's field", func(s *sighting) bool { return s.InField }, nil)
			d.compose("你好")
			d.xdotool("key", "Return")
			d.until("the chat", func(s app.Status) bool { return slices.Contains(s.Chat, "Ann: 你好") }, nil)

			d.xdotool("key", "Escape")
			d.until("the menu", func(s app.Status) bool { return !s.Grabbed }, nil)
			d.xdotool("key", "Return") // within the time for which Chromium refuses the mouse
			s := d.until("the mouse again", func(s app.Status) bool { return s.Grabbed }, nil)
			d.settle()
			if errors := d.seen.Load().Errors; len(errors) > 0 || s.Carrier != browser.carrier {
				t.Errorf("played over %s, with the errors %s", s.Carrier, strings.Join(errors, "; "))
			}
		})
	}
}
