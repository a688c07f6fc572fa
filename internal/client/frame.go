package client

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/world"
)

// A Frame is all that a game draws at once. It shares no memory with the client.
type Frame struct {
	Picture    world.Picture
	Events     []predict.Delivery
	Messages   []Message
	Departures []Departure
}

// look returns what a frame drawn now would show.
func (c *Client) look(s *session) command.Sight {
	now, log, newest := c.clock(c.now), s.predictor.Log, s.receipt.Tick
	floor := s.floor
	if c.tuning.NoInterpolation {
		floor = clock.At(newest)
	}
	return command.Sight{Own: clock.At(log.Last-1) + s.lead.Fraction(log.Last+1, now),
		Render: s.render.Advance(now, floor, clock.At(newest)+s.welcome.World.Extrapolation), Newest: newest, Look: log.Look()}
}

// Draw fills a frame for the time of the last Update.
func (c *Client) Draw(f *Frame) {
	f.Events, c.events, f.Departures = c.events, f.Events[:0], f.Departures[:0]
	f.Messages, c.messages = c.messages, f.Messages[:0]
	s := c.shown
	if s == nil {
		f.Picture.Reset(c.config.Game, 0, 0)
		return
	}
	p := &s.predictor
	if !s.lost || !s.drawn {
		sight := c.look(s)
		p.Prepare(c.seen(s), sight.Render)
		s.sight, s.drawn = sight, true
	}
	f.Picture.Reset(c.config.Game, s.sight.Own, s.sight.Render)
	f.Picture.Viewer = s.welcome.Player
	starved := s.screen.Others(&f.Picture, &s.sight)
	if c.tuning.NoPrediction {
		s.screen.Unpredicted(&f.Picture, s.sight.Look)
	} else {
		p.Smoother.Decay(c.clock(c.now))
		s.screen.Flights(&f.Picture, s.sight.Render)
		s.screen.Own(&f.Picture, &s.sight, true, p.Smoother.Apply)
	}
	f.Picture.Finish()
	p.Ledger.Deliver(s.sight.Render, &f.Events)
	c.roster.update(f, s)
	if c.Counters.Frames++; starved {
		c.Counters.Starved++
	}
}

// DrawNewest fills a picture with every entity as the server last sent it, or if asked, and it is
// predicted, as the newest tick has it.
func (c *Client) DrawNewest(p *world.Picture, predicted bool) {
	s := c.shown
	if s == nil {
		p.Reset(c.config.Game, 0, 0)
		return
	}
	at := clock.At(s.receipt.Tick)
	p.Reset(c.config.Game, at, at)
	p.Viewer = s.welcome.Player
	if s.screen.Newest(p, !predicted); predicted {
		last := s.predictor.Log.Last
		p.Own = clock.At(last)
		s.screen.Simulated(p, last)
	}
	p.Finish()
}
