package lab_test

import (
	"math"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/lab"
)

// A mote says when it last changed, so that a player can keep books of their own. Its noise fills packets.
type mote struct {
	Tick  int64
	Noise [4]int `net:"min=0,max=65535"`
}

// A swarm is one player who watches motes that all change in every tick while it is busy.
type swarm struct {
	*lab.Match
	player *lab.Player
	busy   bool

	samples map[hindcast.ID]int64
	// gapMs is the longest between two samples of one mote that the player was sent, less one tick.
	gapMs float64
}

func newSwarm(t *testing.T, size int, config lab.Config, tuning hindcast.Tuning) *swarm {
	t.Helper()
	s := &swarm{busy: true, samples: map[hindcast.ID]int64{}}
	game := hindcast.NewGame("swarm")
	motes := hindcast.NewKind[mote](game, hindcast.Latest)
	game.OnStart(func(t *hindcast.Tick) {
		for range size {
			motes.Spawn(t, mote{})
		}
	})
	motes.ServerStep(func(t *hindcast.Tick, m *mote) {
		if !s.busy {
			return
		}
		m.Tick = t.Now()
		for i := range m.Noise {
			m.Noise[i] = t.Rand().IntN(1 << 16)
		}
	})
	watch := func(p *lab.Player, _ *hindcast.View) {
		for id, m := range motes.All(p.Client.Newest()) {
			if last, ok := s.samples[id]; ok {
				s.gapMs = max(s.gapMs, float64(m.Tick-last-1)*1000/60)
			}
			s.samples[id] = m.Tick
		}
	}
	var err error
	s.Match, err = lab.New(game, config)
	if err != nil {
		t.Fatal(err)
	}
	s.player, err = s.Join(lab.PlayerConfig{Client: hindcast.ClientConfig{Tuning: tuning}, Frame: watch})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func budget(bytesPerSecond int) lab.Config {
	return lab.Config{Link: "rtt=60ms", Seed: 1, Server: hindcast.ServerConfig{MaxBytesPerSecond: bytesPerSecond}}
}

func TestStalenessAgreesWithThePlayersOwnBooks(t *testing.T) {
	for _, c := range []struct {
		name            string
		motes, bytes    int
		snapshotRate    int
		leastMs, mostMs float64
		starved         bool
	}{
		{name: "room for all", motes: 10, bytes: 128_000},
		{name: "fewer snapshots by choice", motes: 10, bytes: 128_000, snapshotRate: 10, leastMs: 80, mostMs: 90},
		{name: "snapshots held back", motes: 2, bytes: 3000, leastMs: 15, mostMs: 100},
		{name: "entities take turns", motes: 400, bytes: 8000, leastMs: 500, mostMs: 2000, starved: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSwarm(t, c.motes, budget(c.bytes), hindcast.Tuning{SnapshotRate: c.snapshotRate})
			s.Run(8 * time.Second)
			r := s.Report()
			t.Logf("%.0f ms stale, %.0f by the books; %.1f%% starved", r.StaleMsMax, s.gapMs, r.StarvedFramesPct)
			if r.StaleMsMax < c.leastMs || r.StaleMsMax > c.mostMs {
				t.Errorf("a change waited %v ms, want from %v to %v", r.StaleMsMax, c.leastMs, c.mostMs)
			}
			if r.StaleMsMax < s.gapMs-1 {
				t.Errorf("the report has %v ms, and the player saw a wait of %v", r.StaleMsMax, s.gapMs)
			}
			// Nothing of a Latest kind is interpolated, so only the wait can starve a frame.
			if c.starved && r.StarvedFramesPct < 90 || !c.starved && r.StarvedFramesPct > 0 {
				t.Errorf("%v%% of frames starved", r.StarvedFramesPct)
			}
		})
	}
}

func TestArrivalsThatWaitAreStaleAndStarve(t *testing.T) {
	s := newSwarm(t, 3000, budget(3000), hindcast.Tuning{})
	s.busy = false
	s.Run(4 * time.Second)
	r := s.Report()
	if len(s.samples) == 3000 {
		t.Fatal("every mote has arrived")
	}
	if r.StaleMsMax < 3500 || r.StarvedFramesPct < 99 || s.player.Client.Stats().Stale < 3*time.Second {
		t.Errorf("%d motes have come, with %v ms stale and %v%% starved", len(s.samples), r.StaleMsMax, r.StarvedFramesPct)
	}
}

func TestAWorldAtRestIsNeverStale(t *testing.T) {
	s := newSwarm(t, 10, budget(128_000), hindcast.Tuning{SnapshotRate: 10})
	s.busy = false
	s.Run(4 * time.Second)
	if r := s.Report(); r.StaleMsMax != 0 {
		t.Errorf("a change waited %v ms", r.StaleMsMax)
	}
}

func TestAClientHearsOfAWaitWhoseSnapshotsWereAllLost(t *testing.T) {
	s := newSwarm(t, 10, budget(128_000), hindcast.Tuning{})
	s.Run(3 * time.Second)
	s.player.Outage(3 * time.Second)
	s.Run(2500 * time.Millisecond)
	s.busy = false
	if heard, r := s.player.Client.Stats().StaleMax, s.Report(); heard != 0 || r.StaleMsMax < 80 {
		t.Errorf("in the outage the client has %v, and the report %v ms", heard, r.StaleMsMax)
	}
	s.Run(4 * time.Second)
	client, server := s.player.Client.Stats(), s.Server.Stats().Players[0]
	if client.StaleMax != server.StaleMax || client.Stale != 0 {
		t.Errorf("the client has at most %v and now %v, and the server at most %v", client.StaleMax, client.Stale, server.StaleMax)
	}
}

func TestBothEndsMeasureTheLinksRoundTrip(t *testing.T) {
	for _, link := range []string{"rtt=100ms", "rtt=150ms,jitter=20ms,loss=5%", "rtt=100ms,reorder=20%", "awful"} {
		t.Run(link, func(t *testing.T) {
			s := newSwarm(t, 2, lab.Config{Link: link, Seed: 1}, hindcast.Tuning{})
			s.Run(5 * time.Second)
			const readings = 300
			var client, server time.Duration
			for range readings {
				s.Run(100 * time.Millisecond)
				client += s.player.Client.Stats().RoundTrip
				server += s.Server.Stats().Players[0].RoundTrip
			}
			stats, truth := s.player.Client.Stats(), s.Report().RoundTripMs
			for name, got := range map[string]time.Duration{"client": client / readings, "server": server / readings,
				"client's total": private.Of(stats).RoundTripTotal / time.Duration(private.Of(stats).RoundTrips)} {
				t.Logf("%s: %v of %.1f ms", name, got, truth)
				if math.Abs(got.Seconds()*1000-truth) > truth*0.05 {
					t.Errorf("the %s has %v, and the link %.1f ms", name, got, truth)
				}
			}
		})
	}
}
