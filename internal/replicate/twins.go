package replicate

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// A float with no step is coded in steps like any other, and the rest of its bits, its twin, are sent
// only to a client that computes with it. Those bits are noise to a coder, so they are sent as seldom
// as will do: a client that predicts an entity rightly has them already.
const (
	// twinShare is the part of a client's bytes that goes to the twins of what is still changing.
	twinShare = 32
	// twinBurstBits is how much of that share may be saved up, or spent ahead of time.
	twinBurstBits = 1000 * 8
	// settleAfter is how long an entity must rest for its twins to be sent outside the share.
	settleAfter = 250 * time.Millisecond
)

// twins rations a client's twins.
type twins struct {
	creditBits  int
	plannedBits int // of the snapshot being made, and not yet taken from the credit
	disturbed   bool
}

func (x *twins) begin(disturbed bool) {
	x.creditBits -= x.plannedBits
	x.plannedBits = 0
	x.disturbed = disturbed
}

// Spent notes that so many bytes have been sent to the client, which earns it a share of twins.
func (t *Table) Spent(wireBytes int) {
	t.twins.creditBits = min(t.twins.creditBits+wireBytes*8/twinShare, twinBurstBits)
}

// affords reports whether twins can be sent. What is predicted goes all together, since one entity's
// error soon spreads to the others.
func (x *twins) affords(n need) bool {
	return n == settled || n == now && x.creditBits-x.plannedBits >= -twinBurstBits || n == inTime && x.creditBits >= 0
}

// write adds a replica's twins if they are due and fit before endBits, and reports whether it did.
func (x *twins) write(w *bits.Writer, r *replica, n need, endBits int) bool {
	if !x.affords(n) {
		return false
	}
	before := w.Len()
	r.Kind.Layout.WriteTwins(w, r.entity.Row, r.Audience)
	if w.Len() > endBits {
		w.Truncate(before)
		return false
	}
	if n != settled {
		x.plannedBits += w.Len() - before
	}
	return true
}

// twinsLost stands for twins that were sent and did not arrive.
const twinsLost = none - 1

// floats follows the floats that a client may see of an entity. Its other fields, some of which are
// private, must not decide when twins are sent.
type floats struct {
	digest              uint64
	followed            bool
	lookedAt, changedAt int64 // ticks of snapshots
	moving              bool  // they changed in each of the last two
}

// follow looks at a replica that a snapshot carries, given when any of its fields last changed.
func (f *floats) follow(r *replica, rowChanged, tick int64) {
	if f.followed && f.lookedAt == tick {
		return
	}
	digest := f.digest
	if !f.followed || rowChanged > f.lookedAt {
		digest = r.Kind.Layout.DigestTwinned(r.entity.Row, r.Audience)
	}
	changed := !f.followed || digest != f.digest
	f.moving = changed && f.followed && f.changedAt == f.lookedAt
	if !f.followed {
		f.changedAt = rowChanged
	} else if changed {
		f.changedAt = tick
	}
	f.digest = digest
	f.followed = true
	f.lookedAt = tick
}

// need says how soon a client should have a replica's twins.
type need uint8

const (
	notNeeded need = iota
	// later: not in this snapshot, but the replica must stay awake for them.
	later
	// inTime: it probably has them, from its own prediction.
	inTime
	// now: it has nothing else to go by.
	now
	// settled: as now, and they will not change again soon.
	settled
)

// followReads starts to send a section's twins once the client computes with its entities.
func (c *section) followReads() {
	k := c.kind
	if !c.twinned && k.Layout.SendsTwins() && (c.footing != wire.Drawn || k.Singleton || c.table.enc.rules.WasRead(k)) {
		c.twinned = true
		c.wakeAll(false)
	}
}

// needsTwins looks at a slot that is awake. same says that the client has its steps.
func (c *section) needsTwins(i int, same bool) need {
	n := c.twinsNeed(&c.replicas[i], c.slots[i].base, same)
	if n >= inTime && !c.table.twins.affords(n) {
		return later
	}
	return n
}

func (c *section) twinsNeed(r *replica, base int64, same bool) need {
	t, e := c.table, r.entity
	predicted := r.Role == view.Predicted
	if !predicted && !t.enc.rules.WasRead(e.Kind) && !e.Kind.Singleton {
		return notNeeded
	}
	r.floats.follow(r, t.enc.changes.Exact[r.Audience][e.Index], t.now)
	changed, disturbed := r.floats.changedAt, predicted && t.twins.disturbed
	switch {
	case predicted && t.enc.world.Game.Forecasts: // the server must know every bit that a prediction starts from
		if base < changed {
			return settled
		}
		return notNeeded
	case r.twinsAt >= changed && !disturbed:
		if r.twinsAt > base {
			return later // they may yet be lost
		}
		return notNeeded
	case !predicted && r.twinsAt == none && !e.Kind.Layout.HasTwins(e.Row, r.Audience):
		return notNeeded
	case r.twinsAt < changed && t.now-changed >= t.enc.world.Rate.Ticks(settleAfter):
		return settled
	case disturbed, predicted && r.twinsAt < 0:
		return now
	case predicted && same:
		return later // it is dying away, and what is left is too small to see
	case predicted:
		return inTime
	case !r.floats.moving:
		return now // it changed once, and is not on the move
	}
	return later
}
