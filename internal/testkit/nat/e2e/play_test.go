//go:build netns && linux

package e2e

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/hindcast/hindcast/internal/testkit/browsertest"
)

func startService(t *testing.T, port string, flags ...string) (*process, string) {
	p := start(t, "public", append([]string{built("hindcast"), "rendezvous", "--listen", ":" + port}, flags...)...)
	return p, p.await("url:", 1)
}

func startHost(t *testing.T, tool, service string, flags ...string) *process {
	p := start(t, "home", append([]string{built(tool), "serve", "--listen", "127.0.0.1:0", "--no-webtransport", "--rendezvous", service}, flags...)...)
	p.await("invite:", 1)
	return p
}

func startBots(t *testing.T, host *process, flags ...string) *process {
	return start(t, "away", append([]string{built("hindcast"), "bots", "--server", host.await("invite:", 1), "--players", "2", "--duration", "3m", "--json"}, flags...)...)
}

type report struct {
	Disconnects int
	RoundTripMs float64 `json:"rtt_ms"`
	Shots       int     `json:"shots_fired"`
	Paths       map[string]int
}

// finish lets bots play for a while, and checks their path.
func finish(bots *process, path string) (r report) {
	t := bots.t
	t.Helper()
	bots.await("2 of 2 playing", 1)
	time.Sleep(4 * time.Second)
	if err := bots.cmd.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	bots.wait()
	err := json.Unmarshal(bots.stdout.Bytes(), &r)
	if t.Logf("%+v", r); err != nil || r.Paths[path] != 2 || r.RoundTripMs < 99 {
		t.Errorf("want 2 %s, and play over the delayed line; %v", path, err)
	}
	return r
}

func TestBotsPlayAcrossTwoNATsAndOutlastTheService(t *testing.T) {
	service, address := startService(t, "0")
	host := startHost(t, "hindcast", address)
	direct, relayed := startBots(t, host), startBots(t, host, "--relay-only")
	host.await("player joined", 4)
	service.kill()
	time.Sleep(3 * time.Second)
	startService(t, address[strings.LastIndex(address, ":")+1:])
	host.await("registered at the rendezvous service again", 1)
	finish(startBots(t, host), "direct")
	if r := finish(direct, "direct"); r.Disconnects != 0 || r.Shots == 0 {
		t.Error("the direct players lost their connections, or did not play")
	}
	finish(relayed, "relayed")
	if seats := strings.Count(host.output(), "player joined"); seats != 6 || !strings.Contains(host.output(), "addr="+awayNAT.String()) {
		t.Errorf("%d seats were given to 6 players, or none came through the NAT", seats)
	}
}

func TestBotsBehindSymmetricNATsAreRelayed(t *testing.T) {
	makeSymmetric(t)
	_, address := startService(t, "0")
	finish(startBots(t, startHost(t, "hindcast", address)), "relayed")
}

// openPage follows a host's link, with a query.
func openPage(t *testing.T, host *process, query string) *browsertest.Page {
	link, err := url.Parse(host.await("url:", 1))
	if err != nil {
		t.Fatal(err)
	}
	link.RawQuery = query
	return browsertest.Open(t, link.String())
}

func awaitLink(t *testing.T, p *browsertest.Page, start string) {
	t.Helper()
	p.Wait(`String(window.link).startsWith("` + start + `") || String(window.link).startsWith("closed")`)
	if link := browsertest.Eval[string](p, "link"); !strings.HasPrefix(link, start) {
		t.Fatalf("the page says %q, want %q", link, start)
	}
}

// blackout drops all UDP for 400 ms. It returns how long after that the page first had state that was
// no older than usual, and an echo of its own input likewise.
func blackout(p *browsertest.Page) (stateMs, echoMs int64) {
	const allowanceMs = 50
	browsertest.Eval[int](p, "ages.length = 0")
	time.Sleep(time.Second)
	began := time.Now().UnixMilli()
	darkUntil.Store(began + 400)
	time.Sleep(2 * time.Second)
	samples := browsertest.Eval[[][3]int64](p, "ages")
	recovery := func(column int) int64 {
		var usual []int64
		for _, s := range samples {
			if s[0] < began {
				usual = append(usual, s[column])
			}
		}
		slices.Sort(usual)
		for _, s := range samples {
			if s[0] >= began+400 && len(usual) > 0 && s[column] <= usual[len(usual)/2]+allowanceMs {
				return s[0] - began - 400
			}
		}
		return 1600
	}
	return recovery(1), recovery(2)
}

// checkSandbox checks that a page has no origin to share, and that it can still take the mouse.
func checkSandbox(t *testing.T, p *browsertest.Page) {
	if origin := browsertest.Eval[string](p, `onclick = () => document.body.requestPointerLock(), origin`); origin != "null" {
		t.Errorf("the page's origin is %s", origin)
	}
	p.Do(chromedp.MouseClickXY(50, 50))
	p.Wait("document.pointerLockElement != null")
}

func TestChromiumPlaysAndRecoversFromABlackout(t *testing.T) {
	for _, path := range []string{"direct", "relayed"} {
		t.Run(path, func(t *testing.T) {
			if path == "relayed" {
				makeSymmetric(t)
			}
			_, address := startService(t, "0")
			p := openPage(t, startHost(t, "beacon", address, "--web", built("web")), "")
			awaitLink(t, p, "playing "+path)
			packets, bytes := downPackets.Load(), downAll.Load()
			time.Sleep(2 * time.Second)
			t.Logf("at 60 snapshots a second, %d packets and %d bytes a second come down", (downPackets.Load()-packets)/2, (downAll.Load()-bytes)/2)
			var states []int64
			for range 5 {
				state, echo := blackout(p)
				t.Logf("fresh state after %d ms, and a fresh echo of input after %d ms", state, echo)
				states = append(states, state)
			}
			slices.Sort(states)
			if states[2] > 500 { // the median, as a busy machine may stall any one
				t.Error("fresh state took over 500 ms")
			}
			awaitLink(t, p, "playing "+path+" 0")
			checkSandbox(t, p)
			if errs := p.Errors(); len(errs) > 0 {
				t.Errorf("console errors: %q", errs)
			}
		})
	}
}

func TestChromiumSaysWhatFailedAndResumes(t *testing.T) {
	const refused = "closed  0 the server did not answer: "
	service, address := startService(t, "0", "--max-relayed", "1")
	host := startHost(t, "beacon", address, "--web", built("web"), "--relay-only")
	first := openPage(t, host, "")
	awaitLink(t, first, "playing relayed")
	second := openPage(t, host, "")
	awaitLink(t, second, refused+"the relay is full")

	service.kill()
	first.Wait(`link.startsWith("playing  ")`)
	startService(t, address[strings.LastIndex(address, ":")+1:])
	first.Wait(`link.startsWith("playing relayed") && ages.at(-1)[1] < 500`)
	if seats := strings.Count(host.output(), "player joined"); seats != 1 {
		t.Errorf("%d seats were given to one player", seats)
	}

	darkUntil.Store(time.Now().Add(time.Hour).UnixMilli())
	defer darkUntil.Store(0)
	first.Do(chromedp.Navigate("about:blank"))
	_, address = startService(t, "0")
	second.Do(chromedp.Navigate(startHost(t, "beacon", address, "--web", built("web")).await("url:", 1)))
	awaitLink(t, second, refused+"UDP is blocked")
}

func TestCoturnRelaysForBotsAndChromium(t *testing.T) {
	makeSymmetric(t)
	const secret = "only-for-this-test"
	example, err := os.ReadFile("deploy/rendezvous/turnserver.conf")
	if err != nil {
		t.Fatal(err)
	}
	folder := t.TempDir()
	config, secretFile := filepath.Join(folder, "turnserver.conf"), filepath.Join(folder, "secret")
	for path, text := range map[string]string{config: strings.NewReplacer("203.0.113.5", public.String(), "SECRET", secret).Replace(string(example)), secretFile: secret + "\n"} {
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	start(t, "public", "turnserver", "-c", config, "--log-file", "stdout", "--pidfile", filepath.Join(folder, "pid"), "--db", filepath.Join(folder, "db"))
	_, address := startService(t, "0", "--turn", public.String()+":3478", "--turn-secret-file", secretFile)
	finish(startBots(t, startHost(t, "hindcast", address)), "relayed")
	awaitLink(t, openPage(t, startHost(t, "beacon", address, "--web", built("web")), ""), "playing relayed")
}
