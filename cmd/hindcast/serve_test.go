package main

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/transport/udp"
)

// A served is the serve command running on loopback.
type served struct {
	*testing.T
	arena     *rules.Arena
	printed   map[string]string
	terminate context.CancelFunc
	done      chan struct{}
	err       error
}

func startServe(t *testing.T, args ...string) *served {
	ctx, terminate := context.WithCancel(context.Background())
	s := &served{T: t, arena: rules.New(rules.Options{}), printed: map[string]string{}, terminate: terminate, done: make(chan struct{})}
	out, in := io.Pipe()
	root := rootCommand()
	root.SetArgs(append([]string{"serve", "--listen=127.0.0.1:0", "--metrics=127.0.0.1:0"}, args...))
	root.SetOut(in)
	root.SetErr(io.Discard)
	go func() {
		s.err = root.ExecuteContext(ctx)
		close(s.done)
		_ = in.Close()
	}()
	t.Cleanup(s.stop)
	for lines := bufio.NewScanner(out); s.printed["metrics"] == ""; {
		if !lines.Scan() {
			t.FailNow()
		}
		name, value, _ := strings.Cut(lines.Text(), ":")
		s.printed[name] = strings.TrimSpace(value)
	}
	return s
}

func (s *served) stop() {
	s.terminate()
	<-s.done
	s.ok(s.err)
}

func (s *served) ok(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *served) await(what string, done func() bool) {
	s.Helper()
	for began := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			s.Fatalf("still waiting for %s", what)
		}
	}
}

func (s *served) get(path string) (status int, text string) {
	response, err := http.Get(strings.TrimSuffix(s.printed["metrics"], "/metrics") + path)
	s.ok(err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	s.ok(err)
	return response.StatusCode, string(body)
}

func (s *served) awaitMetric(line string) {
	s.Helper()
	s.await(line, func() bool { _, text := s.get("/metrics"); return strings.Contains(text, "\nhindcast_"+line+"\n") })
}

// join returns a client once it is playing or has been refused.
func (s *served) join(config hindcast.ClientConfig) *hindcast.Client {
	invite, err := hindcast.ParseInvite(s.printed["invite"])
	s.ok(err)
	config.Key = invite.Key
	config.Endpoint, err = udp.Dial(invite.Addr)
	s.ok(err)
	c, err := hindcast.NewClient(s.arena.Game, config)
	s.ok(err)
	go c.Run(s.Context()) //nolint:errcheck // tests read Err
	s.await("an answer", func() bool { return c.State() != hindcast.StateConnecting || c.Err() != nil })
	return c
}

func TestServeDrainsAndTellsItsPlayers(t *testing.T) {
	s := startServe(t, "--drain=1h")
	c := s.join(hindcast.ClientConfig{})
	s.awaitMetric("players 1")
	statuses := func() (all []int) {
		for _, path := range []string{"/healthz", "/readyz", "/debug/pprof/"} {
			status, _ := s.get(path)
			all = append(all, status)
		}
		return all
	}
	before := statuses()
	s.terminate()
	s.await("the warning", func() bool {
		return slices.Contains(slices.Collect(s.arena.Chat.All(c.Frame(time.Now()))), rules.Line{Text: "This server stops in 1h0m0s."})
	})
	if got := append(before, statuses()...); !slices.Equal(got, []int{200, 200, 404, 200, 503, 404}) {
		t.Errorf("health, readiness and pprof before and during the drain are %v", got)
	}
	if err := s.join(hindcast.ClientConfig{}).Err(); !errors.Is(err, hindcast.ReasonDraining) {
		t.Errorf("a late client was told %v", err)
	}
	s.ok(c.Close())
	s.stop()
}

func TestServeTakesTicketsAndKeysFromTheKeyCommands(t *testing.T) {
	issuer, identity := filepath.Join(t.TempDir(), "ticket.pem"), filepath.Join(t.TempDir(), "server.key")
	_, made := runTool("ticket-key", issuer)
	if _, again := runTool("ticket-key", issuer); made != nil || !errors.Is(again, os.ErrExist) {
		t.Fatalf("making the key: %v, and again: %v", made, again)
	}
	key, err := runTool("key", identity)
	s := startServe(t, "--ticket-key", issuer+".pub", "--key-file", identity, "--password=x", "--bots=2", "--drain=0")
	if !strings.HasSuffix(s.printed["invite"], "#"+key) || err != nil {
		t.Errorf("the invite %s does not pin %s: %v", s.printed["invite"], key, err)
	}
	token, err := runTool("ticket", "--key", issuer, "--audience="+s.printed["audience"], "--identity=id")
	s.ok(err)
	config := hindcast.ClientConfig{Password: "x", Ticket: func(context.Context) (string, error) { return token, nil }}
	c := s.join(config)
	s.await("two bots beside the player", func() bool {
		n := 0
		for range s.arena.Profiles.All(c.Frame(time.Now())) {
			n++
		}
		return n == 3
	})
	if err := s.join(config).Err(); !errors.Is(err, hindcast.ReasonUsedTicket) {
		t.Errorf("a second use of the ticket gave %v", err)
	}
	s.ok(c.Close())
	s.awaitMetric("rooms 0")
}

func TestServeOverwritesNoRecording(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "m.hindcast")
	if err := os.WriteFile(path, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	s := startServe(t, "--record", path, "--drain=0")
	for _, room := range []string{"", "", "../up"} {
		s.awaitMetric("rooms 0")
		if c := s.join(hindcast.ClientConfig{Room: room}); room == "" {
			s.ok(c.Close())
		}
	}
	s.stop()
	var contents [][]byte
	for _, name := range []string{"m.1-earlier", "m", "m.2", "m.3-___up"} {
		text, err := os.ReadFile(filepath.Join(folder, name+".hindcast"))
		if s.ok(err); len(text) == 0 || (string(text) == "old") != (name == "m.1-earlier") ||
			slices.ContainsFunc(contents, func(other []byte) bool { return bytes.Equal(other, text) }) {
			t.Errorf("%s holds %.20q", name, text)
		}
		contents = append(contents, text)
	}
}
