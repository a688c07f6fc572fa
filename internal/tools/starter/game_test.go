//go:build newgame

// These tests follow a user from an empty folder. They fetch and compile Ebitengine, so they have a tag:
//
//	go test -tags newgame ./internal/tools/starter

package starter

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"image"
	"image/png"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/testkit/browsertest"
)

// A project is a folder that hindcast new has written.
type project struct {
	*testing.T
	dir string
}

func newProject(t *testing.T) project {
	p := project{t, filepath.Join(t.TempDir(), "duel")}
	project{t, "../../.."}.run("go", "run", "./cmd/hindcast", "new", p.dir, "--library", ".")
	return p
}

func (p project) command(words ...string) *exec.Cmd {
	cmd := exec.CommandContext(p.Context(), words[0], words[1:]...)
	cmd.Dir = p.dir
	return cmd
}

func (p project) run(words ...string) string {
	p.Helper()
	var out, log strings.Builder
	cmd := p.command(words...)
	cmd.Stdout, cmd.Stderr = &out, &log
	if err := cmd.Run(); err != nil {
		p.Fatalf("%s: %v\n%s%s", words, err, &out, &log)
	}
	return out.String()
}

// start runs a command until the test ends, and returns the last word of each of its first two lines.
func (p project) start(words ...string) (url, invite string) {
	cmd := p.command(append(words, "--listen", "127.0.0.1:0")...)
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		p.Fatal(err)
	}
	p.Cleanup(func() { _ = cmd.Wait() })
	lines := bufio.NewScanner(out)
	next := func() string {
		if !lines.Scan() {
			p.Fatal(words, "ended")
		}
		return lines.Text()[strings.LastIndex(lines.Text(), " ")+1:]
	}
	return next(), next()
}

func (p project) figures(line string) (report map[string]float64) {
	if err := json.Unmarshal([]byte(p.run(strings.Fields("./duel "+line+" --json")...)), &report); err != nil {
		p.Fatal(err)
	}
	return report
}

func TestTheNewGame(t *testing.T) {
	p := newProject(t)
	p.run("go", "build", ".")
	if deps := p.run("go", "list", "-deps", "."); strings.Contains(deps, "ebiten") || strings.Contains(deps, "go-gl") {
		t.Error("the tool links graphics")
	}
	if unformatted := p.run("gofmt", "-l", "."); unformatted != "" {
		t.Error("not formatted:", unformatted)
	}
	p.run("go", "test", "./rules")

	const match = "lab --link rtt=150ms,loss=5% --duration 30s"
	r := p.figures(match)
	if r["rewinds_checked"] < 50 || r["rewinds_inexact"]+r["duplicate_spawns"]+r["duplicate_events"]+r["unconverged"] != 0 {
		t.Error(r)
	}
	if r := p.figures(match + " --off rewind"); r["rewinds_inexact"] <= 20 {
		t.Error("without rewind:", r)
	}

	// As the Dockerfile does it, with no Go to be found.
	p.run("./duel", "build-web", "--out", "web")
	url, _ := p.start("env", "PATH=", "./duel", "serve", "--web", "web")
	t.Run("serve", func(t *testing.T) { flyAlone(t, url) })

	url, _ = p.start("./duel", "play", "--no-open", "--link", "rtt=200ms")
	t.Run("play", func(t *testing.T) { playInBrowser(t, url) })
}

// A tab is the game in a browser, judged by its pixels.
type tab struct {
	*testing.T
	page *browsertest.Page
}

var (
	wholeScreen = image.Rect(0, 0, 1280, 720)
	scores      = image.Rect(1100, 0, 1280, 200)
	rewindKnob  = image.Rect(272, 582, 286, 592)
)

func isCyan(r, g, b uint32) bool  { return r < 0x9000 && g > 0xd000 && b > 0xd000 }
func isAmber(r, g, b uint32) bool { return r > 0xf000 && g > 0xa000 && g < 0xd000 && b < 0x7000 }
func isWarm(r, _, b uint32) bool  { return r > 0xf000 && b < 0xb000 }

// find returns how many pixels of a colour are in an area, outside the scores, and their centre.
func (t tab) find(area image.Rectangle, is func(r, g, b uint32) bool) (count int, centre image.Point) {
	picture, err := png.Decode(bytes.NewReader(t.page.Screenshot("new-game")))
	if err != nil {
		t.Fatal(err)
	}
	for y := area.Min.Y; y < area.Max.Y; y++ {
		for x := area.Min.X; x < area.Max.X; x++ {
			if r, g, b, _ := picture.At(x, y).RGBA(); is(r, g, b) && !image.Pt(x, y).In(scores) {
				count++
				centre = centre.Add(image.Pt(x, y))
			}
		}
	}
	return count, centre.Div(max(count, 1))
}

func (t tab) await(what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); time.Sleep(100 * time.Millisecond) {
		if time.Since(began) > 2*time.Minute {
			t.Fatal("still waiting for", what)
		}
	}
}

func (t tab) key(event input.DispatchKeyEventType, code string) {
	t.page.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: event, Code: code})
		return err
	}))
	browsertest.Eval[bool](t.page, `new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))`)
}

func (t tab) tap(code string) {
	t.key("keyDown", code)
	t.key("keyUp", code)
}

// ship waits for the player's own, and returns where it is.
func (t tab) ship() (at image.Point) {
	t.await("the player's ship", func() bool {
		var count int
		count, at = t.find(wholeScreen, isCyan)
		return count > 100
	})
	return at
}

func openGame(t *testing.T, url string) tab {
	game := tab{t, browsertest.Open(t, url+"?name=You", chromedp.WindowSize(1280, 900))}
	game.page.Do(chromedp.EmulateViewport(int64(wholeScreen.Dx()), int64(wholeScreen.Dy())))
	game.ship()
	t.Cleanup(func() {
		if errs := game.page.Errors(); len(errs) > 0 {
			t.Errorf("console errors: %q", errs)
		}
	})
	return game
}

func flyAlone(t *testing.T, url string) {
	game := openGame(t, url)
	start := game.ship()
	game.key("keyDown", "KeyA")
	game.await("a flight to the left", func() bool { return game.ship().X < start.X-30 })
}

func playInBrowser(t *testing.T, url string) {
	game := openGame(t, url)
	game.await("bots", func() bool { count, _ := game.find(wholeScreen, isWarm); return count > 100 })
	game.tap("KeyN")
	game.tap("ArrowUp")
	game.tap("ArrowLeft")
	time.Sleep(3 * time.Second) // in which a wish that the server ignored would have been given up
	if count, _ := game.find(rewindKnob, isAmber); count < 50 {
		t.Error("the panel did not switch rewind off")
	}
}
