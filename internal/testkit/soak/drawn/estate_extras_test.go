package drawn

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type (
	// A Rank is what Admit gives a player.
	Rank struct{ Number uint32 }
	// A Coin is an effect on a walker.
	Coin struct{ Worth int }
	// An Order is a request. Each player numbers theirs.
	Order struct{ Number int }
	// A Tour is the header of a killcam.
	Tour struct{}
)

// sundries are the parts of an estate that come from outside its steps, all of which a re-run must have again.
type sundries struct {
	rank    *hindcast.JoinData[Rank]
	orders  *hindcast.Request[Order]
	uploads *hindcast.Transfer[Label]
	tours   *hindcast.Killcam[Tour] // or nil
	ordered map[hindcast.PlayerID]int
}

func (e *estate) declareSundries(d dice) {
	e.ordered = map[hindcast.PlayerID]int{}
	e.rank = hindcast.NewJoinData[Rank](e.game, hindcast.TicketOnly)
	e.orders = hindcast.NewRequest(e.game, func(t *hindcast.Tick, from hindcast.PlayerID, o Order) {
		e.editWalker(t, from, func(w *Walker) {
			// A kill undoes requests that their senders have heard to have run.
			e.check("orders", o.Number == w.Orders || e.killed, func() string { return fmt.Sprint("order ", o.Number, " came for ", w.Orders) })
			w.Orders = o.Number + 1
		})
	})
	e.uploads = hindcast.NewTransfer(e.game, maxText, func(t *hindcast.Tick, from hindcast.PlayerID, _ Label, data []byte) {
		e.editWalker(t, from, func(w *Walker) { w.pocket(bytes.Count(data, []byte("a"))) })
	})
	coins := hindcast.NewEffect(e.walkers, func(_ *hindcast.Tick, w *Walker, c Coin) { w.pocket(c.Worth) })
	if d.oneIn(3) {
		e.tours = hindcast.NewKillcam[Tour](e.game, pick(d, 500*ms, 2*time.Second))
	}
	e.walkers.ServerStep(func(t *hindcast.Tick, w *Walker) {
		rank, giver := e.rank.Of(t, t.Who())
		e.check("ranks", giver == hindcast.FromTicket && rank == w.Rank, func() string { return fmt.Sprint(rank, giver, " for ", w.Rank) })
		if !e.playing(t.Now()) {
			return
		}
		if t.Rand().Float64() < t.Dt() {
			coins.Announce(t, t.Self(), Coin{t.Rand().IntN(99)})
		}
		if e.tours != nil && t.Rand().Float64() < t.Dt()/5 {
			carts := slices.Sorted(maps.Keys(maps.Collect(e.carts.All(t.Borrowed()))))
			must(e.tours.Send(t, hindcast.Only(t.Who()), Tour{}, carts[:len(carts)/2]...))
		}
	})
	e.declareLookups()
}

func (w *Walker) pocket(coin int) { w.Purse = append(w.Purse[max(len(w.Purse)-40, 0):], coin) }

func (e *estate) editWalker(t *hindcast.Tick, who hindcast.PlayerID, edit func(*Walker)) {
	id, _ := e.walkers.OwnedBy(t, who)
	e.walkers.Edit(t, id, edit)
}

func (e *estate) admit(context.Context, hindcast.Applicant) (hindcast.Values, error) {
	e.admitted++ // so one who resumes is offered another rank, and must keep their first
	return e.rank.With(Rank{e.admitted}), nil
}

// declareLookups compares, on both sides, what an index and Near find with what a pass over all the carts does.
func (e *estate) declareLookups() {
	parity := func(c Cart) int { return c.Version % 2 }
	index := hindcast.NewIndex(e.carts, parity)
	e.game.Step(func(t *hindcast.Tick) {
		if t.Now()%int64(e.tickRate) != 0 {
			return
		}
		const radius = 30
		from, centre := t.Borrowed(), geom.Vec2{X: fieldSide / 2, Y: fieldSide / 2}
		var odd, near []hindcast.ID
		for id, c := range e.carts.All(from) {
			if parity(c) == 1 && e.flaw != "lookups" {
				odd = append(odd, id)
			}
			if c.Pos.Sub(centre).Len() <= radius {
				near = append(near, id)
			}
		}
		indexed := slices.Sorted(maps.Keys(maps.Collect(index.All(from, 1))))
		found := slices.Sorted(maps.Keys(maps.Collect(e.carts.Near(from, geom.Vec3{X: centre.X, Y: centre.Y}, radius))))
		slices.Sort(odd)
		slices.Sort(near)
		e.check("lookups", slices.Equal(indexed, odd) && slices.Equal(found, near), func() string {
			return fmt.Sprint("role ", t.Role(), " found ", indexed, found, " for ", odd, near)
		})
	})
}

// ask has a player send an order, or an upload.
func (e *estate) ask(client *hindcast.Client, who hindcast.PlayerID, d dice) {
	if d.oneIn(8) {
		_, _ = e.uploads.Upload(client, Label{}, []byte(text(d.Uint64(), d.IntN(maxText))))
	} else if e.orders.Send(client, Order{e.ordered[who]}) == nil {
		e.ordered[who]++
	}
	if e.flaw == "orders" {
		e.ordered[who]++
	}
}

// watchTours checks the killcams of a frame, at their first tick and their last, which must be of one map.
func (e *estate) watchTours(v *hindcast.View) {
	if e.tours == nil {
		return
	}
	for _, replay := range e.tours.All(v) {
		level := e.level.Built(must(replay.View(float64(replay.Info().End), 0)))
		if e.flaw == "tours" {
			level++
		}
		for _, tick := range []int64{replay.Info().Start, replay.Info().End} {
			past := must(replay.View(float64(tick), 0))
			for id, c := range e.carts.All(past.Borrowed()) {
				want := e.versions[c.Version]
				whole := sentAs(c.Wares, want, false) || e.carts.Owner(past, id) == v.Me() && sentAs(c.Wares, want, true)
				e.check("tours", whole && c.Level == level, func() string {
					return fmt.Sprint(v.Me(), " is shown on map ", level, " in tick ", tick, " cart ", id, c)
				})
			}
		}
	}
}
