package hindcast

import (
	"iter"
	"math"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Input is what each player holds and presses, as a T.
//
// Devices report at their own rates, and the reports of one tick fold into one command: a [Look]
// adds up, a [Button] keeps every press, and for any other field the last report wins. If a command
// is missing the server repeats the last one for [ServerConfig.HoldInput], and then uses zeros. A
// press that runs late keeps its own view and Look, but not the other fields, so aim with a Look.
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
// does or it is a [Projectile] behind the present. It panics where no entity is being stepped.
func (in *Input[T]) Of(t *Tick) T {
	if t.Self() == 0 && t.Who() == 0 {
		panic("hindcast: Input.Of needs an entity's step; elsewhere use Input.For, or Kind.Each")
	}
	return in.For(t, t.Who())
}

// Known reports whether this side has the input that Of returns. It is false in the step of a [Shared]
// entity that another player owns, where a client should carry on with what the state last held.
func (in *Input[T]) Known(t *Tick) bool { return t.live().Scope.InputOf(state.Player(t.Who())) != nil }

// For returns a player's input for this tick. A client knows only its own player's, and has zeros
// for the others.
func (in *Input[T]) For(t *Tick, who PlayerID) T {
	seat := t.live().Scope.InputOf(state.Player(who))
	if seat == nil {
		var zero T
		return zero
	}
	s, row := poolOf[T](t.pools, in.part).reader, seat.Intent.Command.Row
	s.binder.Store(row)
	for i, b := range s.buttons {
		*b = Button{held: row[in.part.layout.Buttons[i]] != 0, index: i, tick: t, seat: seat}
	}
	if s.look != nil {
		before, after := seat.Looks()
		yaw, pitch := after.Since(before)
		*s.look = Look{turn: geom.Angles{Yaw: float64(float64(yaw) * degreesPerStep), Pitch: float64(float64(pitch) * degreesPerStep)}}
	}
	return s.value
}

// Report gives a client one report of a device, which happened at the given time. The function is
// handed the input as last reported, and changes what has changed. A number is clamped to its range;
// [ClientConfig.OnMistake] is told if it was far outside.
func (in *Input[T]) Report(c *Client, at time.Time, change func(*T)) {
	c.reporting.Do(host.OfReports, func() {
		s := poolOf[T](c.reports, in.part).reader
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
	for i, b := range s.buttons {
		b.flush(c, i, &held[in.part.layout.Buttons[i]])
	}
}

// A Button is a field of an input that is held or not, and whose every press reaches the rules
// once, however short it was and whatever packets are lost. A press or a release is dropped only
// if it is 3 s late, if 256 are already waiting (which [ClientConfig.OnMistake] is told), if it was made
// before a [Setup.Change] showed, or if there is no connection to carry it. Held is right even then,
// so let it end a charge.
type Button struct {
	held  bool
	flips int
	known bool // held began as the client's own record, and not as a fresh zero
	index int
	tick  *Tick
	seat  *state.Seat
}

// Set reports the button as down or up.
func (b *Button) Set(down bool) {
	if down != b.held {
		b.held = down
		b.flips++
	}
}

// Tap reports a press and its release.
func (b *Button) Tap() {
	b.Set(false)
	b.flips += 2
}

// flush gives the client what a report did to the button, whose state it has in held.
func (b *Button) flush(c *Client, index int, held *int64) {
	if !b.known && *held != 0 {
		b.flips = max(b.flips-1, 0) // the report replaced the whole input, and set it down again
	}
	for ; b.flips > 0 || b.held != (*held != 0); b.flips = max(b.flips-1, 0) {
		overflowed := c.core.Press(index, *held != 0)
		if overflowed {
			c.mistakes.droppedPress(index)
		}
		*held ^= 1
	}
	b.known = true
}

// Held reports whether the button was down at any time in this tick.
func (b Button) Held() bool { return b.held }

// Presses ranges over the presses that this tick runs. Inside the loop the press is the cause of
// what is spawned, emitted and drawn at random, so these match even if the press runs late.
func (b Button) Presses() iter.Seq[Moment] { return b.edges(false) }

// Releases is Presses for releases.
func (b Button) Releases() iter.Seq[Moment] { return b.edges(true) }

func (b Button) edges(release bool) iter.Seq[Moment] {
	return func(yield func(Moment) bool) {
		for i := b.find(0, release); i >= 0; i = b.find(i+1, release) {
			outer := b.tick.live().Scope.EnterPress(b.seat, &b.seat.Intent.Presses[i])
			more := yield(Moment{b.tick.live().Views.Moment()})
			b.tick.live().Scope.Leave(outer)
			if !more {
				return
			}
		}
	}
}

func (b Button) find(from int, release bool) int {
	for i := from; b.seat != nil && i < len(b.seat.Intent.Presses); i++ {
		if p := &b.seat.Intent.Presses[i]; p.Button == b.index && p.Release == release && b.tick.live().Scope.Runs(p) {
			return i
		}
	}
	return -1
}

const degreesPerStep = 360.0 / 65536

// A Look is the field of an input that says how far the player has turned. No turn is ever lost.
//
// Before each tick's steps the library turns the field tagged aim, in each entity that the player
// owns, by that tick's share. A frame shows the aim with every turn reported so far, so turning
// shows in the next frame at any ping. Rules may kick or set the aim, and later turns add to it.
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
