package client

import (
	"math"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/view"
)

// viewTime returns what a frame drawn now would show.
func (c *Client) viewTime(s *session) input.ViewTime {
	now, newest := c.clock(c.now), s.received.Receipt.Tick
	floor := s.cut.floor
	if c.tuning.NoInterpolation {
		floor = clock.At(newest)
	}
	fraction := s.commands.Fraction(s.log.Last+1, now)
	return input.ViewTime{Own: clock.At(s.log.Last-1) + fraction - s.commands.delay.at(fraction),
		Render: s.render.Advance(now, floor, clock.At(newest)+s.welcome.World.Extrapolation), Newest: newest,
		Lacking: s.received.Progress.Lacking(), Look: s.log.Look()}
}

// Draw fills a frame for the time of the last Update.
func (c *Client) Draw(f *view.Frame) {
	f.ClearNews()
	c.holdings.lend(&f.Picture)
	s, closed := c.shown, c.Dial.State() == dial.Closed
	// A game may pass over its frames until one has a picture. So news waits for the first, unless none will come.
	heeded := c.Counters.Frames > 0 || closed
	held := s == nil || c.holdForCut(s, f, heeded)
	if c.mail.bulk != nil && (!held || heeded) {
		c.mail.bulk.deliver(closed, &f.Transfers)
	}
	if held {
		if c.Counters.Frames == 0 {
			f.Picture.Reset(c.config.Game, 0, 0, 0)
		}
		if s != nil {
			s.turnHeld(&f.Picture)
		}
		return
	}
	if !s.lost || !s.drawn {
		at := c.viewTime(s)
		if s.final {
			at.Render = clock.At(at.Newest)
		}
		if s.lost { // it stays for good, so it cannot wait for an input delay to reach the map
			at.Own = max(at.Own, s.cut.floor)
		}
		s.predictor.LimitAims(&at)
		s.predictor.Prepare(c.seen(s), at.Render)
		s.onScreen = at
		s.cut.look = at.Look
		s.drawn = true
	}
	starved := s.predictor.Draw(&f.Picture, &s.onScreen, c.clock(c.now))
	f.Picture.ViewAs(s.news.viewing.at(s.onScreen.Render))
	rate := s.welcome.World.Rate
	render, shown := s.onScreen.Render, s.news.horizon.Shown(s.onScreen.Render, rate)
	if s.lost { // nothing more will be shown, so nothing waits for it
		render, shown = math.MaxInt64, math.MaxInt64
	}
	c.mail.ledger.HoldAfter(0)
	if s.commands.delay.ticks() > 0 {
		c.mail.ledger.HoldAfter(view.OwnTick(s.onScreen.Own))
	}
	c.mail.ledger.Deliver(render, shown, &f.Events)
	s.dropLastMap(f)
	c.mail.deliver(shown, &f.Messages)
	c.roster.update(f, s)
	if c.config.Probe != nil {
		c.config.Probe.Drawn(f, &s.onScreen)
	}
	c.Counters.Frames++
	if starved || s.received.Progress.StaleTicks > rate.Ticks(maxSkipDelay) {
		c.Counters.Starved++
	}
}

// DrawNewest fills a picture with every entity as the server last sent it, or if asked, and it is
// predicted, as the newest tick has it.
func (c *Client) DrawNewest(p *view.Picture, predicted bool) {
	c.holdings.lend(p)
	if c.shown == nil {
		p.Reset(c.config.Game, 0, 0, 0)
		return
	}
	c.shown.predictor.DrawNewest(p, predicted)
}
