// Package snapshot tells each client what the world is like, as a delta from what it has
// acknowledged. A Table is the server's record of one client; a Mirror is that client's own.
//
// Each stay of an entity in a client's interest is a visit, and has a slot: a small number that
// only that client uses. A snapshot walks the slots in runs. Joining, coming back into interest and
// losing the baseline are all one thing, an arrival, which is a delta from nothing.
package snapshot

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/history"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// Limits of the format.
const (
	// MaxBytes is the most payload in one packet.
	MaxBytes = 1100
	// MaxSlots is how many entities one client can be sent at once.
	MaxSlots = 1 << 14
	// MaxRowBits bounds a kind's row at its worst, and MaxValueBits an event's or an effect's, so
	// that any one of them fits in a packet beside the headers.
	MaxRowBits   = 800 * 8
	MaxValueBits = 320 * 8

	tickBits = 16
)

// none is the tick of something that has not happened. Real ticks are not negative.
const none = -1

type op uint8

const (
	opDelta  op = iota // changed since its baseline
	opSame             // unchanged
	opSkip             // not in this snapshot
	opArrive           // its identity, and its row from nothing
	opGone
	opEnd
)

// writeOp gives the three common operations two bits each.
func writeOp(w *bits.Writer, o op) {
	if w.Write(uint64(min(o, opArrive)), 2); o >= opArrive && w.Bool(o != opEnd) {
		w.Bool(o == opGone)
	}
}

func readOp(r *bits.Reader) op {
	switch o := op(r.Read(2)); {
	case o < opArrive:
		return o
	case !r.Bool():
		return opEnd
	case r.Bool():
		return opGone
	}
	return opArrive
}

// refs names the two acknowledged samples that a delta is predicted from: how many ticks ago the
// newer was, and how many before that the older. Each is 0 if there is none.
type refs uint32

func makeRefs(age, gap int64) refs { return refs(age) | refs(gap)<<16 }

func (f refs) age() int64 { return int64(f & 0xffff) }

func (f refs) gap() int64 { return int64(f >> 16) }

func (f refs) write(w *bits.Writer) {
	w.Uint(uint64(f.age()-1), 2)
	w.Uint(uint64(swapFirstTwo(f.gap())), 0)
}

func readRefs(r *bits.Reader) refs {
	return makeRefs(1+int64(r.Count(2, 1<<12)), swapFirstTwo(int64(r.Count(0, 1<<12))))
}

// swapFirstTwo gives the commonest gap, 1, the shortest code.
func swapFirstTwo(gap int64) int64 {
	if gap < 2 {
		return 1 - gap
	}
	return gap
}

// find looks the samples up in a track, and fills in a zero ref.
func (f refs) find(ref *codec.Ref, t *history.Track, tick int64) {
	if f != 0 {
		ref.Age, ref.Gap = int(f.age()), int(f.gap())
		if ref.Base, ref.Prev = t.Pair(tick-f.age(), f.gap()); ref.Gap == 0 {
			ref.Prev = nil
		}
	}
}

// Role is how a client shows an entity.
type Role uint8

// The roles.
const (
	Interpolated Role = iota
	Predicted
	OwnFlight // a projectile that the client has been flying itself
	Launched  // someone else's projectile, to be drawn leaving its muzzle
)

// An Arrival is what a client is told once about a visit.
type Arrival struct {
	ID       world.ID
	Kind     *world.Kind
	Owner    world.Player
	Audience schema.Audience
	Role     Role
	// Start is the first tick at which it is shown.
	Start int64
	// For Launched: where it started, and over how many ticks it makes up its head start.
	Muzzle [3]int64
	Warp   int64
}

func writeID(w *bits.Writer, id world.ID) {
	if w.Bool(id&world.KeyedID != 0) {
		w.Low(uint64(id), world.KeyBits)
	} else {
		w.Uint(uint64(id), 6)
	}
}

func readID(r *bits.Reader) world.ID {
	if r.Bool() {
		return world.KeyedID | world.ID(r.Read(world.KeyBits))
	}
	return world.ID(r.Uint(6))
}

func (a *Arrival) write(w *bits.Writer, tick int64) {
	writeID(w, a.ID)
	w.Uint(uint64(a.Kind.Index), 2)
	w.Uint(uint64(a.Owner), 3)
	w.Write(uint64(a.Audience)|uint64(a.Role)<<2, 4)
	w.Uint(uint64(tick-a.Start), 2)
	if a.Role == Launched {
		w.Uint(uint64(a.Warp), 3)
		for _, v := range a.Muzzle[:a.Kind.Layout.Dims] {
			w.Int(v, 14)
		}
	}
}

func readArrival(r *bits.Reader, game *world.Game, tick int64) (a Arrival) {
	a.ID = readID(r)
	kind := r.Count(2, len(game.Kinds)-1)
	a.Owner = world.Player(r.Uint(3))
	a.Audience, a.Role = schema.Audience(r.Read(2)), Role(r.Read(2))
	age := r.Uint(2)
	if a.ID == 0 || a.Audience > schema.Owner || age > uint64(tick) || r.Failed() {
		r.Fail()
		return Arrival{}
	}
	a.Kind, a.Start = game.Kinds[kind], tick-int64(age)
	if a.Role == Launched {
		a.Warp = int64(r.Count(3, 1<<10))
		for i := range a.Kind.Layout.Dims {
			a.Muzzle[i] = r.Int(14)
		}
	}
	return a
}

// Shapes lists the ways in which a game's rows are coded: each kind for each audience, sharing a
// shape where the audiences are sent the same columns.
type Shapes struct {
	List []codec.Shape
	of   [][schema.Server]int
}

// NewShapes works out a game's shapes.
func NewShapes(game *world.Game) *Shapes {
	s := &Shapes{of: make([][schema.Server]int, len(game.Kinds))}
	for _, k := range game.Kinds {
		for a := range schema.Server {
			if shape := Shape(k.Layout, a); a == schema.Everyone || len(shape) > len(s.List[len(s.List)-1]) {
				s.List = append(s.List, shape)
			}
			s.of[k.Index][a] = len(s.List) - 1
		}
	}
	return s
}

// Of returns the place in List of a kind's shape for an audience.
func (s *Shapes) Of(k *world.Kind, a schema.Audience) int { return s.of[k.Index][a] }

// Shape returns the columns of a layout that an audience is sent, less the count of teleports: that
// would cost every row a bit, so an entity that teleports arrives again instead.
func Shape(l *schema.Layout, a schema.Audience) (shape codec.Shape) {
	for i, c := range l.Columns {
		if c.Audience <= a && i != l.Teleport {
			shape = append(shape, codec.Column{Index: i, Wrap: c.Wrap, Smooth: c.Blend,
				Angle: c.Wrap == schema.AngleBits, Joined: c.Joined})
		}
	}
	return shape
}
