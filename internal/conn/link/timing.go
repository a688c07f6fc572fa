package link

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// Timing is the round trip of every packet, for people to read. Acknowledgements alone would make it
// too short: where packets overtake one another, only the quick ones are acknowledged, and only the
// quick acknowledgements are news. So each header echoes the packet that arrived last, even if that was
// overtaken, and every header that arrives is timed.
type Timing struct {
	RoundTrip time.Duration // smoothed
	Samples   int64
	Total     time.Duration
}

func (t *Timing) add(rtt time.Duration) {
	t.Samples++
	t.Total += rtt
	t.RoundTrip += (rtt - t.RoundTrip) / time.Duration(min(t.Samples, 16))
}

// An arrival is a packet and when it came.
type arrival struct {
	seq int64
	at  time.Time
}

// An echo names a packet, and how long the peer had held it when it wrote the header.
type echo struct {
	seq  int64
	hold time.Duration
}

func writeHold(w *bits.Writer, hold time.Duration) {
	w.Uint(uint64(min(max(hold/holdUnit, 0), maxHold)), 6)
}

func readHold(r *bits.Reader) time.Duration { return time.Duration(r.Count(6, maxHold)) * holdUnit }

// writeEchoes begins an acknowledgement, and reports whether gaps follow. An overtaken packet has left a
// gap, so a path that keeps its order and loses nothing pays no bit for the second echo.
func (l *Link) writeEchoes(w *bits.Writer, now time.Time) (gaps bool) {
	if w.Bool(l.newest-l.told < 1<<shortAckBits) {
		w.Low(uint64(l.newest), shortAckBits)
	} else {
		w.Low(uint64(l.newest), ackBits)
	}
	writeHold(w, now.Sub(l.newestAt))
	if !w.Bool(len(l.gaps) > 0) {
		return false
	}
	behind := l.newest - l.overtaken.seq
	if w.Bool(l.overtaken.at.After(l.newestAt) && behind > 0 && behind <= sentWindow) {
		w.Uint(uint64(behind-1), 1)
		writeHold(w, now.Sub(l.overtaken.at))
	}
	return true
}

// readEchoes returns the newest packet that the peer has taken, and the last that reached it. The newest
// is from acked on, or up to it in a packet that was overtaken.
func readEchoes(r *bits.Reader, acked int64, overtaken bool) (newest, last echo, gaps bool) {
	width := uint(ackBits)
	if r.Bool() {
		width = shortAckBits
	}
	oldest, mask := acked, int64(1)<<width-1
	if overtaken {
		oldest -= min(mask, sentWindow)
	}
	newest.seq = oldest + (int64(r.Read(width))-oldest)&mask
	newest.hold = readHold(r)
	last = newest
	gaps = r.Bool()
	if gaps && r.Bool() {
		last.seq -= 1 + int64(r.Count(1, sentWindow-1))
		last.hold = readHold(r)
	}
	return newest, last, gaps
}

// timeOvertaken times a packet that will not be taken. Its reader is a copy, as the packet is not judged.
func (l *Link) timeOvertaken(r bits.Reader, seq int64, at time.Time) {
	l.overtaken = arrival{seq, at}
	if !r.Bool() {
		return
	}
	_, last, _ := readEchoes(&r, l.acked, true)
	if !r.Failed() {
		l.timeEcho(last, at)
	}
}

func (l *Link) timeEcho(e echo, at time.Time) {
	if e.seq < 1 || e.hold == maxHold*holdUnit {
		return
	}
	if p := &l.sent[e.seq%sentWindow]; p.seq == e.seq {
		l.Path.Timing.add(max(at.Sub(p.at)-e.hold, 0))
	}
}
