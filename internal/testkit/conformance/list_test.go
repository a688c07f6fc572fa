package conformance

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

type (
	Item struct {
		Serial int
		Sort   uint16
		Count  int `net:"min=0,max=99"`
		Wear   float64
	}
	Bag struct {
		Items []Item `net:"max=400,owner"`
		Moves int
	}
)

func items(n int) (all []Item) {
	random := rand.New(rand.NewPCG(uint64(n), 1))
	for i := range n {
		all = append(all, Item{i + 1, uint16(random.IntN(5000)), random.IntN(100), random.Float64()})
	}
	return all
}

// withBags gives each player a bag of so many items, which Fire changes.
func withBags(d *duel, n int, change func(*Bag)) *hindcast.Kind[Bag] {
	bags := hindcast.NewKind[Bag](d.game)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { bags.Spawn(t, Bag{Items: items(n)}, hindcast.OwnedBy(j.Who)) })
	bags.Step(func(t *hindcast.Tick, b *Bag) {
		for range d.input.Of(t).Fire.Presses() {
			change(b)
			b.Moves++
		}
	})
	return bags
}

func TestOneChangeInALargeBagIsPredictedAndSmall(t *testing.T) {
	for name, change := range map[string]func(*Bag){
		"one is used":    func(b *Bag) { b.Items[200].Count = (b.Items[200].Count + 1) % 100 },
		"the first goes": func(b *Bag) { b.Items = b.Items[1:] },
		"one is moved":   func(b *Bag) { b.Items = slices.Insert(slices.Clone(b.Items[1:]), 300, b.Items[0]) },
		"two swap":       func(b *Bag) { b.Items[7], b.Items[333] = b.Items[333], b.Items[7] },
	} {
		t.Run(name, func(t *testing.T) {
			d := newDuel(t)
			bags := withBags(d, 400, change)
			d.start("rtt=150ms,loss=5%")
			p, other := d.join(lab.PlayerConfig{}), d.join(lab.PlayerConfig{})
			bytesIn := func(span time.Duration) float64 {
				before := p.Client.Stats()
				d.Run(span)
				return float64(p.Client.Stats().BytesDown-before.BytesDown) / float64(p.Client.Stats().Snapshots-before.Snapshots)
			}
			idle, want, most := bytesIn(2*second), Bag{Items: items(400)}, 0.0
			for range 20 {
				d.tap(p)
				change(&want)
				want.Moves++
				d.nextFrame(p)
				if _, got := bags.OwnedBy(p.View(), p.View().Me()); !reflect.DeepEqual(got, want) {
					t.Fatalf("the frame of click %d has %d moves and another bag", want.Moves, got.Moves)
				}
				for range 8 {
					most = max(most, bytesIn(70*ms)-idle)
				}
			}
			t.Logf("%.1f bytes a snapshot", most)
			between(t, "the bytes that the change adds to a snapshot", most, 1, 40)
			d.wantCorrections(0)
			_, theirs := bags.OwnedBy(other.View(), p.View().Me())
			equal(t, "what another player has of the bag", fmt.Sprint(theirs), "{[] 20}")
		})
	}
}

type (
	Pocket struct {
		Label  string  `net:"max=12"`
		Coins  []int16 `net:"max=300"`
		Secret int     `net:"owner"`
		Seed   int     `net:"server"`
	}
	Wagon struct {
		Pos     geom.Vec2
		Pockets []Pocket `net:"max=200"`
		Total   int
	}
)

func (w *Wagon) sum() (total int) {
	for _, p := range w.Pockets {
		total += len(p.Label)
		for _, c := range p.Coins {
			total += int(c)
		}
	}
	return total
}

// rummage changes a wagon's pockets in some way, or if asked all of them.
func (w *Wagon) rummage(random *rand.Rand, all bool) {
	pocket := func() Pocket {
		p := Pocket{Label: strings.Repeat("é", random.IntN(6)), Secret: 1 + random.IntN(9), Seed: 1 + random.IntN(9)}
		for range random.IntN(40) {
			p.Coins = append(p.Coins, int16(random.IntN(2000)-1000))
		}
		return p
	}
	switch i := random.IntN(len(w.Pockets) + 1); {
	case all:
		w.Pockets = w.Pockets[:0]
		for range 100 {
			w.Pockets = append(w.Pockets, pocket())
		}
	case i == len(w.Pockets) || random.IntN(3) == 0 && len(w.Pockets) < 200:
		w.Pockets = slices.Insert(w.Pockets, i, pocket())[:min(len(w.Pockets)+1, 200)]
	case random.IntN(2) == 0:
		w.Pockets = slices.Delete(w.Pockets, i, i+1)
	case len(w.Pockets[i].Coins) < 300:
		w.Pockets[i].Coins = append(w.Pockets[i].Coins, int16(random.IntN(9)))
	}
	w.Total = w.sum()
}

func TestNestedListsLargerThanADatagramAreWholeInEveryFrame(t *testing.T) {
	for _, c := range []struct {
		link       string
		allEvery   int64 // ticks
		leastFresh int
	}{
		{"rtt=100ms", 200, 200},
		// Here the lists outrun what an entry can say, and a version comes with each shipment.
		{"rtt=150ms,jitter=30ms,loss=20%,reorder=5%,dup=3%", 200, 16},
		{"rtt=100ms,loss=5%", 1, 8},
	} {
		t.Run(fmt.Sprint(c.link, " ", c.allEvery), func(t *testing.T) {
			d := newDuel(t)
			wagons := hindcast.NewKind[Wagon](d.game, hindcast.Rewound)
			busy := true
			wagons.Step(func(t *hindcast.Tick, w *Wagon) { w.Pos.X += 0.25 })
			wagons.ServerStep(func(t *hindcast.Tick, w *Wagon) {
				if busy {
					w.rummage(t.Rand(), t.Now()%c.allEvery == 0 || len(w.Pockets) == 0)
				}
				if t.Now()%170 == 0 {
					t.Teleport(t.Self())
				}
			})
			var wagon hindcast.ID
			d.quiet = true
			d.start(c.link)
			seen := [2]map[int]bool{{}, {}}
			var players [2]*lab.Player
			for i := range players {
				players[i] = d.join(lab.PlayerConfig{FrameRate: 30, Frame: func(_ *lab.Player, v *hindcast.View) {
					w, ok := wagons.Get(v.Borrowed(), wagon)
					if w.sum() != w.Total || slices.ContainsFunc(w.Pockets, func(p Pocket) bool { return p.Seed != 0 || (p.Secret == 0) != (i == 1) }) {
						t.Fatalf("player %d has a wagon whose pockets hold %d of %d, or the wrong secrets", i, w.sum(), w.Total)
					}
					seen[i][w.Total] = ok
				}})
			}
			d.order(func(t *hindcast.Tick) { wagon = wagons.Spawn(t, Wagon{}, hindcast.OwnedBy(players[0].View().Me())) })
			d.Run(6 * second)
			players[1].Outage(2 * second)
			d.Run(6 * second)
			busy = false
			d.Run(3 * second)
			for i, p := range players {
				between(t, "the versions that a player saw", len(seen[i]), c.leastFresh, 1000)
				got, _ := wagons.Get(p.View(), wagon)
				d.Server.Inspect(func(v *hindcast.View) {
					want, _ := wagons.Get(v, wagon)
					equal(t, "the wagon in the end", fmt.Sprint(len(got.Pockets), got.sum()), fmt.Sprint(len(want.Pockets), want.Total))
				})
			}
		})
	}
}

func TestAnItemInAChestIsTakenOnce(t *testing.T) {
	type Chest struct {
		Items []Item `net:"max=4"`
	}
	d := newDuel(t)
	chests, bags := hindcast.NewKind[Chest](d.game, hindcast.Shared), hindcast.NewKind[Bag](d.game)
	var chest hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { chest = chests.Spawn(t, Chest{}) })
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { bags.Spawn(t, Bag{}, hindcast.OwnedBy(j.Who)) })
	bags.Step(func(t *hindcast.Tick, b *Bag) {
		for range d.input.Of(t).Fire.Presses() {
			var taken []Item
			chests.Edit(t, chest, func(c *Chest) { taken, c.Items = c.Items, nil })
			b.Items = append(b.Items, taken...)
		}
	})
	d.quiet = true
	d.start("rtt=100ms,jitter=20ms,loss=5%")
	players := []*lab.Player{d.join(lab.PlayerConfig{FrameRate: 30}), d.join(lab.PlayerConfig{FrameRate: 30})}
	random, won := rand.New(rand.NewPCG(1, 2)), [2]int{}
	for round := range 10 {
		for i := range 100 {
			d.order(func(t *hindcast.Tick) {
				chests.Edit(t, chest, func(c *Chest) { c.Items = append(c.Items, Item{Serial: 100*round + i + 1}) })
			})
			d.Run(time.Duration(random.IntN(150)) * ms)
			if random.IntN(20) == 0 {
				players[i%2].Outage(time.Duration(random.IntN(1500)) * ms)
			}
			for empty := false; !empty; {
				d.tap(players[0])
				d.tap(players[1])
				d.Run(100 * ms)
				d.Server.Inspect(func(v *hindcast.View) { empty = first(chests.Get(v, chest)).Items == nil })
			}
		}
		d.Run(2500 * ms)
		var serials []int
		for i, p := range players {
			_, b := bags.OwnedBy(p.View(), p.View().Me())
			won[i] += len(b.Items)
			for _, item := range b.Items {
				serials = append(serials, item.Serial)
			}
		}
		slices.Sort(serials)
		if len(serials) != 100 || len(slices.Compact(serials)) != 100 || serials[0] != 100*round+1 {
			t.Fatalf("after round %d the two screens hold %v", round, serials)
		}
		d.order(func(t *hindcast.Tick) { bags.Each(t, func(_ hindcast.ID, b *Bag) { b.Items = nil }) })
	}
	between(t, "the first player's share", won[0], 100, 900)
}

func first[T any](v T, _ bool) T { return v }

func TestWhatIsReadOfAListIsTheReadersOwn(t *testing.T) {
	d := newDuel(t)
	bags := hindcast.NewKind[Bag](d.game)
	kit, kept := items(20), [][]Item{}
	bags.Step(func(t *hindcast.Tick, b *Bag) {
		if b.Moves++; b.Moves == 1 {
			b.Items = kit
			return
		}
		kept = append(kept, first(bags.Get(t, t.Self())).Items)
		kept[len(kept)-1][1].Serial = -1
		b.Items[0].Serial = b.Moves
	})
	d.start("")
	var id hindcast.ID
	d.order(func(t *hindcast.Tick) { id = bags.Spawn(t, Bag{}) })
	d.Run(second)
	for i, list := range kept[1:] {
		equal(t, "an item that was read long ago", list[0].Serial, i+2)
	}
	equal(t, "the kit is as it was", slices.Equal(kit, items(20)), true)
	d.Server.Inspect(func(v *hindcast.View) {
		equal(t, "an item that only a reader changed", first(bags.Get(v, id)).Items[1].Serial, 2)
		equal(t, "the garbage of a borrowed read", testing.AllocsPerRun(100, func() { bags.Get(v.Borrowed(), id) }), 0)
	})
}

func TestAListThatChangesInEveryTickMakesNoGarbage(t *testing.T) {
	type Trail struct {
		Points []geom.Vec2 `net:"max=4000"`
	}
	d := newDuel(t)
	trails := hindcast.NewKind[Trail](d.game)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { trails.Spawn(t, Trail{}, hindcast.OwnedBy(j.Who)) })
	trails.Step(func(t *hindcast.Tick, v *Trail) {
		v.Points = append(v.Points, geom.Vec2{X: float64(t.Now())})
		v.Points = slices.Delete(v.Points, 0, max(len(v.Points)-30, 0))
	})
	d.start("rtt=100ms")
	d.join(lab.PlayerConfig{})
	d.Run(40 * second)
	between(t, "the allocations in a second", testing.AllocsPerRun(20, func() { d.Run(second) }), 0, 6)
	d.wantCorrections(0)
}

func TestListsAreRecordedAndRewound(t *testing.T) {
	d := newDuel(t)
	wagons := hindcast.NewKind[Wagon](d.game, hindcast.Rewound)
	var wagon hindcast.ID
	d.game.OnStart(func(t *hindcast.Tick) { wagon = wagons.Spawn(t, Wagon{}) })
	truth := map[int64]string{}
	wagons.ServerStep(func(t *hindcast.Tick, w *Wagon) {
		w.rummage(t.Rand(), t.Now() == 30)
		truth[t.Now()] = fmt.Sprint(*w)
	})
	var drawn, judged []string
	d.onFire(func(t *hindcast.Tick, _ *Body, click hindcast.Moment) {
		t.Server(func() { judged = append(judged, fmt.Sprint(wagons.Get(t.Seen(click), wagon))) })
	})
	d.start("rtt=120ms,jitter=20ms,loss=5%")
	var file bytes.Buffer
	recorder := must(d.Server.Record(&file))
	p := d.join(lab.PlayerConfig{})
	for range 30 {
		d.Run(93 * ms)
		drawn = append(drawn, fmt.Sprint(wagons.Get(p.View(), wagon)))
		d.tap(p)
	}
	d.Run(second)
	equal(t, "the server saw the lists that were drawn", slices.Equal(judged, drawn), true)
	equal(t, "the recorder's error", recorder.Stop(), nil)
	replay := must(hindcast.OpenReplay(d.game, bytes.NewReader(file.Bytes())))
	for _, tick := range []int64{300, 29, 31, 200, 121, 119} {
		got := first(wagons.Get(must(replay.View(float64(tick), 0)), wagon))
		equal(t, "a replayed wagon is right", fmt.Sprint(got) == truth[tick], true)
	}
	equal(t, "the mismatches", must(replay.Verify(t.Context())).Mismatches, 0)
}

func TestValuesMayHoldSlices(t *testing.T) {
	type (
		Squad struct {
			Name  string        `net:"max=5"`
			Units []hindcast.ID `net:"max=4"`
			Rank  int           `net:"min=1,max=9"`
		}
		Order struct {
			Squads []Squad `net:"max=3"`
			To     geom.Vec2
		}
		Picture struct {
			Pixels []byte `net:"max=40000"`
		}
	)
	d := newDuel(t)
	orders, given, pictures := hindcast.NewAction[Order](d.game), hindcast.NewEvent[Order](d.game), hindcast.NewMessage[Picture](d.game)
	d.bodies.Step(func(t *hindcast.Tick, _ *Body) {
		for o := range orders.All(t) {
			given.Emit(t, o)
			must(0, pictures.Send(t, hindcast.Everyone, Picture{bytes.Repeat([]byte{7}, 13000*len(o.Squads))}))
		}
	})
	d.start("rtt=100ms,loss=5%")
	var file bytes.Buffer
	recorder := must(d.Server.Record(&file))
	var heard []Order
	var sizes []int
	p := d.join(lab.PlayerConfig{})
	other := d.join(lab.PlayerConfig{Frame: func(_ *lab.Player, v *hindcast.View) {
		for e := range given.All(v) {
			heard = append(heard, e.Value)
		}
		for m := range pictures.All(v) {
			sizes = append(sizes, bytes.Count(m.Pixels, []byte{7}))
		}
	}})
	sent := []Order{{[]Squad{{"red", []hindcast.ID{1, 1 << 47, 3, 4}, 2}, {"", nil, 1}, {"blue", []hindcast.ID{9}, 9}}, geom.Vec2{X: 0.1}}, {}}
	for _, o := range sent {
		before := other.Client.Stats().BytesDown
		must(0, orders.Do(p.Client, p.Now(), o))
		d.Run(3 * second)
		between(t, "the bytes beside those of the pixels", other.Client.Stats().BytesDown-before-int64(13000*len(o.Squads)), 0, 8000+6000*int64(len(o.Squads)))
	}
	equal(t, "the orders that were heard", reflect.DeepEqual(heard, sent), true)
	equal(t, "the pictures", fmt.Sprint(sizes), "[39000 0]")
	equal(t, "too long a slice", errors.Is(orders.Do(p.Client, p.Now(), Order{Squads: slices.Repeat(sent[0].Squads, 2)}), hindcast.ErrTooLong), true)
	equal(t, "the recorder's error", recorder.Stop(), nil)
	equal(t, "the mismatches", must(must(hindcast.OpenReplay(d.game, bytes.NewReader(file.Bytes()))).Verify(t.Context())).Mismatches, 0)
}

func TestAMispredictedListSaysWhereItDiffers(t *testing.T) {
	d := newDuel(t)
	bags := withBags(d, 5, func(*Bag) {})
	d.start("rtt=100ms")
	p := d.join(lab.PlayerConfig{})
	d.order(func(t *hindcast.Tick) {
		bags.Each(t, func(_ hindcast.ID, b *Bag) { b.Items = slices.Delete(b.Items, 2, 3) })
	})
	d.RunUntil(second, func() bool { return p.Client.Stats().Corrections > 0 })
	equal(t, "the report", d.wrong[0].Field+": "+d.wrong[0].Predicted+"; "+d.wrong[0].Actual, "Items: 5 long, with [2].Serial 3; 4 long, with [2].Serial 4")
}

func TestAnOverfullListIsAMistake(t *testing.T) {
	d := newDuel(t)
	bags := hindcast.NewKind[Bag](d.game)
	var told error
	d.startWith(lab.Config{Server: hindcast.ServerConfig{OnMistake: func(err error) { told = err }}})
	d.order(func(t *hindcast.Tick) { bags.Spawn(t, Bag{Items: items(401)}) })
	if !errors.Is(told, hindcast.ErrTooLong) || !strings.Contains(told.Error(), "Bag.Items") || !strings.Contains(told.Error(), "400") {
		t.Errorf("the mistake is %v", told)
	}
}

type tree struct {
	Branches []tree `net:"max=2"`
}

func TestWhatAKindMayHold(t *testing.T) {
	type rows []int
	for want, declare := range map[string]func(*hindcast.Game){
		"": func(g *hindcast.Game) {
			hindcast.NewKind[struct{ On [400]bool }](g)
			hindcast.NewEvent[struct{ Hit [21]hindcast.ID }](g)
			hindcast.NewMessage[struct{ Data [40000]byte }](g)
			hindcast.NewKind[struct{ Path [2000]float64 }](g, hindcast.NeverSent)
			hindcast.NewKind[struct {
				Path [2000]float64 `net:"server"`
			}](g)
		},
		"needs its greatest length": func(g *hindcast.Game) { hindcast.NewKind[struct{ A []int }](g) },
		"in another in a struct": func(g *hindcast.Game) {
			hindcast.NewKind[struct {
				A []rows `net:"max=3"`
			}](g)
		},
		"only 4 deep":          func(g *hindcast.Game) { hindcast.NewKind[tree](g) },
		"send it as an action": func(g *hindcast.Game) { hindcast.NewInput[tree](g) },
		"lower their max": func(g *hindcast.Game) {
			hindcast.NewKind[struct {
				A []Pocket `net:"max=100000"`
			}](g)
		},
		"must include zero": func(g *hindcast.Game) {
			hindcast.NewGrid[struct {
				A int `net:"min=1"`
			}](g, 4, 4)
		},
		"must have a cell": func(g *hindcast.Game) { hindcast.NewGrid[int](g, -4, 4) },
		"both ways from zero": func(g *hindcast.Game) {
			hindcast.NewKind[struct {
				Pos geom.Vec2 `net:"min=0,max=100"`
			}](g, hindcast.Attachable)
		},
	} {
		g := hindcast.NewGame("sizes")
		declare(g)
		if _, err := lab.New(g, lab.Config{}); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

func BenchmarkAListCostsWhatItHolds(b *testing.B) {
	type small struct {
		Items []Item `net:"max=4"`
	}
	type large struct {
		Items []Item `net:"max=4000"`
	}
	b.Run("max=4", func(b *testing.B) {
		benchmarkLists(b, small{items(3)}, func(v *small) { v.Items[0].Serial++ })
	})
	b.Run("max=4000", func(b *testing.B) {
		benchmarkLists(b, large{items(3)}, func(v *large) { v.Items[0].Serial++ })
	})
}

func benchmarkLists[T any](b *testing.B, v T, change func(*T)) {
	before := liveBytes()
	d := newDuel(b)
	kind := hindcast.NewKind[T](d.game)
	d.game.OnStart(func(t *hindcast.Tick) {
		for range 1000 {
			kind.Spawn(t, v)
		}
	})
	kind.Step(func(t *hindcast.Tick, v *T) {
		if (t.Now()+int64(t.Self()))%10 == 0 {
			change(v)
		}
	})
	d.start("rtt=50ms")
	d.join(lab.PlayerConfig{FrameRate: 60})
	for b.Loop() {
		d.Run(tick)
	}
	b.ReportMetric(float64(liveBytes()-before), "heap-B")
	d.Run(tick)
}
