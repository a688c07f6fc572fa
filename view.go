package hindcast

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Source is something that entities are read from: a [Tick] or a [View].
type Source interface{ source() source }

// source reads a picture if it has one, and else the live world.
type source struct {
	pools     *pools
	picture   *view.Picture
	tick      *Tick
	resources []resource // if there is no tick
	borrowed  bool
}

// Borrowed returns the tick as a source whose reads make no garbage. The slices in what they give are lent: do
// not change them, and do not use them after the next borrowed read of that kind.
func (t *Tick) Borrowed() Source { return (*borrowedTick)(t) }

// Borrowed returns the view as a source whose reads make no garbage, on the terms of [Tick.Borrowed].
func (v *View) Borrowed() Source { return (*borrowedView)(v) }

type (
	borrowedTick Tick
	borrowedView View
)

func (t *borrowedTick) source() source { return (*Tick)(t).source().borrowing() }
func (v *borrowedView) source() source { return (*View)(v).source().borrowing() }

func (s source) borrowing() source {
	s.borrowed = true
	return s
}

func (s source) get(k *schema.Kind, id ID) *state.Entity {
	return s.tick.sim.Get(k, state.ID(id))
}

// A View is a read-only picture of the world: a frame to draw, or a frame that a player once saw.
// Read it through the handles of the game's definition, from one goroutine at a time.
type View struct {
	picture   *view.Picture
	frame     view.Frame
	pools     *pools
	rate      clock.Rate
	tick      *Tick // for a view of a live world, which has the setups
	lent      bool  // a rule asked for it, and may use it only until it returns
	resources []resource
	unpacked  []int64 // a message's row
}

func newView(g *Game, pages *schema.Pages) *View {
	v := &View{pools: newStatePools(g, pages), resources: make([]resource, len(g.setups)), rate: defaultTickRate}
	v.picture = &v.frame.Picture
	return v
}

func (v *View) source() source {
	if v.lent {
		v.tick.live()
	}
	return source{pools: v.pools, picture: v.picture, tick: v.tick, resources: v.resources}
}

// Me is the player whose screen this is, or zero before they have joined.
func (v *View) Me() PlayerID { return PlayerID(v.picture.Viewer) }

// Now is the time, in ticks, at which predicted entities are shown. Draw by it whatever is a
// function of [Tick.Now].
func (v *View) Now() float64 { return v.picture.Own.Float() }

// RenderTime is the time, in ticks, at which all other entities are shown.
func (v *View) RenderTime() float64 { return v.picture.Render.Float() }

// Dt is the length of a tick in seconds.
func (v *View) Dt() float64 { return 1 / float64(v.rate) }

// Age is how far back a view from [Tick.Seen] or [Tick.Past] was asked to go. It is zero for a frame.
func (v *View) Age() time.Duration { return v.rate.Span(v.picture.Age) }

// Depth is how far back the view really is: less than its age if it was clamped, and zero if rewind
// is off.
func (v *View) Depth() time.Duration { return v.rate.Span(v.picture.Depth) }

// Clamped reports whether a rewound view may differ from what the player saw, because it was past the rewind limit,
// the server rejected the client's claimed view time, or an entity on their screen was older than the server's
// history or was being eased after a change of owner or parent. Such entities are found as each kind is read, so ask
// after reading.
func (v *View) Clamped() bool { return v.source().picture.Clamped() }
