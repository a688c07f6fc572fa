package world

import "github.com/hindcast/hindcast/internal/base/reuse"

// A Pending is an effect that waits for a tick of its target's own timeline. The target's owner is
// sent it, outside the state that predictions are compared with, and so applies it at the same tick.
type Pending struct {
	Key    uint64
	Type   int
	Target ID
	Owner  Player
	Due    int64
	Row    []int64

	// For one that a client's own flight sent: that flight's root, and the world tick.
	Root  ID
	Found int64
}

// Send applies an effect now, unless a projectile sends it to its own shooter: then it waits for
// the tick at which the shooter sees that happen.
func (w *World) Send(effect int, target ID, value []int64) {
	e, f := w.Get(target), w.cause.flight
	if e == nil || e.Kind != w.Game.Effects[effect].Kind {
		return
	}
	if f != nil && e.PredictedBy(f.Owner) && e.Owner == f.Owner {
		after := w.Now
		if w.Role == Client {
			after = f.Flight.Fired
		}
		w.postpone(effect, e, value, max(w.Tick(), after+1))
	} else if w.Editable(target) != nil {
		outer := w.EnterEdit(e)
		w.Rules.Apply(effect, e, value)
		w.Leave(outer)
	}
}

// Announce has the server apply an effect as soon as the target's owner can predict it. It returns
// that tick.
func (w *World) Announce(effect int, target ID, value []int64) (due int64) {
	e := w.Get(target)
	if w.Role == Client || e == nil || e.Kind != w.Game.Effects[effect].Kind {
		return w.Now
	}
	due = w.Now + 1
	if s := w.Seat(e.Owner); s != nil {
		due += s.Turn.Lead
	}
	w.postpone(effect, e, value, due)
	return due
}

func (w *World) postpone(effect int, e *Entity, value []int64, due int64) {
	key := mix(w.key(useSend+uint64(effect)+uint64(e.ID)<<20), uint64(e.ID)) >> (64 - KeyBits)
	if len(w.Pending) == MaxPending {
		return
	}
	p := Pending{Key: key, Type: effect, Target: e.ID, Owner: e.Owner, Due: due, Row: value, Found: w.moment()}
	if f := w.cause.flight; f != nil {
		p.Root = f.Flight.Root
	}
	w.AddPending(&p)
}

// AddPending copies in an effect. The list is kept in order of key, so that effects due at one tick
// run in the same order on both sides.
func (w *World) AddPending(p *Pending) {
	slot := reuse.Next(&w.Pending)
	row := append(slot.Row[:0], p.Row...)
	*slot = *p
	slot.Row = row
	for i := len(w.Pending) - 1; i > 0 && w.Pending[i-1].Key > w.Pending[i].Key; i-- {
		w.Pending[i-1], w.Pending[i] = w.Pending[i], w.Pending[i-1]
	}
}

func (w *World) applyDue() {
	// An effect may add others, which moves these about; so each pass finds the next by its key.
	for i, after := 0, int64(-1); i < len(w.Pending); i++ {
		p := &w.Pending[i]
		if p.Due != w.Now || int64(p.Key) <= after {
			continue
		}
		after = int64(p.Key)
		e, root := w.Get(p.Target), w.byID[p.Root]
		if e == nil || !e.Simulated || e.Kind != w.Game.Effects[p.Type].Kind || root != nil && root.Flight.Doubtful {
			continue
		}
		w.applying = append(w.applying[:0], p.Row...)
		w.cause, w.picturesUsed = Cause{scope: scopeEffect}, 0
		w.Enter(e)
		if w.cause.when = p.Key; w.cause.seat != nil {
			w.cause.seat.Touched = w.Now // its owner predicts it only if a snapshot told of it in time
		}
		w.Rules.Apply(p.Type, e, w.applying)
	}
	if w.Role != Client { // a client keeps them for replays
		w.KeepPending(func(p *Pending) bool { return p.Due > w.Now })
	}
}

// KeepPending drops the waiting effects for which keep is false.
func (w *World) KeepPending(keep func(*Pending) bool) { reuse.Keep(&w.Pending, keep) }
