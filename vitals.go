package hindcast

import (
	"time"

	"github.com/hindcast/hindcast/internal/host"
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

// Vitals returns what an operator watches. Unlike the other methods it never waits for a tick.
func (s *Server) Vitals() Vitals { return vitals(s.host.Vitals()) }

// Vitals returns what an operator watches, over all rooms. It never waits for a tick.
func (r *Rooms) Vitals() Vitals { return vitals(r.host.Vitals()) }

func vitals(v host.Vitals) Vitals {
	n := &v.Counters
	out := Vitals{Due: v.Due, Draining: v.Draining, Rooms: v.Rooms, Players: v.Players, Waiting: v.Waiting, Joins: v.Joins,
		FailedRooms: v.FailedRooms, Ticks: n.Ticks, SlippedTicks: n.Slipped, Commands: n.Commands, LateCommands: n.Late,
		Violations: n.Violations, TickTime: Histogram(v.TickTime), Overruns: v.Overruns, RoundTrip: Histogram(v.RoundTrip),
		LossDown: Histogram(v.LossDown), LossUp: Histogram(v.LossUp), RewindDepth: Histogram(v.RewindDepth),
		BytesDown: v.Door.BytesOut, BytesUp: v.Door.BytesIn, Junk: v.Door.Junk, Refusals: map[Reason]int64{}}
	for reason, n := range v.Door.Refusals {
		if n > 0 {
			out.Refusals[Reason(reason)] = n
		}
	}
	return out
}
