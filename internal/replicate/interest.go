package replicate

import (
	"maps"
	"math"
	"time"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

const (
	// linger widens the radius for an entity that is already being sent, so that one on the edge does
	// not come and go every tick.
	linger = 1.1
	// memory is how long the cells know what has changed. A table that has waited longer for a
	// snapshot is gone through whole.
	memory = 300 * time.Millisecond
)

// Rules is what interest needs of the simulation.
type Rules interface {
	// Visible runs the filter of an entity's kind, for one player.
	Visible(e *state.Entity, to *state.Seat) bool
	// AppendChildren appends the entities that are attached to one.
	AppendChildren(list []*state.Entity, parent state.ID) []*state.Entity
}

// Interest decides which entities each player is sent. It keeps the entities sorted by owner, group and
// place, so that a player's cost depends on what changes near them and not on the size of the world.
type Interest struct {
	world         *state.World
	rules         Rules
	witness       Witness
	riders        riders
	children      []*state.Entity // being reviewed
	placed, owned cells
	centres       map[state.Player]*centre
	oldest        int64       // the first tick whose changes the cells know
	onlookers     []onlookers // by kind
	grounds       []ground    // likewise
	// Scratch for a player who has no table.
	foci    [][3]float64
	squares []key
}

// NewInterest returns the interest of a world's players.
func NewInterest(w *state.World, rules Rules) *Interest {
	return &Interest{world: w, rules: rules, placed: cells{byKey: map[key]*cell{}}, owned: cells{byKey: map[key]*cell{}},
		centres: map[state.Player]*centre{}, grounds: groundsOf(w.Game)}
}

// Sort reads what has changed. Call it after the world's start, and after each tick.
func (x *Interest) Sort() {
	w := x.world
	x.oldest = w.Now - w.Rate.Ticks(memory)
	x.placed.forget(x.oldest)
	x.owned.forget(x.oldest)
	for _, e := range w.Changes().Touched {
		if !x.shift(e) {
			x.sort(e)
		}
	}
	x.placed.coolSome(x.oldest)
	x.owned.coolSome(x.oldest)
	x.riders.findVehicles(w)
	for _, s := range w.Seats {
		c := x.centres[s.ID]
		if c == nil {
			c = new(centre)
			x.centres[s.ID] = c
		}
		c.follow(w, x.owned.byKey[ownedKey(s.ID)])
	}
	if len(x.centres) > len(w.Seats) {
		maps.DeleteFunc(x.centres, func(who state.Player, _ *centre) bool { return w.Seat(who) == nil })
	}
}

// shift is sort for an entity that nobody owns and that has only moved a little, as most have. It reports whether it was one.
func (x *Interest) shift(e *state.Entity) bool {
	g := &x.grounds[e.Kind.Index]
	if !g.plain || !e.Alive() || e.Owner != 0 {
		return false
	}
	px, py, pz := g.point(e.Row)
	spot := x.placed.shift(e, g.square(px, py), x.world.Now)
	if spot == nil {
		return false
	}
	spot.at[0], spot.at[1] = px, py
	spot.at[2] = pz
	return true
}

func (x *Interest) sort(e *state.Entity) {
	k, now := e.Kind, x.world.Now
	x.riders.sort(e)
	if e.Alive() && e.Owner != 0 {
		x.owned.put(e, ownedKey(e.Owner), now)
	} else if x.owned.has(e) {
		x.owned.remove(e, now)
	}
	switch {
	case !e.Alive() || k.Audience >= schema.Owner || blank(e):
		if x.placed.has(e) {
			x.placed.remove(e, now)
		}
	case k.Radius > 0:
		at := x.world.Place(e)
		x.placed.put(e, x.squareOf(k, &at), now).at = at
	case k.Audience == schema.Group:
		x.placed.put(e, groupKey(k, e.Group), now)
	default:
		x.placed.put(e, groupKey(k, 0), now)
	}
}

// blank reports whether an entity is a chunk whose cells a player would read as zero anyway. To send it would
// say that one has something in a field that is hidden.
func blank(e *state.Entity) bool { return e.Kind.IsGrid() && e.Row[e.Kind.Layout.Lists[0]] == 0 }

func ownedKey(who state.Player) key { return key{kind: ownedKind, x: int32(who)} }

func groupKey(k *schema.Kind, g state.Group) key { return key{kind: int32(k.Index), x: int32(g)} }

// squareOf names the square that has a point, for a kind with a radius.
func (x *Interest) squareOf(k *schema.Kind, at *[3]float64) key {
	return x.grounds[k.Index].square(at[0], at[1])
}

// reach returns the squares of the distances within which an entity comes in, and stays.
func reach(k *schema.Kind) (inner, outer float64) {
	if k.Radius == 0 {
		return math.Inf(1), math.Inf(1)
	}
	inner = float64(k.Radius * k.Radius)
	return inner, float64(inner * (linger * linger))
}

// sees reports whether one entity, which may just have been removed, is in a player's interest: always
// their own, and others that are in their audience, within reach and through the filter. For a spectator
// all but the audience is that of the player whom they view as. The table is nil if nothing is being sent.
func (x *Interest) sees(s *state.Seat, to *Table, e *state.Entity) bool {
	k := e.Kind
	eye, _ := s.Eye()
	switch {
	case k.Audience != schema.Server && x.riders.rides(s.ID, e):
		return true
	case e.AudienceOf(s) < k.Audience, blank(e):
		return false
	case e.Owner == s.ID, e.Owner == eye.ID, x.riders.rides(eye.ID, e):
		return true
	case k.Radius > 0:
		at := x.world.Place(e)
		within, outer := reach(k)
		if to != nil && to.sends(e) {
			within = outer
		}
		if !x.near(eye, &at, within) {
			return false
		}
	}
	if parent := x.world.Parent(e); parent != nil && !x.sees(s, to, parent) {
		return false
	}
	return !k.Filtered || x.rules.Visible(e, eye)
}

// seesLaunch reports whether a player may know where a projectile started: they see its shooter, and
// would have seen it there.
func (x *Interest) seesLaunch(to *Table, e *state.Entity) bool {
	if shooter := x.world.Find(e.Shooter); shooter != nil && !x.sees(to.seat, to, shooter) {
		return false
	}
	launch := &to.outlook.launch
	*launch = state.Entity{ID: e.ID, Kind: e.Kind, Row: append(launch.Row[:0], e.Track.Sample(0).Row...), Owner: e.Owner, Group: e.Group,
		Index: e.Index, Died: state.Never}
	return x.sees(to.seat, to, launch)
}

// Overhears reports whether a spectator is sent an event that is addressed to the player whom they view as.
func (x *Interest) Overhears(e *state.Event, s *state.Seat, to *Table) bool {
	return s.Viewed != nil && s.Overhears(e) && x.SeesThrough(e.Veil, s, to)
}

// Reaches reports whether a player is sent an event or a message.
func (x *Interest) Reaches(e *state.Event, s *state.Seat, to *Table) bool {
	if e.To.Reach != state.ToWitnesses {
		return e.Reaches(s) && x.SeesThrough(e.Veil, s, to)
	}
	source := x.world.Find(e.To.Source)
	return e.Cause == s.ID || source != nil && x.sees(s, to, source)
}

// SeesThrough reports whether a player has all of a veil's entities in their interest.
func (x *Interest) SeesThrough(veil state.Veil, s *state.Seat, to *Table) bool {
	for _, id := range veil {
		if id == 0 {
			continue
		}
		if e := x.world.Find(id); e == nil || !x.sees(s, to, e) {
			return false
		}
	}
	return true
}
