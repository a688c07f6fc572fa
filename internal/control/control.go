// Package control holds the match's messages that are neither commands nor snapshots: the welcome,
// and what travels on the reliable channel.
package control

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// The first byte of a reliable message says what it is.
const (
	TagSettings = 1 // client: its Settings
	TagValue    = 2 // client: a request; server: a message
	TagBook     = 3 // server: a code book
	TagRewind   = 4 // server: one byte, 1 if rewind is off
)

// Bounds on the server's settings.
const (
	MaxRewind        = 2 * time.Second
	MaxExtrapolation = 500 * time.Millisecond
	MaxDelay         = time.Second
	MaxTick          = 1 << 48
)

// Bounds are what a client may ask for. Rates are per second.
type Bounds struct {
	MinRate, MaxSnapshotRate, MaxCommandRate int
	MaxDelay                                 time.Duration
}

// Settings are what a client asks for. A zero rate means the highest, and a zero Delay adapts.
type Settings struct {
	SnapshotRate, CommandRate int
	Delay                     time.Duration
}

// Grant returns the nearest settings within the bounds.
func (b Bounds) Grant(s Settings) Settings {
	grant := func(rate, most int) int {
		if rate <= 0 {
			return most
		}
		return min(max(rate, b.MinRate), most)
	}
	return Settings{grant(s.SnapshotRate, b.MaxSnapshotRate), grant(s.CommandRate, b.MaxCommandRate), min(max(s.Delay, 0), b.MaxDelay)}
}

// Write writes the settings as a message.
func (s Settings) Write(w *bits.Writer) {
	w.Write(TagSettings, 8)
	w.Uint(uint64(s.SnapshotRate), 6)
	w.Uint(uint64(s.CommandRate), 6)
	w.Uint(uint64(s.Delay.Milliseconds()), 6)
}

// ReadSettings reads what follows TagSettings.
func ReadSettings(r *bits.Reader) Settings {
	return Settings{r.Count(6, int(clock.MaxRate)), r.Count(6, int(clock.MaxRate)), readMillis(r, MaxDelay)}
}

func readMillis(r *bits.Reader, most time.Duration) time.Duration {
	return time.Duration(r.Count(6, int(most.Milliseconds()))) * time.Millisecond
}

// WriteValue writes a request or a message.
func WriteValue(w *bits.Writer, types []*schema.Layout, index int, row []int64) {
	w.Write(TagValue, 8)
	w.Uint(uint64(index), 2)
	types[index].Write(w, row)
}

// ReadValue reads what follows TagValue into the memory of row. It clamps values that are out of
// range, and then reports false.
func ReadValue(r *bits.Reader, types []*schema.Layout, row []int64) (index int, value []int64, valid bool) {
	if index = r.Count(2, len(types)-1); r.Failed() {
		return 0, row, false
	}
	row = append(row[:0], make([]int64, types[index].Width())...)
	return index, row, types[index].Read(r, row)
}

// A Welcome tells an admitted client all that it needs to build its world.
type Welcome struct {
	World     world.Config // without its role and its secret
	Bounds    Bounds
	Player    world.Player
	Tick      int64
	RewindOff bool
	// Applied is how much input the server has run from this player's earlier connections.
	Applied world.Applied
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
	w.Write(uint64(m.Applied.Look.Yaw)|uint64(m.Applied.Look.Pitch)<<16, 32)
	w.Bool(m.World.Unclamped)
	w.Bool(m.RewindOff)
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
	m.World = world.Config{Rate: rate, MaxRewind: int64(r.Count(6, int(rate.Ticks(MaxRewind)))),
		Extrapolation: clock.Time(r.Count(6, int(rate.Time(MaxExtrapolation))))}
	m.Bounds = Bounds{r.Count(6, int(rate)), r.Count(6, int(rate)), r.Count(6, int(rate)), readMillis(&r, MaxDelay)}
	for _, v := range [...]*int64{&m.World.First, &m.Tick, &m.Applied.Press} {
		if *v = int64(r.Uint(6)); *v < 0 || *v > 2*MaxTick {
			return m, false
		}
	}
	m.Player, m.World.Seed = world.Player(r.Uint(6)), r.Read(64)
	m.Applied.Look = command.Look{Yaw: uint16(r.Read(16)), Pitch: uint16(r.Read(16))}
	m.World.Unclamped, m.RewindOff = r.Bool(), r.Bool()
	return m, !r.Failed() && m.Player != 0 && m.Bounds.MaxSnapshotRate > 0 && m.Bounds.MaxCommandRate > 0
}
