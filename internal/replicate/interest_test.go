package replicate

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// wanted lists what a table was given since Select. Nothing else here reads a table's insides.
func wanted(t *Table) (ids []state.ID) {
	for _, c := range t.sections {
		for i := 0; c != nil && i < len(c.slots); i++ {
			if s := &c.slots[i]; s.entity != nil && s.phase != ended {
				ids = append(ids, s.id)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// A field is a world with a kind for each audience, with and without a radius and a filter.
type field struct {
	*state.Writer
	interest *Interest
	encoder  *Encoder
	tables   map[state.Player]*Table
	lastID   state.ID
	skipped  map[state.Player]bool // who is sent no snapshot
}

// The radius makes no whole-numbered place lie exactly on an edge, where rounding would decide.
const fieldRadius = 10.5

func newField(t *testing.T) *field {
	t.Helper()
	l, err := schema.Parse(reflect.TypeFor[struct {
		Pos geom.Vec3 `net:"step=1,position"`
	}](), schema.State, schema.Special{})
	if err != nil {
		t.Fatal(err)
	}
	game := &schema.Game{Input: &schema.Layout{}}
	for i := range 16 {
		options := schema.KindOptions{Audience: schema.Audience(i / 4), Radius: float64(i%2) * fieldRadius, Priority: 1}
		game.Kinds = append(game.Kinds, &schema.Kind{Index: i, Layout: l, KindOptions: options, Filtered: i&2 != 0})
	}
	settings := state.Settings{Rate: 60}
	f := &field{Writer: state.New(game, settings, settings.ServerHorizon(), new(schema.Pages)), tables: map[state.Player]*Table{}}
	f.interest = NewInterest(f.World, f)
	f.encoder = NewEncoder(f.World, nil)
	return f
}

// Visible hides a third of the entities from each player, and another third every four ticks.
func (f *field) Visible(e *state.Entity, to *state.Seat) bool {
	return (int64(e.ID)+int64(to.ID)+f.World.Now/4)%3 != 0
}

func (f *field) join(who state.Player) *state.Seat {
	f.tables[who] = f.encoder.NewTable(f.World.Now)
	return f.AddSeat(who, "", "", state.Applied{})
}

func (f *field) spawn(kind int, owner state.Player, at ...int64) *state.Entity {
	f.lastID++
	e := f.Add(&state.Birth{ID: f.lastID, Kind: f.World.Game.Kinds[kind], Owner: owner, Row: at, Born: f.World.Now, Spawned: f.World.Now})
	f.Changed(e)
	return e
}

// tick commits the world and returns what each player is sent.
func (f *field) tick() map[state.Player][]state.ID {
	f.Commit(nil)
	f.interest.Sort()
	f.encoder.BeginTick(1)
	sent := map[state.Player][]state.ID{}
	for _, s := range f.World.Seats {
		if !f.skipped[s.ID] {
			f.interest.Select(s, f.tables[s.ID])
			sent[s.ID] = wanted(f.tables[s.ID])
		}
	}
	f.SetNow(f.World.Now + 1)
	return sent
}

func TestAnEntityComesInAtTheRadiusAndLingersATenthBeyond(t *testing.T) {
	f := newField(t)
	seat := f.join(1)
	f.spawn(0, 1)
	e := f.spawn(1, 0)
	for i, c := range []struct {
		x    int64
		sent bool
	}{{11, false}, {10, true}, {11, true}, {12, false}, {11, false}, {-10, true}} {
		e.Row[0] = c.x
		f.Changed(e)
		sent := slices.Contains(f.tick()[1], e.ID)
		heard := f.interest.Reaches(&state.Event{To: state.Audience{Reach: state.ToWitnesses, Source: e.ID}}, seat, f.tables[1])
		if sent != c.sent || heard != c.sent {
			t.Errorf("step %d, at %d: sent %t and heard %t, want %t", i, c.x, sent, heard, c.sent)
		}
	}
}

func TestWhomAnEventReaches(t *testing.T) {
	f := newField(t)
	for who := range state.Player(3) {
		f.join(who + 1)
		f.spawn(0, who+1, 100*int64(who))
	}
	f.SetGroups(f.World.Seat(3), []state.Group{7})
	removed := f.spawn(1, 0, 100)
	f.Kill(removed, f.World.Now)
	f.tick()
	for to, want := range map[state.Audience][]state.Player{
		{Reach: state.ToAll}:                           {1, 2, 3},
		{Reach: state.ToPlayer, Player: 2}:             {2},
		{Reach: state.ToGroup, Group: 7}:               {3},
		{Reach: state.ToOthers}:                        {2, 3},
		{Reach: state.ToWitnesses, Source: removed.ID}: {1, 2},
		{Reach: state.ToWitnesses, Source: 999}:        {1},
	} {
		var got []state.Player
		for _, s := range f.World.Seats {
			if f.interest.Reaches(&state.Event{To: to, Cause: 1}, s, f.tables[s.ID]) {
				got = append(got, s.ID)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("player 1's event to %+v reaches %v, want %v", to, got, want)
		}
	}
}

// shouldSend is the rule of interest, with no grid or lists. The centre may be nil.
func (f *field) shouldSend(e, centre *state.Entity, s *state.Seat, had bool) bool {
	k := e.Kind
	switch {
	case !e.Alive(), k.Audience == schema.Server:
		return false
	case e.Owner == s.ID:
		return true
	case k.Audience == schema.Owner, k.Audience == schema.Group && !slices.Contains(s.Groups, e.Group), k.Filtered && !f.Visible(e, s):
		return false
	case k.Radius == 0 || centre == nil:
		return k.Radius == 0
	}
	d := math.Hypot(math.Hypot(float64(e.Row[0]-centre.Row[0]), float64(e.Row[1]-centre.Row[1])), float64(e.Row[2]-centre.Row[2]))
	return d <= k.Radius || had && d <= 1.1*k.Radius
}

func TestInterestAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(16) {
		f, random := newField(t), rand.New(rand.NewPCG(seed, 0))
		origin := [...]int64{0, 3e7, -3e7}[seed%3]
		restless := [...]int{1, 40}[seed%2] // an entity changes in one tick of so many
		// Player 1 has one entity. Players 2 and 3 own many and watch one. Player 4 has no centre.
		centres := map[state.Player]*state.Entity{1: f.spawn(0, 1, origin, origin)}
		for who := range state.Player(4) {
			f.join(who + 1)
		}
		owner := func() state.Player { return []state.Player{0, 0, 0, 2, 3}[random.IntN(5)] }
		all := []*state.Entity{centres[1], f.spawn(0, 0, origin+15, origin), f.spawn(1, 0, origin-15, origin)}
		before := map[state.Player][]state.ID{}
		for tick := range 150 {
			for len(all) < min(8*tick, 200+tick) {
				all = append(all, f.spawn(random.IntN(16), owner(), origin+random.Int64N(50)-25, origin+random.Int64N(50)-25, random.Int64N(10)-5))
			}
			for i, e := range all {
				if !e.Alive() || i >= 3 && random.IntN(restless) > 0 {
					continue
				}
				e.Row[random.IntN(3)] += random.Int64N(3) - 1
				f.Changed(e)
				switch chance := random.IntN(60); {
				case i < 3:
				case chance == 0:
					f.Kill(e, f.World.Now)
				case chance < 3:
					f.Give(e, owner())
				case chance < 9:
					f.Regroup(e, state.Group(random.IntN(4)))
				}
			}
			all = slices.DeleteFunc(all, func(e *state.Entity) bool { return !e.Alive() })
			for i, who := range []state.Player{2, 3} {
				centres[who] = all[(tick/40+i)%3]
				f.Watch(f.World.Seat(who), centres[who].ID)
			}
			if random.IntN(restless) == 0 {
				f.SetGroups(f.World.Seats[random.IntN(4)], []state.Group{1, 2, 3}[random.IntN(4):])
			}
			// Player 3's gaps are longer than the cells remember.
			f.skipped = map[state.Player]bool{1: random.IntN(2) == 0, 2: tick%19 > 0 && seed%4 > 1, 3: tick%50 > 25}

			want := map[state.Player][]state.ID{}
			for _, s := range f.World.Seats {
				for _, e := range all {
					if f.shouldSend(e, centres[s.ID], s, slices.Contains(before[s.ID], e.ID)) {
						want[s.ID] = append(want[s.ID], e.ID)
					}
				}
			}
			for who, got := range f.tick() {
				if !slices.Equal(got, want[who]) {
					t.Fatalf("seed %d, tick %d: player %d is sent\n%v, want\n%v", seed, tick, who, got, want[who])
				}
				before[who] = got
			}
		}
	}
}

// A switchFilter shows everything or nothing, and counts the questions.
type switchFilter struct {
	open  bool
	asked int
}

func (s *switchFilter) Visible(*state.Entity, *state.Seat) bool {
	s.asked++
	return s.open
}

func TestAnEntityAtRestIsFilteredAsOftenAsItsKindAsks(t *testing.T) {
	const every = 30 // ticks
	for _, kind := range []int{2, 3} {
		f, filter := newField(t), &switchFilter{}
		f.interest = NewInterest(f.World, filter)
		f.World.Game.Kinds[kind].FilterEvery = time.Second / 2
		f.join(1)
		f.spawn(0, 1)
		e := f.spawn(kind, 0, 3)
		for range 6 {
			filter.open = !filter.open
			filter.asked = 0
			var sent []state.ID
			for range every {
				sent = f.tick()[1]
			}
			if slices.Contains(sent, e.ID) != filter.open || filter.asked > 2 {
				t.Fatalf("kind %d: sent %v after %d questions, with the filter open: %t", kind, sent, filter.asked, filter.open)
			}
		}
		filter.open = true
		e.Row[0]++
		f.Changed(e)
		if !slices.Contains(f.tick()[1], e.ID) {
			t.Errorf("kind %d: an entity that changed was not filtered at once", kind)
		}
	}
}

func (*field) AppendChildren(list []*state.Entity, _ state.ID) []*state.Entity        { return list }
func (*switchFilter) AppendChildren(list []*state.Entity, _ state.ID) []*state.Entity { return list }
