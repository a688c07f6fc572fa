package agones

import (
	"bytes"
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
)

const interval = 10 * time.Millisecond

// A pod is real rooms beside a stand-in sidecar.
type pod struct {
	*standIn
	*hindcast.Rooms
	game    *hindcast.Game
	memory  *transport.Memory
	stalled atomic.Bool
	stopped chan error
}

func newPod(t *testing.T) *pod {
	p := &pod{standIn: newStandIn(t), game: hindcast.NewGame("pod"), memory: transport.NewMemory(), stopped: make(chan error, 1)}
	var err error
	if p.Rooms, err = hindcast.NewRooms(p.game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{p.memory}}, hindcast.RoomsConfig{}); err != nil {
		t.Fatal(err)
	}
	p.up = true
	return p
}

// Vitals can show a stall without the test having to wait for one.
func (p *pod) Vitals() hindcast.Vitals {
	v := p.Rooms.Vitals()
	if p.stalled.Load() {
		v.Due = v.Due.Add(-time.Minute)
	}
	return v
}

func (p *pod) start(config Config) {
	config.Addr, config.Interval = p.Listener.Addr().String(), interval
	go func() { p.stopped <- Run(p.t.Context(), p, config) }()
}

func (p *pod) join(room string) (leave func()) {
	c, err := hindcast.NewClient(p.game, hindcast.ClientConfig{Endpoint: p.memory.Dial(), Room: room})
	if err != nil {
		p.t.Fatal(err)
	}
	ctx, leave := context.WithCancel(p.t.Context())
	go c.Run(ctx) //nolint:errcheck // the counters show whether it joined
	return leave
}

func (p *pod) awaitShutdown() {
	p.t.Helper()
	p.awaitState("Shutdown")
	if err := <-p.stopped; err != nil {
		p.t.Error(err)
	}
}

func TestTheWholeLifeCycleWithALateAndFailingSidecar(t *testing.T) {
	p := newPod(t)
	p.up = false
	for _, path := range []string{"/gameserver", "/watch/gameserver", "/metadata/annotation", "/ready", "/health", "/v1beta1/counters/players", "/shutdown"} {
		p.failures[path] = 2
	}
	allocations := make(chan Allocation, 8)
	p.start(Config{Audience: "aud", JoinWait: 200 * interval, Linger: 5 * interval, OnAllocated: func(a Allocation) { allocations <- a }})
	time.Sleep(10 * interval)
	p.with(func() { p.up = true })
	p.awaitState("Ready")
	p.with(func() {
		if p.readyWith[KeyAnnotation] != string(p.PublicKey()) || p.readyWith[AudienceAnnotation] != "aud" {
			t.Errorf("ready while the GameServer showed %v", p.readyWith)
		}
	})
	p.awaitMore("/health", 15) // longer than Linger: a ready server stays

	for _, mode := range []string{"duel", "teams"} {
		p.with(func() { p.labels["mode"], p.broken = mode, true; p.become("Allocated") })
		if a := <-allocations; a.Labels["mode"] != mode || a.Name != "arena-1" || a.Address != "192.0.2.1" || a.Ports["game"] != 7012 {
			t.Errorf("allocated as %+v", a)
		}
	}
	p.awaitMore("/health", 15) // and so does one that waits for its players
	leaveA, leaveB, leaveC := p.join("a"), p.join("a"), p.join("b")
	p.await("three players", func() bool { return p.counters["players"] == 3 && p.counters["rooms"] == 2 })
	leaveA()
	leaveC()
	p.await("one player", func() bool { return p.counters["players"] == 1 && p.counters["rooms"] == 1 })
	p.awaitMore("/health", 15)
	p.awaitState("Allocated")
	leaveB()
	p.awaitShutdown()
	if p.calls["/ready"] != 1 || p.calls["/allocate"] != 0 || len(allocations) != 0 {
		t.Errorf("calls %v, and %d allocations too many", p.calls, len(allocations))
	}
}

func TestAMatchThatEndsDoesNotCutShortTheWaitForTheNext(t *testing.T) {
	p := newPod(t)
	p.become("Allocated")
	allocations := make(chan Allocation, 2)
	p.start(Config{JoinWait: time.Hour, Linger: 2 * interval, OnAllocated: func(a Allocation) { allocations <- a }})
	<-allocations
	leave := p.join("a")
	p.await("match A", func() bool { return p.counters["players"] == 1 })
	p.with(func() { p.become("Allocated") })
	<-allocations
	p.awaitMore("/health", 3)
	leave()
	p.await("its end", func() bool { return p.counters["players"] == 0 })
	p.awaitMore("/health", 20)
	p.join("b")
	p.await("match B", func() bool { return p.counters["players"] == 1 })
}

func TestHealthStopsWithTheTicks(t *testing.T) {
	p := newPod(t)
	delete(p.counters, "rooms") // each failed update then marks an interval
	p.start(Config{})
	p.awaitMore("/health", 2)
	p.stalled.Store(true)
	var before int
	p.with(func() { before = p.calls["/health"] })
	p.awaitMore("/v1beta1/counters/rooms", 10)
	p.with(func() {
		if n := p.calls["/health"] - before; n > 1 { // one may have been under way
			t.Errorf("%d health reports during a stall", n)
		}
	})
	p.stalled.Store(false)
	p.awaitMore("/health", 2)
}

func TestAServerThatNobodyJoinsIsGivenBack(t *testing.T) {
	p := newPod(t)
	p.become("Allocated")
	p.start(Config{JoinWait: 10 * interval})
	p.awaitShutdown()
	if p.calls["/ready"] != 0 {
		t.Error("an allocated server was reported ready")
	}
}

func TestPlayersAllocateAReadyServerAndADrainIsShown(t *testing.T) {
	p := newPod(t)
	p.start(Config{})
	p.awaitState("Ready")
	leave := p.join("")
	p.awaitState("Allocated")
	p.Drain(time.Minute)
	p.await("the label", func() bool { return p.labels[DrainingLabel] == "true" })
	leave()
	p.awaitShutdown()
}

func TestShutdownByAgonesDrains(t *testing.T) {
	p := newPod(t)
	p.start(Config{})
	p.awaitState("Ready")
	p.with(func() { p.become("Shutdown") })
	p.awaitShutdown()
}

func TestAnAbsentSidecarDoesNotKeepTheProcess(t *testing.T) {
	p := newPod(t)
	p.up = false
	p.start(Config{})
	p.Drain(0)
	if err := <-p.stopped; err != nil {
		t.Error(err)
	}
}

func TestThePortComesFromTheEnvironment(t *testing.T) {
	t.Setenv("AGONES_SDK_HTTP_PORT", "1234")
	var c Config
	if err := c.resolve(); err != nil || c.Addr != "localhost:1234" {
		t.Errorf("the address is %q: %v", c.Addr, err)
	}
	t.Setenv("AGONES_SDK_HTTP_PORT", "http")
	if err := new(Config).resolve(); err == nil || !strings.Contains(err.Error(), "AGONES_SDK_HTTP_PORT") {
		t.Errorf("the error is %v", err)
	}
}

func FuzzReadStream(f *testing.F) {
	f.Add([]byte(`{"result":{"object_meta":{"name":"a"},"status":{"state":"Ready"}}}` + "\n\n" + `{"error":{}}`))
	f.Fuzz(func(t *testing.T, stream []byte) {
		n := 0
		if err := readStream(bytes.NewReader(stream), func(gameServer) { n++ }); err == nil || n > bytes.Count(stream, []byte("\n"))+1 {
			t.Errorf("%d objects, then %v", n, err)
		}
	})
}
