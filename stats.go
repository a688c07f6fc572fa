package hindcast

import (
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/transport"
)

// Stats is a client's measurements. The live figures are zero while it is not playing; the totals
// run over all its connections.
type Stats struct {
	// RoundTrip is smoothed, and leaves out the time that either end held a packet. Jitter is the
	// smoothed change from one round trip to the next.
	RoundTrip, Jitter time.Duration
	// LossDown and LossUp are the shares of packets lost in the last few seconds, from 0 to 1.
	LossDown, LossUp float64
	// DownRate and UpRate are bytes a second, encryption included.
	DownRate, UpRate float64
	// CommandMargin is how early the typical command reaches the server, and Delay how long the
	// typical snapshot waits to be drawn.
	CommandMargin, Delay time.Duration
	// InputDelay is the delay in force, as [Tuning] asks for it.
	InputDelay time.Duration
	// Stale is how long the oldest change that the server had no room for has waited to be sent. It is
	// zero while snapshots hold everything.
	Stale time.Duration
	// Ahead is how many commands the newest snapshot does not include, which a correction replays.
	Ahead int
	// PredictionDelta is how far the latest snapshot moved the player's own predicted entities, by
	// [Kind.Distance].
	PredictionDelta float64
	// TickRate, CommandRate and SnapshotRate are what the server has granted, and Rewind whether it
	// compensates for lag.
	TickRate, CommandRate, SnapshotRate int
	Rewind                              bool
	// Path says whether datagrams go through a relay. It is empty while the endpoint has no path.
	Path transport.Path

	// Disconnects counts connections lost, regained or not, and Resumes the times that the player got their own seat back.
	Disconnects, Resumes int64
	// BytesDown and BytesUp count datagrams' bytes, encryption included.
	BytesDown, BytesUp int64
	// Snapshots counts those received and applied, and Corrections those that differed from the prediction or changed it.
	Snapshots, Corrections int64
	// Steps counts the ticks predicted, including those run again after a correction.
	Steps int64
	// Frames counts those drawn, and StarvedFrames those in which a moving entity had no newer
	// sample to move toward, or Stale was over 100 ms.
	Frames, StarvedFrames int64
	// StaleMax is the longest that a change to an entity in the player's interest, an arrival or a
	// removal has waited to be sent: for room in a snapshot, or for the next snapshot. It can read too
	// long by the gap between two snapshots. The server measures it and tells the client reliably.
	StaleMax time.Duration

	counters
}

// counters are the sums from which the lab and the bots command take their means.
type counters = private.Value[client.Counters]

// Stats returns the client's measurements.
func (c *Client) Stats() Stats {
	c.guard.Lock(host.OfClient)
	defer c.guard.Unlock()
	live, n := c.core.Live(), &c.core.Counters
	down, up := c.core.Dial.Bytes()
	return Stats{
		RoundTrip: live.Path.Timing.RoundTrip, Jitter: live.Path.Jitter, LossDown: live.Path.LossIn, LossUp: live.Path.LossOut,
		DownRate: n.In.PerSecond, UpRate: n.Out.PerSecond, CommandMargin: live.Margin, Delay: live.Delay,
		InputDelay: live.InputDelay, Stale: live.Stale, StaleMax: n.StaleMax, Path: transport.StatusOf(c.endpoint).Path,
		Ahead: int(live.Ahead), PredictionDelta: n.Prediction.Delta, TickRate: int(live.Rate), CommandRate: live.Granted.CommandRate,
		SnapshotRate: live.Granted.SnapshotRate, Rewind: live.Rate != 0 && !live.RewindOff,
		Disconnects: n.Losses, Resumes: client.Resumes(c.core), BytesDown: down, BytesUp: up, Snapshots: n.Snapshots, Corrections: n.Prediction.Corrections,
		Steps: n.Prediction.Steps, Frames: n.Frames, StarvedFrames: n.Starved, counters: private.Wrap(*n),
	}
}

// ServerStats is a match's measurements.
type ServerStats struct {
	// Ticks counts those run, and SlippedTicks those that were due and given up after a stall.
	Ticks, SlippedTicks int64
	// Commands counts those that were due from connected players, and LateCommands the ticks that
	// ran without one.
	Commands, LateCommands int64
	// ForecastSteps counts the ticks of clients' predictions that were run again, to judge shots at kinds
	// that are both [Shared] and [Rewound].
	ForecastSteps int64
	// Violations counts reports to [Game.OnViolation].
	Violations int64
	// Players are in order of joining.
	Players []PlayerStats
}

// PlayerStats is what a server has measured of one player. Its fields are as in [Stats] and
// [ServerStats].
type PlayerStats struct {
	Who  PlayerID
	Name string
	Addr netip.AddrPort
	// Connected is false while the player's seat waits for them to resume.
	Connected              bool
	RoundTrip, Jitter      time.Duration
	LossDown, LossUp       float64
	BytesDown, BytesUp     int64
	Commands, LateCommands int64
	StaleMax               time.Duration
	// Budget is the bytes a second that the player may be sent at present.
	Budget int
}

// Stats returns the match's measurements.
func (s *Server) Stats() (stats ServerStats) {
	s.host.Pause(func(paused host.Paused) {
		n := &paused.Match.Counters
		stats = ServerStats{Ticks: n.Ticks, SlippedTicks: n.Slipped, Commands: n.Commands, LateCommands: n.Late,
			ForecastSteps: n.ForecastSteps, Violations: n.Violations}
		for p := range paused.Players {
			path, conn := p.Path(), p.Conn()
			up, down := conn.Bytes()
			stats.Players = append(stats.Players, PlayerStats{Who: PlayerID(p.ID), Name: conn.Applicant().Name, Addr: conn.Addr().IP,
				Connected: p.Ending().Reason == admit.None, RoundTrip: path.Timing.RoundTrip, Jitter: path.Jitter, LossDown: path.LossOut, LossUp: path.LossIn,
				BytesDown: down, BytesUp: up, Commands: p.Commands, LateCommands: p.Late, StaleMax: p.StaleMax, Budget: p.Budget()})
		}
	})
	return stats
}

// FieldBytes is how much of the snapshots one field has taken, over all players.
type FieldBytes struct {
	// Kind is the name of the struct, and Field a path in it such as "Pos.X".
	Kind, Field string
	Bytes       float64
}

// FieldBytes returns what each field has cost since the first call, which starts the count. Counting
// about doubles the work of writing snapshots. Headers, ids, events and encryption are not in it.
func (s *Server) FieldBytes() (fields []FieldBytes) {
	s.host.Pause(func(p host.Paused) {
		counted := p.Match.Encoder.FieldBits()
		for _, k := range s.game.def.Kinds {
			for i, c := range k.Layout.Columns[:k.Layout.Fields] {
				if i == 0 || c.Name != k.Layout.Columns[i-1].Name { // a string has many columns
					fields = append(fields, FieldBytes{Kind: k.Layout.Name, Field: c.Name})
				}
				n := counted[k.Index][i]
				if c.Twin > 0 {
					n += counted[k.Index][c.Twin]
				}
				fields[len(fields)-1].Bytes += float64(float64(n) / 8)
			}
		}
	})
	return fields
}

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

	// BytesDown and BytesUp count the bytes of all datagrams sent and received.
	BytesDown, BytesUp int64
	// Junk counts datagrams dropped as malformed, forged or repeated.
	Junk int64
	// Refusals counts the clients that were not let in.
	Refusals map[Reason]int64

	// Saves and FailedSaves count the writes to [ServerConfig.Saves], and OutboxItems is how many wait to be
	// acknowledged. These are zero for the server of a [Room], as are the four fields above.
	Saves, FailedSaves int64
	OutboxItems        int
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
		BytesDown: v.Door.BytesOut, BytesUp: v.Door.BytesIn, Junk: v.Door.Junk, Refusals: map[Reason]int64{},
		Saves: v.Keeper.Saves, FailedSaves: v.Keeper.FailedSaves, OutboxItems: v.Keeper.Items}
	for reason, n := range v.Door.Refusals {
		if n > 0 {
			out.Refusals[Reason(reason)] = n
		}
	}
	return out
}
