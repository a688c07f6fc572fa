// Package browsertest drives headless Chromium for the project's browser tests.
package browsertest

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience bounds each step. It is long because WebGL runs in software on small CI machines.
const patience = 60 * time.Second

// A Page is one tab in a browser of its own, so it is never throttled as a background tab.
// Its methods fail the test when a step fails.
type Page struct {
	t   testing.TB
	ctx context.Context

	mu      sync.Mutex
	console []chromedp.ConsoleMessage
}

// Require returns the path of Chromium or Chrome: $CHROMIUM, or the first found on PATH.
// Without one it skips the test, or fails it if CI=true.
func Require(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome", "chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatal("Chromium is not on PATH")
	}
	t.Skip("Chromium is not on PATH")
	return ""
}

// Open starts a browser with software WebGL2 and loads url. The options override the defaults.
// The browser ends with the test, whose log gets the console if it failed.
func Open(t testing.TB, url string, options ...chromedp.ExecAllocatorOption) *Page {
	t.Helper()
	defaults := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(Require(t)),
		chromedp.WindowSize(960, 600),
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("use-angle", "swiftshader"),
		chromedp.Flag("disable-gpu-watchdog", true), // which takes a slow frame for a hang
	}
	for _, flag := range []string{"enable-unsafe-swiftshader", "no-first-run", "disable-background-networking", "disable-component-update", "disable-sync", "no-proxy-server"} {
		defaults = append(defaults, chromedp.Flag(flag, true))
	}
	allocator, stopBrowser := chromedp.NewExecAllocator(context.Background(), slices.Concat(chromedp.DefaultExecAllocatorOptions[:], defaults, options)...)
	ctx, closeTab := chromedp.NewContext(allocator)
	p := &Page{t: t, ctx: ctx}
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("browser console:\n%s", strings.Join(p.Console(), "\n"))
		}
		closeTab()
		stopBrowser()
	})
	messages := chromedp.Console(ctx) // starts the browser
	go func() {
		for m, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			p.console = append(p.console, m)
			p.mu.Unlock()
		}
	}()
	p.Do(chromedp.Navigate(url))
	return p
}

// Do runs chromedp actions in order.
func (p *Page) Do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	run(p, "browser step", chromedp.Steps(steps...))
}

// Eval returns the value of a JavaScript expression, awaited if it is a promise.
// With T as chromedp.Void it ignores the value.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	return run(p, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Wait returns once a JavaScript expression is truthy.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	run(p, "waiting for "+expression, chromedp.Poll[chromedp.Void](expression,
		chromedp.WithPollingInterval(20*time.Millisecond), chromedp.WithPollingTimeout(patience)))
}

// Screenshot returns the viewport as a PNG. If $SCREENSHOTS names a folder, it is saved there as name.png.
func (p *Page) Screenshot(name string) []byte {
	p.t.Helper()
	png := run(p, "screenshot", chromedp.CaptureScreenshot())
	if dir := os.Getenv("SCREENSHOTS"); dir != "" {
		if err := os.WriteFile(filepath.Join(dir, name+".png"), png, 0o644); err != nil {
			p.t.Fatal(err)
		}
	}
	return png
}

// Console returns every message so far.
func (p *Page) Console() []string {
	return p.messages(func(chromedp.ConsoleMessage) bool { return true })
}

// Errors returns the console's errors so far, failed requests and Exceptions included.
func (p *Page) Errors() []string {
	return p.messages(func(m chromedp.ConsoleMessage) bool { return m.Type == "error" || m.IsException() })
}

// Exceptions returns the uncaught exceptions and promise rejections so far.
func (p *Page) Exceptions() []string { return p.messages(chromedp.ConsoleMessage.IsException) }

func (p *Page) messages(keep func(chromedp.ConsoleMessage) bool) (lines []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, m := range p.console {
		if keep(m) {
			lines = append(lines, m.String())
		}
	}
	return lines
}

func run[T any](p *Page, what string, action chromedp.Action[T]) T {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	if err != nil {
		p.t.Fatalf("%s: %v", what, err)
	}
	return value
}
