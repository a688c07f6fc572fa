package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Prediction is a client's simulation. It runs the entities that the client predicts, and holds
// copies of the others for their steps to read.
type Prediction struct {
	Sim *Sim
	// Me is the client's own seat.
	Me *state.Seat

	trace    func(string)
	samples  Samples
	fetched  []bool // by kind
	drawings *view.Drawings
	asked    bool
}

// Samples are the snapshots that a client holds, of the entities that it does not predict.
type Samples interface {
	view.Past
	// Has reports whether the newest snapshot has an entity.
	Has(id state.ID) bool
	// KindOf returns the kind of an entity that has been sent, or nil.
	KindOf(id state.ID) *schema.Kind
	// Newest calls visit with each of a kind's entities as it was last sent.
	Newest(k *schema.Kind, visit func(*view.Arrival, []int64))
}

// Start is where a client comes into a match.
type Start struct {
	Player state.Player
	Tick   int64
	// Applied is how much input the server has run from this player's earlier connections.
	Applied   state.Applied
	RewindOff bool
}

// NewPrediction returns a client's simulation of an empty world.
func NewPrediction(config Config, start Start, samples Samples) *Prediction {
	p := &Prediction{trace: config.Trace, samples: samples, fetched: make([]bool, len(config.Game.Kinds))}
	config.Trace = nil // replays are not traced, so each run says whether it is
	s := newSim(config, config.Settings.ClientHorizon(), clientSide{p}, nil)
	s.writer.SetNow(start.Tick)
	s.Views.rewindOff = start.RewindOff
	p.Sim = s
	p.Me = s.writer.AddSeat(start.Player, "", "", start.Applied)
	s.writer.SetGroups(p.Me, []state.Group{state.OwnGroup})
	return p
}

// Run predicts the next tick, and reports whether a step asked what the player saw when its command
// closed. Output gathers until it is cleared, and effects are kept after their tick for replays.
func (p *Prediction) Run(in input.Intent, traced bool) (askedViewTime bool) {
	s := p.Sim
	if traced {
		s.Scope.trace = p.trace
	}
	s.begin([]input.Intent{in})
	if s.World.Game.Relays {
		p.useRelays()
	}
	s.turnAims()
	s.Effects.applyDue()
	s.runSteps()
	s.commit()
	s.Resources().Save(s.World.Now)
	p.keepInput()
	s.Scope.trace = nil
	p.asked = p.asked || s.Views.askedViewTime
	return s.Views.askedViewTime
}

// AskedViewTime reports whether any Run has reported that.
func (p *Prediction) AskedViewTime() bool { return p.asked }

// SetRewindOff follows the server's switch.
func (p *Prediction) SetRewindOff(off bool) { p.Sim.Views.rewindOff = off }

// ChangeMap follows the server's change of map. What only this client has ends with the old map, as the
// server's rules cannot clear it away. So does each entity that is stale: it has yet to be sent on the new one.
func (p *Prediction) ChangeMap(tick int64, stale func(*state.Entity) bool) {
	w := p.Sim.World
	p.Sim.writer.SetMapTick(tick)
	for _, k := range w.Game.Kinds {
		for _, e := range slices.Backward(w.Of(k)) {
			if e.Simulated() && e.Private() && e.Born <= tick || e.Motion != state.Flown && stale(e) {
				p.Drop(e)
			}
		}
	}
}

// Distance measures between two rows of a kind, as the game defines it.
func (p *Prediction) Distance(k *schema.Kind, a, b []int64) float64 {
	return p.Sim.rules.Distance(k, a, b)
}

// RollBack takes the predicted entities back to how they were after tick. Flights that the server
// has not yet accounted for are in doubt, until the replay spawns them again.
func (p *Prediction) RollBack(tick int64, applied state.Applied) {
	w, writer := p.Sim.World, p.Sim.writer
	predictedLook := p.Me.AppliedAt(min(tick, w.Now)).Look
	writer.SetNow(tick)
	writer.SetApplied(p.Me, tick, applied)
	p.Sim.Resources().Restore(tick)
	for _, e := range slices.Backward(w.DeadAfter(tick)) {
		if e.Simulated() && e.Died > tick {
			writer.Revive(e)
		}
	}
	for _, k := range w.Game.Kinds {
		if !w.Simulates(k) {
			continue
		}
		state.DropBornAfter(writer, k, tick)
		for _, e := range slices.Backward(w.Of(k)) {
			if e.Simulated() {
				writer.Restore(e, tick)
				p.turn(e, predictedLook, applied.Look)
			}
		}
	}
	for _, f := range p.Flights() {
		if f.Root == f.Entity.ID && !f.Acknowledged(tick, applied.Press) {
			f.inDoubt = true
		}
	}
}

// Mirror adds a copy of an entity that the client does not predict, or gives the copy a new row. There
// are copies only of the kinds that the rules have read.
func (p *Prediction) Mirror(a *view.Arrival, row []int64) {
	w := p.Sim.World
	if e := w.Find(a.ID); e != nil && e.Motion == state.Mirrored && e.Kind == a.Kind && e.Owner == a.Owner {
		copy(e.Row, row)
		p.Sim.writer.Stir(e)
		return
	}
	p.Sim.writer.Add(&state.Birth{ID: a.ID, Kind: a.Kind, Owner: a.Owner, Row: row, Motion: state.Mirrored, Born: w.Now, Spawned: w.Now})
}

// Mirrors reports whether the world has copies of a kind.
func (p *Prediction) Mirrors(k *schema.Kind) bool { return p.fetched[k.Index] }

// Predicted returns the client's own simulation of an entity, alive or lately dead, or nil.
func (p *Prediction) Predicted(a *view.Arrival) *state.Entity {
	if e := p.Sim.World.Find(a.ID); e != nil && e.Simulated() && e.Kind == a.Kind {
		return e
	}
	return nil
}

// Install gives a predicted entity the server's row for the present tick, and makes it if need be.
func (p *Prediction) Install(a *view.Arrival, row []int64) {
	now, writer := p.Sim.World.Now, p.Sim.writer
	e := p.Predicted(a)
	if e == nil {
		born := min(a.Start, now)
		e = writer.Add(&state.Birth{ID: a.ID, Kind: a.Kind, Owner: a.Owner, Born: born, Spawned: born})
	}
	var group state.Group
	if a.Audience == schema.Group {
		group = state.OwnGroup
	}
	writer.Revive(e)
	if e.Owner != a.Owner || e.Group != group {
		writer.Give(e, a.Owner)
		writer.Regroup(e, group)
	}
	copy(e.Row, row)
	writer.Record(e, now, e.Row)
}

// Drop erases an entity that the server does not have, or no longer sends.
func (p *Prediction) Drop(e *state.Entity) { p.Sim.writer.Drop(e) }

// DrawPredicted adds a kind's predicted entities to a picture, and passes each fine row to adjust.
// With ahead set it includes those that a press has spawned in a tick not yet shown, and what an
// action has done in it.
func (p *Prediction) DrawPredicted(to *view.Picture, k *schema.Kind, at *input.ViewTime, ahead bool, adjust func(*state.Entity, []int64)) {
	p.drawPredicted(to, k, at, ahead, false, adjust)
}

func (p *Prediction) drawPredicted(to *view.Picture, k *schema.Kind, at *input.ViewTime, ahead, noTargets bool, adjust func(*state.Entity, []int64)) {
	w, tick := p.Sim.World, view.OwnTick(at.Own)
	acted := ahead && p.Sim.ActedAfter(tick)
	add := func(list []*state.Entity) {
		for _, e := range list {
			if noTargets && p.IsTarget(e) {
				continue
			}
			snaps := acted && !p.IsTarget(e) // the server would not know to
			if e.Kind == k && e.Simulated() && (e.ExistsAt(tick) || ahead && e.Born > tick && e.Press != 0) && e.Track.Len() > 0 && (e.Alive() || !snaps) {
				out := to.Table(k).Add(e.ID, e.Owner, state.Never)
				view.Own(out, e, p.Me, at)
				if snaps {
					SnapToPresent(out, e)
				}
				adjust(e, out)
			}
		}
	}
	if w.Simulates(k) {
		add(w.Of(k))
	}
	add(w.DeadAfter(tick))
}

type clientSide struct{ p *Prediction }

func (side clientSide) Seen(to *view.Picture, k *schema.Kind, s *view.Screen) bool {
	p := side.p
	exact := p.samples.Seen(to, k, s)
	p.DrawFlights(to, k, s.At.Render)
	painted := s.Fidelity == view.AsDrawn && p.paintTargets(to, k, &s.At)
	p.drawPredicted(to, k, &s.At, false, painted, func(e *state.Entity, out []int64) { view.MaskOwn(out, k.Layout, e.AudienceOf(p.Me)) })
	return exact
}

func (side clientSide) Everything(p *view.Picture, k *schema.Kind) { side.p.samples.Everything(p, k) }

func (side clientSide) fetch(k *schema.Kind) {
	p := side.p
	if p.fetched[k.Index] {
		return
	}
	p.fetched[k.Index] = true
	p.samples.Newest(k, func(a *view.Arrival, row []int64) {
		if p.Sim.World.Find(a.ID) == nil { // a rule is running, and may have the other in its hands
			p.Mirror(a, row)
		}
	})
}

func (side clientSide) kindOf(id state.ID) *schema.Kind {
	if e := side.p.Sim.World.Find(id); e != nil {
		return e.Kind
	}
	return side.p.samples.KindOf(id)
}

func (clientSide) spawnID(keyed state.ID, _ *schema.Kind, _ []int64, _ *Spawn) state.ID { return keyed }

// makes is true of what the client will go on to predict, unless it has that already.
func (side clientSide) makes(e *state.Birth, spawn *Spawn, flight *Flight) bool {
	p := side.p
	predicts := spawn.Local || !spawn.Unpredicted && (e.Kind.Shared && p.Me.Viewed == nil || e.Owner == p.Me.ID)
	if p.Sim.Scope.cause.flight != nil {
		predicts = flight != nil && !spawn.Unpredicted // a flight spawns only flights
	}
	if flight != nil {
		e.Motion = state.Flown
		if flight.Root != e.ID {
			e.Spawned = max(flight.Fired, flight.Flown)
		}
	}
	old := p.Sim.World.Find(e.ID)
	return predicts && (old == nil || p.refire(old, e, flight))
}
