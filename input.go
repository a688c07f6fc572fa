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
// is missing the server repeats the last one for [ServerConfig.HoldInput], and then uses zeros. A
// press that runs late keeps its own view and Look, but not the other fields, so aim with a Look.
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
		s.look.flush(c)
	}
	for i, b := range s.buttons {
		b.flush(c, i, &c.core.Held[in.part.layout.Buttons[i]])
	}
}

// A Button is a field of an input that is held or not, and whose every press reaches the rules
// once, however short it was and whatever packets are lost. A press or a release is dropped only
// if it is 3 s late, if 256 are already waiting, if it was made before a [Setup.Change] showed, or if
// there is no connection to carry it. Held is right even then, so let it end a charge.
type Button struct {
	held  bool
	flips int
	known bool // held began as the client's own record, and not as a fresh zero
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

// flush gives the client what a report did to the button, whose state it has in held.
func (b *Button) flush(c *Client, index int, held *int64) {
	if !b.known && *held != 0 {
		b.flips = max(b.flips-1, 0) // the report replaced the whole input, and set it down again
	}
	for ; b.flips > 0 || b.held != (*held != 0); b.flips = max(b.flips-1, 0) {
		c.core.Press(index, *held != 0)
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
