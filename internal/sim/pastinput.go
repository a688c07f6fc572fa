package sim

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
)

// Controls is one player's input as the running code reads it.
type Controls struct {
	Row     []int64
	Presses []input.Press
	// Before and After are the look on either side of the tick.
	Before, After input.Look
}

// Controls returns the input of a seat that InputOf gave.
//
// A projectile reads the input of the world tick that it is flying through, which is all that the server has by
// then. Until it has caught up with the tick of its firing, it reads what was held in that tick, and no press or turn.
func (s *Scope) Controls(seat *state.Seat) Controls {
	f, present := s.cause.flight, seat.Intent.Command.Row
	if !s.cause.past || f == nil {
		before, after := seat.Looks()
		return Controls{present, seat.Intent.Presses, before, after}
	}
	past := &s.sim.flights.input
	c := Controls{Row: past.rows.At(max(f.Flown, f.Fired))}
	if c.Row == nil { // as on the server, where a projectile is behind only in the tick of its firing
		return Controls{Row: present}
	}
	if f.Flown > f.Fired {
		before, after := seat.AppliedAt(f.Flown-1), seat.AppliedAt(f.Flown)
		c.Presses = past.between(before.Press, after.Press)
		c.Before, c.After = before.Look, after.Look
	}
	return c
}

// pastInput is a client's own input of the ticks that its projectiles have yet to fly through.
type pastInput struct {
	rows    history.Track
	presses []input.Press // in order of number
}

// keepInput notes the input of the tick that has just been predicted, if a projectile may come to read it.
func (p *Prediction) keepInput() {
	w, past := p.Sim.World, &p.Sim.flights.input
	in := &p.Me.Intent
	if len(p.Flights()) == 0 {
		return
	}
	if past.rows.Len() == 0 {
		past.rows.Reset(nil, len(in.Command.Row), int(w.Horizon.Long+w.MaxRewind))
	}
	past.rows.Put(w.Now, in.Command.Row)
	flown, kept := w.Now, p.Me.AppliedAt(w.Now-1).Press
	for _, f := range p.Flights() {
		if f.Entity.Alive() && f.HandedOver == 0 {
			flown = min(flown, f.Flown)
		}
	}
	read := p.Me.AppliedAt(flown - 1).Press
	reuse.Keep(&past.presses, func(press *input.Press) bool { return press.Number > read && press.Number <= kept })
	input.AppendPresses(&past.presses, in.Presses...)
}

// between returns the presses after one number, and up to another.
func (past *pastInput) between(after, through int64) []input.Press {
	presses := past.presses
	for len(presses) > 0 && presses[0].Number <= after {
		presses = presses[1:]
	}
	n := 0
	for n < len(presses) && presses[n].Number <= through {
		n++
	}
	return presses[:n]
}
