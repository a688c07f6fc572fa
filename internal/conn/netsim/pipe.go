package netsim

import (
	"math/rand/v2"
	"time"
)

const (
	// MaxPacket is the longest packet that a pipe carries.
	MaxPacket = 1 << 16

	headerBytes  = 28          // IPv4 and UDP, which a bottleneck carries too
	maxQueueWait = time.Second // the depth of a bottleneck's drop-tail queue
	maxPipeBytes = 16 << 20    // of buffers in flight in one pipe

	minReorderHold = 20 * time.Millisecond
	maxReorderHold = 250 * time.Millisecond
)

// Stats counts one direction's traffic. Bytes are UDP payload.
type Stats struct {
	// Packets and Bytes count all that was sent, whatever became of it.
	Packets, Bytes int64
	// Largest is the length of the longest packet sent.
	Largest int
	// Lost counts packets that the link lost, and Overflowed those that found a queue or buffer full.
	Lost, Overflowed int64
	// Duplicated and Reordered count packets that the link repeated or held back on purpose.
	Duplicated, Reordered int64
	// Delivered counts packets handed to the receiver, duplicates included.
	Delivered int64
	// Delay sums the time from sending to arrival over delivered packets, queueing included.
	Delay time.Duration
}

func (s *Stats) countSent(size int) {
	s.Packets++
	s.Bytes += int64(size)
	s.Largest = max(s.Largest, size)
}

// A Pipe is one direction of one client's link. It decides whether and when each packet arrives,
// and leaves it in a Queue, labelled with a T. A queue and its pipes are for one goroutine at a time.
type Pipe[T any] struct {
	queue     *Queue[T]
	stats     *Stats
	heldBytes int
	link      Link
	random    rand.PCG

	start    time.Time // of the link's trace
	lastSent time.Time
	lastLost bool
	busyTill time.Time // when the rate limit has sent all that it has queued
	passed   int64     // bytes of the capacity trace that are used or gone by
}

// NewPipe returns a pipe into queue whose trace, if link has one, starts at now. It counts its
// traffic in stats, which pipes may share, or nowhere if that is nil.
func NewPipe[T any](now time.Time, link Link, seed uint64, queue *Queue[T], stats *Stats) *Pipe[T] {
	if stats == nil {
		stats = new(Stats)
	}
	p := &Pipe[T]{queue: queue, stats: stats, link: link, start: now, lastSent: now}
	p.random.Seed(seed, ^seed)
	return p
}

// SetLink changes the link for packets sent from now on. A different trace starts at now.
func (p *Pipe[T]) SetLink(now time.Time, link Link) {
	if link.delays != p.link.delays || link.capacity != p.link.capacity {
		p.start, p.passed = now, 0
	}
	p.link = link
}

// Send puts a copy of data on the link.
func (p *Pipe[T]) Send(now time.Time, label T, data []byte) {
	p.stats.countSent(len(data))
	p.carry(now, label, data)
}

func (p *Pipe[T]) carry(now time.Time, label T, data []byte) {
	gap := now.Sub(p.lastSent)
	p.lastSent = now

	// The bottleneck comes first, so a packet that is lost further on still takes up capacity.
	left, ok := p.passBottleneck(now, int64(len(data))+headerBytes)
	if !ok {
		p.stats.Overflowed++
		return
	}
	var traced time.Duration
	if p.link.delays != nil {
		traced = p.link.delays.rttAt(max(now.Sub(p.start), 0))
	}
	if p.loses() || traced == lost {
		p.stats.Lost++
		return
	}
	delay := (p.link.RTT + traced) / 2
	if p.chance(p.link.Reorder) {
		// Half again the sender's pace is long enough for its next packet to pass.
		delay += min(max(gap+gap/2, minReorderHold), maxReorderHold)
		p.stats.Reordered++
	}
	p.hold(now, left.Add(p.jittered(delay)), label, data)
	if p.chance(p.link.Dup) {
		p.stats.Duplicated++
		p.hold(now, left.Add(p.jittered(delay)), label, data)
	}
}

// passBottleneck returns when a packet's last byte leaves the rate limit and the capacity trace,
// or false if it would wait too long. A refused packet takes nothing from either.
func (p *Pipe[T]) passBottleneck(now time.Time, size int64) (time.Time, bool) {
	left := now
	busyTill, passed := p.busyTill, p.passed
	if rate := p.link.RateBitsPerS; rate > 0 {
		queued := busyTill.After(now)
		if queued {
			left = busyTill
		}
		left = left.Add(time.Duration(size * 8 * int64(time.Second) / rate))
		if queued && left.Sub(now) > maxQueueWait {
			return left, false
		}
		busyTill = left
	}
	if trace := p.link.capacity; trace != nil {
		// As in Mahimahi, small packets share a slot and unused bytes are not saved up.
		passed = max(passed, trace.firstFrom(max(left.Sub(p.start), 0))*slotBytes) + size
		left = p.start.Add(trace.timeOf((passed - 1) / slotBytes))
		if left.Sub(now) > maxQueueWait {
			return left, false
		}
	}
	p.busyTill, p.passed = busyTill, passed
	return left, true
}

// loses steps a two-state Markov chain, whose runs of losses last Burst packets on average and
// whose long-run share of losses is Loss.
func (p *Pipe[T]) loses() bool {
	odds := p.link.Loss
	if p.link.Burst > 1 && odds > 0 {
		if again := 1 - 1/p.link.Burst; again > odds {
			odds = odds / p.link.Burst / (1 - odds)
			if p.lastLost {
				odds = again
			}
		}
	}
	p.lastLost = p.chance(odds)
	return p.lastLost
}

func (p *Pipe[T]) chance(odds float64) bool {
	return odds > 0 && float64(p.random.Uint64()>>11)/(1<<53) < odds
}

func (p *Pipe[T]) jittered(delay time.Duration) time.Duration {
	if jitter := p.link.Jitter; jitter > 0 {
		delay += time.Duration(p.random.Uint64()%uint64(2*jitter+1)) - jitter
	}
	return max(delay, 0)
}

func (p *Pipe[T]) hold(sent, at time.Time, label T, data []byte) {
	if len(data) > MaxPacket || p.heldBytes >= maxPipeBytes || p.queue.heldBytes >= maxQueueBytes {
		p.stats.Overflowed++
		return
	}
	p.queue.push(p, Packet[T]{Label: label, Data: data, At: at}, at.Sub(sent))
}
