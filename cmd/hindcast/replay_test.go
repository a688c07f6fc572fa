package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/testkit/browsertest"
	"github.com/hindcast/hindcast/internal/testkit/long"
	reports "github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/lab"
)

func recordedBrawl(t *testing.T, span time.Duration) []byte {
	t.Helper()
	var file bytes.Buffer
	var recorder *hindcast.Recorder
	_, err := trial.Run(t.Context(), trial.Config{Scenario: bot.Brawl, Duration: span, Lab: lab.Config{Link: "rtt=150ms,jitter=10ms", Seed: 1},
		Start: func(m *trial.Match) (err error) {
			recorder, err = m.Server.Record(&file)
			return err
		}})
	if err != nil || recorder.Stop() != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

// recordedOtherRules is a second of an arena that has nothing in common with this one but its name.
func recordedOtherRules(t *testing.T) []byte {
	t.Helper()
	var file bytes.Buffer
	m, err := lab.New(hindcast.NewGame("arena", hindcast.Version("0")), lab.Config{})
	if err == nil {
		_, err = m.Server.Record(&file)
	}
	if err != nil {
		t.Fatal(err)
	}
	if m.Run(time.Second); m.Server.Close() != nil {
		t.Fatal("the recording failed")
	}
	return file.Bytes()
}

// recordedInFormat1 is a second of the arena, as commit e3615ca recorded it.
func recordedInFormat1(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/format1.base64")
	if err != nil {
		t.Fatal(err)
	}
	data, err := base64.StdEncoding.DecodeString(string(text))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func savedRecording(t *testing.T, data []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "brawl.hcr")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestReplayJSON(t *testing.T) {
	whole := recordedBrawl(t, 4*time.Second)
	damaged := bytes.Clone(whole)
	damaged[len(damaged)/2] ^= 1
	for name, test := range map[string]struct {
		file       []byte
		leastTicks int64
		failure    string
	}{
		"whole":       {file: whole, leastTicks: 240},
		"cut":         {file: whole[:len(whole)*3/4], leastTicks: 120},
		"damaged":     {file: damaged, failure: "damaged"},
		"other rules": {file: recordedOtherRules(t), failure: "not re-run"},
		"format 1":    {file: recordedInFormat1(t), failure: "the library has changed"},
		"text":        {file: []byte("hello"), failure: "not a Hindcast recording"},
	} {
		var out bytes.Buffer
		root := rootCommand()
		root.SetArgs([]string{"replay", savedRecording(t, test.file), "--json"})
		root.SetOut(&out)
		root.SetErr(io.Discard)
		err := root.ExecuteContext(t.Context())
		if test.failure != "" {
			if err == nil || !strings.Contains(err.Error(), test.failure) || out.Len() > 0 {
				t.Errorf("%s: the error is %v and the output %q, want %q", name, err, &out, test.failure)
			}
			continue
		}
		var got struct {
			Ticks      int64
			Mismatches *int64
			Complete   bool
		}
		if err != nil || json.Unmarshal(out.Bytes(), &got) != nil || got.Ticks < test.leastTicks || *got.Mismatches != 0 || got.Complete != (name == "whole") {
			t.Errorf("%s: the error is %v and the output %s", name, err, &out)
		}
	}
}

func TestReplayJSONFailsOnMismatches(t *testing.T) {
	var file bytes.Buffer
	var match *trial.Match
	config := trial.Config{Players: 2, Duration: 4 * time.Second, Start: func(m *trial.Match) error {
		match = m
		_, err := m.Server.Record(&file)
		return err
	}}
	config.Rules.Meddle = func(tick *hindcast.Tick) { match.Arena.Pickups.Spawn(tick, rules.Pickup{}) } // which no re-run does
	if _, err := trial.Run(t.Context(), config); err != nil || match.Server.Close() != nil {
		t.Fatal(err)
	}
	out, err := runTool("replay", savedRecording(t, file.Bytes()), "--json")
	var got reports.Replay
	if json.Unmarshal([]byte(out), &got) != nil || got.Mismatches == 0 || !strings.Contains(fmt.Sprint(err), "the first is at tick") {
		t.Errorf("the error is %v and the output %s", err, out)
	}
}

// startViewer runs hindcast replay until the test ends, and returns its page once that is built.
func startViewer(t *testing.T, data []byte) (url string) {
	t.Helper()
	out, in := io.Pipe()
	root := rootCommand()
	root.SetArgs([]string{"replay", savedRecording(t, data), "--no-open"})
	root.SetOut(in)
	root.SetErr(t.Output())
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() {
		err := root.ExecuteContext(ctx)
		_ = in.CloseWithError(err)
		ended <- err
	}()
	t.Cleanup(func() {
		if stop(); <-ended != nil {
			t.Error("the viewer did not stop cleanly")
		}
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	url = strings.TrimSpace(line)
	for _, ask := range []struct {
		url, host string
		status    int
	}{
		{url + "hindcast.wasm", "", http.StatusOK},
		{url + "recording", "elsewhere.example", http.StatusForbidden},
		{url[:strings.LastIndex(url[:len(url)-1], "/")] + "/recording", "", http.StatusForbidden},
	} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodHead, ask.url, nil)
		request.Host = ask.host
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.Body.Close() != nil || response.StatusCode != ask.status {
			t.Fatalf("%+v gave %v, %v", ask, response, err)
		}
	}
	return url + "?debug=1"
}

func TestReplayInChromium(t *testing.T) {
	long.Only(t)
	browsertest.Require(t)
	const width, height = 1120, 630
	p := browsertest.Open(t, "about:blank")
	p.Do(chromedp.EmulateViewport(width, height), chromedp.Navigate(startViewer(t, recordedBrawl(t, 20*time.Second))))
	until := func(condition string, args ...any) {
		t.Helper()
		p.Wait("globalThis.viewerStatus && (s => " + fmt.Sprintf(condition, args...) + ")(viewerStatus())")
	}
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(browsertest.Eval[string](p, "JSON.stringify([globalThis.viewerStatus?.(), innerWidth, innerHeight, document.body.innerText])"))
		}
	})
	drawn := func() {
		browsertest.Eval[bool](p, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
	}
	click := func(x, y float64) { p.Do(chromedp.MouseClickXY(x, y)); drawn() }
	press := func(keys string) { p.Do(chromedp.KeyEvent(keys)); drawn() }
	number := func(field string) float64 { return browsertest.Eval[float64](p, "viewerStatus()."+field) }
	const timeline = height - 42

	until("s.Playing && s.Tick > 10")
	click(60, timeline)
	if browsertest.Eval[bool](p, "viewerStatus().Playing") { // a wait would pass without the click, at the end of the recording
		t.Fatal("the click did not pause it")
	}
	until("s.Survey.includes('ticks match') && s.Shots > 50")
	// A busy machine's browser may drop the context. The page must still take clicks afterwards.
	browsertest.Eval[bool](p, `new Promise(done => {
		const loser = arena.getContext("webgl2").getExtension("WEBGL_lose_context");
		arena.addEventListener("webglcontextlost", () => setTimeout(() => loser.restoreContext()));
		arena.addEventListener("webglcontextrestored", () => done(true));
		loser.loseContext();
	})`)
	click(width/2-30, timeline)
	until("Math.abs(s.Tick / s.Survey.match(/[0-9]+/)[0] - 0.5) < 0.05") // of all the ticks that were re-run
	press(",")
	tick := number("Tick")
	press("..")
	until("s.Tick == %v", tick+2)
	click(width-265, timeline)
	until("s.Speed == 0.1")
	browsertest.Eval[bool](p, "document.body.dispatchEvent(new KeyboardEvent('keydown', {code: 'Equal', ctrlKey: true, bubbles: true}))")
	until("s.Speed == 0.1") // that is the browser's zoom
	press("===")
	until("s.Speed == 1")
	p.Screenshot("replay-free")

	x := number("Camera.X")
	key := func(event string) {
		browsertest.Eval[bool](p, "document.body.dispatchEvent(new KeyboardEvent('"+event+"', {code: 'KeyW', bubbles: true}))")
	}
	key("keydown")
	until("Math.abs(s.Camera.X - %v) > 1", x)
	key("keyup")

	all := number("Shots")
	press("ee ")
	until("s.Follow == 2 && s.Shots < %v && s.Tick > %v", all, tick+40)
	press(" ")
	p.Screenshot("replay-player")
	press("qq")
	until("s.Follow == 0")

	click(width-205, 64) // only the hits
	until("s.Shots > 0 && s.Shots < %v", all)
	click(width-205, 285)
	until("s.Side == 'Seen' && s.Facts.Target && s.Facts['Seen to judged'] == 'identical' && parseInt(s.Facts.Rewound) > 150")
	if os.Getenv("SCREENSHOTS") != "" {
		click(180, 341) // full detail, which is slow without a graphics card
	}
	p.Screenshot("replay-seen")
	press("2")
	until("s.Side == 'Judged'")
	p.Screenshot("replay-judged")
	click(width-70, 94)
	until("s.Side == 'Real'")
	p.Screenshot("replay-real")
	tick = number("Tick")
	press(kb.ArrowDown + kb.ArrowDown + kb.ArrowDown)
	until("s.Side == 'Real' && s.Tick > %v", tick)
	p.Screenshot("replay-next")
	press(kb.Escape + kb.End)
	until("s.Side == '' && s.Tick >= 1200")

	p.Do(chromedp.Navigate(startViewer(t, recordedOtherRules(t))))
	until("s.Survey.includes('other rules') && s.Tick >= 60")
	p.Screenshot("replay-other")
	if errors := p.Errors(); len(errors) > 0 {
		t.Errorf("the console has %q", errors)
	}
}

func TestAnOlderRecordingIsWatchedInChromium(t *testing.T) {
	long.Only(t)
	browsertest.Require(t)
	p := browsertest.Open(t, "about:blank")
	p.Do(chromedp.EmulateViewport(560, 315), chromedp.Navigate(startViewer(t, recordedInFormat1(t))))
	p.Wait("globalThis.viewerStatus && (s => s.Tick > 10 && s.Survey.includes('library has changed'))(viewerStatus())")
}

func TestReplayOfAKilledServer(t *testing.T) {
	long.Only(t)
	path := filepath.Join(t.TempDir(), "killed.hcr")
	server := startDaemon(t, "serve", "--listen", "127.0.0.1:0", "--metrics", "127.0.0.1:0", "--no-webtransport", "--record", path)
	addr := strings.TrimSuffix(strings.TrimPrefix(server.word("url:"), "http://"), "/")
	server.metrics = server.word("metrics:")
	startBotsDaemon(t, addr, 4)
	server.awaitPlay(4, 3)
	server.kill()
	out, err := runTool("replay", path, "--json")
	var got reports.Replay
	if err != nil || json.Unmarshal([]byte(out[max(strings.Index(out, "{"), 0):]), &got) != nil || got.Seconds < 2 || got.Mismatches != 0 || got.Complete {
		t.Errorf("the error is %v and the output %s", err, out)
	}
}
