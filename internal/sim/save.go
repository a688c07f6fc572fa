package sim

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Saved is a match between two ticks, in memory of its own. It is a checkpoint less what only rewinds and re-runs
// need: history, the dead, the seeds and the shape of the server's memory. So it is quick to copy, and can be fitted
// to another build. Whatever else is added to [Authority.Checkpoint] belongs here too.
type Saved struct {
	Rate       clock.Rate
	First, Now int64
	Ended      bool
	EndReason  string

	LastID       state.ID
	LastPlayer   state.Player
	LastTransfer uint64

	Kinds   []SavedKind
	Flights []SavedFlight
	Effects []state.Pending
	Seats   []SavedSeat
	// Pages has the lists that rows name. Older is the last save's, whose copies are used again.
	Pages, Older map[int64]*schema.Page
}

// A SavedKind has the living entities of a kind, and their rows end to end.
type SavedKind struct {
	Entities []SavedEntity
	Rows     []int64
	// Added are the columns that the kind did not have when it was saved.
	Added []int
}

// A SavedEntity has the fields of a state.Entity.
type SavedEntity struct {
	ID, Shooter          state.ID
	Owner                state.Player
	Group                state.Group
	Origin               state.Origin
	Born, Spawned, Press int64
}

// A SavedFlight has the fields of the Flight of the entity with an id.
type SavedFlight struct {
	ID, Root             state.ID
	Shift, Fired         int64
	PastImpact, Impacted bool
}

// A SavedSeat has the fields of a state.Seat.
type SavedSeat struct {
	ID, Viewed                 state.Player
	Name, Identity, KickReason string
	Presence                   state.Presence
	Private, Kicked            bool
	JoinData                   []state.Given
	Groups                     []state.Group
	Watch                      state.ID
	Centres                    []state.ID
	// Press is the last of the player's own that was run.
	Press int64
	// Held is the input that the rules are holding for the player, or empty if they do not drive them.
	Held []int64
}

// Save copies a match into memory that earlier saves have used.
func Save(a *Authority, to *Saved) {
	s, w := a.Sim, a.Sim.World
	clear(to.Older)
	*to = Saved{Rate: w.Rate, First: w.First, Now: w.Now, Ended: a.Ended, EndReason: a.EndReason,
		LastID: a.lastID, LastPlayer: a.roster.last, LastTransfer: s.Output.Transfers.lastID,
		Kinds: to.Kinds[:0], Flights: to.Flights[:0], Effects: to.Effects[:0], Seats: to.Seats[:0], Pages: to.Older, Older: to.Pages}
	if to.Pages == nil {
		to.Pages = map[int64]*schema.Page{}
	}
	for _, k := range w.Game.Kinds {
		s.saveKind(to, reuse.Next(&to.Kinds), k)
	}
	for _, p := range s.Effects.Pending {
		slot := reuse.Next(&to.Effects)
		p.Row = append(slot.Row[:0], p.Row...)
		*slot = p
	}
	for _, seat := range w.Seats {
		saveSeat(reuse.Next(&to.Seats), seat)
	}
}

func (s *Sim) saveKind(to *Saved, saved *SavedKind, k *schema.Kind) {
	l, all := k.Layout, s.World.Of(k)
	entities, rows := slices.Grow(saved.Entities[:0], len(all)), slices.Grow(saved.Rows[:0], len(all)*l.Width())
	for _, e := range all {
		entities = append(entities, SavedEntity{e.ID, e.Shooter, e.Owner, e.Group, e.Origin, e.Born, e.Spawned, e.Press})
		rows = append(rows, e.Row...)
		for _, column := range l.Lists {
			to.copyPage(s.World.Pages.Find(e.Row[column]), l.Columns[column].List)
		}
		if f := s.FlightOf(e); f != nil {
			to.Flights = append(to.Flights, SavedFlight{e.ID, f.Root, f.Shift, f.Fired, f.pastImpact, f.impacted})
		}
	}
	*saved = SavedKind{Entities: entities, Rows: rows}
}

// copyPage is needed because a store uses a page's memory again once nothing in the world names it.
func (saved *Saved) copyPage(p *schema.Page, l *schema.List) *schema.Page {
	if p == nil {
		return nil
	}
	kept := saved.Pages[p.Handle]
	if kept == nil {
		kept = saved.Older[p.Handle]
	}
	if kept == nil {
		nested := slices.Clone(p.Nested)
		for i := range nested {
			nested[i] = saved.copyPage(nested[i], l.Nested[i%len(l.Nested)])
		}
		kept = schema.NewPage(l, p.Len(), slices.Clone(p.Values), nested)
	}
	saved.Pages[p.Handle] = kept
	return kept
}

func saveSeat(to *SavedSeat, s *state.Seat) {
	*to = SavedSeat{ID: s.ID, Name: s.Name, Identity: s.Identity, KickReason: s.KickReason, Presence: s.Presence, Private: s.Private, Kicked: s.Kicked,
		JoinData: s.JoinData, Groups: append(to.Groups[:0], s.Groups...), Watch: s.Watch, Centres: append(to.Centres[:0], s.Centres...),
		Press: s.Applied().Press, Held: to.Held[:0]}
	if s.Viewed != nil {
		to.Viewed = s.Viewed.ID
	}
	if s.Driver != nil {
		to.Held = append(to.Held, s.Driver.Held()...)
	}
}

// A Restorer is Rules that can take up a saved match.
type Restorer interface {
	// MakeSingletons does that part of Start.
	MakeSingletons()
	// Restored tells the rules that the match is back.
	Restored()
}

// Restore takes the place of Start, given a sound save in the terms of this game and settings with its First. The
// tick of the save is a cut, as nothing is known of those before it.
func Restore(a *Authority, from *Saved, out *Outside) {
	s := a.Sim
	rules, _ := s.rules.(Restorer)
	s.role = out.Role
	s.Views.rewindOff = out.RewindOff
	s.writer.SetNow(from.Now)
	s.writer.SetMapTick(from.Now)
	a.Ended, a.EndReason = from.Ended, from.EndReason
	a.lastID = from.LastID
	a.roster.last, a.roster.drivenAt = from.LastPlayer, from.Now
	s.Output.Transfers.lastID = from.LastTransfer
	restoreSeats(a, from.Seats)

	for _, k := range s.World.Game.Kinds {
		if !k.Singleton {
			s.restoreKind(from, k)
		}
	}
	s.Scope.start(Cause{scope: scopeOutside, when: s.Scope.age(), server: true})
	rules.MakeSingletons() // so that a field which the save lacks starts as the game says
	for _, k := range s.World.Game.Kinds {
		if k.Singleton {
			s.restoreSingleton(from, k)
		}
	}
	for i := range from.Effects {
		s.Effects.Add(&from.Effects[i])
	}
	s.commit()
	s.Scope.start(Cause{scope: scopeOutside, when: s.Scope.age(), server: true})
	rules.Restored()
	a.finish()
	s.Output.Clear() // nobody is there to hear it
}

func restoreSeats(a *Authority, seats []SavedSeat) {
	writer := a.Sim.writer
	for _, saved := range seats {
		seat := writer.AddSeat(saved.ID, saved.Name, saved.Identity, state.Applied{Press: saved.Press})
		writer.SetPresence(seat, saved.Presence)
		writer.SetJoinData(seat, saved.JoinData)
		writer.SetGroups(seat, saved.Groups)
		writer.Watch(seat, saved.Watch)
		writer.SetCentres(seat, saved.Centres)
		if saved.Kicked {
			writer.Kick(seat, saved.KickReason)
		}
		if saved.Presence == state.Bot {
			a.roster.bots++
		}
		if len(saved.Held) > 0 && saved.Presence != state.Connected {
			copy(a.Driver(seat).Held(), saved.Held)
		}
	}
	for _, saved := range seats {
		writer.ViewAs(a.Sim.World.Seat(saved.ID), a.Sim.World.Seat(saved.Viewed), saved.Private)
	}
}

// rowIn returns a saved row, after adding its lists to a store.
func (saved *Saved) rowIn(store *schema.Pages, k *schema.Kind, i int) []int64 {
	l := k.Layout
	given := state.Given{Row: saved.Kinds[k.Index].Rows[i*l.Width():][:l.Width()]}
	for _, column := range l.Lists {
		given.Pages = append(given.Pages, saved.Pages[given.Row[column]])
	}
	return given.RowIn(store, l)
}

func (s *Sim) restoreKind(from *Saved, k *schema.Kind) {
	flights := map[state.ID]SavedFlight{}
	for _, f := range from.Flights {
		flights[f.ID] = f
	}
	for i, saved := range from.Kinds[k.Index].Entities {
		birth := state.Birth{ID: saved.ID, Kind: k, Row: from.rowIn(s.World.Pages, k, i), Owner: saved.Owner, Group: saved.Group,
			Origin: saved.Origin, Born: saved.Born, Spawned: saved.Spawned, Press: saved.Press, Shooter: saved.Shooter}
		if k.Audience == schema.Server {
			birth.Origin = state.Unpredicted
		}
		f, flies := flights[saved.ID]
		if flies && k.Projectile {
			birth.Motion = state.CaughtUp
		}
		if e := s.writer.Add(&birth); e.Flies() {
			all := &s.flights.byIndex
			*all = append(*all, make([]*Flight, max(int(e.Index)+1-len(*all), 0))...)
			(*all)[e.Index] = &Flight{Entity: e, Flown: from.Now, Shift: f.Shift, Root: f.Root, Fired: f.Fired, pastImpact: f.PastImpact, impacted: f.Impacted}
		}
	}
}

func (s *Sim) restoreSingleton(from *Saved, k *schema.Kind) {
	made, saved := s.World.Of(k), &from.Kinds[k.Index]
	if len(made) == 0 || len(saved.Entities) == 0 {
		return
	}
	row := from.rowIn(s.World.Pages, k, 0)
	for _, column := range saved.Added {
		row[column] = made[0].Row[column]
	}
	copy(made[0].Row, row)
	s.writer.Changed(made[0])
}
