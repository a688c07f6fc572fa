// Package link acknowledges packets, measures the path and decides how fast to send.
//
// Packets are sent in bursts, such as the parts of one snapshot. A link takes the newest burst's packets
// in any order, and none of an older one. All that matters is sent again, so little is lost by this, and
// much is gained: one burst and a mask name the set of packets that a peer held at any moment, and a
// packet is known to be lost as soon as one of a later burst is acknowledged.
package link

import (
	mathbits "math/bits"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// MaxParts is the most packets in a burst.
const MaxParts = 48

const (
	ackBits      = 16
	shortAckBits = 7
	maxGaps      = 48  // runs of missing packets that one header lists
	sentWindow   = 512 // packets whose sending time is remembered
	holdUnit     = 250 * time.Microsecond
	maxHold      = 1 << 16
	reportEvery  = 16 // packets between reports of loss
)

// Fate is what became of a sent packet.
type Fate uint8

// The fates of a packet.
const (
	Taken   Fate = iota
	Missed       // lost, or overtaken and so refused
	Unknown      // the peer's list of gaps did not reach back to it
)

// A Sender is told each packet's fate, once. Fates come in the order of the bursts.
type Sender interface {
	Settle(seq int64, fate Fate)
}

type gap struct{ first, last int64 }

type sent struct {
	seq, ack int64
	at       time.Time
	bytes    int
}

// A Link is one end's state. The zero value is ready.
type Link struct {
	tally
	openAt [MaxParts]time.Time // by part of the newest burst
	sent   [sentWindow]sent
}

// A tally is the part of a link that every packet reads.
type tally struct {
	Path Path

	Size Size

	// burst is the first packet of the newest burst. open has a bit for each of its parts that has been
	// taken and is not yet in newest, because one before it may still come.
	burst  int64
	open   uint64
	latest int64 // the highest packet that has arrived

	overtaken arrival // the last packet that came too late to be taken

	newest   int64 // the last packet taken, of those before which every fate is final
	newestAt time.Time
	gaps     []gap // below newest, and not yet known to have been reported; oldest first
	forgot   int64 // the end of the last gap dropped for want of room, until it is settled
	told     int64 // a value of newest that the peer is known to have heard

	lastSent, acked int64
	heard           []gap
	early           []int64 // packets after acked that are already settled
}

// WriteHeader begins packet seq, which is that part of its burst.
func (l *Link) WriteHeader(w *bits.Writer, seq int64, part int, now time.Time) {
	l.lastSent = seq
	l.sent[seq%sentWindow] = sent{seq: seq, ack: l.newest, at: now}
	w.Uint(uint64(part), 0)
	l.writeAck(w, seq, now)
	if w.Bool(l.open != 0) {
		w.Int(l.burst-l.newest, 1)
		w.Uint(l.open, 2)
	}
}

func (l *Link) writeAck(w *bits.Writer, seq int64, now time.Time) {
	if !w.Bool(l.newest > 0) {
		return
	}
	if l.writeEchoes(w, now) {
		w.Uint(uint64(len(l.gaps)-1), 0)
		w.Bool(l.forgot > 0)
		above := l.newest
		for _, g := range slices.Backward(l.gaps) {
			w.Uint(uint64(above-g.last-1), 1)
			w.Uint(uint64(g.last-g.first), 0)
			above = g.first - 1
		}
	}
	if w.Bool(seq%reportEvery == 0) {
		w.Write(uint64(float64(l.Path.LossIn*127)+0.5), 7)
	}
}

// Crowded reports whether so many packets are on their way that more could not be measured.
func (l *Link) Crowded() bool { return l.Unacknowledged() > sentWindow-MaxParts }

// Unacknowledged is how many packets have been sent since the newest that the peer took.
func (l *Link) Unacknowledged() int64 { return l.lastSent - l.acked }

// Sent notes the size on the wire of the packet last begun.
func (l *Link) Sent(bytes int) { l.sent[l.lastSent%sentWindow].bytes = bytes }

// ReadHeader takes packet seq unless one of a later burst has come, and tells s what it acknowledges.
// A header that is malformed, or acknowledges what was never sent, fails the reader.
func (l *Link) ReadHeader(r *bits.Reader, seq int64, at time.Time, s Sender) (part int, taken bool) {
	l.Path.arrived(max(seq-l.latest, 0), at)
	l.latest = max(l.latest, seq)
	part = r.Count(0, MaxParts-1)
	burst := seq - int64(part)
	if r.Failed() || burst == l.burst && l.open>>part&1 != 0 {
		return part, false
	}
	if burst < l.burst || seq <= l.newest {
		l.timeOvertaken(*r, seq, at)
		return part, false
	}
	if burst > l.burst {
		l.finalize(true)
		l.burst = burst
	}
	if burst < 1 || seq <= l.newest {
		r.Fail()
		return part, false
	}
	l.open |= 1 << part
	l.openAt[part] = at
	l.finalize(false)
	if r.Bool() {
		l.readAck(r, at, s)
	}
	if r.Bool() {
		l.readOpen(r, s)
	}
	return part, !r.Failed()
}

// BeginsBurst reports whether a packet that has yet to be read is the first to come of a later burst.
func (l *Link) BeginsBurst(packet []byte, seq int64) bool {
	var r bits.Reader
	r.Reset(packet)
	return seq-int64(r.Count(0, MaxParts-1)) > l.burst
}

// finalize moves newest over the open parts: all of them, or those with none missing before them.
func (l *Link) finalize(all bool) {
	for ; l.open != 0; l.open &= l.open - 1 {
		part := mathbits.TrailingZeros64(l.open)
		seq := l.burst + int64(part)
		if !all && part > 0 && seq > l.newest+1 {
			return
		}
		if seq > l.newest+1 {
			if len(l.gaps) == maxGaps {
				l.forgot = l.gaps[0].last
				l.gaps = slices.Delete(l.gaps, 0, 1)
			}
			l.gaps = append(l.gaps, gap{l.newest + 1, seq - 1})
		}
		l.newest = seq
		l.newestAt = l.openAt[part]
	}
}

// readOpen settles the packets that the peer has taken out of order.
func (l *Link) readOpen(r *bits.Reader, s Sender) {
	burst, open := l.acked+int64(int32(r.Int(1))), r.Uint(2)
	if open == 0 || burst+int64(mathbits.Len64(open)-1) > l.lastSent || burst+int64(mathbits.TrailingZeros64(open)) <= l.acked {
		r.Fail()
	}
	if r.Failed() {
		return
	}
	for ; open != 0; open &= open - 1 {
		if seq := burst + int64(mathbits.TrailingZeros64(open)); !slices.Contains(l.early, seq) && len(l.early) < 4*MaxParts {
			l.early = append(l.early, seq)
			l.settle(seq, Taken, s)
		}
	}
}

func (l *Link) settle(seq int64, fate Fate, s Sender) {
	if p := &l.sent[seq%sentWindow]; p.seq == seq {
		l.Size.settle(p.bytes, fate, p.at)
	}
	l.Path.settled(fate)
	s.Settle(seq, fate)
}

func (l *Link) readAck(r *bits.Reader, at time.Time, s Sender) {
	newest, last, gaps := readEchoes(r, l.acked, false)
	ack := newest.seq
	l.heard = l.heard[:0]
	var known int64
	if gaps {
		known = l.readGaps(r, ack)
	}
	if r.Bool() {
		l.Path.LossOut = float64(r.Read(7)) / 127
	}
	if ack > l.lastSent {
		r.Fail()
	}
	if r.Failed() {
		return
	}
	l.timeEcho(last, at)
	if ack == l.acked {
		return
	}
	bytes := 0
	for seq := l.acked + 1; seq <= ack; seq++ {
		for len(l.heard) > 0 && l.heard[len(l.heard)-1].last < seq {
			l.heard = l.heard[:len(l.heard)-1]
		}
		fate := Taken
		if seq < known {
			fate = Unknown
		} else if len(l.heard) > 0 && l.heard[len(l.heard)-1].first <= seq {
			fate = Missed
		}
		if p := &l.sent[seq%sentWindow]; p.seq == seq {
			bytes += p.bytes
		}
		if !slices.Contains(l.early, seq) {
			l.settle(seq, fate, s)
		}
	}
	l.acked = ack
	l.early = slices.DeleteFunc(l.early, func(seq int64) bool { return seq <= ack })
	if p := &l.sent[ack%sentWindow]; p.seq == ack {
		l.Path.acked(at, max(at.Sub(p.at)-newest.hold, 0), bytes)
		l.Path.lastBytes = p.bytes
		l.confirm(p.ack)
	}
}

// readGaps fills heard, newest first, and returns the first packet that the list accounts for.
func (l *Link) readGaps(r *bits.Reader, ack int64) (known int64) {
	count, cut := r.Count(0, maxGaps-1)+1, r.Bool()
	above := ack
	for range count {
		last := above - 1 - int64(r.Count(1, 1<<30))
		first := last - int64(r.Count(0, 1<<30))
		l.heard = append(l.heard, gap{first, last})
		above = first - 1
	}
	if cut {
		return above
	}
	return 0
}

// confirm drops the gaps that the peer is now known to have heard of.
func (l *Link) confirm(ack int64) {
	l.told = ack
	n := 0
	for n < len(l.gaps) && l.gaps[n].last < ack {
		n++
	}
	l.gaps = slices.Delete(l.gaps, 0, n)
	if l.forgot < ack {
		l.forgot = 0
	}
}
