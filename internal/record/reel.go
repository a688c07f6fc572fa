package record

import (
	"maps"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// A Reel remembers the last seconds of a match, and who was sent what of them, so that clips can be cut from it.
// For each change it keeps the state that the change replaced, and finds the rest in the world. An entity at rest
// therefore costs nothing. It is the match.Camera.
type Reel struct {
	sim    *sim.Sim
	world  *state.World
	takes  []take // a ring, by tick
	lives  []life // by Index
	sights map[state.Player]*sight
	packer Packer
	// mapTick is the last change of map, and lastMapTick the one before.
	mapTick, lastMapTick int64
}

// A take is what the reel keeps of one tick.
type take struct {
	// frame has the seats, the events, who heard them, and the trails.
	frame    Frame
	lags     []lag      // beside the seats
	shooters []state.ID // beside the trails
	undos    []undo
	values   []int64 // the rows of undos
	deaths   []life
	selected []state.Player // whose snapshots were made
	ended    []stay
}

// A lag is how far a screen's other timelines were behind its own.
type lag struct {
	render, newest clock.Time
	known          bool
}

// A life is an entity as the reel last met it.
type life struct {
	id            state.ID
	kind          *schema.Kind
	standing      Standing
	spawned, died int64
	last          place // of its newest undo
}

// An undo is an entity as it was before a tick changed it.
type undo struct {
	older    place
	standing Standing
	row      int32 // its offset in the take's values
	kind     *schema.Kind
}

// A place names an undo. One whose tick is that of the entity's spawn names none.
type place struct {
	tick  int64
	index int32
}

// A sight is what one player is being sent.
type sight struct {
	joined int64
	since  map[state.ID]int64
}

// A stay is the ticks through which a player was sent an entity.
type stay struct {
	who          state.Player
	id           state.ID
	since, until int64
}

// NewReel returns a reel of so many ticks, for a simulation that has just started.
func NewReel(a *sim.Authority, ticks int64) *Reel {
	w := a.Sim.World
	r := &Reel{sim: a.Sim, world: w, takes: make([]take, ticks+1), sights: map[state.Player]*sight{}, packer: Packer{quick: true}}
	w.Pages.Hold(r)
	r.End()
	return r
}

func (r *Reel) take(tick int64) *take { return &r.takes[tick%int64(len(r.takes))] }

// End implements match.Observer.
func (r *Reel) End() {
	w, t := r.world, r.take(r.world.Now)
	*t = take{t.frame, t.lags[:0], t.shooters[:0], t.undos[:0], t.values[:0], t.deaths[:0], t.selected[:0], t.ended[:0]}
	if w.MapTick != r.mapTick {
		r.lastMapTick, r.mapTick = r.mapTick, w.MapTick
	}
	t.frame.captureSeats(w)
	copyEvents(&t.frame.Events, r.sim.Output.Events)
	for _, seat := range w.Seats {
		at := &seat.Intent.Command.ViewTime
		t.lags = append(t.lags, lag{at.Own - at.Render, at.Own - clock.At(at.Newest), seat.Presence == state.Connected && at.Newest > w.First})
		if r.sights[seat.ID] == nil {
			r.sights[seat.ID] = &sight{joined: w.Now, since: map[state.ID]int64{}}
		}
	}
	if len(r.sights) > len(w.Seats) {
		maps.DeleteFunc(r.sights, func(who state.Player, _ *sight) bool { return w.Seat(who) == nil })
	}
	r.lives = append(r.lives, make([]life, w.Indexes()-len(r.lives))...)
	for _, e := range w.Changes().Touched {
		if e.Kind.Audience != schema.Server {
			r.follow(t, e)
		}
	}
}

func (r *Reel) follow(t *take, e *state.Entity) {
	l, now := &r.lives[e.Index], r.world.Now
	switch {
	case l.id != e.ID || l.died != state.Never && e.Alive():
		*l = life{id: e.ID, kind: e.Kind, spawned: now, died: state.Never, last: place{tick: now}}
		if t.frame.captureTrail(e) {
			t.shooters = append(t.shooters, e.Shooter)
		}
	case l.last.tick == now || l.died != state.Never:
		return
	default:
		t.undos = append(t.undos, undo{l.last, l.standing, int32(len(t.values)), e.Kind})
		t.values = append(t.values, e.Track.Nearest(now-1)...)
		l.last = place{now, int32(len(t.undos) - 1)}
	}
	l.standing = standingOf(e)
	if !e.Alive() {
		l.died = now
		t.deaths = append(t.deaths, *l)
	}
}

// Heard implements match.Observer.
func (r *Reel) Heard(who state.Player, item int) {
	f := &r.take(r.world.Now).frame
	f.Heard = append(f.Heard, Hearing{item, who})
}

// Selected implements match.Observer.
func (r *Reel) Selected(who state.Player) {
	t := r.take(r.world.Now)
	t.selected = append(t.selected, who)
}

// Sighted implements match.Observer.
func (r *Reel) Sighted(s state.Sighting) {
	sight, now := r.sights[s.Who], r.world.Now
	if sight == nil {
		return
	}
	if s.Sent {
		sight.since[s.ID] = now
	} else if since, ok := sight.since[s.ID]; ok {
		delete(sight.since, s.ID)
		t := r.take(now)
		t.ended = append(t.ended, stay{s.Who, s.ID, since, now})
	}
}

// MarkPages implements schema.Holder.
func (r *Reel) MarkPages(store *schema.Pages) {
	for i := range r.takes {
		t := &r.takes[i]
		for j := range t.undos {
			store.Mark(t.undos[j].kind.Layout, t.row(&t.undos[j]))
		}
	}
}

func (t *take) row(u *undo) []int64 { return t.values[u.row:][:u.kind.Layout.Width()] }

// A version is an entity's state from a tick until its next version's.
type version struct {
	from     int64
	standing Standing
	row      []int64
}

// versions returns in order those of an entity that reach past a tick.
func (r *Reel) versions(l *life, from int64) (all []version) {
	if l.died == state.Never {
		all = append(all, version{l.last.tick, l.standing, r.world.Find(l.id).Row})
	}
	for at := l.last; at.tick > max(from, l.spawned); {
		t := r.take(at.tick)
		u := &t.undos[at.index]
		all = append(all, version{u.older.tick, u.standing, t.row(u)})
		at = u.older
	}
	slices.Reverse(all)
	return all
}

// eachLife visits the entities that have lived at or after a tick.
func (r *Reel) eachLife(from int64, visit func(*life)) {
	for i := range r.lives {
		if l := &r.lives[i]; l.id != 0 && l.died == state.Never {
			visit(l)
		}
	}
	for tick := from + 1; tick <= r.world.Now; tick++ {
		deaths := r.take(tick).deaths
		for i := range deaths {
			visit(&deaths[i])
		}
	}
}
