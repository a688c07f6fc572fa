package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/view"
)

// A Probe is told what a player is shown and when they act, for the lab's audit.
type Probe interface {
	sim.Probe
	// Attached gives it the client.
	Attached(c *Client)
	// Drawn gives it a frame, which stays as it is until the next, and how far the player had turned.
	Drawn(f *view.Frame, at *input.ViewTime)
	// Pressed gives it the number of a new press or release.
	Pressed(number int64, look input.Look)
	// Closed gives it a command that has just been closed and predicted.
	Closed(c *input.Command)
	Mispredicted(m predict.Misprediction)
}

// SetProbe gives a probe to a client that has yet to be updated.
func (c *Client) SetProbe(p Probe) {
	c.config.Probe = p
	report := c.config.Report
	c.config.Report = func(m predict.Misprediction) {
		p.Mispredicted(m)
		if report != nil {
			report(m)
		}
	}
	p.Attached(c)
}

// HalfLife is the smoothing that the player has asked for.
func (c *Client) HalfLife() time.Duration { return c.tuning.HalfLife }

// LetGo stops holding any input.
func (c *Client) LetGo() { c.config.Game.Input.Neutral(c.held) }
