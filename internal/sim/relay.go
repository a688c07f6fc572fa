package sim

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/state/history"
)

// A Guesser is rules that do other than repeat a player's input, past the last that has been relayed.
type Guesser interface {
	// Guess changes a row of held input, for so many ticks after it.
	Guess(row []int64, ticks int64)
}

// others is what a client has of other players' input. Their seats are not among the world's, since the client
// knows nothing else of them.
type others struct {
	relays []input.Relay
	seats  []*state.StandIn // beside relays
	// used holds a hash of the input that each tick was predicted with.
	used history.Track
}

// seat returns the seat whose input drives a player's entities on this side, or nil.
func (s *Scope) seat(who state.Player) *state.Seat {
	if seat := s.sim.World.Seat(who); seat != nil || s.cause.flight != nil {
		return seat
	}
	for _, o := range s.others.seats {
		if o.Seat.ID == who {
			return &o.Seat
		}
	}
	return nil
}

// Relay replaces what the client has of other players' input. The relays are read until the next call.
func (p *Prediction) Relay(relays []input.Relay) {
	all := &p.Sim.Scope.others
	all.relays = relays
	all.seats = all.seats[:0]
	for _, r := range relays {
		slot := reuse.Next(&all.seats)
		if *slot == nil {
			*slot = new(state.StandIn)
		}
		(*slot).Play(state.Player(r.Who))
	}
}

// relayTick gives the other players' seats their input for a tick. It returns a hash of it, and whether none
// was guessed.
func (p *Prediction) relayTick(tick int64) (hash uint64, known bool) {
	all, layout := &p.Sim.Scope.others, p.Sim.World.Game.Input
	known = true
	for i, o := range all.seats {
		r, e := &all.relays[i], &o.Entry
		*e = input.Entry{Command: input.Command{Tick: tick, Row: reuse.Zeros(e.Row, layout.Width())}}
		switch last := r.Tape.Latest(min(tick, r.Through)); {
		case last == nil:
			layout.Neutral(e.Row)
			known = false
		case last.Tick == tick:
			copy(e.Row, last.Row)
			e.Turn, e.Presses = last.Turn, last.Presses
		default:
			last.Held(e.Row, layout)
			if guesser, ok := p.Sim.rules.(Guesser); ok {
				guesser.Guess(e.Row, tick-last.Tick)
			}
			known = false
		}
		o.Play(state.Player(r.Who))
		hash = mix(mix(hash, uint64(r.Who)), uint64(e.Turn.Yaw)<<16|uint64(e.Turn.Pitch))
		for _, v := range e.Row {
			hash = mix(hash, uint64(v))
		}
		for n := range e.Presses {
			hash = mix(hash, uint64(e.Presses[n].Number))
		}
	}
	return hash, known
}

// useRelays begins a tick of a game that relays input.
func (p *Prediction) useRelays() {
	w, used := p.Sim.World, &p.Sim.Scope.others.used
	if used.Len() == 0 {
		used.Reset(nil, 1, int(w.Horizon.Long))
	}
	hash, _ := p.relayTick(w.Now)
	used.Put(w.Now, []int64{int64(hash)})
}

// Misguessed reports whether any tick after one and up to another was predicted with other input than the
// client would use now, and whether any of that would still be a guess.
func (p *Prediction) Misguessed(after, through int64) (differs, guessed bool) {
	used := &p.Sim.Scope.others.used
	for tick := max(after, through-p.Sim.World.Horizon.Long) + 1; tick <= through && !differs; tick++ {
		hash, known := p.relayTick(tick)
		was := used.At(tick)
		differs = was != nil && uint64(was[0]) != hash
		guessed = guessed || !known
	}
	return differs, guessed
}

// Relayed reports whether the client has a player's input.
func (p *Prediction) Relayed(who state.Player) bool { return p.Sim.Scope.seat(who) != nil }

// A Chooser is rules that say which players predict an entity.
type Chooser interface {
	Predicts(e *state.Entity, s *state.Seat) bool
}

// Predicts runs the rule of an entity's kind that says whether a player is to predict it, between two ticks.
func (s *Sim) Predicts(e *state.Entity, to *state.Seat) bool {
	scope := &s.Scope
	scope.start(Cause{scope: mix(scopeFilter, uint64(to.ID)), when: scope.age(), server: true})
	defer scope.start(Cause{})
	chooser, ok := s.rules.(Chooser)
	return !ok || chooser.Predicts(e, to)
}
