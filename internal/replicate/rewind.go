package replicate

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// Pick appends what a client's screen had of one kind, and reports false if the client may have
// drawn something else.
func (t *Table) Pick(picks []view.Pick, k *schema.Kind, screen *view.Screen) (all []view.Pick, exact bool) {
	at, f := screen.At, screen.Fidelity
	render := at.Render.Tick()
	exact = t.log.unknown == none || t.log.unknown < render-t.enc.maxAge
	for _, list := range [2][]replica{t.replicas, t.retired} {
		for i := range list {
			r := &list[i]
			e := r.entity
			if e == nil || r.Kind != k || e.ID != r.ID {
				continue
			}
			pick, there := view.Pick{Arrival: r.Arrival}, false
			switch own := view.OwnTick(at.Own); {
			case r.Role == view.Predicted:
				pick.Source = view.FromOwn
				there = e.ExistsAt(own) && (e.SpawnPredicted() || r.FirstSnapshot <= at.Newest) && (own < r.End || r.GoneSnapshot > at.Newest)
			case f == view.AsPresent:
				pick.Source = view.FromPresent
				there = e.Alive() && r.End == state.Never
			case f == view.AsItWas:
				pick.Source = view.FromHistory
				there = e.ExistsAt(render) && render < r.End
			case r.Role == view.OwnFlight && (r.FirstSnapshot > at.Newest || at.Render < clock.At(r.FirstSnapshot)):
				pick.Source = view.FromHistory
				there = e.ExistsAt(render) && e.Spawned <= own+1
			case r.Shown(&at):
				var found bool
				pick, found = t.pickSamples(r, &at)
				there = true
				exact = exact && found
			}
			if there {
				picks = append(picks, pick)
			}
		}
	}
	return picks, exact
}

// pickSamples finds the samples that a replica was drawn from, and reports whether history still has them.
func (t *Table) pickSamples(r *replica, viewTime *input.ViewTime) (view.Pick, bool) {
	tick := viewTime.Render.Tick()
	if r.Kind.Latest {
		tick = viewTime.Newest
	}
	before, at, after := t.log.samples(r, tick, viewTime.Newest)
	if r.Kind.Latest || at-before > t.enc.maxAge {
		before = none
	}
	if after != none && after-at > t.enc.maxAge {
		at = none
	}
	pick := view.Pick{Arrival: r.Arrival, Before: before, At: at, After: after}
	if at == none && after == none {
		pick.Source = view.FromHistory
		return pick, false
	}
	oldest := r.entity.Track.Sample(0).Tick
	return pick, (before == none || before >= oldest) && (at == none || at >= oldest)
}

// samples returns the ticks of a replica's samples that the client held when its newest snapshot was
// newest: the last two at or before tick, and the first after. One that there was not is none, and
// so is one that is older than the log.
func (l *sentLog) samples(r *replica, tick, newest int64) (before, at, after int64) {
	at, after = none, none
	for seq := l.lastSeq; seq > 0; seq-- {
		rec := l.record(seq)
		if rec.seq != seq || rec.tick < r.FirstSnapshot {
			break
		}
		switch {
		case !rec.held || rec.tick > newest || rec.tick >= r.End || !l.carried(seq).has(r.slot):
		case rec.tick > tick:
			after = rec.tick
		case at == none && after != none:
			return none, rec.tick, after
		case at == none:
			at = rec.tick
		default:
			return rec.tick, at, none
		}
	}
	return none, at, after
}
