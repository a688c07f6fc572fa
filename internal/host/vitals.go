package host

import (
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
)

// Vitals are what an operator watches, as the public type of that name describes.
type Vitals struct {
	Due                          time.Time
	Draining                     bool
	Rooms, Players, Waiting      int
	Joins, FailedRooms, Overruns int64
	Counters                     match.Counters
	Door                         gate.Stats
	Keeper                       KeeperVitals

	TickTime, RoundTrip, LossDown, LossUp, RewindDepth Histogram
}

// A Histogram counts samples by size.
type Histogram struct {
	Bounds []float64
	Counts []int64
	Sum    float64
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
	v.Overruns += o.Overruns
	v.Counters.Add(o.Counters)
	v.TickTime.add(&o.TickTime)
	v.RoundTrip.add(&o.RoundTrip)
	v.LossDown.add(&o.LossDown)
	v.LossUp.add(&o.LossUp)
	v.RewindDepth.add(&o.RewindDepth)
}

// A tally is a match's vitals under a lock of its own, so that it can be read while a tick is stuck.
type tally struct {
	interval time.Duration // between ticks

	mu      sync.Mutex
	vitals  Vitals
	sampled time.Time
	timedTo int64 // the ticks that timed has seen
}

func (t *tally) start(interval time.Duration) {
	t.interval = interval
	t.vitals = newVitals()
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
	ticks := t.vitals.Counters.Ticks - t.timedTo
	t.timedTo = t.vitals.Counters.Ticks
	if ticks == 0 {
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
	t, heads := &s.tally, s.seats.count()
	t.mu.Lock()
	defer t.mu.Unlock()
	v, n := &t.vitals, s.match.Counters
	v.Due = next
	if next.IsZero() {
		v.Rooms = 0
	}
	v.Players, v.Waiting = heads.playing, heads.waiting
	v.Joins = s.seats.joins
	if rewinds := n.Rewinds - v.Counters.Rewinds; rewinds > 0 {
		v.RewindDepth.observe((n.RewoundFor-v.Counters.RewoundFor).Seconds()/float64(rewinds), rewinds)
	}
	v.Counters = n
	if s.now.Sub(t.sampled) < time.Second {
		return
	}
	t.sampled = s.now
	for _, st := range s.seats.taken {
		if path := st.player.Path(); !st.local && st.state == playing && path.Timing.Samples > 0 {
			v.RoundTrip.observe(path.Timing.RoundTrip.Seconds(), 1)
			v.LossDown.observe(path.LossOut, 1)
			v.LossUp.observe(path.LossIn, 1)
		}
	}
}

// Vitals returns what an operator watches, without waiting for a tick.
func (s *Server) Vitals() Vitals {
	v := newVitals()
	if !s.Place.InRoom {
		v.Door = s.Place.Door.gate.Stats()
		v.Keeper = s.Place.Door.keeper.snapshot()
	}
	s.tally.mu.Lock()
	defer s.tally.mu.Unlock()
	v.add(&s.tally.vitals)
	v.Rooms = s.tally.vitals.Rooms
	v.Draining = s.tally.vitals.Draining
	return v
}

// Vitals returns what an operator watches, over all rooms, without waiting for a tick.
func (r *Rooms[R]) Vitals() Vitals {
	v := newVitals()
	v.Door = r.door.gate.Stats()
	v.Keeper = r.door.keeper.snapshot()
	r.mu.Lock()
	defer r.mu.Unlock()
	v.add(&r.retired)
	v.Rooms = len(r.named)
	v.Draining = r.drain.begun
	v.Due = r.due
	for _, m := range r.slots {
		if m == nil {
			continue
		}
		v.Due = admit.Sooner(v.Due, m.due)
		if m.server != nil {
			m.server.tally.addTo(&v)
		}
	}
	if r.closed {
		v.Due = time.Time{}
	}
	return v
}
