package client

import (
	"errors"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/snapshot"
)

// keepAlive is the longest that a client goes without a packet, as acknowledgements ride on them.
const keepAlive = 100 * time.Millisecond

// punctual is how late a call may be and still count as having kept its deadline.
const punctual = 5 * time.Millisecond

// ErrNotConnected is the answer to a request made without a connection.
var ErrNotConnected = errors.New("not connected")

// Reach closes every command that was due before a device's report, so that the report folds into
// the tick in which it happened, however late it is handed over.
func (c *Client) Reach(at time.Time) {
	if c.Playing() && at.After(c.now) && !at.Before(c.due(c.session)) {
		c.catchUp(at)
	}
}

// Turn folds in mouse motion, in degrees.
func (c *Client) Turn(yaw, pitch float64) {
	if c.Playing() {
		p := &c.session.predictor
		_, steps, aimed := p.Aim()
		p.Log.Turn(yaw, pitch, steps, aimed)
	}
}

// Face folds in the turn that takes the aim to a direction, in degrees.
func (c *Client) Face(yaw, pitch float64) {
	if !c.Playing() {
		return
	}
	p := &c.session.predictor
	if fromYaw, fromPitch, aimed := p.Aim(); aimed {
		p.Log.Face(yaw, pitch, fromYaw, fromPitch)
	}
}

// Press folds in a press or a release.
func (c *Client) Press(button int, release bool) {
	if c.Playing() {
		c.session.predictor.Log.Press(button, release, c.seen(c.session))
	}
}

// seen is what is on the player's screen.
func (c *Client) seen(s *session) command.Sight {
	if !s.drawn {
		return c.look(s)
	}
	return s.sight
}

// advance closes and predicts the commands that are due. Prediction stops at MaxAhead past the last
// snapshot, which also bounds the steps of any one call.
func (c *Client) advance(s *session) {
	log, now := s.predictor.Log, c.clock(c.now)
	limit := s.receipt.Tick + s.welcome.World.Rate.Ticks(command.MaxAhead)
	// After a stall commands close late for no fault of the link, and must not lengthen the lead.
	stalled := c.now.Sub(s.advanced) > clock.MaxMargin
	for due := s.lead.Due(log.Last + 1); due <= now && log.Last < limit; due = s.lead.Due(log.Last + 1) {
		if stalled || now-due > clock.MaxMargin {
			due = now
		} else if c.now.Sub(c.woken) > clock.MaxMargin || now-due > punctual {
			// The caller comes when it draws and not when asked, so a command due just after its
			// last call would have left no sooner. Allowing for that keeps the clock from creeping
			// up to a frame's edge, and over it.
			due = min(due, c.clock(s.flushed))
		}
		seen := c.seen(s)
		seen.Own = min(seen.Own, clock.At(log.Last)-1)
		scheduled := s.lead.Due(log.Last + 2)
		closed := log.Close(due, seen)
		if closed.Tick < s.first {
			c.config.Game.Input.Neutral(closed.Row) // it cannot arrive in time, so predict what the server will run
		}
		s.predictor.Advance(closed)
		s.lead.Close(log.Last)
		stalled = stalled || scheduled-s.lead.Due(log.Last+1) > s.welcome.World.Rate.Duration(1) // it skipped ahead
	}
	s.advanced = c.now
}

// Request queues one of the game's requests.
func (c *Client) Request(index int, row []int64) error {
	if c.session == nil || c.session.lost {
		return ErrNotConnected
	}
	c.writer.Reset()
	control.WriteValue(&c.writer, c.config.Game.Requests, index, row)
	return c.tell()
}

// tell queues what the writer holds as a reliable message.
func (c *Client) tell() error {
	c.bytes = c.writer.AppendTo(c.bytes[:0])
	_, err := c.session.out.Send(c.bytes)
	return err
}

func (c *Client) send(s *session, now time.Time) {
	s.flushed = now
	if now.Sub(s.sentAt) >= keepAlive || s.welcome.World.Rate.Due(s.granted.CommandRate, s.sent, s.predictor.Log.Last) {
		c.write(s, now)
	}
}

func (c *Client) write(s *session, now time.Time) {
	const roomBits = snapshot.MaxBytes * 8
	w, seq, log := &c.writer, c.Dial.NextSeq(), s.predictor.Log
	w.Reset()
	s.link.WriteHeader(w, seq, now)
	s.out.Write(w, seq, roomBits/5)
	bundled := log.WriteBundle(w, max(s.receipt.Newest, s.receipt.Tick), s.sent, roomBits)
	c.bytes = w.AppendTo(c.bytes[:0])
	wire := c.Dial.Send(now, c.bytes)
	s.link.Sent(wire)

	n := &c.Counters
	n.Packets, n.Bundled = n.Packets+1, n.Bundled+int64(bundled)
	n.Commands += min(log.Last-s.sent, int64(bundled))
	s.sent, s.sentAt = log.Last, now
}
