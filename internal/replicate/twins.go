package replicate

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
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

// twins follows which twins a client holds.
type twins struct {
	creditBits int
	flying     []sentTwins // in order of packet
	// disturbed says that the client has probably mispredicted since its last acknowledgement.
	disturbed bool
}

type sentTwins struct {
	seq, tick int64
	slot      int
}

// settle has the twins of a lost packet sent again.
func (x *twins) settle(t *Table, seq int64, fate link.Fate) {
	n := 0
	for ; n < len(x.flying) && x.flying[n].seq <= seq; n++ {
		if sent := x.flying[n]; fate != link.Taken && sent.slot < len(t.replicas) && t.replicas[sent.slot].twinsAt == sent.tick {
			t.replicas[sent.slot].twinsAt = twinsLost
		}
	}
	x.flying = slices.Delete(x.flying, 0, n)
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
	digest := f.digest
	if !f.followed || rowChanged > f.lookedAt {
		digest = r.Kind.Layout.DigestTwinned(r.entity.Row, r.Audience)
	}
	changed := !f.followed || digest != f.digest
	f.moving = changed && f.followed && f.changedAt == f.lookedAt
	if changed {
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
	// inTime: it probably has them, from its own prediction.
	inTime
	// now: it has nothing else to go by.
	now
	// settled: as now, and they will not change again soon.
	settled
)

func (t *Table) needsTwins(r *replica, disturbed bool) need {
	w, e := t.enc.world, r.entity
	l, predicted := e.Kind.Layout, r.Role == view.Predicted
	if len(l.Twinned) == 0 || !predicted && !t.enc.rules.WasRead(e.Kind) && !e.Kind.Singleton {
		return notNeeded
	}
	r.floats.follow(r, t.enc.changed[e.Index], w.Now)
	changed := r.floats.changedAt
	switch {
	case r.twinsAt >= changed && (!predicted || !disturbed):
		return notNeeded
	case !predicted && r.twinsAt == none && !l.HasTwins(e.Row, r.Audience):
		return notNeeded
	case r.twinsAt < changed && w.Now-changed >= w.Rate.Ticks(settleAfter):
		return settled
	case predicted && (disturbed || r.twinsAt < 0):
		return now
	case predicted && t.enc.entries[r.slot].Op == wire.OpSame:
		return notNeeded // it is dying away, and what is left is too small to see
	case predicted:
		return inTime
	case !r.floats.moving:
		return now // it changed once, and is not on the move
	}
	return notNeeded
}

// writeTwins ends packet seq with the twins that are due, as far as endBits.
func (t *Table) writeTwins(w *bits.Writer, seq int64, disturbed bool, endBits int) {
	x := &t.twins
	x.creditBits = min(x.creditBits+(w.Len()+wire.OverheadBytes*8)/twinShare, twinBurstBits)
	// What is predicted goes all together, since one entity's error soon spreads to the others.
	refresh := x.creditBits >= 0
	for i := range t.enc.entries {
		if op := t.enc.entries[i].Op; op == wire.OpSkip || op == wire.OpGone {
			continue
		}
		r := &t.replicas[i]
		need := t.needsTwins(r, disturbed)
		if need == notNeeded || need == inTime && !refresh || need == now && x.creditBits < -twinBurstBits {
			continue
		}
		before := w.Len()
		wire.WriteTwins(w, i, &r.Arrival, r.entity.Row)
		if w.Len() >= endBits {
			w.Truncate(before)
			break
		}
		if need != settled {
			x.creditBits -= w.Len() - before
		}
		r.twinsAt = t.enc.world.Now
		x.flying = append(x.flying, sentTwins{seq, r.twinsAt, i})
	}
	wire.EndTwins(w)
}

// SetDisturbed says whether the client has probably mispredicted since its last acknowledgement.
func (t *Table) SetDisturbed(disturbed bool) { t.twins.disturbed = disturbed }
