package link

import "time"

// Rates are in bytes a second.
const (
	// MinRate is as far as a queue can push the budget down.
	MinRate = 3000
	// lossFloor is as far as loss alone can. Radio links lose packets at any rate, and sending
	// less would only starve the player.
	lossFloor = 24000

	reviewEvery  = 100 * time.Millisecond
	queueAllowed = 25 * time.Millisecond
	maxCrossing  = 75 * time.Millisecond
	lossAllowed  = 0.1
	baseSpan     = 10 * time.Second
	stuckAfter   = time.Second
	silentAfter  = time.Second
	burstBytes   = 2400 // or what the rate gives in a little over the sender's interval, if that is more
	rateReviews  = 4    // delivery is measured over this many reviews
)

type delivery struct {
	at     time.Time
	bytes  int64
	misses int64
}

// A Budget is a token bucket whose rate falls when the path queues or drops, and climbs back when
// it does not.
type Budget struct {
	ceiling, rate int64
	tokens        int64 // in millionths of a byte
	filled        time.Time

	reviewed, cut time.Time
	deliveries    [rateReviews]delivery
	reviews       int
	base          [2]time.Duration // the shortest round trip of this span and the one before
	baseSince     time.Time
	// When a queue was seen that has not moved since, or else zero, and by how much the round trip had then grown.
	queuedAt time.Time
	grown    time.Duration
}

// Start gives the budget its highest rate.
func (b *Budget) Start(now time.Time, ceiling int) {
	*b = Budget{ceiling: int64(ceiling), rate: int64(ceiling), tokens: burstBytes * 1e6, filled: now, reviewed: now, baseSince: now}
	for i := range b.deliveries {
		b.deliveries[i].at = now
	}
}

// Rate is the current allowance in bytes a second.
func (b *Budget) Rate() int { return int(b.rate) }

// Spend takes bytes from the bucket, which may go into debt.
func (b *Budget) Spend(bytes int) {
	b.tokens = max(b.tokens-int64(bytes)*1e6, -max(burstBytes, b.rate/2)*1e6)
}

// Silent reports whether the peer has acknowledged nothing for so long that whatever is sent now is
// probably lost, or waits in front of fresher packets.
func (p *Path) Silent(now time.Time) bool {
	return !p.lastAck.IsZero() && now.Sub(p.lastAck) > silentAfter
}

// Available returns how many bytes may be sent now, by a sender that asks at an interval.
func (b *Budget) Available(now time.Time, interval time.Duration, p *Path) int {
	if now.Sub(b.reviewed) >= reviewEvery && p.least > 0 {
		b.review(now, p)
	}
	rate := b.rate
	if p.lastAck.IsZero() {
		p.lastAck = now
	}
	if p.Silent(now) {
		rate = MinRate
	}
	most := max(burstBytes*1e6, rate*interval.Microseconds()*5/4)
	b.tokens = min(b.tokens+rate*min(now.Sub(b.filled), time.Second).Microseconds(), most)
	b.filled = now
	return int(b.tokens / 1e6)
}

func (b *Budget) review(now time.Time, p *Path) {
	old := &b.deliveries[b.reviews%rateReviews]
	delivered := (p.ackedBytes - old.bytes) * 1e6 / max(now.Sub(old.at).Microseconds(), 1)
	// A path that is too narrow drops again and again. An outage is one run, however many packets it took.
	dropping := p.LossOut > lossAllowed && p.misses-old.misses > 1
	*old = delivery{now, p.ackedBytes, p.misses}
	b.reviews++
	b.reviewed = now

	queue := b.queue(now, p)
	settled := now.Sub(b.cut) > p.RoundTrip+reviewEvery
	switch {
	case b.reviews <= rateReviews: // too early to know the delivery rate or the jitter
	case queue > 0 && settled:
		// Send less than gets through, and the less the longer the queue, so that it drains.
		percent := 90 - min(int64(queue/(8*time.Millisecond)), 40)
		b.rate = max(min(b.rate, delivered*percent/100), min(MinRate, b.ceiling))
		b.cut = now
	case queue > 0:
	case dropping && b.rate > lossFloor:
		if settled {
			b.rate = max(min(b.rate, delivered)*90/100, lossFloor)
			b.cut = now
		}
	case now.Sub(b.cut) > 3*time.Second:
		b.rate = min(b.rate+b.rate/12, b.ceiling)
	default:
		b.rate = min(b.rate+100+b.rate/100, b.ceiling)
	}
}

// queue returns how much longer than jitter explains the round trip has become.
func (b *Budget) queue(now time.Time, p *Path) time.Duration {
	least := p.least
	explained := p.explained
	p.least = 0
	p.explained = 0
	if b.base[0] == 0 {
		b.base = [2]time.Duration{least, least}
	}
	if now.Sub(b.baseSince) > baseSpan {
		b.base, b.baseSince = [2]time.Duration{least, b.base[0]}, now
	}
	b.base[0] = min(b.base[0], least)
	// On a narrow link a large packet takes longer than a small one, with no queue at all.
	crossing := min(time.Duration(p.lastBytes)*time.Second/time.Duration(b.rate), maxCrossing)
	grown := least - min(b.base[0], b.base[1]) - explained
	queue := grown - queueAllowed - crossing - 3*p.Jitter
	// What is allowed changes with the rate, so only the round trip itself tells whether a queue has moved.
	moved := b.queuedAt.IsZero() || (grown-b.grown).Abs() > queueAllowed+p.Jitter
	switch {
	case moved && queue > 0:
		b.queuedAt, b.grown = now, grown
	case moved:
		b.queuedAt = time.Time{}
	case now.Sub(b.queuedAt) > stuckAfter+p.RoundTrip:
		// Sending less has not moved it, so it is no queue of ours: the route has grown longer.
		b.queuedAt = time.Time{}
		b.base = [2]time.Duration{least, least}
		b.cut = time.Time{}
		return 0
	}
	return queue
}
