package wire

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// MaxDelay bounds the delay that a server may let its clients ask for.
const MaxDelay = time.Second

// Identity is what the two sides compare before a client is let in.
func Identity(g *schema.Game) admit.Game {
	id := admit.Game{Name: g.Name, Version: g.Version}
	for _, part := range g.SharedParts() {
		id.Parts = append(id.Parts, admit.Part(part))
	}
	if g.Relays { // it changes a snapshot, and nothing that a recording holds
		id.Parts = append(id.Parts, admit.Part{Name: "relayed input", Hash: 1})
	}
	return id
}

// Bounds are what a client may ask for. Rates are per second.
type Bounds struct {
	MinRate, MaxSnapshotRate, MaxCommandRate int
	MaxDelay                                 time.Duration
}

// Settings are what a client asks for. A zero rate means the highest, and a zero Delay adapts.
type Settings struct {
	SnapshotRate, CommandRate int
	Delay                     time.Duration
	// InputDelay is the most by which the client will hold back its prediction.
	InputDelay time.Duration
	NoRelay    bool
}

// Grant returns the nearest settings within the bounds.
func (b Bounds) Grant(s Settings) Settings {
	grant := func(rate, most int) int {
		if rate <= 0 {
			return most
		}
		return min(max(rate, b.MinRate), most)
	}
	return Settings{grant(s.SnapshotRate, b.MaxSnapshotRate), grant(s.CommandRate, b.MaxCommandRate), min(max(s.Delay, 0), b.MaxDelay),
		min(max(s.InputDelay, 0), b.MaxDelay), s.NoRelay}
}

func readMillis(r *bits.Reader, most time.Duration) time.Duration {
	return time.Duration(r.Count(6, int(most.Milliseconds()))) * time.Millisecond
}

// A Welcome tells an admitted client all that it needs to build its world.
type Welcome struct {
	World  state.Settings // without its secret
	Bounds Bounds
	sim.Start
	Streams Offsets
	// Restored says that the seat has come from a save.
	Restored bool
}

// Bytes encodes the welcome.
func (m *Welcome) Bytes() []byte {
	var w bits.Writer
	for _, v := range [...]int64{int64(m.World.Rate), m.World.MaxRewind, int64(m.World.Extrapolation),
		int64(m.Bounds.MinRate), int64(m.Bounds.MaxSnapshotRate), int64(m.Bounds.MaxCommandRate), m.Bounds.MaxDelay.Milliseconds(),
		m.World.First, m.Tick, m.Applied.Press, int64(m.Player)} {
		w.Uint(uint64(v), 6)
	}
	w.Write(m.World.Seed, 64)
	writeLook(&w, m.Applied.Look)
	w.Bool(m.World.Unclamped)
	w.Bool(m.RewindOff)
	for _, lane := range m.Streams {
		w.Uint(uint64(lane.Down), 0)
		w.Uint(uint64(lane.Up), 0)
	}
	w.Bool(m.Restored)
	return w.AppendTo(nil)
}

// ParseWelcome decodes a welcome and checks its bounds.
func ParseWelcome(data []byte) (m Welcome, ok bool) {
	var r bits.Reader
	r.Reset(data)
	rate := clock.Rate(r.Count(6, int(clock.MaxRate)))
	if rate < clock.MinRate {
		return m, false
	}
	m.World = state.Settings{Rate: rate, MaxRewind: int64(r.Count(6, int(rate.Ticks(state.MaxRewind)))),
		Extrapolation: clock.Time(r.Count(6, int(rate.Time(state.MaxExtrapolation))))}
	m.Bounds = Bounds{r.Count(6, int(rate)), r.Count(6, int(rate)), r.Count(6, int(rate)), readMillis(&r, MaxDelay)}
	for _, v := range [...]*int64{&m.World.First, &m.Tick, &m.Applied.Press} {
		*v = int64(r.Uint(6))
		if *v < 0 || *v > 2*state.MaxFirstTick {
			return m, false
		}
	}
	m.Player = state.Player(r.Uint(6))
	m.World.Seed = r.Read(64)
	m.Applied.Look = readLook(&r)
	m.World.Unclamped = r.Bool()
	m.RewindOff = r.Bool()
	for lane := range m.Streams {
		m.Streams[lane].Down = int64(r.Uint(0) % (1 << 60))
		m.Streams[lane].Up = int64(r.Uint(0) % (1 << 60))
	}
	m.Restored = r.Bool()
	return m, !r.Failed() && m.Player != 0 && m.Bounds.MaxSnapshotRate > 0 && m.Bounds.MaxCommandRate > 0
}
