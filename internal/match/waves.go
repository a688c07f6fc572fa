package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

// A large snapshot leaves in waves, so that it does not overflow a short queue on its way.
const (
	waveParts = 8
	waveEvery = 2 * time.Millisecond
)

// waves holds the parts of a snapshot that have yet to leave.
type waves struct {
	bytes []byte
	ends  []int
	sent  int
	due   time.Time
}

func (w *waves) add(payload []byte) {
	w.bytes = append(w.bytes, payload...)
	w.ends = append(w.ends, len(w.bytes))
}

// sendWave adds up to so many waiting parts to a batch.
func (s *session) sendWave(batch *gate.Batch, parts int, now time.Time) {
	w := &s.pacing.waves
	for ; w.sent < len(w.ends) && parts > 0; parts-- {
		from := 0
		if w.sent > 0 {
			from = w.ends[w.sent-1]
		}
		s.conn.Send(batch, w.bytes[from:w.ends[w.sent]])
		w.sent++
	}
	w.due = now.Add(waveEvery)
	if w.sent == len(w.ends) {
		*w = waves{bytes: w.bytes[:0], ends: w.ends[:0]}
	}
}

// SendWaves sends the waves that are due, and returns when the next is, or zero.
func (m *Match) SendWaves(now time.Time) (next time.Time) {
	for _, p := range m.players {
		if due := p.pacing.waves.due; !due.IsZero() && !due.After(now) {
			p.sendWave(&m.work.batch, waveParts, now)
		}
		next = admit.Sooner(next, p.pacing.waves.due)
	}
	m.work.batch.Flush(now)
	return next
}
