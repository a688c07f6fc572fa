package e2e

import (
	"context"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
)

const (
	markupName = "<img src=x onerror=f()>"
	markupChat = "<script>f()</script>&amp;"
)

type tab struct {
	pilot
	*browsertest.Page
}

// join opens the page in a browser of its own, and presses Enter at the start screen.
func join(t *testing.T, page, name, transport string) tab {
	query := url.Values{"debug": {"1"}, "quality": {"low"}, "name": {name}, "transport": {transport}}
	p := browsertest.Open(t, page+"?"+query.Encode(), chromedp.WindowSize(500, 300))
	p.Do(chromedp.EmulateViewport(256, 160))
	p.Wait(`window.arenaStatus && !document.getElementById("loading")`)
	t.Cleanup(func() {
		if errs := p.Errors(); len(errs) > 0 {
			t.Errorf("console errors: %q", errs)
		}
	})
	var x, y float64
	b := tab{Page: p, pilot: pilot{
		t:      t,
		status: func() app.Status { return browsertest.Eval[app.Status](p, "arenaStatus()") },
		move: func(dx, dy int) {
			x, y = x+float64(dx), y+float64(dy)
			p.Do(chromedp.MouseEvent(input.DispatchMouseEventType("mouseMoved"), x, y))
		},
		click: func() { p.Do(chromedp.MouseClickXY(x, y)) },
	}}
	p.Do(chromedp.KeyEvent("\r"))
	// A browser that is slow to start may let the key's permission to grab run out.
	b.until("the grab", func(s app.Status) bool { return s.Grabbed }, func(s app.Status) {
		if s.Frames > 2 {
			b.click()
			b.settle()
		}
	})
	b.sees(name)
	return b
}

func (b tab) key(event input.DispatchKeyEventType, code string) {
	b.Do(chromedp.Func(func(ctx context.Context, target *chromedp.Target) error {
		_, err := cdp.Call(ctx, target, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: event, Code: code})
		return err
	}))
}

func TestTwoPagesSeeAndShootEachOther(t *testing.T) {
	long.Only(t)
	browsertest.Require(t)
	for _, carrier := range []string{"WebTransport", "WebSocket"} {
		t.Run(carrier, func(t *testing.T) {
			h, server := serve(t)
			runner := join(t, h.URL, markupName, strings.ToLower(carrier))
			shooter := join(t, h.URL, "Shooter", strings.ToLower(carrier))

			was := shooter.sees(markupName)
			runner.key("keyDown", "KeyW")
			shooter.seesWalk(was)
			shooter.shoot(markupName)
			runner.key("keyUp", "KeyW")
			if s := shooter.status(); s.Carrier != carrier || s.RoundTripMs < 190 {
				t.Errorf("played over %s at %.0f ms", s.Carrier, s.RoundTripMs)
			}

			const elements = `document.querySelectorAll("*").length`
			before := browsertest.Eval[int](shooter.Page, elements)
			runner.Do(chromedp.KeyEvent("\r" + markupChat + "\r"))
			shooter.until("the chat", func(s app.Status) bool { return slices.Contains(s.Chat, markupName+": "+markupChat) }, nil)
			shooter.settle()
			if browsertest.Eval[int](shooter.Page, elements) != before || browsertest.Eval[int](shooter.Page, "document.images.length") != 0 {
				t.Error("a name or a line of chat made elements")
			}
			shooter.Screenshot("shooter-" + carrier)

			server.Kick(shooter.status().Me, "good game")
			shooter.until("the reason", func(s app.Status) bool { return !s.Grabbed && strings.Contains(s.Problem, "good game") }, nil)
		})
	}
}

func TestSecretsLeaveTheAddressAndSurviveAReload(t *testing.T) {
	long.Only(t)
	browsertest.Require(t)
	h, _ := serveWith(t, "open sesame")
	const rest = "?debug=1&quality=low"
	p := browsertest.Open(t, "about:blank", chromedp.WindowSize(500, 300))
	p.Do(chromedp.EmulateViewport(256, 160))
	enter := func(outcome string) {
		t.Helper()
		p.Wait(`window.arenaStatus && !window.stale && !document.getElementById("loading")`)
		if address := browsertest.Eval[string](p, "location.href"); address != h.URL+rest {
			t.Errorf("the address is %s", address)
		}
		p.Do(chromedp.KeyEvent("\r"))
		p.Wait(outcome)
		browsertest.Eval[bool](p, "window.stale = true")
	}
	p.Do(chromedp.Navigate(h.URL + rest + "&password=open+sesame"))
	enter(`arenaStatus().State == "playing"`)
	p.Do(chromedp.Reload())
	enter(`arenaStatus().State == "playing"`)
	// Over plain HTTP the ticket is not shown, and saying so proves that the program has it.
	p.Do(chromedp.Navigate(h.URL + rest + "&ticket=abc"))
	enter(`arenaStatus().Problem.includes("ticket is shown only")`)
}

func TestDownloadIsSmall(t *testing.T) {
	long.Only(t)
	h, _ := serve(t)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, h.URL+"hindcast.wasm", nil)
	must(t, err)
	request.Header.Set("Accept-Encoding", "gzip")
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	size, err := io.Copy(io.Discard, response.Body)
	must(t, err)
	t.Log(size, "bytes compressed")
	if response.StatusCode != http.StatusOK || size >= 2_500_000 {
		t.Errorf("%s with %d bytes, want under 2.5 MB", response.Status, size)
	}
}
