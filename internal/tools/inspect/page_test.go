package inspect

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
)

func openPage(t *testing.T, in *Inspector, place string) *browsertest.Page {
	t.Helper()
	site := httptest.NewServer(in)
	t.Cleanup(site.Close)
	return browsertest.Open(t, site.URL+"/"+place, chromedp.WindowSize(700, 2400))
}

// tabTo presses Tab until a control has the focus, and then some other keys.
func tabTo(t *testing.T, page *browsertest.Page, id, keys string) {
	t.Helper()
	const mostTabs = 60
	for tabs := 0; browsertest.Eval[string](page, "document.activeElement.id") != id; tabs++ {
		if tabs == mostTabs {
			t.Fatalf("Tab never reaches %s", id)
		}
		page.Do(chromedp.KeyEvent(kb.Tab))
	}
	page.Do(chromedp.KeyEvent(keys))
}

func waitForText(page *browsertest.Page, id, words string) {
	page.Wait(`document.getElementById("` + id + `").textContent.includes("` + words + `")`)
}

func TestThePageWorksByKeyboardAt700Pixels(t *testing.T) {
	long.Only(t)
	_, in := recordFight(t, hindcast.ServerConfig{})
	page := openPage(t, in, "#tick=200")
	waitForText(page, "fields", "Health")

	for browsertest.Eval[string](page, `document.getElementById("who").selectedOptions[0].textContent`) != awkward {
		tabTo(t, page, "who", kb.ArrowDown)
	}
	waitForText(page, "screen-title", awkward)
	tabTo(t, page, "play", " ")
	page.Wait(`document.body.dataset.tick > 210`)
	tabTo(t, page, "timeline", kb.Home+strings.Repeat(kb.PageUp, 5)+kb.ArrowRight)
	page.Wait(`document.getElementById("play").textContent === "Play" && Math.abs(document.body.dataset.tick - 241) < 4`)

	const picture = `document.getElementById("truth").toDataURL()`
	before := browsertest.Eval[string](page, picture)
	tabTo(t, page, "truth", "+"+kb.ArrowLeft)
	if browsertest.Eval[string](page, picture) == before {
		t.Error("the keys did not move the plot")
	}
	tabTo(t, page, "fit", kb.Enter)

	tabTo(t, page, "later-shot", kb.Enter)
	waitForText(page, "verdict", "at tick")
	first := browsertest.Eval[string](page, `document.getElementById("verdict").textContent`)
	tabTo(t, page, "shots", kb.ArrowDown)
	browsertest.Eval[chromedp.Void](page, "window.first = `"+first+"`")
	page.Wait(`document.getElementById("verdict").textContent !== first && document.querySelectorAll("#targets tr").length >= 3`)

	tabTo(t, page, "find", "medk")
	tabTo(t, page, "entities", kb.ArrowDown)
	waitForText(page, "fields", "Glow")
	tabTo(t, page, "find", strings.Repeat(kb.Backspace, 4)+"tank")
	tabTo(t, page, "entities", kb.End)
	page.Wait(`document.querySelectorAll("#fields polyline").length >= 3`)
	waitForText(page, "sent", "Thirst (server)")
	waitForText(page, "news", "Bang")

	browsertest.Eval[chromedp.Void](page, "scrollTo(0, 0)")
	page.Screenshot("inspect-700")
	if browsertest.Eval[bool](page, `document.documentElement.scrollWidth > innerWidth || document.querySelector("img") !== null`) {
		t.Error("the page is too wide, or took a name for markup")
	}
	if errs := page.Errors(); len(errs) > 0 {
		t.Errorf("console errors: %v", errs)
	}
}

func TestThePageWaitsForALiveMatchAndFollowsIt(t *testing.T) {
	long.Only(t)
	in := New(nil)
	page := openPage(t, in, "")
	waitForText(page, "status", "No match is running yet")
	live := NewLive()
	f := newFight(t, hindcast.ServerConfig{}, live)
	remove := in.Show("<b>den", live.Recording)
	f.Run(3 * time.Second)
	page.Wait(`document.body.dataset.tick > 100`)
	f.Run(10 * time.Second)
	page.Wait(`document.body.dataset.tick > 700`)
	waitForText(page, "room", "<b>den")
	must(t, f.Server.Close())
	remove()
	waitForText(page, "status", "No match is running in that room")
}
