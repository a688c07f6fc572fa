package client

import (
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// longestCut is how long the last frame of a map or of a connection stays, waiting for all of the next. After
// that what is missing appears as it comes.
const longestCut = 500 * time.Millisecond

// A cut takes the screen from one map or connection to the next in a single frame.
type cut struct {
	pending bool
	resumed bool       // the screen has this seat's world, from its last connection
	tick    int64      // of the change, or 0 at the start of a connection
	ended   int64      // the tick at which the map on the screen did: earlier, if a map has been passed over
	floor   clock.Time // render time may not be before the first snapshot of this map
	since   time.Time
	look    input.Look // that the picture on the screen has
	// eventsEnd is the offset by which the reliable events of the last map have all come.
	eventsEnd int64
	early     []view.Delivery // events of the next map
}

// Frozen reports whether the last Draw left the picture as it was, as the next map is still on its way.
func (c *Client) Frozen() bool { return c.shown != nil && c.shown.cut.pending }

func (s *session) beginCut(tick int64, now time.Time) {
	ended, resumed := tick, false
	if s.cut.pending {
		ended, resumed = s.cut.ended, s.cut.resumed
	}
	s.cut = cut{pending: true, resumed: resumed, tick: tick, ended: ended, since: now, look: s.cut.look, eventsEnd: s.received.EventsEnd, early: s.cut.early}
}

// holdForCut reports whether a frame must keep the picture that it has. It then gets only what is left of
// that map's events, and only if the frame is heeded.
func (c *Client) holdForCut(s *session, f *view.Frame, heeded bool) bool {
	x := &s.cut
	if !x.pending {
		return false
	}
	whole, reached := true, true
	if x.resumed && !s.lost {
		whole = s.received.Progress.Current >= max(x.tick, s.news.first) || c.now.Sub(x.since) >= longestCut
	}
	if x.tick > s.news.first && !s.lost {
		// An input delay may keep what is predicted on the last map for longer.
		delay := max(s.commands.delay.from, s.commands.delay.to)
		reached = delay == 0 || clock.At(s.log.Last-1)-delay >= x.floor
	}
	if x.tick != 0 && s.drawn && !s.lost {
		c.mail.ledger.Deliver(clock.At(x.ended-1), x.ended-1, &f.Events)
		reuse.Keep(&f.Events, func(d *view.Delivery) bool {
			if d.Tick >= x.ended {
				x.early = append(x.early, *d)
				d.Row = nil // it has gone with the copy
			}
			return d.Tick < x.ended
		})
		arrived := s.received.Progress.Current >= x.tick && c.mail.streams[wire.Events].In.Delivered() >= x.eventsEnd
		whole = len(f.Events) == 0 && (arrived || c.now.Sub(x.since) >= longestCut)
	}
	x.pending = !whole || !reached || !s.mirror.HasSingletons(c.config.Game)
	if !x.pending || s.lost {
		f.Events = append(f.Events, x.early...)
		x.early = nil
	}
	if x.pending && s.lost && heeded { // the map will not come, and nothing waits for it
		c.mail.ledger.Deliver(math.MaxInt64, math.MaxInt64, &f.Events)
		s.dropLastMap(f)
		c.mail.deliver(math.MaxInt64, &f.Messages)
	}
	return x.pending
}

// turnHeld lets the player look around in a picture that is being kept. The rules are not there to limit
// an aim, so one that they have ever moved stays as it is.
func (s *session) turnHeld(p *view.Picture) {
	if (s.drawn || s.cut.resumed) && !s.lost && !s.predictor.AimIsRuled() {
		p.TurnOwnAims(s.cut.look, s.log.Look())
		s.cut.look = s.log.Look()
	}
}

// dropLastMap takes from a frame the events of an earlier map that have come too late, unless they are owed.
func (s *session) dropLastMap(f *view.Frame) {
	late := func(d view.Delivery) bool {
		return d.Tick < s.cut.tick && !d.Verdict && !s.sim.Sim.World.Game.Events[d.Type].Reliable
	}
	if s.cut.tick != 0 && slices.ContainsFunc(f.Events, late) {
		reuse.Keep(&f.Events, func(d *view.Delivery) bool { return !late(*d) })
	}
}
