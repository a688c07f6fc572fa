package match

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// entitiesPerStep is how many entities, copied for a prediction to read, count as one of its steps.
const entitiesPerStep = 64

// A shadow is a client's simulation on the server. It is given what one player's was, from the server's own history.
// It is a sim.Samples.
type shadow struct {
	match    *Match
	tapes    *tapes
	sim      *sim.Prediction // made when first needed
	rewinder *view.Rewinder

	// The prediction being run.
	player *Player
	seat   *state.Seat
	basis  int64
	heard  int64 // the snapshot whose relayed input it has

	screen  view.Screen
	picks   []view.Pick
	relays  []input.Relay
	presses []input.Press
	command input.Command
	row     []int64
}

// predict runs a player's prediction from a snapshot, and fills in the paths of their targets.
func (s *shadow) predict(f *forecast, p *Player) {
	w := s.match.World
	if s.sim == nil {
		config := sim.Config{Game: w.Game, Settings: w.Settings, Bind: s.match.config.Sim.Bind, Pages: w.Pages}
		config.Settings.Secret = [32]byte{} // as a client has it
		s.sim = sim.NewPrediction(config, sim.Start{Player: p.ID, Tick: f.basis}, s)
		s.rewinder = view.NewRewinder(w, s)
	}
	s.player, s.seat = p, w.Seat(p.ID)
	s.basis, s.heard = f.basis, f.heard
	s.sim.Restart(sim.Start{Player: p.ID, Tick: f.basis, Applied: s.seat.AppliedAt(f.basis)}, w.MapTick)
	s.sim.UseDrawings(&p.forecasts.drawings)
	s.install()
	s.run(f.through)
	s.sim.EachTarget(func(e *state.Entity) {
		to := reuse.Next(&f.paths)
		*to = path{view.Target{ID: e.ID, Kind: e.Kind, Owner: e.Owner, Audience: e.AudienceOf(s.sim.Me)}, e.Born, e.Died, to.rows}
		to.rows.Reset(nil, len(e.Row), int(w.Horizon.Short)+1)
		for i := range e.Track.Len() {
			to.rows.Put(e.Track.Sample(i).Tick, e.Track.Sample(i).Row)
		}
	})
	slices.SortFunc(f.paths, func(a, b path) int { return cmp.Compare(a.ID, b.ID) })
}

// held returns what the client had of a kind when the snapshot had come, until the next call.
func (s *shadow) held(k *schema.Kind) []view.Pick {
	screen := view.Screen{Seat: s.seat, At: input.ViewTime{Own: clock.At(s.basis) - 1, Render: clock.At(s.basis), Newest: s.basis}}
	s.picks, _ = s.player.table.Pick(s.picks[:0], k, &screen)
	s.player.forecasts.spent += int64(len(s.picks) / entitiesPerStep)
	return s.picks
}

// rowOf returns a pick's row after a tick, as far as the client is sent it, until the next call.
func (s *shadow) rowOf(pick *view.Pick, tick int64) []int64 {
	s.row = append(s.row[:0], s.match.World.Find(pick.ID).Track.Nearest(tick)...)
	view.MaskOwn(s.row, pick.Kind.Layout, pick.Audience)
	return s.row
}

func (s *shadow) known(pick *view.Pick) bool {
	e := s.match.World.Find(pick.ID)
	return e != nil && e.Kind == pick.Kind && e.Track.Len() > 0
}

// install gives the simulation the entities that the client predicted, and the input that was relayed with them.
func (s *shadow) install() {
	s.relays = s.relays[:0]
	for _, k := range s.match.World.Game.Kinds {
		if !k.Shared && len(s.match.World.Owned(k)) == 0 {
			continue
		}
		picks := s.held(k)
		for i := range picks {
			if pick := &picks[i]; pick.Source == view.FromOwn && s.known(pick) {
				s.sim.Install(&pick.Arrival, s.rowOf(pick, s.basis))
				s.relay(pick)
			}
		}
	}
	s.sim.Relay(s.relays)
}

func (s *shadow) relay(pick *view.Pick) {
	who, t := uint32(pick.Owner), s.tapes.of[pick.Owner]
	if !pick.Kind.Relayed || t == nil || pick.Owner == s.player.ID || s.player.settings.NoRelay ||
		slices.ContainsFunc(s.relays, func(r input.Relay) bool { return r.Who == who }) {
		return
	}
	if e := t.public.Find(s.heard); e != nil {
		s.relays = append(s.relays, input.Relay{Who: who, Tape: t.public, Through: e.Through})
	}
}

// run predicts with the player's input as they made it, which is not as the server ran it if some came late.
func (s *shadow) run(through int64) {
	own := s.tapes.of[s.player.ID].whole
	s.presses = s.presses[:0]
	for tick := s.basis + 1; tick < s.match.World.Now; tick++ {
		if e := own.Find(tick); e != nil {
			s.presses = append(s.presses, e.Presses...)
		}
	}
	s.presses = append(s.presses, s.seat.Intent.Presses...)
	waiting := s.presses
	for tick := s.basis + 1; tick <= through; tick++ {
		c := s.player.buffer.Sent(tick)
		if e := own.Find(tick); c == nil && e != nil {
			c = &e.Command
		}
		s.command.Set(cmp.Or(c, s.seat.Intent.Command))
		presses := input.Runnable(waiting, tick)
		waiting = waiting[len(presses):]
		s.sim.Run(input.Intent{Command: &s.command, Presses: presses}, false)
		s.sim.Sim.Output.Clear()
		s.match.Counters.ForecastSteps++
	}
}

// Newest implements sim.Samples.
func (s *shadow) Newest(k *schema.Kind, visit func(*view.Arrival, []int64)) {
	picks := s.held(k)
	for i := range picks {
		pick := &picks[i]
		if pick.Source != view.FromSamples || !s.known(pick) {
			continue
		}
		tick := max(pick.At, pick.After)
		row, track := s.rowOf(pick, tick), &s.match.World.Find(pick.ID).Track
		if !k.Singleton && k.Layout.Differs(track.Nearest(tick-1), row, pick.Audience) >= 0 {
			k.Layout.DropTwins(row) // a client is not sent those of what is on the move
		}
		visit(&pick.Arrival, row)
	}
}

// Has implements sim.Samples.
func (s *shadow) Has(id state.ID) bool {
	k := s.KindOf(id)
	return k != nil && slices.ContainsFunc(s.held(k), func(pick view.Pick) bool { return pick.ID == id })
}

// KindOf implements sim.Samples.
func (s *shadow) KindOf(id state.ID) *schema.Kind {
	if e := s.match.World.Find(id); e != nil {
		return e.Kind
	}
	return nil
}

// Seen implements view.Past, for the entities that the client did not predict.
func (s *shadow) Seen(to *view.Picture, k *schema.Kind, screen *view.Screen) bool {
	s.screen = *screen
	s.screen.Seat = s.seat
	return s.rewinder.Seen(to, k, &s.screen)
}

// Everything implements view.Past.
func (s *shadow) Everything(to *view.Picture, k *schema.Kind) { s.rewinder.Everything(to, k) }

// Pick implements view.Picker.
func (s *shadow) Pick(picks []view.Pick, k *schema.Kind, screen *view.Screen) (all []view.Pick, exact bool) {
	picks, exact = s.player.table.Pick(picks, k, screen)
	return slices.DeleteFunc(picks, func(pick view.Pick) bool { return pick.Source == view.FromOwn }), exact
}
