package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// Pick appends what a client's screen had of one kind, and reports false if the client may have
// drawn something else.
func (t *Table) Pick(picks []view.Pick, k *schema.Kind, screen *view.Screen) (all []view.Pick, exact bool) {
	exact = t.log.unknown == none || t.log.unknown < screen.At.Render.Tick()-t.enc.maxAge
	for footing := range wire.Footings {
		c := t.sections[wire.SectionOf(t.enc.world.Game, footing, k)]
		if c == nil {
			continue
		}
		for _, list := range [2][]replica{c.replicas, c.retired} {
			for i := range list {
				if r := &list[i]; r.entity != nil && r.entity.ID == r.ID {
					picks = c.pick(picks, r, screen, &exact)
				}
			}
		}
	}
	return picks, exact
}

func (c *section) pick(picks []view.Pick, r *replica, screen *view.Screen, exact *bool) []view.Pick {
	e, at, f := r.entity, &screen.At, screen.Fidelity
	pick, there := view.Pick{Arrival: r.Arrival}, false
	switch own, render := view.OwnTick(at.Own), at.Render.Tick(); {
	case r.Role == view.Predicted:
		pick.Source = view.FromOwn
		there = e.ExistsAt(own) && (e.SpawnPredicted() || r.Known(at)) && (own < r.End || !r.KnownGone(at))
	case f == view.AsPresent:
		pick.Source = view.FromPresent
		there = e.Alive() && r.End == state.Never
	case f == view.AsItWas:
		pick.Source = view.FromHistory
		there = e.ExistsAt(render) && render < r.End && (render >= r.Start || r.Start == e.Spawned) // not from inside the fog
	case r.Role == view.OwnFlight && (!r.Known(at) || at.Render < clock.At(r.FirstSnapshot)):
		pick.Source = view.FromHistory
		there = e.ExistsAt(render) && e.Spawned <= own+1
	case r.Shown(at):
		there = true
		*exact = c.pickSamples(&pick, r, at) && *exact
	}
	if there {
		picks = append(picks, pick)
	}
	return picks
}

// pickSamples finds the samples that a replica was drawn from, and reports whether history still has them.
func (c *section) pickSamples(pick *view.Pick, r *replica, viewTime *input.ViewTime) (found bool) {
	enc := c.table.enc
	n := nearest{tick: viewTime.Render.Tick(), before: none, at: none, after: none}
	if r.Kind.Latest {
		n.tick = viewTime.Newest
	}
	changed := enc.changes.Steps[r.Audience][r.entity.Index]
	if rested := r.rested[0]; changed <= rested && rested <= n.tick && rested < viewTime.Newest {
		pick.Before, pick.After = none, none
		pick.At = rested
		return true
	}
	c.findSamples(&n, r, viewTime)
	atRest := n.at != none && slices.Contains(r.rested[:], n.at)
	if r.Kind.Latest || atRest || n.after != none || n.at-n.before > enc.maxAge {
		n.before = none
	}
	if n.after != none && n.after-n.at > enc.maxAge {
		n.at = none
	}
	pick.Before, pick.At = n.before, n.at
	pick.After = n.after
	if n.at == none && n.after == none {
		pick.Source = view.FromHistory
		return false
	}
	oldest := r.entity.Track.Sample(0).Tick
	kept := func(tick int64) bool { return tick == none || tick >= min(oldest, changed) }
	return kept(n.before) && (kept(n.at) || atRest && oldest <= r.woke)
}

// nearest gathers the last two samples at or before a tick, and the first after it.
type nearest struct{ tick, before, at, after int64 }

func (n *nearest) offer(sample int64) {
	switch {
	case sample > n.tick:
		if n.after == none || sample < n.after {
			n.after = sample
		}
	case sample > n.at:
		n.before, n.at = n.at, sample
	case sample < n.at:
		n.before = max(n.before, sample)
	}
}

// findSamples offers those of a replica's samples that the client held at a view time, as far as they matter.
func (c *section) findSamples(n *nearest, r *replica, viewTime *input.ViewTime) {
	records := c.table.log.records
	for i := len(records) - 1; i >= 0; i-- {
		rec := &records[i]
		if rec.tick < r.FirstSnapshot || rec.tick <= n.before || rec.tick <= n.at && n.after != none {
			return
		}
		if !rec.held || rec.tick >= r.End || !viewTime.Holds(rec.tick, rec.part) {
			continue
		}
		if run := rec.find(c.number, r.slot); run != nil {
			n.offer(rec.tick)
			if run.Baselines != 0 {
				n.offer(rec.tick - run.Baselines.Age()) // it may be the end of a rest, which the client makes a sample
			}
		}
	}
	for _, rested := range r.rested {
		if rested != none && rested < viewTime.Newest {
			n.offer(rested)
		}
	}
}
