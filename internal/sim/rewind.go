package sim

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Moment is an instant on one player's screen.
type Moment struct {
	Who      state.Player
	Tick     int64 // of the command that it came with
	ViewTime input.ViewTime
}

// Views gives the rules pictures of the past. A shot is judged against one that Seen returns.
type Views struct {
	sim           *Sim
	rewindOff     bool
	askedViewTime bool // a step of this tick asked what a player saw when their command closed
	pictures      []*view.Picture
	used          int // by the running rule
	behind        view.Picture
}

// RewindOff reports whether every shot meets the present.
func (v *Views) RewindOff() bool { return v.rewindOff }

// Moment returns the moment of the current cause: its press, or else the closing of its command.
func (v *Views) Moment() Moment {
	switch c := &v.sim.Scope.cause; {
	case c.press != nil:
		return Moment{c.seat.ID, c.press.Tick, c.press.ViewTime}
	case c.seat != nil:
		v.askedViewTime = true
		return Moment{c.seat.ID, v.sim.World.Now, c.seat.Intent.Command.ViewTime}
	}
	return Moment{}
}

// limit applies the rewind limit to a render time.
func (v *Views) limit(render clock.Time) (clock.Time, view.Fidelity) {
	w := v.sim.World
	earliest := clock.At(w.Now - w.MaxRewind)
	switch {
	case v.rewindOff, render < earliest && w.Unclamped:
		return clock.At(w.Now), view.AsPresent
	case render < max(earliest, clock.At(w.MapTick)):
		return max(earliest, clock.At(w.MapTick)), view.AsItWas
	}
	return render, view.AsDrawn
}

// Seen returns a player's screen at a moment, and its number among the pictures that the running
// rule has asked for. It is valid until that rule returns. With no player it is the last tick.
func (v *Views) Seen(m Moment) (*view.Picture, int) {
	w := v.sim.World
	seat := w.Seat(m.Who)
	if seat == nil {
		return v.Past(clock.One)
	}
	claimed := m.ViewTime
	render, fidelity := v.limit(claimed.Render)
	if claimed.Doubted {
		fidelity = max(fidelity, view.AsItWas)
	}
	at := claimed
	at.Render = render
	at.Own = max(claimed.Own, clock.At(w.Now-w.MaxRewind-2)-w.Rate.Time(input.FrameAllowance))

	p, n := v.picture()
	p.Reset(w.Game, at.Own, at.Render, seat.ID)
	exact := v.sim.side.Seen(p, seat, at, fidelity)
	p.Finish()
	p.Describe(view.Rewound{Age: clock.At(w.Now) - claimed.Render, Depth: clock.At(w.Now) - render,
		Clamped: !v.rewindOff && (fidelity != view.AsDrawn || !exact || at.Own != claimed.Own)})
	return p, n
}

// Past is Seen for everything that there was some time ago, whoever was sent it.
func (v *Views) Past(ago clock.Time) (*view.Picture, int) {
	w := v.sim.World
	wanted := clock.At(w.Now) - max(ago, clock.One)
	at := min(max(wanted, clock.At(max(w.Now-w.MaxRewind, w.MapTick))), clock.At(w.Now-1))
	p, n := v.picture()
	p.ResetLazy(w.Game, at, v.sim.side)
	p.Describe(view.Rewound{Age: clock.At(w.Now) - wanted, Depth: clock.At(w.Now) - at, Clamped: at != wanted})
	return p, n
}

func (v *Views) picture() (*view.Picture, int) {
	if v.used == len(v.pictures) {
		v.pictures = append(v.pictures, new(view.Picture))
	}
	v.used++
	return v.pictures[v.used-1], v.used - 1
}

// lookBack has a projectile that is behind the present read the world as it was after a tick.
func (v *Views) lookBack(tick int64) {
	v.behind.ResetLazy(v.sim.World.Game, clock.At(tick), v.sim.side)
}

// Behind returns the picture that reads go to while a projectile is behind the present, or nil.
func (v *Views) Behind() *view.Picture {
	if v.sim.Scope.cause.past {
		return &v.behind
	}
	return nil
}
