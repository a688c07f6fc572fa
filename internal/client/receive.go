package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/snapshot"
)

const (
	// maxFirstLead caps the first guess at the round trip. Too little lead is soon mended by
	// skipping ahead; too much, only by standing still.
	maxFirstLead = 300 * time.Millisecond
	// maxSkipDelay is the most delay that is added to wait for entities that snapshots leave out.
	maxSkipDelay = 100 * time.Millisecond
	// Bounds on the messages that wait for a frame.
	maxMessages      = 1 << 14
	maxMessageValues = 1 << 21
)

// A Message is one of the game's reliable messages.
type Message struct {
	Type int
	Row  []int64
}

func (c *Client) receive(s *session) {
	before := s.receipt.Tick
	late, touched, barrier := false, false, int64(0)
	for {
		packet, ok := c.Dial.Receive(c.now)
		if !ok {
			break
		}
		if !c.read(s, packet) {
			c.abort(admit.Violation, "a packet from the server was malformed")
			return
		}
		late, touched, barrier = late || s.receipt.Late, touched || s.receipt.Touched, max(barrier, s.receipt.Barrier)
	}
	if s.receipt.Tick == before {
		return
	}
	r, p := s.receipt, &s.predictor
	r.Late, r.Touched, r.Barrier = late, touched, barrier
	if r.Barrier > p.World.Barrier {
		s.floor = clock.At(r.Tick)
	}
	p.Log.Last = max(p.Log.Last, r.Tick)
	p.Smoother.Decay(c.clock(c.now))
	p.Reconcile(&r, s.effects, &s.inbox, c.look(s))
}

// read takes one packet, and reports false if it is malformed.
func (c *Client) read(s *session, packet admit.Packet) bool {
	r, path := &c.reader, &s.link.Path
	r.Reset(packet.Data)
	samples, total := path.Samples, path.Total
	if !s.link.ReadHeader(r, packet.Seq, packet.At, s) {
		return !r.Failed()
	}
	c.Counters.RoundTrips += path.Samples - samples
	c.Counters.RoundTripTotal += path.Total - total

	s.in.Read(r)
	for message, ok := s.in.Next(r); ok; message, ok = s.in.Next(r) {
		if !c.obey(s, message) {
			return false
		}
	}
	game, previous := c.config.Game, s.receipt.Tick
	s.receipt.Read(r)
	tick := s.receipt.Tick
	if len(game.Effects) > 0 {
		snapshot.ReadEffects(r, game, tick, &s.effects)
	}
	if len(game.Events) > 0 {
		s.inbox.Read(r, game, tick)
	}
	if s.screen.Mirror.Read(r, tick); r.Failed() {
		return false
	}
	c.steer(s, c.clock(packet.At), previous)
	return true
}

// steer gives the two clocks what a snapshot says of them.
func (c *Client) steer(s *session, at time.Duration, previous int64) {
	r, rate, log := &s.receipt, s.welcome.World.Rate, s.predictor.Log
	c.Counters.Snapshots++
	c.Counters.Unacknowledged += max(log.Last-r.Tick, 0)
	// A clock that had not closed a tick's command when its snapshot came is sending nothing that
	// the server could report on, so it starts afresh.
	first := r.Tick + rate.Ticks(min(s.link.Path.RoundTrip, maxFirstLead)) + 2
	if c.shown != s || s.lead.Due(r.Tick) > at+rate.Duration(1) {
		s.lead.Start(rate, first, at)
		s.advanced = time.Time{}
		r.Worst = 0
	}
	if c.shown != s {
		c.shown, s.first, s.sent, log.Last = s, first, r.Tick, r.Tick
		s.render.Start(rate, r.Tick, at)
		return
	}
	if worst := log.Find(r.Worst); worst != nil && r.Worst != 0 {
		s.lead.Report(at, r.Worst, worst.Closed, r.Early)
	}
	s.render.Arrived(at, r.Tick, max(s.screen.Mirror.Had, previous-rate.Ticks(maxSkipDelay)))
}

// obey acts on a reliable message, and reports false if it is malformed.
func (c *Client) obey(s *session, message []byte) bool {
	switch body := message[1:]; message[0] {
	case control.TagBook:
		return s.screen.Mirror.AddBook(body) == nil
	case control.TagRewind:
		s.screen.World.RewindOff = len(body) == 1 && body[0] == 1
		return len(body) == 1
	case control.TagValue:
		if len(c.messages) == 0 {
			c.waiting = 0
		}
		m := reuse.Next(&c.messages)
		c.nested.Reset(body)
		m.Type, m.Row, _ = control.ReadValue(&c.nested, c.config.Game.Messages, m.Row)
		if c.waiting += len(m.Row); c.nested.Failed() || len(c.messages) > maxMessages || c.waiting > maxMessageValues {
			c.messages = c.messages[:len(c.messages)-1]
			if !c.nested.Failed() {
				c.abort(admit.TooSlow, "too many messages were waiting for a frame")
			}
			return false
		}
		return true
	}
	return false
}
