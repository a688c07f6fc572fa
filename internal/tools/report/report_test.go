package report_test

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/shooter"
	"github.com/hindcast/hindcast/internal/tools/report"
	"github.com/hindcast/hindcast/lab"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, faults shooter.Faults, duration time.Duration) string {
	t.Helper()
	return writeOn(t, "rtt=150ms,loss=5%", faults, duration)
}

func writeOn(t *testing.T, link string, faults shooter.Faults, duration time.Duration) string {
	t.Helper()
	game := shooter.New(faults)
	match, err := lab.New(game.Game, lab.Config{Link: link, Seed: 1, Audit: true})
	must(t, err)
	_, err = match.Check()
	must(t, err)
	var players []*lab.Player
	for _, bot := range game.Bots(3) {
		p, err := match.Join(bot)
		must(t, err)
		players = append(players, p)
	}
	w, err := report.Watch(match, players, duration)
	must(t, err)
	w.Run(duration)
	results := report.Results{Command: "tanks lab --link <img src=x>", Report: match.Report(), Audit: match.Audit()}
	results.Summary = results.Audit.String()
	var page bytes.Buffer
	must(t, w.Write(&page, results))
	return page.String()
}

func TestTheReportNamesEveryPlantedFaultAtOnce(t *testing.T) {
	text := write(t, shooter.Faults{Captured: true, GlobalRand: true, MapOrder: true, Present: true, SplitSpawn: true, SplitEvent: true, Drift: true}, 8*time.Second)
	site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprint(w, text) }))
	defer site.Close()
	page := browsertest.Open(t, site.URL, chromedp.WindowSize(700, 2600))
	page.Screenshot("report")
	for selector, want := range map[string]string{
		"[data-fault=not_deterministic] tbody th":     "Medkit.Glow Tank.Heat Tank.Shots",
		"[data-fault=shot_in_present] tbody th":       "Tank.Pos",
		"[data-fault=duplicate_spawn] tbody th":       "Rocket",
		"[data-fault=duplicate_event] tbody th":       "Bang",
		"[data-fault=unconverged] tbody th":           "Tank.Rust",
		"#corrected tbody tr:first-child th":          "Tank.Rust",
		"#costliest tbody tr:first-child th":          "Tank.Aim.Yaw",
		"img, .sound, figure:not(:has(svg polyline))": "",
	} {
		got := browsertest.Eval[string](page, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(e => e.textContent || e.tagName).sort().join(" ")`, selector))
		if got != want {
			t.Errorf("%s has %q, want %q", selector, got, want)
		}
	}
	if browsertest.Eval[bool](page, `document.documentElement.scrollWidth > innerWidth`) {
		t.Error("the page is wider than 700 px")
	}
}

func TestTheReportSaysWhatItMeasured(t *testing.T) {
	for _, c := range []struct {
		link         string
		duration     time.Duration
		says, silent string
	}{
		{"rtt=150ms,loss=5%", 3 * time.Second, "found no fault", "Nobody"},
		{"rtt=150ms,loss=5%", 3 * time.Second, "first two seconds", "Nobody"},
		{"rtt=150ms", time.Millisecond, "Nobody connected", "found no fault"},
		{"loss=100%", 3 * time.Second, "Nobody connected", "found no fault"},
	} {
		text := writeOn(t, c.link, shooter.Faults{}, c.duration)
		if !strings.Contains(text, c.says) || strings.Contains(text, c.silent) || strings.Contains(text, "NaN") || strings.Contains(text, "Inf") {
			t.Errorf("%+v:\n%s", c, text)
		}
	}
}
