package record

import (
	"errors"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
)

// An OpenedSave is a save in the terms of the game that will restore it.
type OpenedSave struct {
	Save
	// Changed says that the game's types are not those that it was saved with. Unmatched then has a line for
	// each type or field that only one of them has.
	Changed   bool
	Unmatched []string
}

// OpenSave reads a save by name, into a game's SaveTypes. What it returns is sound, whatever the file held.
func OpenSave(file []byte, types *schema.Game, rate clock.Rate) (*OpenedSave, error) {
	saved, was, err := readSave(file)
	if err != nil {
		return nil, err
	}
	return fitSave(saved, was, types, rate)
}

// A fitter turns a save of one game into one of another.
type fitter struct {
	*pairing
	was, is *schema.Game
}

func fitSave(saved *Save, was, is *schema.Game, rate clock.Rate) (*OpenedSave, error) {
	switch m := saved.Match; {
	case was.Name != is.Name:
		return nil, fmt.Errorf("%w: it is of the game %.40q, and this is %q", ErrForeignSave, was.Name, is.Name)
	case m != nil && m.World.Rate != rate:
		return nil, fmt.Errorf("%w: it was played at %d ticks a second, and this server runs %d", ErrForeignSave, m.World.Rate, rate)
	}
	f := fitter{newPairing("the save", was, is), was, is}
	outboxes := f.adapt("outbox", was.Messages, is.Messages)
	for i := range saved.Items {
		if item := &saved.Items[i]; !fitRow(outboxes, &item.Outbox, &item.Row) {
			return nil, fmt.Errorf("%w: it has items for the outbox %.40q, which this game lacks", ErrForeignSave, was.Messages[item.Outbox].Name)
		}
	}
	if saved.Match != nil {
		if err := f.match(saved.Match, outboxes); err != nil {
			return nil, err
		}
	}
	return &OpenedSave{*saved, !slices.Equal(was.Parts(), is.Parts()), f.unmatched}, nil
}

// fitRow converts a row and its type, and reports false if the type has gone.
func fitRow(adapters []adapter, index *int, row *[]int64) bool {
	a := &adapters[*index]
	if a.index >= 0 {
		*index, *row = a.index, a.row(nil, *row)
	}
	return a.index >= 0
}

// keepFitted keeps the elements for which fit, which may change them, is true.
func keepFitted[T any](list *[]T, fit func(*T) bool) {
	var kept []T
	for _, v := range *list {
		if fit(&v) {
			kept = append(kept, v)
		}
	}
	*list = kept
}

func (f fitter) match(m *SavedMatch, outboxes []adapter) error {
	counts := make([]int64, len(f.is.Messages))
	for i, n := range m.Counts {
		if index := outboxes[i].index; index >= 0 {
			counts[index] = n
		}
	}
	m.Counts = counts
	w := &m.World
	if err := f.kinds(w); err != nil {
		return err
	}
	effects := f.adapt("effect", effectLayouts(f.was), effectLayouts(f.is))
	keepFitted(&w.Effects, func(p *state.Pending) bool { return fitRow(effects, &p.Type, &p.Row) })
	requests := f.adapt("request", f.was.Requests, f.is.Requests)
	keepFitted(&m.Requests, func(h *sim.Happening) bool { return fitRow(requests, &h.Request, &h.Row) })
	joinData := f.adapt("join data", f.was.JoinData, f.is.JoinData)
	input := adaptLayout(f.was.Input, f.is.Input, f.fields(f.was.Input, f.is.Input))
	for i := range w.Seats {
		seat := &w.Seats[i]
		keepFitted(&seat.JoinData, func(g *state.Given) bool { return fitRow(joinData, &g.Type, &g.Row) })
		if len(seat.Held) > 0 {
			seat.Held = input.row(nil, seat.Held)
		}
	}
	if err := checkSaved(m, f.is); err != nil {
		return fmt.Errorf("%w: %w", ErrDamagedSave, err)
	}
	return nil
}

func (f fitter) kinds(w *sim.Saved) error {
	adapters := f.adapt("kind", f.was.KindLayouts(), f.is.KindLayouts())
	kinds, pages := make([]sim.SavedKind, len(f.is.Kinds)), map[int64]*schema.Page{}
	var store schema.Pages
	for i, saved := range w.Kinds {
		a := &adapters[i]
		if a.index < 0 {
			continue
		}
		was, is := f.was.Kinds[i], f.is.Kinds[a.index]
		fitted := &kinds[a.index]
		if was.Singleton != is.Singleton || was.Grid.Size != is.Grid.Size {
			return fmt.Errorf("%w: %s was another sort of thing, or a grid of another size; give the new one a new name", ErrForeignSave, is.Layout.Name)
		}
		*fitted = sim.SavedKind{Entities: saved.Entities}
		for column, source := range a.columns {
			if name := is.Layout.Columns[column].Name; source < 0 && !a.fills(name) {
				fitted.Added = append(fitted.Added, column)
			}
		}
		var row []int64
		for n := range saved.Entities {
			old := saved.Rows[n*was.Layout.Width():][:was.Layout.Width()]
			var lists []*schema.Page
			for _, column := range was.Layout.Lists {
				lists = append(lists, w.Pages[old[column]])
			}
			row = a.row(row, old)
			a.addLists(row, &store, lists)
			for _, column := range is.Layout.Lists {
				pages[row[column]] = store.Find(row[column])
			}
			if err := f.place(&saved.Entities[n], row, state.ParentIn(was.Layout, old), is, adapters); err != nil {
				return err
			}
			fitted.Rows = append(fitted.Rows, row...)
		}
	}
	w.Kinds, w.Pages = kinds, pages
	return nil
}

// fills reports whether a field comes from the stored row, though not all of its columns may.
func (a *adapter) fills(field string) bool {
	for column, source := range a.columns {
		if source >= 0 && a.to.Columns[column].Name == field {
			return true
		}
	}
	return false
}

// place mends what depends on the number of a kind: a chunk's id, and the column that names a parent.
func (f fitter) place(e *sim.SavedEntity, row []int64, parent state.Parent, k *schema.Kind, adapters []adapter) error {
	if k.IsGrid() {
		chunks, chunk := k.Grid.Chunks(), state.ChunkOf(e.ID)
		if chunk >= chunks[0]*chunks[1]*chunks[2] {
			return fmt.Errorf("%w: it has cells outside the grid %s", ErrDamagedSave, k.Layout.Name)
		}
		e.ID = state.ChunkID(k, chunk)
		k.PlaceChunk(row, chunk)
	}
	if parent == 0 {
		return nil
	}
	was := parent.Kind(f.was)
	if was == nil || adapters[was.Index].index < 0 || !k.Layout.Mount.Attachable || f.is.Kinds[adapters[was.Index].index].Layout.Dims == 0 {
		return fmt.Errorf("%w: a %s in it is attached to something, and in this game cannot be", ErrForeignSave, k.Layout.Name)
	}
	row[k.Layout.Mount.Parent] = int64(state.AsParent(f.is.Kinds[adapters[was.Index].index], parent.ID()))
	return nil
}

// checkSaved checks what the simulation takes for granted.
func checkSaved(m *SavedMatch, g *schema.Game) error {
	w := &m.World
	if w.First < 0 || w.First > state.MaxFirstTick || w.Now <= w.First || w.Now > 2*state.MaxFirstTick || w.LastID >= state.HiddenID || len(w.Effects) > sim.MaxPending {
		return errors.New("its counts are out of range")
	}
	if slices.ContainsFunc(w.Flights, func(f sim.SavedFlight) bool { return f.Shift < 0 || f.Shift > w.Now }) {
		return errors.New("a projectile's times are out of range")
	}
	viewed, err := checkSeats(m)
	if err != nil {
		return err
	}
	parents := map[state.ID]state.ID{}
	for i, saved := range w.Kinds {
		l := g.Kinds[i].Layout
		if g.Kinds[i].Singleton {
			continue // it is made anew
		}
		for n, e := range saved.Entities {
			_, twice := parents[e.ID]
			_, seated := viewed[e.Owner]
			if twice || e.ID == 0 || e.ID >= 2*state.KeyedID || e.ID > w.LastID && e.ID < state.HiddenID ||
				e.Owner != 0 && !seated || e.Origin > state.Unpredicted || e.Spawned > w.Now || e.Born > e.Spawned || e.Born < -savedMostTick {
				return fmt.Errorf("the %s with id %d makes no sense", l.Name, e.ID)
			}
			parents[e.ID] = state.ParentIn(l, saved.Rows[n*l.Width():]).ID()
		}
	}
	if len(parents)+len(g.Kinds) > state.MaxEntities+schema.MaxParts || hasCircle(parents) {
		return errors.New("it has too many entities, or some that carry each other")
	}
	return nil
}

// checkSeats returns whom each player views as.
func checkSeats(m *SavedMatch) (viewed map[state.Player]state.Player, err error) {
	viewed = map[state.Player]state.Player{}
	var last state.Player
	humans := 0
	for _, s := range m.World.Seats {
		if s.ID <= last || s.ID > m.World.LastPlayer || s.Presence > state.Bot || len(s.Groups) > state.MaxGroups || len(s.Centres) > state.MaxCentres ||
			s.Press < 0 || admit.CheckText("", s.Name, admit.MaxName) != nil || admit.CheckText("", s.Identity, admit.MaxIdentity) != nil ||
			slices.ContainsFunc(s.JoinData, func(g state.Given) bool { return g.By > state.ByServer }) {
			return nil, fmt.Errorf("the seat of player %d makes no sense", s.ID)
		}
		last = s.ID
		viewed[s.ID] = s.Viewed
		if s.Presence != state.Bot {
			humans++
		}
	}
	if humans != len(m.Guests) || len(viewed)-humans > sim.MaxBots || hasCircle(viewed) || slices.ContainsFunc(m.Guests, func(g Guest) bool { return g.Received < 0 }) {
		return nil, errors.New("its seats make no sense")
	}
	return viewed, nil
}

// hasCircle reports whether following the links from some key leads back to it.
func hasCircle[K comparable](links map[K]K) bool {
	walkOf := map[K]int{} // that reached each key first
	walk := 0
	for start := range links {
		walk++
		for at, linked := start, true; linked; at, linked = links[at] {
			if earlier := walkOf[at]; earlier == walk {
				return true
			} else if earlier != 0 {
				break
			}
			walkOf[at] = walk
		}
	}
	return false
}
