package replicate

import (
	"cmp"
	"slices"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// audienceFrom is the number of players from which it is quicker to look up who is near an event than to ask each.
const audienceFrom = 32

// onlookers are the players sorted by where they see from, in the squares of one kind.
type onlookers struct {
	tick   int64
	posts  []post
	always []state.Player // those who may see an entity from anywhere: spectators and riders
}

type post struct {
	square key
	who    state.Player
}

func bySquare(a post, b key) int {
	return cmp.Or(cmp.Compare(a.square.x, b.x), cmp.Compare(a.square.y, b.y))
}

// MayReach appends in order the players whom an event may reach. It reports false if that could be anyone.
func (x *Interest) MayReach(players []state.Player, e *state.Event) ([]state.Player, bool) {
	if e.To.Reach != state.ToWitnesses || len(x.world.Seats) < audienceFrom {
		return players, false
	}
	source := x.world.Find(e.To.Source)
	if source == nil || source.Kind.Radius == 0 {
		return players, false
	}
	o, at := x.onlookersOf(source.Kind), x.world.Place(source)
	players = append(append(players, o.always...), e.Cause, source.Owner)
	middle := x.squareOf(source.Kind, &at)
	for i := range int32(9) {
		square := middle.around(i)
		n, _ := slices.BinarySearchFunc(o.posts, square, bySquare)
		for ; n < len(o.posts) && o.posts[n].square == square; n++ {
			players = append(players, o.posts[n].who)
		}
	}
	slices.Sort(players)
	return slices.Compact(players), true
}

func (x *Interest) onlookersOf(k *schema.Kind) *onlookers {
	if x.onlookers == nil {
		x.onlookers = make([]onlookers, len(x.world.Game.Kinds))
	}
	o := &x.onlookers[k.Index]
	if o.tick == x.world.Now {
		return o
	}
	*o = onlookers{x.world.Now, o.posts[:0], o.always[:0]}
	for _, s := range x.world.Seats {
		if s.Viewed != nil || len(x.riders.vehicles[s.ID]) > 0 {
			o.always = append(o.always, s.ID)
		}
		x.foci = x.appendFoci(x.foci[:0], s)
		for i := range x.foci {
			o.posts = append(o.posts, post{x.squareOf(k, &x.foci[i]), s.ID})
		}
	}
	slices.SortFunc(o.posts, func(a, b post) int { return bySquare(a, b.square) })
	return o
}
