package host_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/host"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
)

const anyPort = "127.0.0.1:0"

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func listen(t *testing.T, c host.Config) *host.Host {
	t.Helper()
	h, err := host.Listen(t.Context(), c)
	must(t, err)
	t.Cleanup(func() { must(t, h.Close()) })
	return h
}

func TestLinkGoesToThePageUnlessItIsAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "a,b.csv")
	must(t, os.WriteFile(file, []byte("t_ms,rtt_ms\n0,50\n100,60\n"), 0o600))
	for link, onPage := range map[string]string{"": "", "rtt=200ms": "rtt=200ms", "mobile,loss=9%": "mobile,loss=9%", file: "", file + ",loss=1%": ""} {
		h := listen(t, host.Config{Addr: anyPort, Link: link})
		response, err := http.Get(h.URL + "link.txt")
		must(t, err)
		text, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		if _, onServer := h.Endpoints[1].(*degrade.Endpoint); string(text) != onPage || onServer != (link != onPage) {
			t.Errorf("link %q: the page has %q, and the server has one: %v", link, text, onServer)
		}
	}
}

func TestTakenPort(t *testing.T) {
	taken, err := udp.Listen(anyPort)
	must(t, err)
	defer taken.Close()
	addr := taken.Addr().String()
	if _, err := host.Listen(t.Context(), host.Config{Addr: addr}); err == nil || !strings.Contains(err.Error(), addr) {
		t.Errorf("a taken port gave %v", err)
	}
	if h := listen(t, host.Config{Addr: addr, AnyPortIfTaken: true}); h.Addr == taken.Addr() || h.URL != "http://"+h.Addr.String()+"/" {
		t.Errorf("moved from %s to %s, with the URL %s", addr, h.Addr, h.URL)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for word, c := range map[string]host.Config{
		"host and port": {Addr: "7777"},
		"no such file":  {Addr: anyPort, Link: "nonsense"},
		"key file":      {Addr: anyPort, CertFile: "cert.pem"},
		"origin":        {Addr: anyPort, Origins: []string{"example"}},
		"WebTransport":  {Addr: anyPort, WebTransportAddr: "127.0.0.1:99999"},
	} {
		if _, err := host.Listen(t.Context(), c); err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("%+v gave %v, which lacks %q", c, err, word)
		}
	}
}

func TestMatchHasBotsAndLetsAPlayerSwitchRewind(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	m, err := host.NewMatch(ctx, host.MatchConfig{Config: host.Config{Addr: anyPort}, Bots: 2, Password: "sesame"})
	must(t, err)
	ended := make(chan error, 1)
	go func() { ended <- m.Run(ctx) }()

	arena := rules.New(rules.Options{})
	line, err := udp.Dial(m.Invite.Addr)
	must(t, err)
	c, err := hindcast.NewClient(arena.Game, hindcast.ClientConfig{Endpoint: line, Key: m.Invite.Key, Password: "sesame", Reconnect: -1})
	must(t, err)
	defer c.Close()
	until := func(what string, done func(*hindcast.View) bool) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); !done(c.Frame(time.Now())); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("waiting for %s: %v, %v", what, c.State(), c.Err())
			}
		}
	}
	until("three players", func(v *hindcast.View) bool {
		n := 0
		for range arena.Players.All(v) {
			n++
		}
		return n == 3
	})
	for _, on := range []bool{false, true} {
		must(t, arena.SetRewind.Send(c, rules.Switch{On: on}))
		until("the switch", func(*hindcast.View) bool { return c.Stats().Rewind == on })
	}
	stop()
	must(t, <-ended)
}
