package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	reports "github.com/hindcast/hindcast/internal/tools/figures"
)

func wantReplays(t *testing.T, recording string, leastTicks int) {
	t.Helper()
	var r struct {
		Ticks, Mismatches int
		Complete          bool
	}
	text, err := measure(t, "replay --json "+recording)
	if err != nil || json.Unmarshal([]byte(text), &r) != nil || r.Ticks < leastTicks || r.Mismatches != 0 || !r.Complete {
		t.Errorf("the recording re-ran as %s, %v", text, err)
	}
}

func TestLabRecordsChecksAndPlotsWithoutChangingTheMatch(t *testing.T) {
	const line = "lab --json --players 3 --duration 6s --scenario brawl --cover-limit 1ms --link rtt=120ms,jitter=15ms,loss=5%"
	dir := t.TempDir()
	plain, _ := figures(t, line, clientKeys, "")
	recording := filepath.Join(dir, "match.hcr")
	if extra, _ := figures(t, line+" --check --record "+recording+" --html "+filepath.Join(dir, "index.html"), clientKeys, ""); extra != plain {
		t.Errorf("the report changed from %s to %s", plain, extra)
	}
	wantReplays(t, recording, 360)
	if _, err := measure(t, "lab --html "+filepath.Join(dir, "absent", "page.html")); err == nil || !strings.HasPrefix(err.Error(), "--html: ") {
		t.Errorf("a page that cannot be written gave %v", err)
	}

	site := httptest.NewServer(http.FileServer(http.Dir(dir)))
	defer site.Close()
	page := browsertest.Open(t, site.URL)
	page.Wait(`document.querySelectorAll("figure svg").length === 6`)
	for _, check := range []string{
		`[...document.querySelectorAll("polyline")].every(l => l.points.length > 10 && l.getBBox().width > 100)`,
		`["round trip", "command margin", "Player.Pos.X", "predicted", "drawn"].every(w => document.body.textContent.includes(w))`,
		`performance.getEntriesByType("resource").length === 0`,
	} {
		if !browsertest.Eval[bool](page, check) {
			t.Errorf("not true of the page: %s", check)
		}
	}
	if errs := page.Errors(); len(errs) > 0 {
		t.Errorf("console errors: %v", errs)
	}
}

func TestSweepShowsWhatRewindIsFor(t *testing.T) {
	text, err := measure(t, "sweep --json --pings 150ms --losses 5 --duration 8s --frame-rate 60 --mouse-rate 125")
	var rows reports.Sweep
	if err == nil {
		err = json.Unmarshal([]byte(text), &rows)
	}
	if err != nil || len(rows) != 1 || rows[0].HitsSeen < 10 || rows[0].OnPct < 95 || rows[0].OffPct > 60 {
		t.Fatalf("%v: %s", err, text)
	}
	if svg := rows.Chart().SVG(); strings.Count(svg, "<polyline") != 2 || !strings.Contains(rows.String(), "| 150 ms | 5% |") {
		t.Errorf("drawn as %s and %s", rows, svg)
	}
}
