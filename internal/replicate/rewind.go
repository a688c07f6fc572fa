package replicate

import (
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
	sent := t.log.around(screen.At.Render.Tick())
	for footing := range wire.Footings {
		c := t.sections[wire.SectionOf(t.enc.world.Game, footing, k)]
		if c == nil {
			continue
		}
		for _, list := range [2][]replica{c.replicas, c.retired} {
			for i := range list {
				switch r := &list[i]; {
				case r.entity == nil:
				case r.entity.ID == r.ID:
					picks = c.pick(picks, r, screen, sent, &exact)
				case r.Role != view.Predicted && r.Shown(&screen.At):
					exact = false // it is long dead and forgotten, and the client had yet to hear
				}
			}
		}
	}
	return picks, exact
}

func (c *section) pick(picks []view.Pick, r *replica, screen *view.Screen, sent nearest, exact *bool) []view.Pick {
	e := r.entity
	at, f := &screen.At, screen.Fidelity
	pick, there := view.Pick{Arrival: r.Arrival}, false
	switch own, render := view.OwnTick(at.Own), at.Render.Tick(); {
	case r.Role == view.Predicted:
		pick.Source = view.FromOwn
		// With an input delay the own time may be before the newest snapshot. A client then waits for it to reach the
		// start of a replica, but not the end of one that was given away or hidden.
		begun := r.Known(at) && own >= r.Start
		over := r.KnownGone(at) && !r.Removed || own >= r.End && (r.KnownGone(at) || c.table.returned(r, at))
		foreseen := e.SpawnPredicted() && r.Start <= e.Spawned // and not first hidden
		there = e.ExistsAt(own) && (foreseen || begun) && !over
	case f != view.AsDrawn && r.Role != view.OwnFlight && r.End == state.Never && c.slots[r.slot].phase == unsent:
	case f == view.AsPresent:
		pick.Source = view.FromPresent
		// It may have gone into the fog since the last snapshot.
		there = e.Alive() && r.End == state.Never && (!e.Kind.Hideable() || c.table.outlook.interest.sees(screen.Seat, c.table, e))
	case f == view.AsItWas:
		pick.Source = view.FromHistory
		there = e.ExistsAt(render) && render < r.End && (render >= r.Start || r.Start == e.Spawned) // not from inside the fog
	case r.Role == view.OwnFlight && (!r.Known(at) || at.Render < clock.At(r.FirstSnapshot)):
		pick.Source = view.FromHistory
		there = e.ExistsAt(render) && e.Spawned <= own+1
	case r.Shown(at):
		there = true
		*exact = c.pickSamples(&pick, r, at) && *exact
		if pick.Source == view.FromHistory {
			there = pickWhileItLasted(&pick, r, sent)
		}
	}
	if there && pick.Source == view.FromHistory && r.Role == view.Interpolated && e.Kind.Hideable() {
		there = pickSent(&pick, r, sent)
	}
	if there {
		picks = append(picks, pick)
		*exact = *exact && !c.shifting(r, at)
	}
	return picks
}

// pickWhileItLasted keeps a replica whose samples are lost from being drawn as the entity was after its end, and
// reports whether it can be drawn at all.
func pickWhileItLasted(pick *view.Pick, r *replica, sent nearest) (there bool) {
	switch {
	case sent.tick < r.End || r.Role == view.OwnFlight:
	case r.Kind.Hideable():
		return pickSent(pick, r, sent)
	default:
		pick.Source = view.FromSamples
		pick.Before, pick.After = none, none
		pick.At = r.End - 1
	}
	return true
}

// pickSent draws a replica from the snapshots that were made while it lasted, and reports whether its
// time had come. Only at those ticks is the entity known to have been out of the fog.
func pickSent(pick *view.Pick, r *replica, sent nearest) (there bool) {
	pick.Source = view.FromSamples
	pick.Before, pick.At = none, none
	pick.After = max(sent.after, r.added)
	if sent.at >= r.added {
		pick.At = sent.at
		if sent.after == none || sent.after >= r.End {
			pick.After = none
		}
	}
	return sent.tick >= r.Start && pick.At < r.End
}

// around finds the last snapshot that was made at or before a tick, and the first after it.
func (l *sentLog) around(tick int64) nearest {
	n := nearest{tick: tick, before: none, at: none, after: none}
	for i := len(l.records) - 1; i >= 0 && n.at == none; i-- {
		n.offer(l.records[i].tick)
	}
	return n
}

// returned reports whether the client had, at a view time, the present replica of an entity whose earlier one
// has ended. It then no longer predicted the earlier one, whether or not it had heard of that end.
func (t *Table) returned(old *replica, at *input.ViewTime) bool {
	h := t.byIndex.get(old.entity.Index)
	if h == 0 {
		return false
	}
	r := &t.sectionOf(h).replicas[h.slot()]
	return r.ID == old.ID && r.Known(at)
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
	// Copies that were on their way when a rest began are samples of that rest too.
	lastRest := r.rested[0] != none && n.at >= r.rested[0] && (r.woke < r.rested[0] || n.at <= r.woke)
	atRest := lastRest || n.at != none && n.at == r.rested[1]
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
	found = kept(n.at) || atRest && oldest <= r.woke
	if !found && r.Kind.Hideable() {
		pick.Source = view.FromHistory // the oldest row, which would stand in for it, may be from inside the fog
	}
	return found && kept(n.before) && (n.after != none || c.logReaches(&n, r, atRest))
}

// logReaches reports whether the log goes back far enough to be sure of the last samples that a client held.
func (c *section) logReaches(n *nearest, r *replica, atRest bool) bool {
	from := c.table.log.records[0].tick // of which some parts may be gone
	switch {
	case from < r.FirstSnapshot, !c.table.log.trimmed:
		return true
	case !atRest:
		return from < n.at && (r.Kind.Latest || from < max(n.before, n.at-c.table.enc.maxAge))
	case r.woke < r.rested[0]: // the last waking ended the rest before the last
		return n.at >= r.rested[0] || from <= r.woke
	}
	return n.at >= r.rested[0] && from <= r.woke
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
		if run := c.table.log.find(rec, c.number, r.slot); run != nil {
			n.offer(run.SampleTick(rec.tick))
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
