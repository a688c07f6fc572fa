package replicate

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// shouldHave works out from nothing whether a player is sent an entity, given whether they were.
func (f *field) shouldHave(s *state.Seat, e *state.Entity, had bool) bool {
	eye, private := s, true
	for ; eye.Viewed != nil; eye = eye.Viewed {
		private = private && eye.Private
	}
	k := e.Kind
	owner := e.Owner == s.ID || private && e.Owner == eye.ID
	member := owner || slices.Contains(eye.Groups, e.Group)
	switch {
	case k.Audience == schema.Server, k.Audience == schema.Owner && !owner, k.Audience == schema.Group && !member:
		return false
	case e.Owner == s.ID || e.Owner == eye.ID:
		return true
	}
	radius := k.Radius
	if had {
		radius *= linger
	}
	near := radius == 0
	for _, id := range append([]state.ID{eye.Watch}, eye.Centres...) {
		if centre := f.World.Get(id); centre != nil {
			from, to := k.Layout.Place(centre.Row), k.Layout.Place(e.Row)
			near = near || squared(&from, &to) <= radius*radius
		}
	}
	return near && (!k.Filtered || f.Visible(e, eye))
}

func TestSeveralCentresAndSpectatorsAgreeWithASearchOfEverything(t *testing.T) {
	for seed := range uint64(3) {
		f, random := newField(t), rand.New(rand.NewPCG(seed, 0))
		place := func() int64 { return random.Int64N(80) - 40 }
		var all, posts []*state.Entity
		for who := range state.Player(4) {
			posts = append(posts, f.spawn(12, 0, place(), place()))
			f.Watch(f.join(who+1), posts[who].ID)
		}
		for range 300 {
			all = append(all, f.spawn(random.IntN(16), state.Player(random.IntN(12)), place(), place()))
			f.Regroup(all[len(all)-1], state.Group(1+random.IntN(3)))
		}
		had := map[state.Player][]state.ID{}
		for tick := range 400 {
			for _, e := range append(posts[:2:2], all[random.IntN(len(all))], all[random.IntN(20)], all[random.IntN(20)]) {
				e.Row[random.IntN(2)] += random.Int64N(5) - 2
				f.Changed(e)
			}
			s := f.World.Seats[random.IntN(4)]
			switch n := random.IntN(20); random.IntN(25) {
			case 0, 1:
				f.SetCentres(s, []state.ID{all[n].ID, all[random.IntN(20)].ID, all[random.IntN(20)].ID}[:random.IntN(4)])
			case 2:
				f.ViewAs(s, f.World.Seat(state.Player(random.IntN(int(s.ID)))), n%2 == 0)
			case 3:
				f.SetGroups(s, []state.Group{state.Group(1 + n%3)})
			case 4:
				f.Kill(all[n], f.World.Now)
				all[n] = f.spawn(random.IntN(16), 0, place(), place())
			case 5:
				f.Give(all[n], s.ID)
			}
			sent := f.tick()
			f.SetNow(f.World.Now - 1) // the filter goes by the tick
			for _, s := range f.World.Seats {
				var present []state.ID
				for _, k := range f.World.Game.Kinds {
					for _, pick := range f.interest.PickPresent(nil, k, s) {
						present = append(present, pick.ID)
					}
				}
				for _, e := range all {
					got, want := slices.Contains(sent[s.ID], e.ID), f.shouldHave(s, e, slices.Contains(had[s.ID], e.ID))
					if got != want || slices.Contains(present, e.ID) != f.shouldHave(s, e, false) {
						t.Fatalf("seed %d, tick %d: player %d is sent entity %d of kind %d: %t, want %t; or their present is wrong",
							seed, tick, s.ID, e.ID, e.Kind.Index, got, want)
					}
				}
			}
			f.SetNow(f.World.Now + 1)
			had = sent
		}
	}
}
