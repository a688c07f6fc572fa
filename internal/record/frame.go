package record

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Frame is one tick of a match. The first of a recording is the world as it then was, with no input.
type Frame struct {
	Tick int64

	// What went in.
	Role       sim.Role
	RewindOff  bool
	Happenings []sim.Happening
	Intents    []Intent // in order of player
	Rewinds    []Rewind
	Answers    Answers

	// What came out.
	MapTick          int64 // of the last change of map; before format 3, always 0
	Seats            []Seat
	Kinds            [][]Entity // each in order of id
	Trails           []Trail
	Events, Messages []state.Event // the rows of messages are packed
	// Hash covers the events, and the state that a frame does not hold.
	Hash uint32

	// Who was shown what, from format 3. Hidden has in order those that have left a clip and not the world.
	Heard  []Hearing
	Digs   []sim.Dig
	Hidden []state.ID

	cost int // bytes of memory that it shares with no earlier frame, once read
}

// A Rewind is what the server found of one kind on a player's screen. In format 1 it has every kind, and no Part.
type Rewind struct {
	Part  view.Part
	Picks []view.Pick
	Exact bool
}

// A Trail is the catching up of a projectile that was fired in this tick: the part of its flight that
// is in no earlier frame, and that only its shooter saw.
type Trail struct {
	Kind  *schema.Kind
	ID    state.ID
	Owner state.Player
	Born  int64
	Rows  [][]int64 // one for each tick from Born
}

// captureSeats begins a frame's output.
func (f *Frame) captureSeats(w *state.World) {
	f.Tick = w.Now
	f.MapTick = w.MapTick
	f.Seats = f.Seats[:0]
	f.Trails = f.Trails[:0]
	f.Heard = f.Heard[:0]
	for _, s := range w.Seats {
		reuse.Next(&f.Seats).capture(s)
	}
}

// captureOutput copies what a tick has left, but for the entities and their trails.
func (f *Frame) captureOutput(a *sim.Authority) {
	f.captureSeats(a.Sim.World)
	copyEvents(&f.Events, a.Sim.Output.Events)
	copyEvents(&f.Messages, a.Sim.Output.Messages)
	f.Digs = a.Sim.Grids.AppendDigs(f.Digs[:0])
	f.Hash = hashWorld(a)
}

// captureTrail adds an entity's trail, and reports whether it has one.
func (f *Frame) captureTrail(e *state.Entity) bool {
	if !e.Flies() || e.Spawned != f.Tick || e.Track.Len() == 0 {
		return false
	}
	t := reuse.Next(&f.Trails)
	*t = Trail{e.Kind, e.ID, e.Owner, e.Born, t.Rows[:0]}
	for tick := e.Born; tick <= min(f.Tick, e.Died); tick++ {
		row := reuse.Next(&t.Rows)
		*row = append((*row)[:0], e.Track.Nearest(tick)...)
	}
	return true
}

func copyEvents(to *[]state.Event, from []state.Event) {
	*to = (*to)[:0]
	for _, e := range from {
		slot := reuse.Next(to)
		e.Row = append(slot.Row[:0], e.Row...)
		*slot = e
	}
}

// A hash is FNV-1a over words, with a shift so that their high bits reach the low ones.
type hash uint64

func (h *hash) add(words ...int64) {
	for _, v := range words {
		*h = (*h ^ hash(v)) * 0x100000001b3
		*h ^= *h >> 29
	}
}

func (h *hash) addIf(b bool) {
	h.add(0)
	if b {
		h.add(1)
	}
}

func hashWorld(a *sim.Authority) uint32 {
	w := a.Sim.World
	h := hash(0xcbf29ce484222325)
	for _, events := range [2][]state.Event{a.Sim.Output.Events, a.Sim.Output.Messages} {
		for i := range events {
			e := &events[i]
			h.add(int64(e.Type), int64(e.To.Reach), int64(e.To.Player), int64(e.To.Group), int64(e.To.Source))
			h.add(e.Row...)
		}
	}
	h.addTransfers(&a.Sim.Output.Transfers)
	for _, p := range a.Sim.Effects.Pending {
		h.add(int64(p.Type), int64(p.Target), p.Due)
		h.add(p.Row...)
	}
	for _, s := range w.Seats {
		h.add(int64(s.ID), int64(s.Watch))
		h.addIf(s.Kicked)
		h.addSight(s)
		for _, g := range s.Groups {
			h.add(int64(g))
		}
	}
	h.add(w.MapTick)
	h.addIf(a.Ended)
	return uint32(h ^ h>>32)
}
