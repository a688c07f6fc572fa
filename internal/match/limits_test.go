package match_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// These are the limits of docs/limits.md that no other test reaches.

type (
	number struct{ N int }
	flags  struct{ Bits [4000]bool } // 32 kB in a client's queue
	keys   struct{ Fire hindcast.Button }
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// playing starts a match with one player.
func playing(g *hindcast.Game, config lab.PlayerConfig) (*lab.Match, *lab.Player) {
	m := must(lab.New(g, lab.Config{Link: "rtt=40ms"}))
	config.FrameRate = 60
	p := must(m.Join(config))
	m.Run(time.Second)
	return m, p
}

// when returns a function that has the server run f once, in its next tick.
func when(g *hindcast.Game, f func(*hindcast.Tick)) (now func()) {
	due := false
	g.ServerStep(func(t *hindcast.Tick) {
		if due {
			due = false
			f(t)
		}
	})
	return func() { due = true }
}

func TestADefinitionPastALimitIsRefused(t *testing.T) {
	type (
		Wide    struct{ Bits [512]bool }
		Vast    struct{ Bits [200_000]bool }
		Buttons struct{ Keys [33]hindcast.Button }
		Note    struct {
			Text string `net:"max=400"`
		}
		Novel struct {
			Text string `net:"max=65537"`
		}
		Trilogy struct {
			Texts [3]string `net:"max=30000"`
		}
	)
	for want, define := range map[string]func(*hindcast.Game){
		"the limit is 511":        func(g *hindcast.Game) { hindcast.NewKind[Wide](g) },
		"more than 131072 values": func(g *hindcast.Game) { hindcast.NewMessage[Vast](g) },
		"at most 32 Buttons":      func(g *hindcast.Game) { hindcast.NewInput[Buttons](g) },
		"the limit is 128":        func(g *hindcast.Game) { hindcast.NewInput[Note](g) },
		"the limit is 320":        func(g *hindcast.Game) { hindcast.NewEvent[Note](g) },
		"from 1 to 65536":         func(g *hindcast.Game) { hindcast.NewMessage[Novel](g) },
		"the limit is 69616":      func(g *hindcast.Game) { hindcast.NewMessage[Trilogy](g) },
		"the limit is 1024": func(g *hindcast.Game) {
			for range 1024 {
				hindcast.NewEvent[number](g)
			}
		},
	} {
		g := hindcast.NewGame("big")
		define(g)
		if _, err := hindcast.NewServer(g, hindcast.ServerConfig{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestASettingPastALimitIsRefused(t *testing.T) {
	for want, config := range map[string]hindcast.ServerConfig{
		"TickRate": {TickRate: 257}, "MaxPlayers": {MaxPlayers: 4097}, "MaxRewind": {MaxRewind: 3 * time.Second},
		"MaxExtrapolation": {MaxExtrapolation: time.Second}, "MaxDelay": {MaxDelay: 2 * time.Second},
		"MaxBytesPerSecond": {MaxBytesPerSecond: 2999}, "Timeout": {Timeout: time.Hour}, "MinRate": {MinRate: 4},
	} {
		if _, err := hindcast.NewServer(hindcast.NewGame("g"), config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error about %s", err, want)
		}
	}
}

func TestAFullWorldSpawnsNothing(t *testing.T) {
	g, spawned := hindcast.NewGame("full"), 0
	things := hindcast.NewKind[number](g)
	g.OnStart(func(t *hindcast.Tick) {
		for spawned < 1<<19 && things.Spawn(t, number{}) != 0 {
			spawned++
		}
	})
	if must(hindcast.NewServer(g, hindcast.ServerConfig{})); spawned != 262_144 {
		t.Errorf("%d entities were spawned", spawned)
	}
}

func TestAClientIsSentAsManyEntitiesAsThereAre(t *testing.T) {
	g := hindcast.NewGame("crowd")
	things := hindcast.NewKind[struct{}](g)
	g.OnStart(func(t *hindcast.Tick) {
		for range 16_400 {
			things.Spawn(t, struct{}{})
		}
	})
	m := must(lab.New(g, lab.Config{Server: hindcast.ServerConfig{TickRate: 128, MaxBytesPerSecond: 1 << 20}}))
	p, drawn := must(m.Join(lab.PlayerConfig{FrameRate: 1})), 0
	m.Run(1500 * time.Millisecond)
	for range things.All(p.Client.Newest()) {
		drawn++
	}
	if drawn != 16_400 || p.Client.State() != hindcast.StatePlaying {
		t.Errorf("the client is %v with %d entities", p.Client.State(), drawn)
	}
}

func TestATicksOutputIsBounded(t *testing.T) {
	g := hindcast.NewGame("loud")
	things, events, messages := hindcast.NewKind[number](g), hindcast.NewEvent[number](g), hindcast.NewMessage[number](g)
	var emitted, sent, applied, groups int
	effects := hindcast.NewEffect(things, func(*hindcast.Tick, *number, number) { applied++ })
	start := when(g, func(t *hindcast.Tick) {
		id, all := things.Spawn(t, number{}), make([]hindcast.Group, 16)
		for i := range 70_000 {
			if events.EmitTo(t, hindcast.Only(9), number{}) != 0 {
				emitted++
			}
			if !errors.Is(messages.Send(t, hindcast.Only(9), number{}), hindcast.ErrQueueFull) {
				sent++
			}
			if i < 5000 {
				effects.Announce(t, id, number{})
			}
			all[i%16] = hindcast.Group(1 + i%16)
		}
		t.SetGroups(1, all...)
		for _, group := range all {
			if t.InGroup(1, group) {
				groups++
			}
		}
	})
	m, _ := playing(g, lab.PlayerConfig{})
	start()
	m.Run(time.Second)
	if got, want := [4]int{emitted, sent, applied, groups}, [4]int{65536, 65536, 4096, 16}; got != want {
		t.Errorf("events, messages, effects and groups are %v, want %v", got, want)
	}
}

// Each of reliable defines a sort of reliable data, and returns a function that sends one to everyone.
var reliable = map[string]func(*hindcast.Game) func(*hindcast.Tick) (accepted bool){
	"events": func(g *hindcast.Game) func(*hindcast.Tick) bool {
		e := hindcast.NewEvent[number](g, hindcast.Reliable)
		return func(t *hindcast.Tick) bool { return e.Emit(t, number{}) != 0 }
	},
	"messages": func(g *hindcast.Game) func(*hindcast.Tick) bool {
		m := hindcast.NewMessage[number](g)
		return func(t *hindcast.Tick) bool { return m.Send(t, hindcast.Everyone, number{}) == nil }
	},
}

func TestAFullQueueRefusesMoreAndDropsNobody(t *testing.T) {
	for name, define := range reliable {
		g := hindcast.NewGame("chatty")
		send, accepted := define(g), 0
		burst := when(g, func(t *hindcast.Tick) {
			for accepted = 0; send(t); {
				accepted++
			}
		})
		m, p := playing(g, lab.PlayerConfig{})
		for range 2 {
			burst()
			m.Run(5 * time.Second)
			if accepted < 15_000 || accepted > 20_000 || p.Client.Stats().Disconnects != 0 {
				t.Errorf("%d %s were accepted, and the client has %v", accepted, name, p.Client.Err())
			}
		}
	}
}

func TestAPlayerWhoFallsTooFarBehindTheOthersLosesTheirSeat(t *testing.T) {
	for name, define := range reliable {
		g := hindcast.NewGame("chatty")
		send, accepted, talking := define(g), 0, false
		var why []hindcast.Disconnect
		g.OnLeave(func(_ *hindcast.Tick, l hindcast.Leave) { why = append(why, l.Why) })
		g.ServerStep(func(t *hindcast.Tick) {
			for i := 0; talking && i < 500 && send(t); i++ {
				accepted++
			}
		})
		m := must(lab.New(g, lab.Config{Server: hindcast.ServerConfig{MaxBytesPerSecond: 1 << 20}}))
		fast := must(m.Join(lab.PlayerConfig{FrameRate: 60}))
		must(m.Join(lab.PlayerConfig{FrameRate: 60, Link: "rtt=40ms,rate=64kbit"}))
		m.Run(time.Second)
		talking = true
		for i := 0; i < 300 && len(why) == 0; i++ {
			m.Run(100 * time.Millisecond)
		}
		if len(why) != 1 || why[0].Reason != hindcast.ReasonTooSlow || accepted < 280_000 || fast.Client.Stats().Disconnects != 0 {
			t.Errorf("after %d %s, players left for %v; the fast one has %v", accepted, name, why, fast.Client.Err())
		}
	}
}

func TestAClientsOwnQueuesAreBounded(t *testing.T) {
	g := hindcast.NewGame("busy")
	input, messages := hindcast.NewInput[keys](g), hindcast.NewMessage[flags](g)
	requests := hindcast.NewRequest(g, func(*hindcast.Tick, hindcast.PlayerID, number) {})
	presses, most, talking := 0, 0, false
	g.ServerStep(func(t *hindcast.Tick) {
		before := presses
		for range input.For(t, 1).Fire.Presses() {
			presses++
		}
		most = max(most, presses-before)
		for i := 0; talking && i < 2; i++ {
			must(0, messages.Send(t, hindcast.Everyone, flags{}))
		}
	})
	m, p := playing(g, lab.PlayerConfig{})
	tap := func(n int) {
		for range n {
			input.Report(p.Client, p.Now(), func(in *keys) { in.Fire.Set(true); in.Fire.Set(false) })
		}
	}
	tap(200)
	if m.Run(2 * time.Second); presses != 128 || most != 16 {
		t.Errorf("of 200 taps at once %d ran, at most %d in a tick", presses, most)
	}
	p.Outage(4 * time.Second)
	tap(1)
	if m.Run(6 * time.Second); presses != 128 {
		t.Error("a press ran 4 s late")
	}

	talking = true
	p.Hide(time.Minute)
	if m.Run(12 * time.Second); !errors.Is(p.Client.Err(), hindcast.ReasonTooSlow) {
		t.Errorf("with 46 MB of messages and no frame, the client has %v", p.Client.Err())
	}

	talking = false
	p = must(m.Join(lab.PlayerConfig{}))
	if err := requests.Send(p.Client, number{}); !errors.Is(err, hindcast.ErrNotConnected) {
		t.Errorf("a request before joining gave %v", err)
	}
	m.Run(time.Second)
	queued := 0
	for queued < 5000 && !errors.Is(requests.Send(p.Client, number{}), hindcast.ErrQueueFull) {
		queued++
	}
	if queued != 1024 {
		t.Errorf("%d requests were queued", queued)
	}
}

func TestAClientThatDrawsNothingKeepsItsReliableEvents(t *testing.T) {
	g := hindcast.NewGame("hidden")
	events, emitted, talking := hindcast.NewEvent[number](g, hindcast.Reliable), 0, false
	g.ServerStep(func(t *hindcast.Tick) {
		for i := 0; talking && i < 30 && emitted < 4200; i++ {
			emitted++
			events.Emit(t, number{emitted})
		}
	})
	var heard []int
	m, p := playing(g, lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range events.All(v) {
			heard = append(heard, e.Value.N)
		}
	}})
	talking = true
	p.Hide(3 * time.Second)
	if m.Run(4 * time.Second); len(heard) != 4200 || heard[0] != 1 || !slices.IsSorted(heard) {
		t.Errorf("%d events were delivered, from %v", len(heard), heard[:min(len(heard), 1)])
	}
}

func TestEffectsPastASnapshotsShareAreAppliedButNotPredicted(t *testing.T) {
	for count, want := range map[int]int64{64: 0, 65: 1} {
		g := hindcast.NewGame("shoved")
		things := hindcast.NewKind[number](g)
		effects := hindcast.NewEffect(things, func(_ *hindcast.Tick, n *number, _ struct{}) { n.N++ })
		g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { things.Spawn(t, number{}, hindcast.OwnedBy(j.Who)) })
		announce := when(g, func(t *hindcast.Tick) {
			id, _ := things.OwnedBy(t, 1)
			for range count {
				effects.Announce(t, id, struct{}{})
			}
		})
		m, p := playing(g, lab.PlayerConfig{})
		announce()
		m.Run(time.Second)
		if _, n := things.OwnedBy(p.View(), 1); n.N != count || p.Client.Stats().Corrections != want {
			t.Errorf("%d of %d effects were applied, with %d corrections", n.N, count, p.Client.Stats().Corrections)
		}
	}
}

func TestAFullValueCostsItsRealBits(t *testing.T) {
	type Bytes struct{ A [319]uint8 }
	type Pad struct{ A [15]uint64 }
	var sent Bytes
	var held Pad
	for i := range sent.A {
		sent.A[i] = uint8(1 + i%255)
		held.A[i%15] = 0x9e3779b97f4a7c15 * uint64(i)
	}
	g := hindcast.NewGame("full")
	events, pads := hindcast.NewEvent[Bytes](g), hindcast.NewInput[Pad](g)
	bodies := hindcast.NewKind[number](g)
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { bodies.Spawn(t, number{}, hindcast.OwnedBy(j.Who)) })
	bodies.ServerStep(func(t *hindcast.Tick, _ *number) {
		if pads.Of(t).A == held.A {
			events.Emit(t, sent)
		}
	})
	m, err := lab.New(g, lab.Config{Link: "rtt=50ms"})
	if err != nil {
		t.Fatal(err)
	}
	whole := 0
	_, err = m.Join(lab.PlayerConfig{Frame: func(p *lab.Player, v *hindcast.View) {
		pads.Report(p.Client, p.Now(), func(in *Pad) { *in = held })
		for e := range events.All(v) {
			if e.Value == sent {
				whole++
			}
		}
	}})
	m.Run(2 * time.Second)
	if err != nil || whole < 50 {
		t.Errorf("%d came back whole; %v", whole, err)
	}
}
