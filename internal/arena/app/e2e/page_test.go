//go:build browsers

package e2e

import (
	"bytes"
	"image/png"
	"math"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
)

func (b tab) run(script string) { browsertest.Eval[chromedp.Void](b.Page, script) }

// brightness is the mean of the page's green, from 0 to 255.
func (b tab) brightness(name string) (mean float64) {
	picture, err := png.Decode(bytes.NewReader(b.Screenshot(name)))
	must(b.t, err)
	size := picture.Bounds().Size()
	for i := range size.X * size.Y {
		_, green, _, _ := picture.At(i%size.X, i/size.X).RGBA()
		mean += float64(green>>8) / float64(size.X*size.Y)
	}
	return mean
}

func TestWhatBrowsersDoToAPage(t *testing.T) {
	h, _ := serve(t)
	b := join(t, h.URL, "Ann", "")

	t.Log("raw pointer events carry no movement, as in Firefox 140")
	before := b.settle().Camera.Aim
	b.until("the turn", func(s app.Status) bool { return before.To(s.Camera.Aim).Yaw < -5 }, func(app.Status) {
		b.run(`dispatchEvent(new PointerEvent("pointerrawupdate")); dispatchEvent(new PointerEvent("pointermove", {movementX: 30}))`)
	})

	t.Log("the context is lost, and comes back")
	was, bright := b.settle(), b.brightness("before-loss")
	b.run(`window.loser = arena.getContext("webgl2").getExtension("WEBGL_lose_context"); loser.loseContext()`)
	b.Wait(`!!document.querySelector("[role=alert]")`)
	b.settle()
	b.run(`loser.restoreContext()`)
	b.Wait(`!document.querySelector("[role=alert]")`)
	if s, now := b.settle(), b.brightness("after-loss"); s.Me != was.Me || s.State != "playing" || math.Abs(now-bright) > 0.05*bright {
		t.Errorf("the brightness went from %.1f to %.1f: %+v", bright, now, s)
	}

	t.Log("text is committed whole, and what does not fit goes from before the caret")
	if s := b.status(); !s.Grabbed {
		t.Fatalf("the mouse was lost: %+v", s)
	}
	const line = "é سلام عليكم 👩‍🚀 你好"
	b.Do(chromedp.KeyEvent("\r"))
	b.run(`document.execCommand("insertText", false, "` + line + `")`)
	b.Do(chromedp.KeyEvent("\r"))
	b.until("the chat", func(s app.Status) bool { return slices.Contains(s.Chat, "Ann: "+line) }, nil)
	b.Do(chromedp.EmulateViewport(800, 480))
	b.settle()
	b.Screenshot("chat")
	b.run(`document.exitPointerLock()`)
	b.Wait(`!!document.querySelector("[placeholder='Your name']:not([hidden])")`)
	b.run(`window.field = document.querySelector("[placeholder='Your name']"); field.focus(); field.setSelectionRange(1, 1);
		document.execCommand("insertText", false, "АлександраПетровна")`)
	b.settle()
	b.Screenshot("name")
	b.Do(chromedp.KeyEvent("\r"))
	b.until("the name", func(s app.Status) bool { return find(s, "AАлександраnn").Alive }, nil)
}
