package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// keepAlive is the longest that a client goes without a packet, as acknowledgements ride on them.
	keepAlive = 100 * time.Millisecond
	// longestHold is the longest that a command waits for the budget.
	longestHold = 50 * time.Millisecond

	uplinkBytesPerSecond = 256 << 10
	// leastRepeatBytes leaves room to repeat a command or two, however narrow the link.
	leastRepeatBytes = 40
	// commandBytes is kept for the commands before the reliable lanes are given what is left.
	commandBytes  = 64
	leastLaneBits = 64 * 8
)

func (c *Client) sendIfDue(s *session) {
	s.commands.flushed = c.now
	rate, quiet := s.welcome.World.Rate, c.now.Sub(s.commands.sentAt)
	if quiet < keepAlive && !rate.Due(s.granted.CommandRate, s.commands.sent, s.log.Last) {
		return
	}
	room := c.Dial.Room(c.now)
	available := min(s.commands.budget.Available(c.now, longestHold, &s.peer.Link.Path), room)
	// A keep-alive goes even without room, as an endpoint notices a lost connection only when sent to.
	if quiet >= keepAlive || room > 0 && (available >= link.OverheadBytes+leastRepeatBytes || quiet >= longestHold) {
		c.send(s, available)
	}
}

// send sends the commands that have closed, and as much else as so many bytes on the wire allow.
func (c *Client) send(s *session, wireBytes int) {
	r, sent := &s.received.Receipt, s.commands.sent
	if c.mail.streams[wire.Control].Out.Backlog() == 0 {
		s.ask()
	}
	// A command that no margin could bring in on time is not worth repeating.
	oldest := max(r.Newest+1, r.Tick+1, sent+1-s.welcome.World.Rate.Ticks(clock.MaxMargin))
	if s.peer.Link.Path.Clean() { // the margin is then small, and a repeat that is older than it would come too late
		oldest = max(oldest, sent-max(r.Newest-r.Tick, 0))
	}
	repeatBytes := max(wireBytes-link.OverheadBytes, leastRepeatBytes)
	if s.peer.Link.Crowded() {
		wireBytes = 0
	}
	in := wire.Input{Log: s.log, Sent: sent, Oldest: oldest, RepeatBytes: repeatBytes, LaneBits: shareLanes(s.peer.Prepare(), wireBytes)}
	for index, last := 0, false; !last; index++ {
		var payload []byte
		var bundled int
		payload, bundled, last = s.peer.WriteInput(&in, wire.Part{Seq: c.Dial.NextSeq(), Index: index, Now: c.now})
		size := c.Dial.Send(c.now, payload)
		if size == 0 && len(payload) > admit.MaxPayload {
			c.abort(admit.Internal, "a packet of input was too long to send")
		}
		last = last || size == 0
		s.peer.Link.Sent(size + wire.IPBytes)
		s.commands.budget.Spend(size + wire.IPBytes)
		c.Counters.Bundled += int64(bundled)
		c.Counters.Commands += min(s.log.Last-sent, int64(bundled))
	}
	c.Counters.Packets++
	s.commands.sent = s.log.Last
	s.commands.sentAt = c.now
}

// ask tells the server of a change of settings, once it has acknowledged the last.
func (s *session) ask() {
	delay := &s.commands.delay
	delay.heard = max(delay.heard, s.welcome.World.Rate.Ticks(s.asked.InputDelay))
	if s.asked != s.granted {
		s.asked = s.granted
		s.peer.SendSettings(s.asked)
	}
}

// shareLanes gives the reliable lanes, in order, what they want of the bytes that the commands leave.
func shareLanes(wantedBits [wire.Lanes]int, wireBytes int) (laneBits [wire.Lanes]int) {
	spareBits := 8 * (wireBytes - (wireBytes/link.LeastPayload+1)*link.OverheadBytes - commandBytes)
	for lane, wanted := range wantedBits {
		laneBits[lane] = min(wanted, max(spareBits, 0))
		if wire.Lane(lane) != wire.Bulk {
			laneBits[lane] = min(wanted, max(spareBits, leastLaneBits))
		}
		spareBits -= laneBits[lane]
	}
	return laneBits
}

// transitSpan is how long the quickest snapshot stands for the path with no queue.
const transitSpan = 10 * time.Second

// A transit measures how long snapshots queue on their way, which is no fault of the uplink's.
type transit struct {
	least [2]time.Duration // of this span and the last
	since time.Duration
	begun bool
}

// queued takes a snapshot's arrival, and the time of its tick by the server's clock.
func (t *transit) queued(at, tick time.Duration) time.Duration {
	took := at - tick
	if !t.begun {
		*t = transit{[2]time.Duration{took, took}, at, true}
	}
	if at-t.since > transitSpan {
		*t = transit{[2]time.Duration{took, t.least[0]}, at, true}
	}
	t.least[0] = min(t.least[0], took)
	return took - min(t.least[0], t.least[1])
}
