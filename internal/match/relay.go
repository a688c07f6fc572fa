package match

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/state"
)

// relayBits is about what one player's input takes of a snapshot.
const relayBits = 48

// spareRelayTicks is how many ticks before the last snapshot are relayed again to a client with an input delay,
// which may have yet to run them.
const spareRelayTicks = 4

// tapes keeps every player's input, in a game that relays it or that runs its clients' predictions again.
type tapes struct {
	world *state.World
	of    map[state.Player]*tape
}

type tape struct {
	// public is what other players may be sent, up to the last command that has come. whole is all that was run.
	public, whole input.Tape
	since         int64 // the first tick
	through       int64
	newsAt        int64 // the last tick at which public gained something that a repeat would not have guessed
}

// record follows a tick.
func (x *tapes) record(m *Match) {
	w := x.world
	for _, seat := range w.Seats {
		t := x.of[seat.ID]
		if t == nil {
			t = x.start(seat.ID)
		}
		if t.whole != nil {
			enterRun(t.whole, seat, w.Now)
		}
		if t.public != nil {
			t.publish(w, seat, m.player(seat.ID))
		}
	}
	for who := range x.of {
		if w.Seat(who) == nil {
			delete(x.of, who)
		}
	}
}

func (x *tapes) start(who state.Player) *tape {
	w := x.world
	t, ticks := &tape{since: w.Now}, w.Horizon.Short+2*w.Rate.Ticks(input.RelaySpan)
	if w.Game.Relays {
		t.public = input.NewTape(ticks)
	}
	if w.Game.Forecasts {
		t.whole = input.NewTape(ticks)
	}
	x.of[who] = t
	return t
}

func enter(t input.Tape, tick int64, c *input.Command, turn input.Look, presses []input.Press) *input.Entry {
	e := t.Put(tick)
	e.Set(c)
	e.Tick = tick
	e.Turn = turn
	input.AppendPresses(&e.Presses, presses...)
	return e
}

func enterRun(t input.Tape, seat *state.Seat, tick int64) *input.Entry {
	before, after := seat.Looks()
	return enter(t, tick, seat.Intent.Command, after.Minus(before), seat.Intent.Presses)
}

// publish enters the tick that has been run, and the commands that wait for later ones. A bot has no player.
func (t *tape) publish(w *state.World, seat *state.Seat, p *Player) {
	run := enterRun(t.public, seat, w.Now)
	run.Publish(w.Game, w.MapTick)
	run.Through = w.Now
	if p != nil && seat.Presence == state.Connected {
		look, waiting := p.buffer.Look(), p.buffer.Waiting()
		for tick := w.Now + 1; tick <= w.Now+w.Rate.Ticks(input.RelaySpan) && p.buffer.Sent(tick) != nil; tick++ {
			c, presses := p.buffer.Sent(tick), input.Runnable(waiting, tick)
			enter(t.public, tick, c, c.Look.Minus(look), presses).Publish(w.Game, w.MapTick)
			look, waiting = c.Look, waiting[len(presses):]
			run.Through = tick
		}
	}
	for tick := max(t.through+1, w.Now); tick <= run.Through; tick++ {
		e, before := t.public.Find(tick), t.public.Find(tick-1)
		if before == nil || !slices.Equal(e.Row, before.Row) || len(e.Presses) > 0 || e.Turn != (input.Look{}) {
			t.newsAt = w.Now
		}
	}
	t.through = run.Through
}

// relaysFor chooses the input that a player's snapshot carries, after its entities have been selected.
func (x *tapes) relaysFor(p *Player) []input.Relay {
	w := x.world
	p.relays = p.relays[:0]
	if !w.Game.Relays || p.settings.NoRelay {
		return nil
	}
	from := p.pacing.offered + 1
	if p.settings.InputDelay > 0 {
		from -= spareRelayTicks
	}
	from = max(from, w.Now-w.Rate.Ticks(input.RelaySpan))
	p.relays = replicate.AppendRelays(p.relays, p.table)
	reuse.Keep(&p.relays, func(r *input.Relay) bool {
		t := x.of[state.Player(r.Who)]
		if t != nil {
			*r = input.Relay{Who: r.Who, Tape: t.public, From: min(max(r.From, from, t.since), w.Now), Through: t.through}
		}
		return t != nil
	})
	return p.relays
}

// hasNews reports whether a player has yet to be sent a change in the input that is relayed to them.
func (x *tapes) hasNews(p *Player) bool {
	return slices.ContainsFunc(p.relays, func(r input.Relay) bool {
		t := x.of[state.Player(r.Who)]
		return t != nil && t.newsAt > p.pacing.offered
	})
}

// sharing says how an event of another player's, or of nobody's, stands to a player: whether their client may have
// predicted it, and whether its source is on their own timeline now.
func (x *tapes) sharing(p *Player, e *state.Event) (predictable, present bool) {
	pressed := x.world.Game.Relays && !e.Shared && e.Predicted && !e.Flown && e.Press != 0
	if !e.Shared && !pressed {
		return false, false
	}
	if e.Source != 0 && p.seat.Viewed != nil {
		return true, false // a spectator does not step Shared entities, but did until they heard that they were one
	}
	present = !pressed || slices.ContainsFunc(p.relays, func(r input.Relay) bool { return state.Player(r.Who) == e.Cause })
	switch source := x.world.Find(e.Source); {
	case source == nil:
		return true, present
	case !source.Kind.Shared:
		return !pressed, !pressed
	default:
		return true, present && (!source.Kind.Switches() || replicate.Predicted(p.table, source))
	}
}
