package replicate

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/wire"
)

// A convoy is the slots of a section whose entities keep changing. Each has been in every snapshot, so all
// have the same baselines, and one record of them serves for all. Sending them, and taking the client's
// acknowledgement, then costs a word for every 64 and reads no slot.
//
// A member's own base, prev, sent, calm and copies are out of date. It must leave before they are used.
type convoy struct {
	section *section
	words   []convoyWord
	indexes []int32 // by slot: the Index of a member's entity

	base, prev, sent int64
	// The ticks of the snapshots that the marks are for, or none.
	carrying, taking int64
	shape            uint16
	way              *way // of the snapshot being made, or nil if the convoy has no part in it
}

// A convoyWord has a bit for each of 64 slots. A snapshot may have several parts, so the members that one has
// carried or the client has taken are marked, and the convoy moves on once no more can follow.
type convoyWord struct{ members, carried, taken uint64 }

func (v *convoy) grow(slots int) {
	v.indexes = append(v.indexes, 0)
	if slots > 64*len(v.words) {
		v.words = append(v.words, convoyWord{})
	}
}

// leave takes a slot out of the convoy, if it is in it.
func (v *convoy) leave(i int) {
	w, bit := &v.words[i>>6], uint64(1)<<(i&63)
	if w.members&bit == 0 {
		return
	}
	s := &v.section.slots[i]
	s.base, s.prev = v.base, v.prev
	if w.taken&bit != 0 {
		s.base, s.prev = v.taking, v.base
	}
	s.sent = v.sent
	if w.carried&bit != 0 {
		s.sent = v.carrying
	}
	s.calm = s.sent
	s.copies = 1
	*w = convoyWord{w.members &^ bit, w.carried &^ bit, w.taken &^ bit}
}

func (v *convoy) leaveAll(word int, slots uint64) {
	for ; slots != 0; slots &= slots - 1 {
		v.leave(word<<6 + mathbits.TrailingZeros64(slots))
	}
}

// disband brings every slot up to date.
func (v *convoy) disband() {
	for word := range v.words {
		v.leaveAll(word, v.words[word].members)
	}
	v.carrying, v.taking = none, none
	v.way = nil
}

// inWord returns the bits of a word that are in a run.
func inWord(run *wire.Run, word int) uint64 {
	from, to := max(int(run.From)-word<<6, 0), min(int(run.To)-word<<6, 64)
	return ^uint64(0) >> (64 - (to - from)) << from
}

// take notes that the client has a run from the snapshot of a tick, and passes each other slot to the section.
func (v *convoy) take(run *wire.Run, tick int64, part uint8) {
	if tick != v.taking {
		v.advance()
	}
	news := tick > v.base && run.Op != wire.OpGone
	for word := int(run.From) >> 6; word<<6 < int(run.To); word++ {
		w, slots := &v.words[word], inWord(run, word)
		if news && slots&w.members != 0 {
			w.taken |= slots & w.members
			v.taking = tick
		}
		for others := slots &^ w.members; others != 0; others &= others - 1 {
			v.section.taken(word<<6+mathbits.TrailingZeros64(others), run, tick, part)
		}
	}
}

// advance moves the baselines on to the snapshot that has been taken, and leaves behind those that it lacked.
func (v *convoy) advance() {
	if v.taking == none {
		return
	}
	for word := range v.words {
		w := &v.words[word]
		v.leaveAll(word, w.members&^w.taken)
		w.taken = 0
	}
	v.base, v.prev = v.taking, v.base
	v.taking = none
}

// begin readies the convoy for a snapshot, in which rows from the last two acknowledged ones are coded in a way.
func (v *convoy) begin(w *way) {
	c := v.section
	t := c.table
	v.advance()
	v.finish()
	if c.twinned || c.shipments != nil {
		w = nil
	}
	if w == nil || v.base != t.acks.last || v.prev != t.acks.before || v.sent == t.now {
		v.disband()
	}
	v.base, v.prev = t.acks.last, t.acks.before
	v.way = w
}

// fits reports whether a slot that is not a member is coded just as they are.
func (v *convoy) fits(s *slot) bool {
	return v.way != nil && s.base == v.base && s.prev == v.prev && s.phase == active && s.shape == v.shape &&
		!v.section.table.byIndex.sleeping(s.index)
}

// carry notes that the snapshot being made has a run, and takes in the slots of it that are now like the members.
func (v *convoy) carry(run *wire.Run) {
	c := v.section
	v.carrying = c.table.now
	for word := int(run.From) >> 6; word<<6 < int(run.To); word++ {
		w, slots := &v.words[word], inWord(run, word)
		for others := slots &^ w.members; others != 0; others &= others - 1 {
			i := word<<6 + mathbits.TrailingZeros64(others)
			c.carried(i, run)
			if s := &c.slots[i]; run.Op == wire.OpDelta && v.fits(s) && s.calm == c.table.now && s.copies == 1 {
				w.members |= others & -others
				v.indexes[i] = s.index
			}
		}
		w.carried |= slots & w.members
	}
}

// finish moves on to the last snapshot that was made, and leaves behind the members that it had no room for.
func (v *convoy) finish() {
	if v.carrying == none {
		return
	}
	for word := range v.words {
		w := &v.words[word]
		v.leaveAll(word, w.members&^w.carried)
		w.carried = 0
	}
	v.sent = v.carrying
	v.carrying = none
}
