package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
)

// punctual is how late a call may be and still count as having kept its deadline.
const punctual = 5 * time.Millisecond

// maxReportLead is how far a report's time may be past the last that is known to have come.
const maxReportLead = 250 * time.Millisecond

// Report closes every command that was due before a device's report, so that the report folds into
// the tick in which it happened, however late it is handed over. It returns the row of held input,
// for the caller to bring up to date.
func (c *Client) Report(at time.Time) (held []int64) {
	if c.Playing() {
		at = c.credible(c.session, at)
	}
	if c.Playing() && at.After(c.now) && !at.Before(c.due(c.session)) {
		c.catchUp(at)
	}
	return c.held
}

// credible returns a report's time, or if that has not come yet the latest that has. The client's clock never
// runs backward, so one report from the future would hold it there. After a real stall, the snapshots
// that have piled up show how much time has passed.
func (c *Client) credible(s *session, at time.Time) time.Time {
	known := c.now
	for at.Sub(known) > maxReportLead {
		c.receive(s, known.Add(maxReportLead))
		if !s.news.arrived.After(known) || !c.Playing() {
			return known
		}
		known = s.news.arrived
	}
	return at
}

// seen is what is on the player's screen. If no frame has been drawn for longer than the server allows, as in
// a hidden window, it is the oldest screen that the server would believe, and says that it is a guess.
func (c *Client) seen(s *session) input.ViewTime {
	if !s.drawn {
		guess := c.viewTime(s)
		guess.Doubted = c.Counters.Frames > 0 // the screen still has the last connection's picture
		return guess
	}
	allowance := s.welcome.World.Rate.Time(input.FrameAllowance)
	oldest := clock.At(s.log.Last-1) - allowance - s.commands.delay.believed()
	if s.onScreen.Own >= oldest {
		return s.onScreen
	}
	guess := c.viewTime(s)
	guess.Own = oldest
	guess.Render = max(guess.Render-allowance, s.onScreen.Render)
	guess.Doubted = true
	s.predictor.LimitAims(&guess)
	return guess
}

// aimed is what is on the player's screen, with the aim that their turns since have given them.
func (c *Client) aimed(s *session) input.ViewTime {
	at := c.seen(s)
	if at != s.onScreen || at.Look != s.log.Look() {
		at.Look = s.log.Look()
		s.predictor.LimitAims(&at)
	}
	return at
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
		to := c.session.predictor.InSeat(yaw, pitch)
		c.session.log.Face(to.Yaw, to.Pitch, fromYaw, fromPitch)
	}
}

// Press folds in a press or a release, and reports whether it was dropped as there are too many.
func (c *Client) Press(button int, release bool) (overflowed bool) {
	if !c.Playing() {
		return false
	}
	s := c.session
	if !s.log.HasRoom() {
		return true
	}
	s.log.Press(button, release, c.aimed(s))
	c.probePress(s)
	return false
}

// Act folds in an action that was made at a time.
func (c *Client) Act(at time.Time, action int, args []int64) error {
	c.Report(at)
	if !c.Playing() {
		return ErrNotConnected
	}
	s := c.session
	if !s.log.HasRoom() {
		return ErrQueueFull
	}
	s.log.Act(action, args, c.aimed(s))
	c.probePress(s)
	return nil
}

func (c *Client) probePress(s *session) {
	if c.config.Probe != nil {
		c.config.Probe.Pressed(s.log.LastPress(), s.log.Look())
	}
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
		pressed := log.Pressed()
		closed := log.Close(due, seen)
		if closed.Tick < lead.first {
			c.config.Game.Input.Neutral(closed.Row) // it cannot arrive in time, so predict what the server will run
		}
		s.predict(closed, pressed)
		if c.config.Probe != nil {
			c.config.Probe.Closed(closed)
		}
		lead.Close(log.Last)
		stalled = stalled || scheduled-lead.Due(log.Last+1) > rate.Duration(1) // it skipped ahead
	}
	lead.advanced = c.now
}

// predict follows the closing of a command.
func (s *session) predict(closed *input.Command, pressed bool) {
	delay := &s.commands.delay
	delay.close(closed.Tick, s.received.Receipt.Tick, s.welcome.World.Rate)
	s.predictor.Advance(closed.Tick - delay.ticks())
	if delay.ticks() == 0 {
		return
	}
	// A step that asks what the player saw usually starts to at a press, and then does so again.
	if pressed {
		delay.viewsUntil = closed.Tick + delay.ticks()
	}
	if closed.Tick <= delay.viewsUntil || s.sim.AskedViewTime() {
		s.log.SendViewTime(closed)
	}
}
