package predict

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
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
	p.receipt = r
	p.wrong = false
	p.tally.Delta = 0

	predicted := r.Tick <= p.world.Now
	applied := state.Applied{Look: r.Look, Press: r.Press}
	if c := p.log.Find(r.Tick); !r.Missed && c != nil {
		applied.Look = c.Look
	}
	stale := !predicted || applied != p.sim.Me.AppliedAt(r.Tick)
	if r.MapTick > p.world.MapTick {
		p.sim.ChangeMap(r.MapTick)
		p.log.Void(r.Tick)
		p.disturbed = r.Tick
		stale = true
	}

	p.handOver(drawn.Render)
	stale = p.copyOthers() || stale
	stale = p.adoptEffects(in.Effects) || stale
	stale = p.compare(predicted) || stale
	if stale {
		p.replay(applied, drawn, predicted)
	}
	p.log.Acknowledge(r.Press)
	if !p.log.Pressed() {
		p.sim.WithdrawInDoubt()
	}
	p.collectEvents(false)
	events, complete := in.Events.Take()
	p.ledger.judge(events, complete, r.Tick, r.Press)
	p.endFlights(drawn.Render)
	p.confirmed = r.Tick
	if p.wrong {
		p.tally.Corrections++
	}
}

// markSent notes that the snapshot being reconciled has a replica of an entity.
func (p *Predictor) markSent(e *state.Entity) {
	for len(p.inSnapshot) <= int(e.Index) {
		p.inSnapshot = append(p.inSnapshot, 0)
	}
	p.inSnapshot[e.Index] = p.receipt.Tick
}

func (p *Predictor) wasSent(e *state.Entity) bool {
	return int(e.Index) < len(p.inSnapshot) && p.inSnapshot[e.Index] == p.receipt.Tick
}

// copyOthers copies the entities that are not predicted into the world, for steps to read, and
// reports whether that changed anything that they do read.
func (p *Predictor) copyOthers() (changed bool) {
	w := p.world
	for _, r := range p.mirror.Replicas {
		if !r.Current() || r.Role == view.Predicted {
			continue
		}
		e := p.sim.Mirrored(&r.Arrival)
		if e == nil || r.changed > p.confirmed || r.FirstSnapshot > p.confirmed || r.exactAt > p.confirmed {
			row, _ := p.mirror.best(r, nil)
			e = p.sim.Mirror(&r.Arrival, row)
			changed = changed || p.sim.Sim.WasRead(r.Kind)
		}
		p.markSent(e)
	}
	for _, k := range w.Game.Kinds {
		for _, e := range slices.Backward(w.Of(k)) {
			if e.Motion == state.Mirrored && !p.wasSent(e) {
				p.sim.Drop(e)
				changed = changed || p.sim.Sim.WasRead(k)
			}
		}
	}
	if changed {
		p.disturbed = p.receipt.Tick
	}
	return changed
}

// compare reports whether the predicted entities were other than the snapshot has them. If the
// client had not predicted its tick at all, that is no misprediction.
func (p *Predictor) compare(predicted bool) (differs bool) {
	tick, slack := p.receipt.Tick, p.slack()
	for _, r := range p.mirror.Replicas {
		if !r.Current() || r.Role != view.Predicted {
			continue
		}
		e, last := p.sim.Predicted(&r.Arrival), r.Samples.Newest()
		if e != nil {
			p.markSent(e)
		}
		switch {
		case last.Tick != tick:
		case e == nil || e.Owner != r.Owner || !e.ExistsAt(tick):
			differs = true
			// An entity that has only now been sent is news, unless the client should have spawned it.
			ownSpawn := r.ID&state.KeyedID != 0 && r.Start > p.confirmed && r.Owner == p.sim.Me.ID
			if predicted && (e != nil || ownSpawn) {
				p.mispredicted(r.ID, r.Kind, nil, last.Row, r.Audience)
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
		if predicted && !p.hidden(e.ID) {
			p.mispredicted(e.ID, e.Kind, e.Track.Nearest(tick), nil, schema.Owner)
		}
	})
	return differs
}

// eachMissing calls visit for each entity that was predicted to exist at the snapshot's tick, and is
// not in it. Visit may drop the entity.
func (p *Predictor) eachMissing(visit func(*state.Entity)) {
	if !p.mirror.together {
		return
	}
	walk := func(list []*state.Entity) {
		for _, e := range slices.Backward(list) {
			if e.Simulated() && !e.Private() && !p.wasSent(e) && e.ExistsAt(p.receipt.Tick) {
				visit(e)
			}
		}
	}
	for _, k := range p.world.Game.Kinds {
		walk(p.world.Of(k))
	}
	walk(p.world.Dead())
}

// hidden reports whether an entity has just left the player's interest, without being removed.
func (p *Predictor) hidden(id state.ID) bool {
	return slices.ContainsFunc(p.mirror.Replicas, func(r *Replica) bool {
		return r.ID == id && !r.Current() && r.GoneSnapshot > p.confirmed && !r.Removed
	})
}

func (p *Predictor) replay(applied state.Applied, drawn input.ViewTime, predicted bool) {
	tick, present := p.receipt.Tick, p.sim.Me.Applied()
	if predicted {
		p.rememberPoses(drawn)
	}
	p.rollBack(tick, applied)
	p.eachMissing(p.sim.Drop)
	p.install()
	if p.options.NoReplay && p.log.Last > tick {
		p.sim.SkipTo(p.log.Last, present, p.aimed)
	}
	for p.world.Now < p.log.Last {
		p.run(p.log.Find(p.world.Now+1), false)
	}
	p.smoothPoses(drawn)
}

// install gives the predicted entities the snapshot's rows.
func (p *Predictor) install() {
	p.aimed = 0
	for _, r := range p.mirror.Replicas {
		if !r.Current() || r.Role != view.Predicted {
			continue
		}
		if p.aimed == 0 && r.Owner == p.sim.Me.ID && r.Kind.Layout.Aim >= 0 {
			p.aimed = r.ID
		}
		var ours []int64
		if e := p.sim.Predicted(&r.Arrival); e != nil {
			ours = e.Row
		}
		if r.Samples.NewestTick() == p.receipt.Tick || ours == nil {
			row, rough := p.mirror.best(r, ours)
			r.rough = r.rough || rough
			p.sim.Install(&r.Arrival, row)
		}
	}
}
