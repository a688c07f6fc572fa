package record

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/stored"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// An Entity is one living thing.
type Entity struct {
	ID state.ID
	Standing
	Row []int64
	// Pages has the contents of each of the row's lists.
	Pages []*schema.Page
	// SentTo has in order the players who are being sent it, if its kind may hide. Before format 3 it is empty.
	SentTo []state.Player

	// before is the row that its last was coded against. In the frame of runsTo, it is guessed to move on from there.
	before []int64
	runsTo int64
}

// Standing is what decides who is sent which of an entity's fields, and on which timeline they draw it.
type Standing struct {
	Owner state.Player
	Group state.Group
	// Before format 3 the rest are zero. Foreseen says that a client ran its spawn.
	Flies, Unpredicted, Foreseen bool
	// withheld counts the narrowest audiences whose fields a clip lacks.
	withheld schema.Audience
}

func standingOf(e *state.Entity) Standing {
	return Standing{Owner: e.Owner, Group: e.Group, Flies: e.Flies(), Unpredicted: e.Origin == state.Unpredicted, Foreseen: e.SpawnPredicted()}
}

// findIn returns the entity with an id, or nil.
func findIn(entities []Entity, id state.ID) *Entity {
	if i, ok := slices.BinarySearchFunc(entities, id, func(e Entity, id state.ID) int { return cmp.Compare(e.ID, id) }); ok {
		return &entities[i]
	}
	return nil
}

// change codes an entity against what it was, which for a new one is nothing. The id is left to the caller.
// When reading, e must be a copy of was.
func (c coder) change(e, was *Entity, l *schema.Layout, tick int64) {
	stands := e.Standing != was.Standing
	moves := was.Row == nil || !slices.Equal(e.Row, was.Row)
	shows := !slices.Equal(e.SentTo, was.SentTo)
	c.Flags(&stands, &moves, &shows)
	c.Require(moves || was.Row != nil)
	if stands {
		stored.Number(c.Coder, &e.Owner)
		stored.Number(c.Coder, &e.Group)
		c.Flags(&e.Flies, &e.Unpredicted, &e.Foreseen)
		stored.UpTo(c.Coder, &e.withheld, schema.Server)
	}
	if moves {
		var before []int64
		if was.runsTo == tick {
			before = was.before
		}
		c.row(&e.Row, l, was.Row, before)
		c.lists(e, was, l)
		e.runsTo = 0
		if was.Row != nil {
			e.before = was.Row
			e.runsTo = tick + 1
		}
	}
	if shows {
		c.sentTo(&e.SentTo, was.SentTo)
	}
}

// sentTo codes the players who have gained or lost an entity.
func (c coder) sentTo(now *[]state.Player, was []state.Player) {
	var few [16]state.Player
	changed := few[:0]
	if !c.Reading() {
		changed = appendEither(changed, *now, was)
	}
	n := c.Count(len(changed), 2*maxSeats)
	var last state.Player
	for i := 0; i < n && !c.Failed(); i++ {
		if c.Reading() {
			changed = append(changed, 0)
		}
		stored.Near(c.Coder, &changed[i], last)
		c.Require(changed[i] > last)
		last = changed[i]
	}
	if c.Charge(4*(n+len(was))) && c.Reading() {
		*now = appendEither(make([]state.Player, 0, n+len(was)), changed, was)
		c.Require(len(*now) <= maxSeats)
	}
}

// appendEither appends the players who are in just one of two lists. All three are in order.
func appendEither(out, a, b []state.Player) []state.Player {
	for len(a) > 0 && len(b) > 0 {
		switch {
		case a[0] < b[0]:
			out = append(out, a[0])
			a = a[1:]
		case a[0] > b[0]:
			out = append(out, b[0])
			b = b[1:]
		default:
			a, b = a[1:], b[1:]
		}
	}
	return append(append(out, a...), b...)
}

// oldEntities reads a kind in formats 1 and 2, which name every entity in every frame. Each starts with its
// place among those left of the old ones, from 1, or with 0 if it is new.
func (c coder) oldEntities(entities *[]Entity, l *schema.Layout, old []Entity) {
	var id state.ID
	stored.List(c.Coder, entities, state.MaxEntities, func(e *Entity) {
		var was Entity
		place := c.Count(0, len(old))
		if place == 0 {
			stored.Near(c.Coder, &e.ID, id)
		} else {
			was, old = old[place-1], old[place:]
			*e = was
		}
		c.Require(e.ID > id)
		id = e.ID
		e.before = was.Row

		var handed, changed bool
		c.Flags(&handed, &changed)
		if handed {
			stored.Number(c.Coder, &e.Owner)
			stored.Number(c.Coder, &e.Group)
		}
		if changed {
			c.row(&e.Row, l, was.Row, was.before)
		} else if c.Require(place != 0) {
			c.Charge(8 * l.Width())
		}
	})
}
