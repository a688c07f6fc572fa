package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// Reconcile brings the prediction into line with the newest snapshot. It compares the snapshot with
// what was predicted for that tick. If they agree, and nothing that later ticks depended on has
// changed, there is no more to do. Otherwise it takes the server's state and replays every later
// command, and the difference that this makes on screen goes to the smoother.
//
// The caller has moved the log on to the snapshot's tick if it was behind. drawn is the screen now.
func (p *Predictor) Reconcile(r wire.Receipt, in *wire.Received, drawn input.ViewTime, now time.Duration) {
	p.smoother.decay(now, p.options.HalfLife)
	p.undoEarlyTick()
	p.sim.Relay(in.Relays)
	p.receipt = r
	p.known = in.Progress.Known
	p.wrong = false
	p.tally.Delta = 0
	p.smoother.mender.redoGuesses(p, drawn)
	p.Advance(r.Tick) // an input delay may hold the prediction behind the snapshot
	p.present = max(p.present, r.Tick)

	predicted := r.Tick <= p.world.Now
	applied := state.Applied{Look: r.Look, Press: r.Press}
	if c := p.log.Find(r.Tick); !r.Missed && c != nil {
		applied.Look = c.Look
	}
	stale := !predicted || applied != p.sim.Me.AppliedAt(r.Tick)
	if r.MapTick > p.world.MapTick {
		p.changeMap(r.MapTick)
		p.log.Void(r.Tick)
		p.disturbed = r.Tick
		stale = true
	}

	p.handOver(drawn.Render)
	for _, replica := range p.mirror.fresh {
		if replica.Role == view.Predicted {
			p.noteHandOver(replica, &drawn, now)
		}
	}
	if p.world.Game.Relays && predicted {
		wrong, unknown := p.sim.Misguessed(p.confirmed, r.Tick)
		changed, _ := p.sim.Misguessed(r.Tick, p.present)
		if wrong || unknown || changed {
			p.disturbed = r.Tick
		}
		stale = stale || changed
	}
	stale = p.copyOthers() || stale
	stale = p.settleChunks(in.Progress.Current) || stale
	if in.EffectsTick == r.Tick {
		stale = p.adoptEffects(in.Effects) || stale
	}
	if p.mirror.changedHands(p.sim) {
		p.disturbed = r.Tick
		stale = true
	}
	slack := p.slack()
	stale = p.compare(predicted, slack) || stale
	if stale {
		p.replay(applied, drawn, predicted, slack)
	}
	p.log.Acknowledge(r.Press)
	if !p.log.Pressed() {
		p.sim.WithdrawInDoubt()
	}
	p.collectEvents(false)
	p.ledger.judge(Verdicts{r.Tick, r.Press})
	p.endFlights(drawn.Render, p.known)
	p.reports.flush(p)
	p.reports.blame.follow(p, slack)
	p.confirmed = r.Tick
	p.sim.Sim.Resources().Forget(r.Tick)
	if p.wrong {
		p.tally.Corrections++
	}
}

// copyOthers brings the world's copies of entities that are not predicted up to date, for steps to read,
// and reports whether that changed anything that they do read.
func (p *Predictor) copyOthers() (changed bool) {
	p.mirror.Drain(func(r *Replica) {
		drawn := r.Role != view.Predicted
		if r.superseded || !p.sim.Mirrors(r.Kind) && !p.world.Simulates(r.Kind) {
			return
		}
		switch e := p.world.Find(r.ID); {
		case drawn && r.Current() && p.sim.Mirrors(r.Kind) && !p.mirror.stale(r):
			row, _ := p.mirror.best(r, nil)
			if r.Kind.IsGrid() && e != nil && e.Simulated() && e.Kind == r.Kind {
				p.checkChunk(e, row, r.samples.NewestTick())
			}
			p.sim.Mirror(&r.Arrival, row)
		// A chunk that has left the player's interest goes too. What they have set since is set again, in an empty one.
		case e != nil && (e.Motion == state.Mirrored || drawn && (r.Current() || r.Kind.IsGrid()) && e.Simulated()):
			p.sim.Drop(e)
		default:
			return
		}
		changed = changed || p.sim.Sim.WasRead(r.Kind)
	})
	if changed {
		p.disturbed = p.receipt.Tick
	}
	return changed
}

// changedHands reports whether an entity that the client goes on predicting has another owner. Only the server
// gives, so that is news and no misprediction, but the entity's steps have been reading the wrong player's input.
func (m *Mirror) changedHands(ours *sim.Prediction) bool {
	return slices.ContainsFunc(m.predicted, func(r *Replica) bool {
		e := ours.Predicted(&r.Arrival)
		return e != nil && e.Owner != r.Owner && r.samples.NewestTick() == m.Tick
	})
}

// compare reports whether the predicted entities were other than the snapshot has them. If the
// client had not predicted its tick at all, that is no misprediction.
func (p *Predictor) compare(predicted bool, slack int64) (differs bool) {
	tick := p.receipt.Tick
	for _, r := range p.mirror.predicted {
		e, last := p.sim.Predicted(&r.Arrival), r.samples.Newest()
		switch {
		case r.late && last.Tick != tick:
			r.late = e == nil || r.Kind.Layout.Differs(e.Track.Nearest(last.Tick), p.mirror.wholeRow(r, last), r.Audience) >= 0
			differs = differs || r.late
		case last.Tick != tick:
		case e == nil || !e.ExistsAt(tick):
			differs = true
			// An entity that has only now been sent is news, unless the client should have spawned it.
			ownSpawn := r.ID&state.KeyedID != 0 && r.Start > p.confirmed && r.Owner == p.sim.Me.ID
			if predicted && (e != nil || ownSpawn) {
				p.mispredicted(r.ID, r.Kind, nil, p.mirror.wholeRow(r, last), r.Audience)
			}
		default:
			l, ours := r.Kind.Layout, e.Track.Nearest(tick)
			theirs, _ := p.mirror.best(r, ours)
			differs = differs || firstDifference(l, ours, theirs, r.Audience, 0) >= 0
			if differs && predicted && firstDifference(l, ours, theirs, r.Audience, slack) >= 0 {
				p.mispredicted(r.ID, r.Kind, ours, theirs, r.Audience)
			}
			r.rough = r.rough && r.exactAt != tick
		}
	}
	p.eachMissing(func(e *state.Entity) {
		differs = true
		if predicted && !p.mirror.hidden(e.ID) {
			p.mispredicted(e.ID, e.Kind, e.Track.Nearest(tick), nil, schema.Owner)
		}
	})
	return differs
}

// eachMissing calls visit for each entity that was predicted to exist at the snapshot's tick, and that the
// server has ended, or would have sent by now. Visit may drop the entity.
func (p *Predictor) eachMissing(visit func(*state.Entity)) {
	walk := func(list []*state.Entity) {
		for _, e := range slices.Backward(list) {
			if !e.Simulated() || e.Private() || !e.ExistsAt(p.receipt.Tick) {
				continue
			}
			if r := p.mirror.Find(e.ID); r == nil && e.Born <= p.known || r != nil && (r.places[predicted] == 0 || r.Kind != e.Kind) {
				visit(e)
			}
		}
	}
	for _, k := range p.world.Game.Kinds {
		if p.world.Simulates(k) {
			walk(p.world.Of(k))
		}
	}
	walk(p.world.DeadAfter(p.receipt.Tick))
}

// hidden reports whether an entity has just left the player's interest, without being removed.
func (m *Mirror) hidden(id state.ID) bool {
	r := m.Find(id)
	return r != nil && !r.Removed
}

func (p *Predictor) replay(applied state.Applied, drawn input.ViewTime, predicted bool, slack int64) {
	tick, present := p.receipt.Tick, p.sim.Me.Applied()
	if predicted {
		p.rememberPoses(drawn)
	}
	p.rollBack(tick, applied)
	p.eachMissing(p.sim.Drop)
	p.install()
	if p.options.NoReplay && p.present > tick {
		p.sim.SkipTo(p.present, present, p.aimedEntity())
	}
	for p.world.Now < p.present {
		p.run(p.log.Find(p.world.Now+1), false)
	}
	if predicted {
		p.smoothPoses(drawn, slack)
	}
}

// install gives the predicted entities the snapshot's rows.
func (p *Predictor) install() {
	p.limits.aimer = 0
	p.limits.tried.Tick = 0 // the limits may have changed
	for _, r := range p.mirror.predicted {
		var ours []int64
		if e := p.sim.Predicted(&r.Arrival); e != nil {
			ours = e.Row
		}
		if r.samples.NewestTick() == p.receipt.Tick || (ours == nil || r.late) && !p.mirror.stale(r) {
			r.late = false
			row, rough := p.mirror.best(r, ours)
			r.rough = r.rough || rough
			p.sim.Install(&r.Arrival, row)
		}
	}
}
