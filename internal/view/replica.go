package view

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Role is how a client shows an entity. Recordings store its values.
type Role uint8

// The roles.
const (
	Interpolated Role = iota
	Predicted
	OwnFlight // a projectile that the client has been flying itself
	Launched  // someone else's projectile, to be drawn leaving its muzzle
)

// An Arrival is what a client is told once about a replica: one stay of an entity in its interest.
type Arrival struct {
	ID       state.ID
	Kind     *schema.Kind
	Owner    state.Player
	Audience schema.Audience
	Role     Role
	// Start is the first tick at which it is shown.
	Start int64
	// For Launched: where it started, and over how many ticks it makes up its head start.
	Muzzle [3]int64
	Warp   int64
}

// A Replica is what both sides know of one stay of an entity in a client's interest. Each of its
// ticks is state.Never until then.
type Replica struct {
	Arrival
	// End is the first tick at which it is not shown.
	End int64
	// FirstSnapshot is the first that the client took with a sample of it, and GoneSnapshot the
	// first that said it had ended.
	FirstSnapshot, GoneSnapshot int64
	firstPart, gonePart         uint8
	// Removed says that it ended because the entity was removed, not hidden.
	Removed bool
}

// NewReplica returns a replica that has not been sent yet.
func NewReplica(a Arrival) Replica {
	return Replica{Arrival: a, End: state.Never, FirstSnapshot: state.Never, GoneSnapshot: state.Never}
}

// Sampled notes that the client took a sample of it, in that part of the snapshot of a tick.
func (r *Replica) Sampled(tick int64, part uint8) {
	if tick < r.FirstSnapshot {
		r.FirstSnapshot, r.firstPart = tick, part
	}
}

// Known reports whether the client had a sample of it at a view time.
func (r *Replica) Known(at *input.ViewTime) bool { return at.Holds(r.FirstSnapshot, r.firstPart) }

// KnownGone reports whether the client had heard of its end at a view time.
func (r *Replica) KnownGone(at *input.ViewTime) bool { return at.Holds(r.GoneSnapshot, r.gonePart) }

// EndAt notes when and why the replica ended.
func (r *Replica) EndAt(tick int64, removed bool) {
	r.End = tick
	r.Removed = removed
}

// Gone notes that the client heard of its end in that part of the snapshot of a tick.
func (r *Replica) Gone(tick int64, part uint8) {
	if tick < r.GoneSnapshot {
		r.GoneSnapshot, r.gonePart = tick, part
	}
}

// Current reports whether the client has yet to hear of its end.
func (r *Replica) Current() bool { return r.GoneSnapshot == state.Never }

// Shown reports whether the replica is on screen: the client has heard of it, and render time has
// reached its start and has not reached an end that the client has heard of.
func (r *Replica) Shown(at *input.ViewTime) bool {
	heardOfEnd := r.KnownGone(at)
	switch {
	case !r.Known(at):
		return false
	case r.Kind.Latest:
		return !heardOfEnd
	}
	return at.Render >= clock.At(r.Start) && (!heardOfEnd || at.Render < clock.At(r.End))
}

// FromMuzzle draws someone else's projectile leaving its muzzle. The server gave it a head start,
// which it makes up over a few ticks.
func (a *Arrival) FromMuzzle(out []int64, render clock.Time) {
	part, whole := render-clock.At(a.Start), clock.At(a.Warp)
	if a.Role != Launched || part >= whole || whole == 0 {
		return
	}
	l := a.Kind.Layout
	for i := range l.Dims {
		from, at := a.Muzzle[i], &out[l.Position+i]
		if l.Columns[l.Position+i].Blend {
			from <<= schema.FineBits
		}
		*at = from + (*at-from)*int64(max(part, 0))/int64(whole)
	}
}
