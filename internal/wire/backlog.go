package wire

import (
	"slices"

	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/input"
)

// Presses that do not fit in one bundle go in several, each a part of the burst. The server keeps those that
// come out of turn, so a backlog takes as long as its bytes do, and not a round trip for each bundle.

const (
	// maxBundles is the most in a burst, and maxSpareBundles how many of them may only guard against loss.
	maxBundles      = 16
	maxSpareBundles = 2
	// bundleBytes is about what a full bundle takes on the wire.
	bundleBytes = bundlePressesBits/8 + link.OverheadBytes
)

// A backlog follows the packets that carry each press which the server has yet to run.
type backlog struct {
	first   int64 // the number of the first press
	presses []passage
}

// A passage is how far one press has got.
type passage struct {
	taken bool
	// packets are the first few with it whose fate is not known, and newest is the last of all.
	packets [3]int64
	copies  int
	newest  int64
}

// A burst is how far one Input's bundles have got.
type burst struct {
	first                 int64 // its first packet
	bundles, spare, bytes int
	// commands is how many the bundle with the newest of them had, once that is written.
	commands int
}

// follow brings the backlog into line with the presses that are waiting.
func (b *backlog) follow(waiting []input.Press) {
	if b.presses == nil {
		b.presses = make([]passage, 0, input.MaxWaiting)
	}
	if len(waiting) == 0 {
		b.presses = b.presses[:0]
		return
	}
	run := min(max(waiting[0].Number-b.first, 0), int64(len(b.presses)))
	b.presses = slices.Delete(b.presses, 0, int(run))
	b.first = waiting[0].Number
	for len(b.presses) < len(waiting) {
		b.presses = append(b.presses, passage{})
	}
}

// head is the press with which a burst starts: the oldest that the server may lack. If it has them all, the
// last is still sent, as its number says which presses the commands come after.
func (b *backlog) head() int {
	if i := slices.IndexFunc(b.presses, func(p passage) bool { return !p.taken }); i >= 0 {
		return i
	}
	return max(len(b.presses)-1, 0)
}

// next returns the press with which a burst's next bundle starts, if it has one more within so many bytes.
// First come those that are not on their way, then spare copies, and last the newest commands.
func (b *backlog) next(u *burst, budget int) (press int, more bool) {
	room := min((budget-u.bytes)/bundleBytes, maxBundles-u.bundles)
	scarcest := -1
	for i := range b.presses {
		if p := &b.presses[i]; !p.taken && p.newest < u.first && (scarcest < 0 || p.copies < b.presses[scarcest].copies) {
			scarcest = i
		}
	}
	copies := len(passage{}.packets)
	if scarcest >= 0 {
		copies = b.presses[scarcest].copies
	}
	switch {
	case room < 1:
		return 0, false
	case copies == 0:
		return scarcest, true
	case copies < len(passage{}.packets) && u.spare < maxSpareBundles && (room > 1 || u.commands > 0):
		u.spare++
		return scarcest, true
	}
	return len(b.presses) - 1, u.commands == 0 && len(b.presses) > 0
}

// carry notes that a packet has some presses.
func (b *backlog) carry(seq int64, from, to int) {
	for i := from; i < to; i++ {
		p := &b.presses[i]
		p.newest = seq
		if p.copies < len(p.packets) {
			p.packets[p.copies] = seq
			p.copies++
		}
	}
}

func (b *backlog) settle(seq int64, fate link.Fate) {
	for i := range b.presses {
		p := &b.presses[i]
		if at := slices.Index(p.packets[:p.copies], seq); at >= 0 {
			p.copies--
			p.packets[at] = p.packets[p.copies]
			p.taken = p.taken || fate == link.Taken
		}
	}
}
