package sim

import (
	"fmt"
	"sort"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/state"
)

// maxDeferred bounds the effects that wait for the end of one tick. It also ends two that send each other.
const maxDeferred = 1 << 16

var errTooManyDeferred = fmt.Errorf("%w: an effect was dropped, as the tick has %d to apply after its steps", ErrOverload, maxDeferred)

// A deferredEffect waits for the end of the tick's steps, and is then applied for the cause that sent it.
type deferredEffect struct {
	effect int
	target state.ID
	row    []int64
	cause  Cause
	lot    uint64
	number int
}

// deferred holds a tick's effects that wait for the end of its steps. None outlasts the tick, so there
// is nothing to roll back, send or record.
type deferred struct {
	list    []deferredEffect
	applied int
}

func (d *deferred) waiting() bool { return d.applied < len(d.list) }

func (d *deferred) drop() { d.applied = len(d.list) }

// Len, Less and Swap order the effects that wait by lot. Package slices would add a sort to a browser's download.
func (d *deferred) Len() int { return len(d.list) - d.applied }

func (d *deferred) Less(i, j int) bool {
	a, b := &d.list[d.applied+i], &d.list[d.applied+j]
	return a.lot < b.lot || a.lot == b.lot && a.number < b.number
}

func (d *deferred) Swap(i, j int) {
	waiting := d.list[d.applied:]
	waiting[i], waiting[j] = waiting[j], waiting[i]
}

// deferEffect queues an effect, with the running code as its cause.
func (x *Effects) deferEffect(effect int, target state.ID, value []int64) {
	scope, d := &x.sim.Scope, &x.deferred
	if len(d.list) == maxDeferred {
		x.sim.Mistake(errTooManyDeferred)
		return
	}
	// Each sender and target draw a new lot in each tick, so no entity or player is always first.
	// Both sides draw the same, whatever else one of them has queued.
	sender := mix(uint64(scope.Self()), uint64(scope.cause.about))
	lot := mix(mix(mix(x.sim.World.Seed, scope.age()), sender), uint64(target))
	slot := reuse.Next(&d.list)
	*slot = deferredEffect{effect, target, append(slot.row[:0], value...), scope.cause, lot, len(d.list)}
	slot.cause.past = false // it meets the present, even if a projectile found it in the past
}

// applyDeferred applies the effects that wait, and then in the same way any that those have sent.
func (x *Effects) applyDeferred() {
	s, d := x.sim, &x.deferred
	for d.waiting() {
		end := len(d.list)
		sort.Sort(d)
		for d.applied < end {
			next := d.list[d.applied]
			d.applied++
			if e := x.target(next.effect, next.target); e != nil {
				s.Scope.start(next.cause)
				s.Scope.EnterEdit(e)
				s.rules.Apply(next.effect, e, next.row)
			}
		}
	}
}

// endTick applies what still waits, and makes room for the next tick.
func (x *Effects) endTick() {
	x.applyDeferred()
	x.deferred = deferred{list: x.deferred.list[:0]}
	x.sort()
}
