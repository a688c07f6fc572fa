// Package server is the order of calls in an authoritative match: receive, run the ticks that are
// due, send. It has no clock, socket or goroutine of its own.
package server

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/interest"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// MaxCatchUp is the most lost time that one Update makes up. Beyond it the match slips.
const MaxCatchUp = 250 * time.Millisecond

// Config is a match's settings, with every default filled in.
type Config struct {
	MaxPlayers        int
	Grace, HoldInput  time.Duration
	Bounds            control.Bounds
	MaxBytesPerSecond int
}

// A Journal is told everything that a tick depends on besides the world itself.
type Journal interface {
	// Begin comes before a tick, once every seat has its turn.
	Begin(w *world.World, happenings []world.Happening)
	// Picked comes for each rewind of a player's screen.
	Picked(picks []view.Pick, exact bool)
	// End comes after the tick, while the world still holds its events.
	End(w *world.World)
}

// Counters are a match's totals.
type Counters struct {
	// Ticks were run, and Slipped were due and given up.
	Ticks, Slipped int64
	// Commands is how many were due from connected players, and Late how many of those were missing.
	Commands, Late int64
	// Rewinds is how many screens were rebuilt, and RewoundFor how far back in all.
	Rewinds    int64
	RewoundFor time.Duration
	Violations int64
}

// A Match is one world and its players. It is not safe for concurrent use.
type Match struct {
	World    *world.World
	Encoder  *snapshot.Encoder
	Journal  Journal
	Counters Counters
	// Players are in order of id.
	Players []*Player

	config     Config
	interest   *interest.Index
	epoch      time.Time // when the world's first tick was due; zero before the first Update
	lastPlayer world.Player
	happenings []world.Happening
	barrier    int64
	ended      bool

	batch          gate.Batch
	bundle         command.Bundle
	reader, nested bits.Reader
	writer         bits.Writer
	bytes          []byte
}

// New starts a match in a world whose Rules are set.
func New(w *world.World, config Config) *Match {
	m := &Match{World: w, config: config, interest: interest.New(w), Encoder: snapshot.NewEncoder(w), barrier: w.Barrier}
	w.Seer = &view.Rewinder{World: w, Picker: m}
	w.Start()
	w.ClearOutput()
	return m
}

func (m *Match) due(tick int64) time.Time {
	return m.epoch.Add(m.World.Rate.Duration(tick - m.World.First))
}

// Update receives, runs the ticks that are due, sends, and returns when the next tick is due.
func (m *Match) Update(now time.Time) (next time.Time) {
	w := m.World
	if m.ended {
		return time.Time{}
	}
	if m.epoch.IsZero() {
		m.epoch = now.Add(-w.Rate.Duration(1))
	}
	if behind := now.Sub(m.due(w.Now + 1)); behind < 0 {
		return m.due(w.Now + 1)
	} else if behind > MaxCatchUp {
		lost := w.Rate.Ticks(behind - MaxCatchUp) // whole ticks, so that staggered matches stay so
		m.epoch, m.Counters.Slipped = m.epoch.Add(w.Rate.Duration(lost)), m.Counters.Slipped+lost
	}
	for _, p := range m.Players {
		m.receive(p, now)
	}
	for !m.ended && !now.Before(m.due(w.Now+1)) {
		m.tick(now)
	}
	m.Encoder.BeginTick()
	for _, p := range m.Players {
		if m.snapshotDue(p) {
			p.table.Foresee()
		}
	}
	m.Encoder.CodeAhead()
	for _, p := range m.Players {
		m.send(p, now)
	}
	m.batch.Flush(now)
	if m.ended {
		return time.Time{}
	}
	return m.due(w.Now + 1)
}

func (m *Match) tick(now time.Time) {
	w := m.World
	for _, p := range m.Players {
		m.prepare(p, now)
	}
	if m.Journal != nil {
		m.Journal.Begin(w, m.happenings)
	}
	w.Run(m.happenings)
	m.happenings = m.happenings[:0]
	m.Counters.Ticks++
	if m.Journal != nil {
		m.Journal.End(w)
	}
	m.Players = slices.DeleteFunc(m.Players, func(p *Player) bool { return p.left })
	m.interest.Sort()
	for _, p := range m.Players {
		m.follow(p, now)
	}
	m.barrier = w.Barrier
	w.ClearOutput()
	m.dismiss(now)
}

func (m *Match) happen(h world.Happening) {
	slot := reuse.Next(&m.happenings)
	h.Row = append(slot.Row[:0], h.Row...)
	*slot = h
}

// Post gives the rules a request from no player, at the next tick.
func (m *Match) Post(request int, row []int64) {
	m.happen(world.Happening{What: world.Requested, Request: request, Row: row})
}

// SetRewind switches rewind for the whole match.
func (m *Match) SetRewind(on bool, now time.Time) {
	if m.World.RewindOff != on {
		return
	}
	m.World.RewindOff = !on
	message := [2]byte{control.TagRewind, 1}
	if on {
		message[1] = 0
	}
	for _, p := range m.Players {
		m.tell(p, message[:], now)
	}
}

// End disconnects everyone. The match runs no more.
func (m *Match) End(now time.Time, e admit.Ending) {
	for _, p := range m.Players {
		p.conn.End(now, e)
		p.conn.Release()
		p.online = false
	}
	m.Players, m.ended = nil, true
}

// Ended reports whether the match is over.
func (m *Match) Ended() bool { return m.ended }

// Pick implements view.Picker.
func (m *Match) Pick(picks []view.Pick, s *world.Seat, sight command.Sight, f world.Fidelity) (all []view.Pick, exact bool) {
	if p := m.Player(s.ID); p != nil && p.table != nil {
		picks, exact = view.PickFrom(p.table, m.World, picks, sight, f)
	}
	m.Counters.Rewinds++
	m.Counters.RewoundFor += m.World.Rate.Duration(m.World.Now - sight.Render.Tick())
	if m.Journal != nil {
		m.Journal.Picked(picks, exact)
	}
	return picks, exact
}
