package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// maxFirstLead caps the first guess at the round trip. Too little lead is soon mended by
	// skipping ahead; too much, only by standing still.
	maxFirstLead = 300 * time.Millisecond
	// maxSkipDelay is the most delay that is added to wait for entities that snapshots leave out.
	maxSkipDelay = 100 * time.Millisecond
)

// receive reads the snapshots that have come, and reconciles once, with the newest. If predicted entities
// are taking turns it reconciles with each, as each has others. So it does with one that may end a cut, as
// the frame must then have what it brought, though the next has only begun to arrive. It never reconciles between
// parts that have come together.
func (c *Client) receive(s *session, now time.Time) {
	var all wire.Receipt // the newest, with the news of those before it
	unreconciled, needed := false, false
	for packet, ok := c.Dial.Receive(now); ok; packet, ok = c.Dial.Receive(now) {
		if needed && s.peer.Link.BeginsBurst(packet.Data, packet.Seq) {
			c.reconcile(s, all)
			unreconciled, needed = false, false
		}
		current := s.received.Progress.Current
		switch result := c.read(s, packet); {
		case result == wire.Malformed && s.mirror.Full():
			c.abort(admit.Internal, "the entities in the player's interest need over 512 MB")
			return
		case result == wire.Malformed:
			c.abort(admit.Violation, "a packet from the server was malformed")
			return
		case result == wire.Taken:
			all = s.received.Receipt.After(all)
			mayEndCut := s.cut.pending && s.received.Progress.Current != current
			unreconciled = true
			needed = needed || s.received.Progress.TakingTurns || mayEndCut || s.mayDrawTargetsBeforeNext()
		}
	}
	if unreconciled {
		c.reconcile(s, all)
	}
}

// mayDrawTargetsBeforeNext reports whether targets may be drawn at a tick between the newest snapshot and the next. The
// server then takes them to have been predicted from this one, so it must not be passed over.
func (s *session) mayDrawTargetsBeforeNext() bool {
	tick := s.received.Receipt.Tick
	next := 2*tick - s.news.previous
	return s.sim.Sim.World.Game.Forecasts && s.received.Progress.Known == tick && tick <= s.log.Last &&
		(s.commands.delay.to > 0 || next+1 >= s.log.Last)
}

func (c *Client) reconcile(s *session, r wire.Receipt) {
	if r.MapTick > s.sim.Sim.World.MapTick {
		s.beginCut(r.MapTick, c.now)
		s.cut.floor = clock.At(r.Tick)
	}
	s.log.SkipTo(r.Tick)
	s.predictor.Reconcile(r, &s.received, c.viewTime(s), c.clock(c.now))
}

func (c *Client) read(s *session, packet admit.Packet) wire.Result {
	path, in := &s.peer.Link.Path, &s.received
	before, last := path.Timing, in.Receipt.Tick
	result := s.peer.ReadSnapshot(packet, in)
	c.Counters.RoundTrips += path.Timing.Samples - before.Samples
	c.Counters.RoundTripTotal += path.Timing.Total - before.Total
	if result != wire.Taken {
		return result
	}
	at := c.clock(packet.At)
	rate, news := s.welcome.World.Rate, &s.news
	news.arrived = packet.At
	if in.Receipt.Tick > last || c.shown != s {
		news.previous = last
		path.Explain(news.transit.queued(at, rate.Duration(in.Receipt.Tick-s.welcome.Tick)))
		c.steer(s, at)
	}
	if news.previous > s.welcome.Tick {
		s.render.Arrived(at, in.Receipt.Tick, max(s.mirror.PreviousSample, news.previous-rate.Ticks(maxSkipDelay)))
	}
	news.horizon.Note(in.Receipt.Tick, in.Progress.Current)
	news.hear(in, &c.mail)
	return result
}

// news follows how far a connection's snapshots have brought the client.
type news struct {
	first    int64     // the tick of the first snapshot
	previous int64     // the tick of the snapshot before the newest
	arrived  time.Time // of the newest
	transit  transit
	horizon  predict.Horizon
	viewing  viewing
	// awaited will have been heard once the lane of events has reached awaitedEnd.
	awaited    predict.Verdicts
	awaitedEnd int64
}

// hear tells the ledger how far every event has come.
func (n *news) hear(in *wire.Received, mail *mailbox) {
	newest, delivered := predict.Verdicts{Tick: in.Receipt.Tick, Press: in.Receipt.Press}, mail.streams[wire.Events].In.Delivered()
	if delivered >= n.awaitedEnd {
		mail.ledger.Hear(n.awaited)
		n.awaited = newest
		n.awaitedEnd = in.EventsEnd
	}
	if delivered >= in.EventsEnd {
		mail.ledger.Hear(newest)
	}
}

// steer gives the two clocks what a snapshot says of them.
func (c *Client) steer(s *session, at time.Duration) {
	r, rate := s.received.Receipt, s.welcome.World.Rate
	c.Counters.Snapshots++
	c.Counters.Unacknowledged += max(s.log.Last-r.Tick, 0)
	// A clock that had not closed a tick's command when its snapshot came is sending nothing that
	// the server could report on, so it starts afresh.
	first := r.Tick + rate.Ticks(min(s.peer.Link.Path.RoundTrip, maxFirstLead)) + 2
	restart := c.shown != s || s.commands.Due(r.Tick) > at+rate.Duration(1)
	if restart {
		s.commands.Start(rate, first, at)
		s.commands.advanced = time.Time{}
	}
	if c.shown != s {
		c.shown = s
		s.news.first = r.Tick
		s.cut.since = c.now
		s.commands.first = first
		s.commands.sent = r.Tick
		s.log.SkipTo(r.Tick)
		s.render.Start(rate, r.Tick, at)
		return
	}
	// A caller that comes only to draw can meet each snapshot just before it would have closed that tick's
	// command. It then sends none, and so would never be told that it is late.
	if !restart && s.log.Last < r.Tick && s.log.Find(s.log.Last) == nil && s.log.Last > s.commands.first {
		s.commands.Report(at, r.Tick, at-s.peer.Link.Path.RoundTrip-rate.Duration(1), 0)
		s.commands.Close(r.Tick)
	}
	if worst := s.log.Find(r.Worst); worst != nil && r.Worst != 0 && !restart {
		s.commands.Report(at, r.Worst, worst.Closed, r.Early)
	}
}
