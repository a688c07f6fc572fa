package link

import "time"

const lossPeriod = 500 * time.Millisecond

// Path is what a link has measured.
type Path struct {
	RoundTrip time.Duration // smoothed, without the time that the peer held the acknowledgement
	Jitter    time.Duration // smoothed change from one round trip to the next
	LossIn    float64       // share of the peer's packets that never came
	LossOut   float64       // the same for ours, as the peer reports it

	// Missed is the share of our packets lately that the peer did not take: lost, or overtaken.
	Missed float64

	// Timing is the round trip to report. RoundTrip is that of the packets that were taken, which is
	// how soon news comes back, and so what the budget and the clocks go by.
	Timing Timing

	acks       int64 // round trips in RoundTrip
	last       time.Duration
	lastAck    time.Time
	lastBytes  int           // of the newest packet acknowledged
	least      time.Duration // the shortest round trip since the budget last looked
	explained  time.Duration // the least, since then, of the queue that was in the other direction
	ackedBytes int64         // bytes of all packets up to the newest acknowledged
	misses     int64         // runs of packets that the peer did not take
	missing    bool          // such a run is going on

	lossSince     time.Time
	expected, got int64
}

func (p *Path) arrived(advance int64, at time.Time) {
	if p.lossSince.IsZero() {
		p.lossSince = at
	}
	p.expected += advance
	p.got++
	if at.Sub(p.lossSince) >= lossPeriod && p.expected > 0 {
		lost := float64(max(p.expected-p.got, 0)) / float64(p.expected)
		p.LossIn += float64((lost - p.LossIn) / 4)
		p.lossSince = at
		p.got = max(p.got-p.expected, 0)
		p.expected = 0
	}
}

func (p *Path) acked(at time.Time, rtt time.Duration, bytes int) {
	if p.acks == 0 {
		p.RoundTrip, p.last = rtt, rtt
	}
	p.acks++
	p.RoundTrip += (rtt - p.RoundTrip) / time.Duration(min(p.acks, 16))
	p.Jitter += ((rtt - p.last).Abs() - p.Jitter) / time.Duration(min(p.acks, 16))
	if p.least == 0 || rtt < p.least {
		p.least = max(rtt, 1)
	}
	p.last = rtt
	p.lastAck = at
	p.ackedBytes += int64(bytes)
}

func (p *Path) settled(fate Fate) {
	missed := 1.0
	if fate == Taken {
		missed = 0
	}
	p.Missed += float64((missed - p.Missed) / 128)
	if fate != Taken && !p.missing {
		p.misses++
	}
	p.missing = fate != Taken
}

// Explain says how long the packet last taken had queued on its way here, which sending less from
// here would not shorten.
func (p *Path) Explain(queued time.Duration) {
	if p.explained == 0 || queued < p.explained {
		p.explained = max(queued, 1)
	}
}

// Copies is how many packets running must carry something for it to miss under once in a hundred.
func (p *Path) Copies() int {
	copies := 1
	for miss := p.Missed; miss > 0.01 && copies < 6; miss *= p.Missed {
		copies++
	}
	return copies
}

// Clean reports whether none of the last few hundred packets was missed.
func (p *Path) Clean() bool { return p.Missed < 0.001 }

// A Meter turns a running count into a rate over the last second or so.
type Meter struct {
	since     time.Time
	count     int64
	PerSecond float64
}

// Update notes the count at now.
func (m *Meter) Update(now time.Time, count int64) {
	if m.since.IsZero() {
		m.since, m.count = now, count
	}
	if span := now.Sub(m.since); span >= 500*time.Millisecond {
		m.PerSecond = float64(count-m.count) / span.Seconds()
		m.since, m.count = now, count
	}
}
