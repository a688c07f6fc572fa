package sim

import (
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Probe is told what the rules do, for the lab's audit. It must change nothing, and must not paint a
// picture: that would lengthen histories and add to recordings.
type Probe interface {
	// Bound gives it a new simulation.
	Bound(s *Sim)
	// Saw says that the running rule has been given a player's screen.
	Saw(m Moment, p *view.Picture)
	// Read says that the running rule reads a kind in the present.
	Read(k *schema.Kind)
	// Edited says that the running rule has changed or removed an entity.
	Edited(e *state.Entity)
	// OnServer says that code which no client runs begins to act for an entity, or for nil.
	OnServer(self *state.Entity)
	// Spawned and Emitted are given what this side has made.
	Spawned(e *state.Entity)
	Emitted(e *state.Event)
	// RuleEnded comes between two rules, while the pictures of the first are still whole.
	RuleEnded()
}

// Press is the press that the running code is ranging over, or nil.
func (s *Scope) Press() *input.Press { return s.cause.press }

// MayHaveRead is false if no rule has read an entity from any of the pictures that are kept.
func (v *Views) MayHaveRead(e *state.Entity) bool {
	for _, p := range v.pictures[:v.used] {
		if table := p.Painted(e.Kind); table != nil && table.MayHaveRead(e.ID) {
			return true
		}
	}
	return false
}

// EachPredicted visits what a client simulates or flies, and what it lately did.
func (s *Sim) EachPredicted(visit func(*state.Entity)) {
	simulated := func(list []*state.Entity) {
		for _, e := range list {
			if e.Simulated() {
				visit(e)
			}
		}
	}
	for _, k := range s.World.Game.Kinds {
		if s.World.Simulates(k) {
			simulated(s.World.Of(k))
		}
	}
	simulated(s.World.Dead())
	for _, f := range s.flights.active {
		visit(f.Entity)
	}
}

// Mend replaces the row that the last tick left an entity with, so that a re-run can go on past a mismatch.
func (s *Sim) Mend(e *state.Entity, row []int64) {
	copy(e.Row, row)
	s.writer.Record(e, s.World.Now, e.Row)
}
