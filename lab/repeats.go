package lab

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// The library tells spawns and events apart by keys, so the books do not. They go by causes and values,
// and by what the server's rules really made.

// sameEvent is how far a correction may move an event that no press caused, for it to be the same one.
const sameEvent = 250 * time.Millisecond

// A cause is why something was made: a player's press, or else an entity's step in a tick.
type cause struct {
	sort   int // the kind, or the type of event
	who    state.Player
	source state.ID
	press  int64
	tick   int64
}

func causeOf(s *sim.Sim, sort int, tick int64) cause {
	c := cause{sort: sort, who: s.Scope.Who(), source: s.Scope.Self(), tick: tick}
	if press := s.Scope.Press(); press != nil {
		c.press = press.Number
	}
	return c
}

// same reports whether two causes are one. Without a press their ticks may be a little apart.
func (c cause) same(d cause, slack int64) bool {
	near := c.press != 0 || max(c.tick-d.tick, d.tick-c.tick) <= slack
	c.tick = d.tick
	return near && c == d
}

// A value names the events that a player cannot tell apart.
type value struct {
	sort   int
	tick   int64
	digest uint64
}

// made is what the server's rules have made lately.
type made struct {
	spawns recent[state.ID, cause]
	events recent[value, []cause]
}

func (m *made) spawn(now time.Time, s *sim.Sim, e *state.Entity) {
	m.spawns.put(now, e.ID, causeOf(s, e.Kind.Index, e.Born))
}

func (m *made) event(now time.Time, s *sim.Sim, e *state.Event) {
	v := value{e.Type, e.Tick, digest(e.Row)}
	causes, _ := m.events.get(v)
	m.events.put(now, v, append(causes, causeOf(s, e.Type, e.Tick)))
}

// A showing is an entity or an event that a player has been shown.
type showing struct {
	cause
	id     state.ID // of an entity
	digest uint64   // of an event
	at     time.Time
	// predicted says that the client made it too, and withdrawn that the server did not.
	predicted, withdrawn bool
	// paired says that it has been counted as the double of another.
	paired bool
}

type eventName struct {
	sort int
	key  uint64
}

// repeats finds what one player is shown twice.
type repeats struct {
	screen *screen

	// These are what the client's rules have made.
	spawnCauses recent[state.ID, cause]
	eventCauses recent[eventName, cause]

	met       recent[state.ID, bool] // whether a frame has said that it is removed
	delivered recent[eventName, *showing]
	confirmed recent[value, int]
	// These have what the player's own input may have caused, oldest first.
	spawns, events []*showing
}

func (r *repeats) now() time.Time { return r.screen.auditor.match.now }

func (r *repeats) spawned(s *sim.Sim, e *state.Entity) {
	if !e.Private() {
		r.spawnCauses.put(r.now(), e.ID, causeOf(s, e.Kind.Index, e.Born))
	}
}

func (r *repeats) emitted(s *sim.Sim, e *state.Event) {
	r.eventCauses.put(r.now(), eventName{e.Type, e.Key}, causeOf(s, e.Type, e.Tick))
}

func (r *repeats) drawn(f *view.Frame) {
	for _, k := range r.screen.shown.World.Game.Kinds {
		for _, it := range f.Picture.Table(k).Moving {
			r.meet(k.Index, it.ID, f.Picture.Viewer)
		}
	}
	for _, d := range f.Departures {
		if d.Removed {
			r.met.put(r.now(), d.ID, true)
		}
	}
	for i := range f.Events {
		r.deliver(&f.Events[i], f.Picture.Viewer)
	}
	r.closeBefore(r.now().Add(-memory / 2))
}

func (r *repeats) meet(kind int, id state.ID, me state.Player) {
	removed, met := r.met.get(id)
	if met && !removed {
		return
	}
	r.met.put(r.now(), id, false)
	if removed {
		r.spawnTwice(kind, r.screen.auditor.server.World.Now, fmt.Sprintf("entity %d was drawn again after it had left as removed", id))
		return
	}
	c, predicted := r.spawnCauses.get(id)
	if !predicted {
		c, _ = r.screen.auditor.made.spawns.get(id)
	}
	if predicted || c.who == me {
		r.spawns = append(r.spawns, &showing{cause: c, id: id, at: r.now(), predicted: predicted})
	}
}

func (r *repeats) deliver(d *view.Delivery, me state.Player) {
	name, v := eventName{d.Type, d.Key}, value{d.Type, d.Tick, digest(d.Row)}
	causes, _ := r.screen.auditor.made.events.get(v)
	first, again := r.delivered.get(name)
	if again && !d.Verdict {
		r.eventTwice(d.Type, d.Tick, "it was delivered twice under one key")
		return
	}
	if d.Status == view.StatusConfirmed {
		n, _ := r.confirmed.get(v)
		r.confirmed.put(r.now(), v, n+1)
		if len(causes) > 0 && n >= len(causes) {
			r.eventTwice(d.Type, d.Tick, fmt.Sprintf("the server emitted %d, and a player was shown %d", len(causes), n+1))
		}
	}
	if d.Verdict {
		if again {
			first.withdrawn = d.Status == view.StatusRetracted
		}
		return
	}
	s := &showing{digest: v.digest, at: r.now()}
	s.cause, s.predicted = r.eventCauses.get(name)
	own := slices.IndexFunc(causes, func(c cause) bool { return c.who == me })
	if !s.predicted && own >= 0 {
		s.cause = causes[own]
	}
	r.delivered.put(r.now(), name, s)
	if s.predicted || own >= 0 {
		r.events = append(r.events, s)
	}
}

func (r *repeats) closeAll() { r.closeBefore(never) }

// closeBefore judges what was shown before a time, when the server has long since had its say.
func (r *repeats) closeBefore(limit time.Time) {
	a := r.screen.auditor
	for len(r.spawns) > 0 && r.spawns[0].at.Before(limit) {
		s := r.spawns[0]
		r.spawns = r.spawns[1:]
		for _, other := range r.spawns {
			if s.same(other.cause, 0) {
				r.judgeSpawns(s, other)
			}
		}
	}
	for len(r.events) > 0 && r.events[0].at.Before(limit) {
		s := r.events[0]
		r.events = r.events[1:]
		for _, other := range r.events {
			if s.digest == other.digest && s.same(other.cause, a.server.World.Rate.Ticks(sameEvent)) && pair(s, other) {
				r.eventTwice(s.sort, s.tick, "one was predicted and retracted, and another with its cause and value was shown too")
			}
		}
	}
}

func (r *repeats) judgeSpawns(a, b *showing) {
	for _, s := range []*showing{a, b} {
		_, real := r.screen.auditor.made.spawns.get(s.id)
		s.withdrawn = !real
	}
	if pair(a, b) {
		r.spawnTwice(a.sort, a.tick, fmt.Sprintf("a player was shown entities %d and %d, and the server made one of them", a.id, b.id))
	}
}

// pair reports whether two showings of one cause are one thing shown twice, and if so marks them. One
// was withdrawn and the other stood in for it. Two that were predicted together are not, as a shotgun's
// pellets are not; nor are two that were predicted in different ticks, as footsteps are.
func pair(a, b *showing) bool {
	apart := a.press == 0 && a.tick != b.tick
	distinct := a.predicted && b.predicted && (a.at.Equal(b.at) || apart)
	if a.paired || b.paired || a.withdrawn == b.withdrawn || distinct {
		return false
	}
	a.paired = true
	b.paired = true
	return true
}

func (r *repeats) spawnTwice(kind int, tick int64, example string) {
	a := r.screen.auditor
	a.result.DuplicateSpawns++
	a.find(DuplicateSpawn, tick, difference{place{kind: a.server.World.Game.Kinds[kind].Layout.Name}, example})
}

func (r *repeats) eventTwice(sort int, tick int64, example string) {
	a := r.screen.auditor
	a.result.DuplicateEvents++
	a.find(DuplicateEvent, tick, difference{place{kind: a.server.World.Game.Events[sort].Layout.Name}, example})
}
