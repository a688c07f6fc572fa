package sim

import (
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// keptPictures is how many pictures a tick keeps for later rules to ask for again.
const keptPictures = 64

// A Moment is an instant on one player's screen.
type Moment struct {
	Who      state.Player
	Tick     int64 // of the command that it came with
	ViewTime input.ViewTime
}

// Views gives the rules pictures of the past. A shot is judged against one that Seen returns. There is
// one picture for each moment, however often it is asked for, and only the kinds that are read are built.
type Views struct {
	// Rewinds counts the calls of Seen, and RewoundTicks sums their depths.
	Rewinds, RewoundTicks int64
	// Screens are those that this tick has asked for.
	Screens []view.Screen

	sim           *Sim
	rewindOff     bool
	askedViewTime bool // a step of this tick asked what a player saw when their command closed
	pictures      []*picture
	used          int
	behind        picture
	nobody        state.Seat // whose screen is empty
}

// A picture is a view.Picture that paints itself.
type picture struct {
	view.Picture
	sim    *Sim
	asked  Moment
	screen view.Screen // with no seat, it has everything
}

func (p *picture) Paint(to *view.Picture, k *schema.Kind) (exact bool) {
	p.sim.writer.KeepLongHistory(k)
	if p.screen.Seat == nil {
		p.sim.side.Everything(to, k)
		return true
	}
	exact = p.sim.side.Seen(to, k, &p.screen)
	if !exact {
		p.sim.Views.excuse(p.screen.Seat)
	}
	return exact || p.sim.Views.rewindOff
}

func (p *picture) reset(s *Sim, asked Moment, screen view.Screen, r view.Rewound) {
	p.sim = s
	p.asked = asked
	p.screen = screen
	p.Reset(s.World.Game, screen.At.Own, screen.At.Render, asked.Who)
	p.PaintWith(p, r)
	if screen.Seat != nil {
		p.ViewAs(screen.Seat.ViewingAs())
	}
}

// RewindOff reports whether every shot meets the present.
func (v *Views) RewindOff() bool { return v.rewindOff }

// Moment returns the moment of the current cause: its press, or else the closing of its player's command.
func (v *Views) Moment() Moment {
	switch c := &v.sim.Scope.cause; {
	case c.press != nil:
		return v.sim.Scope.pressMoment()
	case c.seat == nil && c.self == nil:
		return v.MomentOf(c.about)
	case c.seat == nil:
		return Moment{Tick: v.sim.World.Now}
	default:
		return v.MomentOf(c.seat.ID)
	}
}

// MomentOf returns the closing of a player's command for this tick.
func (v *Views) MomentOf(who state.Player) Moment {
	w := v.sim.World
	seat := w.Seat(who)
	if seat == nil {
		return Moment{Who: who, Tick: w.Now}
	}
	if seat.Presence != state.Connected {
		return Moment{who, w.Now, input.Present(w.Now)}
	}
	v.askedViewTime = true
	return Moment{who, w.Now, seat.Intent.Command.ViewTime}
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

// Seen returns a player's screen at a moment, and a small number that no other picture has. It is
// valid until the running rule returns. With no player it is the last tick.
func (v *Views) Seen(m Moment) (*view.Picture, int) {
	w := v.sim.World
	seat := w.Seat(m.Who)
	switch {
	case seat == nil && (m.Who == 0 || v.sim.authority == nil):
		return v.Past(clock.One)
	case seat == nil:
		return v.present(m, &v.nobody)
	case seat.Presence != state.Connected:
		return v.present(m, seat)
	}
	claimed := m.ViewTime
	render, fidelity := v.limit(claimed.Render)
	if claimed.Doubted {
		fidelity = max(fidelity, view.AsItWas)
	}
	at := claimed
	at.Render = render
	at.Own = max(claimed.Own, clock.At(w.Now-w.MaxRewind-2)-w.Rate.Time(input.FrameAllowance))
	inexact := !v.rewindOff && (fidelity != view.AsDrawn || at.Own != claimed.Own)
	if inexact || v.rewindOff {
		v.excuse(seat)
	}
	v.Rewinds++
	v.RewoundTicks += w.Now - render.Tick()
	p, n := v.picture(m, view.Screen{Seat: seat, At: at, Fidelity: fidelity}, view.Rewound{Age: clock.At(w.Now) - claimed.Render,
		Depth: clock.At(w.Now) - render, Inexact: inexact})
	if probe := v.sim.Scope.probe; probe != nil {
		probe.Saw(m, p)
	}
	return p, n
}

// present is Seen for a player who has no screen: the world as it is, as far as their interest allows.
func (v *Views) present(m Moment, seat *state.Seat) (*view.Picture, int) {
	screen := everythingAt(clock.At(v.sim.World.Now))
	screen.Seat = seat
	screen.Fidelity = view.AsPresent
	return v.picture(m, screen, view.Rewound{Inexact: seat.Presence != state.Bot && seat.Driver == nil})
}

// excuse notes that code which a player predicts has read another screen than their client gave it. If
// they then differ, that is no fault of the rules.
func (v *Views) excuse(seat *state.Seat) {
	if !v.sim.Scope.cause.server {
		v.sim.writer.Touch(seat)
	}
}

// Past is Seen for everything that there was some time ago, whoever was sent it.
func (v *Views) Past(ago clock.Time) (*view.Picture, int) {
	w := v.sim.World
	wanted := clock.At(w.Now) - max(ago, clock.One)
	at := min(max(wanted, clock.At(max(w.Now-w.MaxRewind, w.MapTick))), clock.At(w.Now-1))
	return v.picture(Moment{ViewTime: input.ViewTime{Render: wanted}}, everythingAt(at),
		view.Rewound{Age: clock.At(w.Now) - wanted, Depth: clock.At(w.Now) - at, Inexact: at != wanted})
}

func everythingAt(at clock.Time) view.Screen {
	return view.Screen{At: input.ViewTime{Own: at, Render: at}}
}

func (v *Views) picture(asked Moment, screen view.Screen, r view.Rewound) (*view.Picture, int) {
	for i, p := range v.pictures[:v.used] {
		if p.asked == asked {
			return &p.Picture, i
		}
	}
	if v.used == len(v.pictures) {
		v.pictures = append(v.pictures, new(picture))
	}
	if screen.Seat != nil {
		screen.Number = len(v.Screens)
		v.Screens = append(v.Screens, screen)
	}
	p := v.pictures[v.used]
	p.reset(v.sim, asked, screen, r)
	v.used++
	return &p.Picture, v.used - 1
}

// nextRule comes between two rules, when none holds a picture.
func (v *Views) nextRule() {
	if v.used > keptPictures {
		v.used = 0
	}
}

// forget drops the pictures, because what they were built from has changed.
func (v *Views) forget() { v.used = 0 }

// lookBack has a projectile that is behind the present read the world as it was after a tick.
func (v *Views) lookBack(tick int64) {
	v.behind.reset(v.sim, Moment{}, everythingAt(clock.At(tick)), view.Rewound{})
}

// Behind returns the picture that reads go to while a projectile is behind the present, or nil.
func (v *Views) Behind() *view.Picture {
	if v.sim.Scope.cause.past {
		return &v.behind.Picture
	}
	return nil
}
