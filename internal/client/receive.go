package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// maxFirstLead caps the first guess at the round trip. Too little lead is soon mended by
	// skipping ahead; too much, only by standing still.
	maxFirstLead = 300 * time.Millisecond
	// maxSkipDelay is the most delay that is added to wait for entities that snapshots leave out.
	maxSkipDelay = 100 * time.Millisecond
)

// receive reads the snapshots that have come, and reconciles once, with the newest.
func (c *Client) receive(s *session) {
	newest := &s.received.Receipt
	before := newest.Tick
	var all wire.Receipt // the newest, with the news of those before it
	for packet, ok := c.Dial.Receive(c.now); ok; packet, ok = c.Dial.Receive(c.now) {
		if c.read(s, packet) == wire.Malformed {
			c.abort(admit.Violation, "a packet from the server was malformed")
			return
		}
		all = newest.After(all)
	}
	if newest.Tick == before {
		return
	}
	if all.MapTick > s.sim.Sim.World.MapTick {
		s.floor = clock.At(all.Tick)
	}
	s.log.SkipTo(all.Tick)
	s.predictor.Reconcile(all, &s.received, c.viewTime(s), c.clock(c.now))
}

func (c *Client) read(s *session, packet admit.Packet) wire.Result {
	before, previous := s.peer.Link.Path, s.received.Receipt.Tick
	result := s.peer.ReadSnapshot(packet, &s.received)
	if result == wire.Taken {
		c.Counters.RoundTrips += s.peer.Link.Path.Samples - before.Samples
		c.Counters.RoundTripTotal += s.peer.Link.Path.Total - before.Total
		c.steer(s, c.clock(packet.At), previous)
	}
	return result
}

// steer gives the two clocks what a snapshot says of them.
func (c *Client) steer(s *session, at time.Duration, previous int64) {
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
		s.commands.first = first
		s.commands.sent = r.Tick
		s.log.SkipTo(r.Tick)
		s.render.Start(rate, r.Tick, at)
		return
	}
	if worst := s.log.Find(r.Worst); worst != nil && r.Worst != 0 && !restart {
		s.commands.Report(at, r.Worst, worst.Closed, r.Early)
	}
	s.render.Arrived(at, r.Tick, max(s.mirror.PreviousSample, previous-rate.Ticks(maxSkipDelay)))
}
