package world

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
)

// Fidelity is how closely a rewound picture can follow a player's screen.
type Fidelity uint8

// The fidelities.
const (
	AsDrawn   Fidelity = iota // from the very samples that the client held
	AsItWas                   // from every tick of history, at the sight's render time
	AsPresent                 // not rewound
)

// A Seer builds pictures of the past, each side from what it has.
type Seer interface {
	// Seen fills p with what a player saw. It reports false if it could not be exact.
	Seen(p *Picture, s *Seat, sight command.Sight, f Fidelity) (exact bool)
	// Paint fills one table with everything that there was at p.Render.
	Paint(p *Picture, k *Kind)
}

// A Moment is an instant on one player's screen.
type Moment struct {
	Who   Player
	Tick  int64 // of the command that it came with
	Sight command.Sight
}

// Moment returns the moment of the current cause: its press, or else the closing of its command.
func (w *World) Moment() Moment {
	switch c := &w.cause; {
	case c.press != nil:
		return Moment{c.seat.ID, c.press.Tick, c.press.Sight}
	case c.seat != nil:
		return w.MomentOf(c.seat)
	}
	return Moment{}
}

// MomentOf returns the moment at which a player's command for this tick closed.
func (w *World) MomentOf(s *Seat) Moment {
	w.Sighted = true
	return Moment{s.ID, w.Now, s.Turn.Command.Sight}
}

// limit applies the rewind limit to a render time.
func (w *World) limit(render clock.Time) (clock.Time, Fidelity) {
	earliest := clock.At(w.Now - w.MaxRewind)
	switch {
	case w.RewindOff, render < earliest && w.Unclamped:
		return clock.At(w.Now), AsPresent
	case render < max(earliest, clock.At(w.Barrier)):
		return max(earliest, clock.At(w.Barrier)), AsItWas
	}
	return render, AsDrawn
}

// Seen returns a player's screen at a moment, and its number among the pictures that the running
// step has asked for. It is valid until that step returns. With no player it is the last tick.
func (w *World) Seen(m Moment) (*Picture, int) {
	s := w.Seat(m.Who)
	if s == nil {
		return w.Past(clock.One)
	}
	p, n := w.picture()
	claimed := m.Sight.Render
	render, fidelity := w.limit(claimed)
	if m.Sight.Doubted {
		fidelity = max(fidelity, AsItWas)
	}
	own := max(m.Sight.Own, clock.At(w.Now-w.MaxRewind-2)-w.Rate.Time(command.FrameAllowance))
	moved := own != m.Sight.Own
	m.Sight.Own, m.Sight.Render = own, render
	p.Reset(w.Game, m.Sight.Own, render)
	exact := w.Seer.Seen(p, s, m.Sight, fidelity)
	p.Finish()
	p.Viewer, p.Age, p.Depth = s.ID, clock.At(w.Now)-claimed, clock.At(w.Now)-render
	p.Clamped = !w.RewindOff && (fidelity != AsDrawn || !exact || moved)
	return p, n
}

// Past is Seen for everything that there was some time ago, whoever was sent it.
func (w *World) Past(ago clock.Time) (*Picture, int) {
	p, n := w.picture()
	wanted := clock.At(w.Now) - max(ago, clock.One)
	at := min(max(wanted, clock.At(max(w.Now-w.MaxRewind, w.Barrier))), clock.At(w.Now-1))
	p.Reset(w.Game, at, at)
	p.painter, p.Age, p.Depth, p.Clamped = w.Seer, clock.At(w.Now)-wanted, clock.At(w.Now)-at, at != wanted
	return p, n
}

func (w *World) picture() (*Picture, int) {
	if w.picturesUsed == len(w.pictures) {
		w.pictures = append(w.pictures, new(Picture))
	}
	w.picturesUsed++
	return w.pictures[w.picturesUsed-1], w.picturesUsed - 1
}
