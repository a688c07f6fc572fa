package sim

import (
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// turnAims turns each player's entities by this tick's motion of their mouse.
func (s *Sim) turnAims() {
	w := s.World
	for _, k := range w.Game.Kinds {
		if k.Layout.Aim < 0 || !w.Simulates(k) {
			continue
		}
		for _, e := range w.Owned(k) {
			seat := s.Scope.seat(e.Owner)
			if seat == nil || !e.Simulated() {
				continue
			}
			if before, after := seat.Looks(); before != after {
				input.Turn(e.Row[k.Layout.Aim:], before, after)
				s.writer.Changed(e)
			}
		}
	}
}

// turn keeps the aim of one of the player's entities in step with the look that counts as applied. The
// snapshot that changes that look may lack the entity, and the replay would then lose or repeat a turn.
func (p *Prediction) turn(e *state.Entity, from, to input.Look) {
	if aim := e.Kind.Layout.Aim; aim >= 0 && from != to && e.Owner == p.Me.ID {
		input.Turn(e.Row[aim:], from, to)
		p.Sim.writer.Record(e, p.Sim.World.Now, e.Row)
	}
}

// SkipTo jumps to a tick without running those between, and turns one entity's aim as they would have.
func (p *Prediction) SkipTo(tick int64, applied state.Applied, aimed *state.Entity) {
	w, writer := p.Sim.World, p.Sim.writer
	if aimed != nil {
		input.Turn(aimed.Row[aimed.Kind.Layout.Aim:], p.Me.Applied().Look, applied.Look)
		writer.Record(aimed, w.Now, aimed.Row)
	}
	writer.SetNow(tick)
	writer.SetApplied(p.Me, tick, applied)
	for _, f := range p.Flights() {
		f.inDoubt = false
	}
}
