package hindcast

import (
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/server"
)

// Vitals are what an operator watches of a [Server] or a [Rooms]. Packages metrics and agones publish
// them. Totals include the rooms that have closed.
type Vitals struct {
	// Due is when the most overdue tick or update was due. It falls behind the clock when ticks stop,
	// and is zero before the first update and after the last.
	Due time.Time
	// Draining says that new players are refused.
	Draining bool

	// Rooms is how many matches are running.
	Rooms int
	// Players are connected, and Waiting have lost their connection and may still resume. Joins is
	// a total. All three leave out the clients of [Server.Connect].
	Players, Waiting int
	Joins            int64
	// FailedRooms counts those that ended with [ReasonMatchFailed].
	FailedRooms int64

	// These are as in [ServerStats].
	Ticks, SlippedTicks, Commands, LateCommands, Violations int64
	// TickTime is the seconds spent on each wake that ran a tick, reading and sending included.
	// Overruns counts ticks that finished after the next was due. Only Run measures these two.
	TickTime Histogram
	Overruns int64
	// RoundTrip, in seconds, and LossDown and LossUp, from 0 to 1, sample each of Players once a second.
	RoundTrip, LossDown, LossUp Histogram
	// RewindDepth is in seconds. Rewinds in one tick are counted at their mean.
	RewindDepth Histogram

	// The rest is measured at the endpoints, and so is zero for the server of a [Room].

	// BytesDown and BytesUp count the bytes of all datagrams sent and received.
	BytesDown, BytesUp int64
	// Junk counts datagrams dropped as malformed, forged or repeated.
	Junk int64
	// Refusals counts the clients that were not let in.
	Refusals map[Reason]int64
}

// Ticking reports whether updates have begun, have not ended, and are no more than 3 s overdue.
// A [Rooms] with no room open is ticking, and one with a single stuck room is not.
func (v Vitals) Ticking(now time.Time) bool {
	return !v.Due.IsZero() && now.Sub(v.Due) <= 3*time.Second
}

// A Histogram counts samples by size.
type Histogram struct {
	// Bounds rise. Counts[i] is how many samples were at most Bounds[i] and above the bound before,
	// and has a last element for those above every bound.
	Bounds []float64
	Counts []int64
	// Sum is of all samples.
	Sum float64
}

func newHistogram(bounds ...float64) Histogram {
	return Histogram{Bounds: bounds, Counts: make([]int64, len(bounds)+1)}
}

func (h *Histogram) observe(v float64, times int64) {
	i, _ := slices.BinarySearch(h.Bounds, v)
	h.Counts[i] += times
	h.Sum += float64(v * float64(times))
}

func (h *Histogram) add(o *Histogram) {
	for i, n := range o.Counts {
		h.Counts[i] += n
	}
	h.Sum += o.Sum
}

func newVitals() Vitals {
	loss := func() Histogram { return newHistogram(0.001, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5) }
	return Vitals{
		TickTime:    newHistogram(0.0001, 0.00025, 0.0005, 0.001, 0.002, 0.004, 0.008, 0.016, 0.033, 0.1, 0.25),
		RoundTrip:   newHistogram(0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
		RewindDepth: newHistogram(0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.5, 1),
		LossDown:    loss(),
		LossUp:      loss(),
	}
}

// add gathers what matches measure.
func (v *Vitals) add(o *Vitals) {
	v.Due = admit.Sooner(v.Due, o.Due)
	v.Players += o.Players
	v.Waiting += o.Waiting
	v.Joins += o.Joins
	v.FailedRooms += o.FailedRooms
	v.Ticks += o.Ticks
	v.SlippedTicks += o.SlippedTicks
	v.Commands += o.Commands
	v.LateCommands += o.LateCommands
	v.Violations += o.Violations
	v.Overruns += o.Overruns
	v.TickTime.add(&o.TickTime)
	v.RoundTrip.add(&o.RoundTrip)
	v.LossDown.add(&o.LossDown)
	v.LossUp.add(&o.LossUp)
	v.RewindDepth.add(&o.RewindDepth)
}

// measure adds what the endpoints have carried.
func (e *entrance) measure(s *Vitals) {
	stats := e.Stats()
	s.BytesDown, s.BytesUp, s.Junk, s.Refusals = stats.BytesOut, stats.BytesIn, stats.Junk, map[Reason]int64{}
	for reason, n := range stats.Refusals {
		if n > 0 {
			s.Refusals[Reason(reason)] = n
		}
	}
}

// A tally is a match's vitals under a lock of its own, so that it can be read while a tick is stuck.
type tally struct {
	interval time.Duration // between ticks

	mu       sync.Mutex
	vitals   Vitals
	counters server.Counters // as last published
	sampled  time.Time
	timedTo  int64 // the ticks that timed has seen
}

func (t *tally) start(interval time.Duration) {
	t.interval, t.vitals = interval, newVitals()
	t.vitals.Rooms = 1
}

func (t *tally) addTo(sum *Vitals) {
	t.mu.Lock()
	defer t.mu.Unlock()
	sum.add(&t.vitals)
}

// timed notes how long an update took on the real clock.
func (t *tally) timed(start, end time.Time) {
	t.mu.Lock()
	defer t.mu.Unlock()
	ticks := t.vitals.Ticks - t.timedTo
	if t.timedTo = t.vitals.Ticks; ticks == 0 {
		return
	}
	t.vitals.TickTime.observe(end.Sub(start).Seconds(), 1)
	if next := t.vitals.Due; !next.IsZero() {
		// The last tick had until next, the one before it an interval less, and so on.
		t.vitals.Overruns += min(max(int64((end.Sub(next)+time.Duration(ticks)*t.interval)/t.interval), 0), ticks)
	}
}

// publish brings the tally up to date. next is when the next tick is due, or zero if none is.
func (s *Server) publish(next time.Time) {
	t, n := &s.tally, s.match.Counters
	t.mu.Lock()
	defer t.mu.Unlock()
	st := &t.vitals
	if st.Due = next; next.IsZero() {
		st.Rooms = 0
	}
	st.Players, st.Waiting, st.Joins = s.seats.playing, s.seats.waiting, s.seats.joins
	st.Ticks, st.SlippedTicks, st.Commands, st.LateCommands, st.Violations = n.Ticks, n.Slipped, n.Commands, n.Late, n.Violations
	if rewinds := n.Rewinds - t.counters.Rewinds; rewinds > 0 {
		st.RewindDepth.observe((n.RewoundFor-t.counters.RewoundFor).Seconds()/float64(rewinds), rewinds)
	}
	if t.counters = n; s.now.Sub(t.sampled) < time.Second {
		return
	}
	t.sampled = s.now
	for i := range s.seats.taken {
		seat := &s.seats.taken[i]
		if path := seat.player.Path(); !seat.local && seat.player.Online() && path.Samples > 0 {
			st.RoundTrip.observe(path.RoundTrip.Seconds(), 1)
			st.LossDown.observe(path.LossOut, 1)
			st.LossUp.observe(path.LossIn, 1)
		}
	}
}

// Vitals returns what an operator watches. Unlike the other methods it never waits for a tick.
func (s *Server) Vitals() Vitals {
	vitals := newVitals()
	s.tally.mu.Lock()
	vitals.add(&s.tally.vitals)
	vitals.Rooms, vitals.Draining = s.tally.vitals.Rooms, s.tally.vitals.Draining
	s.tally.mu.Unlock()
	if s.room == nil {
		s.door.measure(&vitals)
	}
	return vitals
}
