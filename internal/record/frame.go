package record

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Frame is one tick of a match. The first of a recording is the world as the rules started it.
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
	// Hash covers the entities, the events and the state that a frame does not hold.
	Hash uint32

	cost      int // bytes of memory, once read
	listBytes int // that its lists took, once written
}

// A Rewind is what the server found of one kind on a player's screen. In format 1 it has every kind, and no Part.
type Rewind struct {
	Part  view.Part
	Picks []view.Pick
	Exact bool
}

// An Entity is one living thing.
type Entity struct {
	ID    state.ID
	Owner state.Player
	Group state.Group
	Row   []int64
	// Pages has the contents of each of the row's lists.
	Pages  []*schema.Page
	before []int64 // its row in the last frame, if it was coded against that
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

// captureOutput copies the world as a tick has left it.
func (f *Frame) captureOutput(a *sim.Authority) {
	w := a.Sim.World
	f.Tick = w.Now
	f.MapTick = w.MapTick
	f.Seats = f.Seats[:0]
	f.Trails = f.Trails[:0]
	for _, s := range w.Seats {
		reuse.Next(&f.Seats).capture(s)
	}
	if f.Kinds == nil {
		f.Kinds = make([][]Entity, len(w.Game.Kinds))
	}
	for i, k := range w.Game.Kinds {
		f.Kinds[i] = f.Kinds[i][:0]
		for _, e := range w.Of(k) {
			slot := reuse.Next(&f.Kinds[i])
			*slot = Entity{ID: e.ID, Owner: e.Owner, Group: e.Group, Row: append(slot.Row[:0], e.Row...),
				Pages: capturePages(slot.Pages, w.Pages, k.Layout, e.Row)}
			f.captureTrail(e)
		}
	}
	for _, e := range w.Dead() {
		f.captureTrail(e)
	}
	copyEvents(&f.Events, a.Sim.Output.Events)
	copyEvents(&f.Messages, a.Sim.Output.Messages)
	f.Hash = hashWorld(a)
}

func (f *Frame) captureTrail(e *state.Entity) {
	if !e.Flies() || e.Spawned != f.Tick || e.Track.Len() == 0 {
		return
	}
	t := reuse.Next(&f.Trails)
	*t = Trail{e.Kind, e.ID, e.Owner, e.Born, t.Rows[:0]}
	for tick := e.Born; tick <= min(f.Tick, e.Died); tick++ {
		row := reuse.Next(&t.Rows)
		*row = append((*row)[:0], e.Track.Nearest(tick)...)
	}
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
	for _, k := range w.Game.Kinds {
		for _, e := range w.Of(k) {
			h.add(int64(e.ID), int64(e.Owner), int64(e.Group))
			h.add(e.Row...)
		}
	}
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
