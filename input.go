package hindcast

import (
	"iter"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/world"
)

// An Input is what each player holds and presses, as a T.
//
// Devices report at their own rates, and the reports of one tick fold into one command: a [Look]
// adds up, a [Button] keeps every press, and for any other field the last report wins. If a command
// is missing the server repeats the last one for [ServerConfig.HoldInput], and then uses zeros.
type Input[T any] struct{ part *part }

// NewInput gives a game its input. A game has at most one.
func NewInput[T any](g *Game) *Input[T] {
	p := newPart[T](g, "input", schema.Input, "")
	if g.def.Input != nil {
		g.fail("input %s: the game already has input %s; put all controls in one struct", p.layout.Name, g.def.Input.Name)
	}
	p.limit("input", p.layout.MaxBits(), command.MaxRowBits)
	g.def.Input = p.layout
	return &Input[T]{p}
}

// Of returns this tick's input of the player who owns the entity being stepped, or zeros.
func (in *Input[T]) Of(t *Tick) T { return in.For(t, t.Who()) }

// Known reports whether this side has the input that Of returns. It is false in the step of a [Shared]
// entity that another player owns, where a client should carry on with what the state last held.
func (in *Input[T]) Known(t *Tick) bool { return t.world.Presser(world.Player(t.Who())) != nil }

// For returns a player's input for this tick. A client knows only its own player's, and has zeros
// for the others.
func (in *Input[T]) For(t *Tick, who PlayerID) T {
	seat := t.world.Presser(world.Player(who))
	if seat == nil {
		var zero T
		return zero
	}
	s, row := poolOf[T](t.pools, in.part).reader, seat.Turn.Command.Row
	s.binder.Store(row)
	for i, b := range s.buttons {
		*b = Button{held: row[in.part.layout.Buttons[i]] != 0, index: i, world: t.world, seat: seat}
	}
	if s.look != nil {
		yaw, pitch := seat.Turned()
		*s.look = Look{turn: geom.Angles{Yaw: float64(float64(yaw) * degreesPerStep), Pitch: float64(float64(pitch) * degreesPerStep)}}
	}
	return s.value
}

// Report gives a client one report of a device, which happened at the given time. The function is
// handed the input as last reported, and changes what has changed.
func (in *Input[T]) Report(c *Client, at time.Time, change func(*T)) {
	c.reporting.Lock()
	defer c.reporting.Unlock()
	s := poolOf[T](c.reports, in.part).reader
	change(&s.value)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.core.Reach(at)
	s.binder.Load(c.core.Held)
	if s.look != nil {
		c.core.Turn(s.look.turn.Yaw, s.look.turn.Pitch)
		s.look.turn = geom.Angles{}
	}
	for i, b := range s.buttons {
		held := &c.core.Held[in.part.layout.Buttons[i]]
		for ; b.flips > 0 || b.held != (*held != 0); b.flips = max(b.flips-1, 0) {
			c.core.Press(i, *held != 0)
			*held ^= 1
		}
	}
}

// A Button is a field of an input that is held or not, and whose every press reaches the rules
// once, however short it was and whatever packets are lost. A press is dropped only if it is 3 s
// late, or if 256 presses and releases are already waiting.
type Button struct {
	held  bool
	flips int
	index int
	world *world.World
	seat  *world.Seat
}

// Set reports the button as down or up.
func (b *Button) Set(down bool) {
	if down != b.held {
		b.held, b.flips = down, b.flips+1
	}
}

// Tap reports a press and its release.
func (b *Button) Tap() {
	b.Set(false)
	b.flips += 2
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
			outer := b.world.EnterPress(b.seat, &b.seat.Turn.Presses[i])
			more := yield(Moment{b.world.Moment()})
			if b.world.Leave(outer); !more {
				return
			}
		}
	}
}

func (b Button) find(from int, release bool) int {
	for i := from; b.seat != nil && i < len(b.seat.Turn.Presses); i++ {
		if p := &b.seat.Turn.Presses[i]; p.Button == b.index && p.Release == release && b.world.Counts(p) {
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
	turn     geom.Angles
	cursor   geom.Vec2
	anchored bool
}

// Turn reports relative motion in degrees: yaw to the left and pitch upward.
func (l *Look) Turn(yaw, pitch float64) {
	l.turn.Yaw, l.turn.Pitch = l.turn.Yaw+yaw, l.turn.Pitch+pitch
}

// Cursor reports a grabbed cursor's unbounded position, with X to the right and Y downward. The
// first position, and the first after Release, turns nothing.
func (l *Look) Cursor(x, y, degreesPerUnit float64) {
	if l.anchored {
		l.Turn(float64((l.cursor.X-x)*degreesPerUnit), float64((l.cursor.Y-y)*degreesPerUnit))
	}
	l.cursor, l.anchored = geom.Vec2{X: x, Y: y}, true
}

// Release forgets the cursor's position. Call it on a grab, a change of focus or a resize, which may
// move the cursor without the hand.
func (l *Look) Release() { l.anchored = false }

// Delta is how far the player turned in this tick, for rules that turn something other than an aim.
func (l Look) Delta() geom.Angles { return l.turn }
