package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
)

// punctual is how late a call may be and still count as having kept its deadline.
const punctual = 5 * time.Millisecond

// Report closes every command that was due before a device's report, so that the report folds into
// the tick in which it happened, however late it is handed over. It returns the row of held input,
// for the caller to bring up to date.
func (c *Client) Report(at time.Time) (held []int64) {
	if c.Playing() && at.After(c.now) && !at.Before(c.due(c.session)) {
		c.catchUp(at)
	}
	return c.held
}

// Turn folds in mouse motion, in degrees.
func (c *Client) Turn(yaw, pitch float64) {
	if c.Playing() {
		_, steps, aimed := c.session.predictor.Aim()
		c.session.log.Turn(yaw, pitch, steps, aimed)
	}
}

// Face folds in the turn that takes the aim to a direction, in degrees.
func (c *Client) Face(yaw, pitch float64) {
	if !c.Playing() {
		return
	}
	if fromYaw, fromPitch, aimed := c.session.predictor.Aim(); aimed {
		c.session.log.Face(yaw, pitch, fromYaw, fromPitch)
	}
}

// Press folds in a press or a release, and reports whether it was dropped as too many are waiting.
func (c *Client) Press(button int, release bool) (overflowed bool) {
	if !c.Playing() {
		return false
	}
	kept := c.session.log.Press(button, release, c.seen(c.session))
	if kept && c.config.Probe != nil {
		c.config.Probe.Pressed(c.session.log.LastPress(), c.session.log.Look())
	}
	return !kept
}

// advance closes and predicts the commands that are due. Prediction stops at MaxAhead past the last
// snapshot, which also bounds the steps of any one call.
func (c *Client) advance(s *session) {
	log, lead := s.log, &s.commands
	now, rate := c.clock(c.now), s.welcome.World.Rate
	limit := s.received.Receipt.Tick + rate.Ticks(input.MaxAhead)
	// After a stall commands close late for no fault of the link, and must not lengthen the lead.
	stalled := c.now.Sub(lead.advanced) > clock.MaxMargin
	for due := lead.Due(log.Last + 1); due <= now && log.Last < limit; due = lead.Due(log.Last + 1) {
		if stalled || now-due > clock.MaxMargin {
			due = now
		} else if c.now.Sub(c.woken) > clock.MaxMargin || now-due > punctual {
			// The caller comes when it draws and not when asked, so a command due just after its
			// last call would have left no sooner. Allowing for that keeps the clock from creeping
			// up to a frame's edge, and over it.
			due = min(due, c.clock(lead.flushed))
		}
		seen := c.seen(s)
		seen.Own = min(seen.Own, clock.At(log.Last)-1)
		scheduled := lead.Due(log.Last + 2)
		closed := log.Close(due, seen)
		if closed.Tick < lead.first {
			c.config.Game.Input.Neutral(closed.Row) // it cannot arrive in time, so predict what the server will run
		}
		s.predictor.Advance(closed)
		if c.config.Probe != nil {
			c.config.Probe.Closed(closed)
		}
		lead.Close(log.Last)
		stalled = stalled || scheduled-lead.Due(log.Last+1) > rate.Duration(1) // it skipped ahead
	}
	lead.advanced = c.now
}
