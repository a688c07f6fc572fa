package hindcast

import (
	"iter"
	"math"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Input is what each player holds and presses, as a T.
//
// Devices report at their own rates, and the reports of one tick fold into one command: a [Look]
// adds up, a [Button] keeps every press, and for any other field the last report wins. If a command
// is missing the server repeats the last one for [ServerConfig.HoldInput], and then uses zeros. A
// press that runs late keeps its own view and Look, but not the other fields, so aim with a Look,
// and use an [Action] for a press that has arguments.
type Input[T any] struct{ part *part }

// NewInput gives a game its input. A game has at most one.
func NewInput[T any](g *Game) *Input[T] {
	p := newPart[T](g, "input", schema.Input)
	if g.def.Input != nil {
		g.fail("input %s: the game already has input %s; put all controls in one struct", p.layout.Name, g.def.Input.Name)
	}
	p.limit("input", p.layout.MaxBits(), wire.MaxInputBits)
	g.def.Input = p.layout
	return &Input[T]{p}
}

// Of returns this tick's input of the player who owns the entity being stepped, or zeros if nobody
// does. A [Projectile] reads what was held at its firing until it has caught up, and then each later tick's
// input. It panics where no entity is being stepped.
func (in *Input[T]) Of(t *Tick) T {
	return in.For(t, t.stepped("Input.Of", "Input.For"))
}

// Known reports whether this side has the input that Of returns. It is false in the step of a [Shared]
// entity that another player owns, where a client should carry on with what the state last held. For one
// that is [Relayed] it is true, even where the input is a guess.
func (in *Input[T]) Known(t *Tick) bool { return t.live().Scope.InputOf(state.Player(t.Who())) != nil }

// For returns a player's input for this tick. A client knows only its own player's and those that are
// [Relayed] to it, and has zeros for the others.
func (in *Input[T]) For(t *Tick, who PlayerID) T {
	seat := t.live().Scope.InputOf(state.Player(who))
	if seat == nil {
		var zero T
		return zero
	}
	s, controls := poolOf[T](t.pools, in.part).reader, t.sim.Scope.Controls(seat)
	s.binder.Store(controls.Row)
	for i, b := range s.buttons {
		*b = Button{held: controls.Row[in.part.layout.Buttons[i]] != 0, index: i, tick: t, seat: seat}
	}
	if s.look != nil {
		yaw, pitch := controls.After.Since(controls.Before)
		*s.look = Look{turn: geom.Angles{Yaw: float64(float64(yaw) * degreesPerStep), Pitch: float64(float64(pitch) * degreesPerStep)}}
	}
	return s.value
}

// Report gives a client what a device did at the given time. The function is handed the input as last reported, and
// edits it. A number is clamped to its range; [ClientConfig.OnMistake] is told if it was far outside. A time well
// in the future is taken as the latest time at which the client was called or heard from the server.
func (in *Input[T]) Report(c *Client, at time.Time, change func(*T)) {
	c.reporting.Do(host.OfReports, func() {
		s := poolOf[T](c.reports, in.part).reader
		c.flipped = c.flipped[:0]
		for i, b := range s.buttons {
			b.known = true
			b.index = i
			b.order = &c.flipped
		}
		change(&s.value)
		c.locked(func() { in.fold(c, at, s) })
	})
}

func (in *Input[T]) fold(c *Client, at time.Time, s *scratch[T]) {
	held := c.core.Report(at)
	s.binder.Load(held)
	s.binder.Strays(c.mistakes.stray)
	if s.look != nil {
		s.look.flush(c)
	}
	flushButtons(s.buttons, c.flipped, in.part.layout.Buttons, held, c.press)
}

// A Button is a field of an input that is held or not, and whose every press reaches the rules
// once, however short it was and whatever packets are lost. A press or a release is dropped only
// if it is 3 s late, if there are too many (which [ClientConfig.OnMistake] is told), if it was made
// before a [Setup.Change] showed, or if there is no connection to carry it. [Button.Held] is correct even then, so
// use it and not a release to end something like a charged shot.
type Button struct {
	held  bool
	flips int
	known bool // held began as the client's own record, and not as a fresh zero
	index int
	order *[]int // in a report: the buttons in the order of their flips
	tick  *Tick
	seat  *state.Seat
}

// Set reports the button as down or up.
func (b *Button) Set(down bool) {
	if down != b.held {
		b.held = down
		b.flip()
	}
}

// Tap reports a press and its release.
func (b *Button) Tap() {
	b.Set(false)
	b.flip()
	b.flip()
}

func (b *Button) flip() {
	b.flips++
	if b.order != nil {
		*b.order = append(*b.order, b.index)
	}
}

func (c *Client) press(button int, release bool) {
	overflowed := c.core.Press(button, release)
	if overflowed {
		c.mistakes.droppedPress(button)
	}
}

// flushButtons passes on what a report did to the buttons, whose states it has in held. Flips go
// in the order of the calls that made them, and what else has changed in the order of the fields.
func flushButtons(buttons []*Button, flipped, columns []int, held []int64, press func(button int, release bool)) {
	flip := func(i int) {
		press(i, held[columns[i]] != 0)
		held[columns[i]] ^= 1
		buttons[i].flips = max(buttons[i].flips-1, 0)
	}
	for _, i := range flipped {
		if buttons[i].known && buttons[i].flips > 0 {
			flip(i)
		}
	}
	for i, b := range buttons {
		if !b.known && held[columns[i]] != 0 {
			b.flips = max(b.flips-1, 0) // the report replaced the whole input, and set it down again
		}
		for b.flips > 0 || b.held != (held[columns[i]] != 0) {
			flip(i)
		}
	}
}

// Held reports whether the button was down at any time in this tick.
func (b Button) Held() bool { return b.held }

// Presses ranges over the presses that this tick runs. Inside the loop, the IDs of spawns, the keys of events and
// random draws derive from the press and not from the tick. So client and server agree on them even if the server
// runs the press late.
func (b Button) Presses() iter.Seq[Moment] { return b.edges(false) }

// Releases ranges over the releases that this tick runs, as [Button.Presses] does over presses.
func (b Button) Releases() iter.Seq[Moment] { return b.edges(true) }

// Pressed reports whether a press from [Input.Presses] is this button going down.
func (b Button) Pressed(p Press) bool { return p.press != nil && b.is(p.press, false) }

// Released reports whether a press from [Input.Presses] is this button going up.
func (b Button) Released(p Press) bool { return p.press != nil && b.is(p.press, true) }

func (b Button) is(p *input.Press, release bool) bool {
	return b.seat != nil && p.Button == b.index && p.Release == release
}

func (b Button) edges(release bool) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		presses := b.tick.presses(b.seat)
		for presses.next(func(p *input.Press) bool { return b.is(p, release) }) {
			if !yield(b.tick.Moment()) {
				break
			}
		}
		presses.leave()
	}
}

const degreesPerStep = 360.0 / 65536

// A Look is the field of an input that says how far the player has turned. No turn is ever lost.
//
// Before each tick's steps the library turns the field tagged aim, in each entity that the player
// owns, by that tick's share. A frame shows the aim with every turn reported so far, so turning
// shows in the next frame at any ping. Rules may kick, set or limit the aim, and later turns add to it.
// A kick is drawn evenly over its tick. A turn that the rules will undo is not drawn, and is not in [Tick.Seen].
type Look struct {
	turn, face       geom.Angles
	cursor           geom.Vec2
	degreesPerUnit   float64
	facing, released bool
	placed           bool
}

// Turn reports relative motion in degrees: yaw to the left and pitch upward.
func (l *Look) Turn(yaw, pitch float64) {
	l.turn.Yaw, l.turn.Pitch = l.turn.Yaw+yaw, l.turn.Pitch+pitch
}

// Face reports the turn that takes the aim to a direction, as a pointer or a stick gives it.
func (l *Look) Face(direction geom.Angles) {
	l.turn = geom.Angles{}
	l.face = direction
	l.facing = true
	l.released = l.released || l.placed // the cursor's motion so far is overruled too
}

// Cursor reports a grabbed cursor's unbounded position, with X to the right and Y downward. The
// first position, and the first after Release, turns nothing.
func (l *Look) Cursor(x, y, degreesPerUnit float64) {
	l.cursor = geom.Vec2{X: x, Y: y}
	l.degreesPerUnit = degreesPerUnit
	l.placed = true
}

// Release forgets the cursor's position. Call it on a grab, a change of focus or a resize, which may
// move the cursor without the hand.
func (l *Look) Release() { l.released, l.placed = true, false }

// Delta is how far the player turned in this tick, for rules that turn something other than an aim.
func (l Look) Delta() geom.Angles { return l.turn }

// An anchor is where a grabbed cursor was last reported.
type anchor struct {
	at  geom.Vec2
	set bool
}

// flush gives the client what a report did to the look.
func (l *Look) flush(c *Client) {
	c.anchor.set = c.anchor.set && !l.released
	if l.placed {
		if c.anchor.set {
			moved := c.anchor.at.Sub(l.cursor).Scale(l.degreesPerUnit)
			l.Turn(moved.X, moved.Y)
		}
		c.anchor = anchor{l.cursor, true}
	}
	if sum := l.turn.Yaw + l.turn.Pitch + l.face.Yaw + l.face.Pitch; math.IsNaN(sum) || math.IsInf(sum, 0) {
		c.mistakes.droppedTurn()
	}
	if l.facing {
		c.core.Face(l.face.Yaw, l.face.Pitch)
	}
	c.core.Turn(l.turn.Yaw, l.turn.Pitch)
	*l = Look{}
}
