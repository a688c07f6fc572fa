package drawn

import (
	"fmt"
	"math"
	"time"
)

// A link is a player's network, kept as numbers so that the books can say what it allows.
type link struct {
	rtt, jitter        time.Duration
	loss, dup, reorder int // percent
	burst              int
	kbit               int
}

func cleanLink(d dice) link { return link{rtt: d.upTo(pick(d, 60*ms, 250*ms))} }

// mild is the link with little or nothing wrong but its length.
func (l link) mild(d dice) link {
	l = link{rtt: l.rtt}
	if d.oneIn(3) {
		l.jitter = d.upTo(8 * ms)
		l.loss = pick(d, 1, 2, 5)
	}
	return l
}

func anyLink(d dice) link {
	if d.oneIn(2) {
		return cleanLink(d).mild(d)
	}
	l := link{rtt: d.upTo(pick(d, 100*ms, 200*ms, 600*ms)), jitter: d.upTo(pick(d, 5*ms, 40*ms)), loss: pick(d, 0, 1, 5, 20),
		dup: pick(d, 0, 0, 10), reorder: pick(d, 0, 0, 10), kbit: pick(d, 0, 0, 0, 128, 512)}
	if l.loss > 0 {
		l.burst = pick(d, 0, 0, 4)
	}
	return l
}

func (l link) String() string {
	s := fmt.Sprintf("rtt=%v,jitter=%v,loss=%d%%,dup=%d%%,reorder=%d%%", l.rtt, l.jitter, l.loss, l.dup, l.reorder)
	if l.burst > 0 {
		s += fmt.Sprintf(",burst=%d", l.burst)
	}
	if l.kbit > 0 {
		s += fmt.Sprintf(",rate=%dkbit", l.kbit)
	}
	return s
}

// clean reports whether the link only delays.
func (l link) clean() bool { return l == link{rtt: l.rtt} }

// congests reports whether the link may queue, or lose so much that a sender should slow down.
func (l link) congests() bool {
	return l.kbit > 0 || l.burst > 0 || l.loss+l.reorder > 5 || l.jitter > 8*ms
}

// slowest is the longest round trip, with the second of queue that a narrow link has.
func (l link) slowest() time.Duration {
	d := l.rtt + 2*l.jitter
	if l.reorder > 0 {
		d += 250 * ms
	}
	if l.kbit > 0 {
		d += time.Second
	}
	return d
}

// tries is how often something may have to be sent, but for one time in ten million. A packet that is
// overtaken by the next snapshot counts as lost.
func (l link) tries(interval time.Duration) int {
	lost := float64(l.loss+l.reorder) / 100
	if 2*l.jitter > interval {
		lost += 0.3
	}
	if l.kbit > 0 {
		lost += 0.05
	}
	if l.burst > 0 {
		lost = max(lost, 1-1/float64(l.burst))
	}
	if lost == 0 {
		return 1
	}
	return int(math.Ceil(math.Log(1e-7) / math.Log(lost)))
}
