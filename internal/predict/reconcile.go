package predict

import (
	"slices"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// Reconcile brings the prediction into line with the newest snapshot. It compares the snapshot with
// what was predicted for that tick. If they agree, and nothing that later ticks depended on has
// changed, there is no more to do. Otherwise it takes the server's state and replays every later
// command, and the difference that this makes on screen goes to the smoother.
//
// The caller has moved the log on to the snapshot's tick if it was behind. drawn is the screen now.
func (p *Predictor) Reconcile(r *snapshot.Receipt, effects []world.Pending, in *snapshot.Inbox, drawn command.Sight) {
	p.unspeculate()
	w, me := p.World, p.World.Seats[0]
	p.receipt, p.wrong, p.Delta = *r, false, 0

	predicted := r.Tick <= w.Now
	applied := world.Applied{Look: r.Look, Press: r.Press}
	if c := p.Log.Find(r.Tick); !r.Missed && c != nil {
		applied.Look = c.Look
	}
	stale := !predicted || applied != me.AppliedAt(r.Tick)
	if r.Barrier > w.Barrier {
		w.Barrier, p.disturbed, stale = r.Barrier, r.Tick, true
		p.Log.Void(r.Tick)
	}

	p.handOver(drawn.Render)
	stale = p.mirror() || stale
	stale = p.adoptEffects(effects) || stale
	stale = p.compare(predicted) || stale
	if stale {
		p.replay(applied, drawn, predicted)
	}
	p.Log.Acknowledge(r.Press)
	if !p.Log.Pressed() {
		w.WithdrawDoubtful()
	}
	p.Ledger.collect(w, false)
	p.Ledger.resolve()
	p.Ledger.judge(in, r.Tick, r.Press)
	p.endFlights(drawn.Render)
	if p.confirmed = r.Tick; p.wrong {
		p.Corrections++
	}
}

// mirror copies the entities that are not predicted into the world, for steps to read, and reports
// whether that changed anything that they do read.
func (p *Predictor) mirror() (changed bool) {
	w, tick := p.World, p.receipt.Tick
	for _, v := range p.Mirror.Visits {
		if v.Told != world.Never || v.Role == snapshot.Predicted {
			continue
		}
		e := w.Find(v.ID)
		fresh := e == nil || e.Simulated || e.Flying || e.Kind != v.Kind || e.Owner != v.Owner
		if fresh {
			e = w.Add(v.Kind, v.ID, v.Owner, false)
		}
		if e.Seen = tick; fresh || v.Changed > p.confirmed || v.First > p.confirmed {
			copy(e.Row, v.Samples.Newest().Row)
			changed = changed || w.WasRead(v.Kind)
		}
	}
	for _, k := range w.Game.Kinds {
		for i := len(w.Of(k)) - 1; i >= 0; i-- {
			if e := w.Of(k)[i]; !e.Simulated && !e.Flying && e.Seen != tick {
				w.Drop(e)
				changed = changed || w.WasRead(k)
			}
		}
	}
	if changed {
		p.disturbed = tick
	}
	return changed
}

// compare reports whether the predicted entities were other than the snapshot has them.
func (p *Predictor) compare(predicted bool) (differs bool) {
	w, tick := p.World, p.receipt.Tick
	for _, v := range p.Mirror.Visits {
		if v.Told != world.Never || v.Role != snapshot.Predicted {
			continue
		}
		e, last := w.Find(v.ID), v.Samples.Newest()
		if e != nil && e.Simulated {
			e.Seen = tick
		}
		switch {
		case last.Tick != tick:
		case e == nil || !e.Simulated || e.Kind != v.Kind || e.Owner != v.Owner || !e.ExistsAt(tick):
			// An entity that has only now been sent is news, unless the client should have spawned it.
			differs = true
			if predicted && (e != nil && e.Simulated || v.ID&world.KeyedID != 0 && v.Start > p.confirmed && v.Owner == w.Seats[0].ID) {
				p.mispredicted(v.ID, v.Kind, nil, last.Row, v.Audience)
			}
		case v.Kind.Layout.Differs(e.Track.Nearest(tick), last.Row, v.Audience) >= 0:
			if differs = true; predicted {
				p.mispredicted(v.ID, v.Kind, e.Track.Nearest(tick), last.Row, v.Audience)
			}
		}
	}
	p.unsent(func(e *world.Entity) {
		if differs = true; predicted && !p.hidden(e.ID) {
			p.mispredicted(e.ID, e.Kind, e.Track.Nearest(tick), nil, schema.Owner)
		}
	})
	return differs
}

// unsent calls visit for each entity that was predicted to exist at the snapshot's tick, and is not
// in it. Visit may drop the entity.
func (p *Predictor) unsent(visit func(*world.Entity)) {
	w, tick := p.World, p.receipt.Tick
	walk := func(list []*world.Entity) {
		for _, e := range slices.Backward(list) {
			if p.Mirror.Together && e.Simulated && !e.Private() && e.Seen != tick && e.ExistsAt(tick) {
				visit(e)
			}
		}
	}
	for _, k := range w.Game.Kinds {
		walk(w.Of(k))
	}
	walk(w.Dead())
}

func (p *Predictor) hidden(id world.ID) bool {
	return slices.ContainsFunc(p.Mirror.Visits, func(v *snapshot.Visit) bool {
		return v.ID == id && v.Told != world.Never && v.Told > p.confirmed && !v.Removed
	})
}

func (p *Predictor) replay(applied world.Applied, drawn command.Sight, predicted bool) {
	w, me, tick := p.World, p.World.Seats[0], p.receipt.Tick
	present := me.Applied()
	p.before = p.before[:0]
	if predicted {
		p.remember(drawn)
	}

	w.Rewind(tick, applied)
	p.Ledger.doubt(tick, applied.Press)
	p.unsent(w.Drop)
	p.install()
	if p.NoReplay && p.Log.Last > tick {
		p.skip(applied, present)
	}
	for w.Now < p.Log.Last {
		p.run(p.Log.Find(w.Now + 1))
	}
	p.settle(drawn)
}

// install gives the predicted entities the snapshot's rows.
func (p *Predictor) install() {
	w, me, tick := p.World, p.World.Seats[0], p.receipt.Tick
	p.aimed = 0
	for _, v := range p.Mirror.Visits {
		if v.Told != world.Never || v.Role != snapshot.Predicted {
			continue
		}
		if p.aimed == 0 && v.Owner == me.ID && v.Kind.Layout.Aim >= 0 {
			p.aimed = v.ID
		}
		last, e := v.Samples.Newest(), w.Find(v.ID)
		if e == nil || !e.Simulated || e.Kind != v.Kind {
			e = w.Add(v.Kind, v.ID, v.Owner, true)
			e.Born, e.Spawned = min(v.Start, tick), min(v.Start, tick)
		} else if last.Tick != tick {
			continue
		}
		w.Revive(e)
		w.Give(e, v.Owner)
		e.Seen, e.Group = tick, 0
		if v.Audience == schema.Group {
			e.Group = world.OwnGroup
		}
		copy(e.Row, last.Row)
		e.Track.Put(tick, e.Row)
	}
}

// skip jumps to the present without replaying, keeping only the turns of the mouse.
func (p *Predictor) skip(from, to world.Applied) {
	w := p.World
	if e := w.Get(p.aimed); e != nil && e.Kind.Layout.Aim >= 0 {
		command.Turn(e.Row[e.Kind.Layout.Aim:], from.Look, to.Look)
		e.Track.Put(w.Now, e.Row)
	}
	w.Now = p.Log.Last
	w.Seats[0].SetApplied(w.Now, to)
	for _, f := range w.Flights {
		f.Flight.Doubtful = false
	}
}
