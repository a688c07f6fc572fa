package hindcast

import (
	"errors"
	"fmt"
	"math"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// AddBot adds a player who has no connection, runs [Game.OnJoin] for them, and returns their ID. Give them
// input with [Input.Drive]. A bot does not count toward [ServerConfig.MaxPlayers], and keeps no room open.
// It brings any join data given, from [JoinData.With].
//
// It returns zero on a client, once the match is over, or by a mistake: bad join data, or a 1,025th bot.
func (t *Tick) AddBot(name string, joinData ...Values) (bot PlayerID) {
	t.writable("AddBot").OnServer(func(a *sim.Authority) {
		data, err := Values{}.And(joinData...).joining(t.game, "the join data given to AddBot")
		if err != nil {
			a.Sim.Mistake(err)
			return
		}
		bot = PlayerID(a.AddBot(name, data))
	})
	return bot
}

// RemoveBot has a bot leave at once: [Game.OnLeave] runs, and the entities that it still owns are removed.
// Any other player is a mistake.
func (t *Tick) RemoveBot(bot PlayerID) {
	t.arrange("RemoveBot", bot, func(a *sim.Authority, s *state.Seat) {
		if s.Presence != state.Bot {
			a.Sim.Mistake(errors.New("hindcast: RemoveBot was refused, as its player is not a bot; use Kick"))
			return
		}
		a.RemoveBot(s, admit.Ending{Reason: admit.Left})
	})
}

// HandOver puts one player in another's place, as when a human takes over from a bot, or a bot from a human
// who leaves. They are given all the other's entities, and their groups, centres and spectators. If the
// other is a bot it then leaves, with [ReasonReplaced]. Each keeps their own PlayerID and name.
func (t *Tick) HandOver(from, to PlayerID) {
	t.arrange("HandOver", from, func(a *sim.Authority, giver *state.Seat) {
		t.arrange("HandOver", to, func(_ *sim.Authority, taker *state.Seat) {
			if giver != taker {
				a.HandOver(giver, taker)
			}
		})
	})
}

// IsBot reports whether a player was made by [Tick.AddBot]. On a client it is false.
func (t *Tick) IsBot(who PlayerID) bool { return t.presenceIs(who, state.Bot) }

// IsDropped reports whether a player has lost their connection and may yet resume. On a client it is false.
func (t *Tick) IsDropped(who PlayerID) bool { return t.presenceIs(who, state.Dropped) }

func (t *Tick) presenceIs(who PlayerID, p state.Presence) bool {
	s := t.live().World.Seat(state.Player(who))
	return s != nil && s.Presence == p
}

// A driving is the rules' hold on the input of one player who has no connection.
type driving struct {
	authority *sim.Authority
	seat      *state.Seat
	driver    *input.Driver
}

// driving returns a player's, and whether this side may drive them.
func (t *Tick) driving(call string, who PlayerID) (d driving, ok bool) {
	t.writable(call).OnServer(func(a *sim.Authority) {
		if s := a.Sim.World.Seat(state.Player(who)); s != nil {
			d = driving{a, s, a.Driver(s)}
		} else {
			a.CheckPresent(call, state.Player(who))
		}
	})
	return d, d.driver != nil
}

var (
	errDrivenPresses = fmt.Errorf("%w: Drive dropped a press, release or action, as a player may make %d a second", ErrOverload, input.MaxPerSecond)
	errDrivenTurn    = fmt.Errorf("hindcast: a turn given to Drive is %w: it is NaN or infinite", ErrOutOfRange)
	errDrivenCursor  = errors.New("hindcast: Drive ignores Look.Cursor; use Turn or Face")
)

func (d driving) hasRoom() bool {
	room := d.driver.HasRoom()
	if !room {
		d.authority.Sim.Mistake(errDrivenPresses)
	}
	return room
}

func (d driving) press(button int, release bool) {
	if d.hasRoom() {
		d.driver.Press(button, release, d.driver.Seen())
	}
}

func (d driving) look(l *Look) {
	switch sum := l.turn.Yaw + l.turn.Pitch + l.face.Yaw + l.face.Pitch; {
	case l.placed:
		d.authority.Sim.Mistake(errDrivenCursor)
	case math.IsNaN(sum) || math.IsInf(sum, 0):
		d.authority.Sim.Mistake(errDrivenTurn)
	case !l.facing && l.turn.Pitch == 0: // where the aim is makes no difference
		d.driver.Turn(l.turn.Yaw, 0, 0, false)
		return
	}
	yaw, pitch, aimed := d.authority.DrivenAim(d.seat)
	if l.facing && aimed {
		to := d.authority.DrivenDirection(d.seat, l.face)
		d.driver.Face(to.Yaw, to.Pitch, yaw, pitch)
		_, pitch, _ = d.authority.DrivenAim(d.seat)
	}
	d.driver.Turn(l.turn.Yaw, l.turn.Pitch, pitch, aimed)
}

// Drive gives input to a bot, or to a player who has dropped. The function is handed the input as last driven, and
// edits it. What it sets stays set until it is changed or the player resumes. Every step reads the result from the
// next tick on, whatever their order; or from this tick, if Drive is called before the steps, as in OnJoin, OnDrop
// or a request's handler.
//
// For a player who is connected, and on a client, it returns false without calling the function. So one
// rule can call it for every player.
func (in *Input[T]) Drive(t *Tick, who PlayerID, change func(*T)) (driven bool) {
	d, ok := t.driving("Drive", who)
	if !ok {
		return false
	}
	s := poolOf[T](t.pools, in.part).borrowControls()
	held, columns := d.driver.Held(), in.part.layout.Buttons
	s.binder.Store(held)
	for i, b := range s.buttons {
		*b = Button{held: held[columns[i]] != 0, known: true, index: i, order: &s.flipped}
	}
	if s.look != nil {
		*s.look = Look{}
	}
	outer := t.sim.Scope.EnterServer()
	change(&s.value)
	t.sim.Scope.Leave(outer)
	s.binder.Load(held)
	s.binder.Strays(func(f schema.Fault) { t.sim.Mistake(faultError(in.part.layout, f)) })
	if s.look != nil {
		d.look(s.look)
	}
	flushButtons(s.buttons, s.flipped, columns, held, d.press)
	s.busy = false
	return true
}

// drivenControls is the scratch that Drive hands out. It is not the pool's reader, since the function that
// has it may read input too.
type drivenControls[T any] struct {
	*scratch[T]
	flipped []int // the buttons in the order of their flips
	busy    bool
}

func (p *pool[T]) borrowControls() *drivenControls[T] {
	if p.driven == nil {
		p.driven = &drivenControls[T]{scratch: newScratch[T](p.layout)}
	}
	if p.driven.busy {
		panic("hindcast: Input.Drive was called from inside the function given to Input.Drive")
	}
	p.driven.busy = true
	p.driven.flipped = p.driven.flipped[:0]
	return p.driven
}

// Drive makes an action for a bot, or for a player who has dropped. It takes effect when [Input.Drive] would. It
// reports whether the action will run. A value that its fields cannot hold is a mistake.
func (a *Action[T]) Drive(t *Tick, who PlayerID, v T) (driven bool) {
	d, ok := t.driving("Drive", who)
	if !ok {
		return false
	}
	row, err := wholeRow(t.pools, a.part, &v)
	if err != nil {
		t.sim.Mistake(err)
		return false
	}
	return d.hasRoom() && d.driver.Act(a.index, row, d.driver.Seen())
}
