package wire

import (
	mathbits "math/bits"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// A Status ends each part of a snapshot, and says how far the client has been brought up to date. All
// but Known are sent only in the last part, and count only for a client that has every part.
type Status struct {
	// Known is a tick by which every entity that the client was to predict has been acknowledged.
	Known int64
	// Predicted says that the snapshot has every entity that the client predicts.
	Predicted bool
	// Sent is a tick up to which every change has been sent at some time. Held is one up to which every
	// change has been acknowledged or is in this snapshot.
	Sent, Held int64
	// StaleTicks is how long the oldest change that the snapshot before left out had waited by this one.
	StaleTicks int64
}

const maxLag = 1 << 16

// Write writes the status of one part.
func (s *Status) Write(w *bits.Writer, tick int64, last bool) {
	if w.Bool(last && s.Predicted && s.Held == tick && s.StaleTicks == 0) {
		return
	}
	lag := func(ticks int64) { w.Uint(uint64(min(max(ticks, 0), maxLag)), 0) }
	lag(tick - s.Known)
	if w.Bool(last) {
		w.Bool(s.Predicted)
		lag(tick - s.Sent)
		lag(tick - s.Held)
		lag(s.StaleTicks)
	}
}

// Progress is what a client has made of the statuses.
type Progress struct {
	// Known is a tick by which every entity that the client was to predict has reached it.
	Known int64
	// Current is a tick up to which it has every change.
	Current int64
	// TakingTurns says that the newest snapshot has ended, without all that the client predicts.
	TakingTurns bool
	// StaleTicks is that of the last status.
	StaleTicks int64

	burst    int64
	held     uint64 // parts of that burst
	tick     int64
	ofTick   uint64 // parts of any burst of that tick, as a match's last is sent again
	parts    int    // in it, or 0 until its last has come
	last     Status
	lossTick int64 // of the latest snapshot that, or one just before which, did not all come
}

// Lacking has a bit for each part of the newest snapshot that has not come, or that there is not.
func (p *Progress) Lacking() uint64 { return ^p.ofTick }

func (p *Progress) whole() bool { return p.parts > 0 && ^p.held&(1<<p.parts-1) == 0 }

func (p *Progress) read(r *bits.Reader, tick, seq int64, part int) {
	if burst := seq - int64(part); burst != p.burst {
		if !p.whole() || burst > p.burst+int64(mathbits.Len64(p.held)) {
			p.lossTick = tick - 1
		}
		p.burst = burst
		p.held = 0
		p.parts = 0
	}
	if tick != p.tick {
		p.tick = tick
		p.ofTick = 0
	}
	p.held |= 1 << part
	p.ofTick |= 1 << part
	lag := func() int64 { return int64(r.Count(0, maxLag)) }
	if r.Bool() {
		p.parts = part + 1
		p.last = Status{Predicted: true, Sent: tick, Held: tick}
	} else {
		if known := lag(); known < maxLag {
			p.Known = max(p.Known, tick-known)
		}
		if r.Bool() {
			p.parts = part + 1
			p.last = Status{Predicted: r.Bool(), Sent: tick - lag(), Held: tick - lag(), StaleTicks: lag()}
		}
	}
	p.StaleTicks = p.last.StaleTicks
	p.TakingTurns = p.parts > 0 && !p.last.Predicted
	if !p.whole() {
		return
	}
	if p.last.Predicted {
		p.Known = tick
	}
	p.Current = max(p.Current, p.last.Held)
	if p.lossTick <= p.last.Held {
		p.Current = max(p.Current, p.last.Sent)
	}
}
