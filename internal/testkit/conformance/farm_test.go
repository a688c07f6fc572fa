package conformance

import (
	"context"
	"fmt"
	"strings"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A farm has something of all that a save holds. testdata/save1.hex was made with these types, so leave them as they are.

type farmControls struct {
	Walk float64 `net:"min=-1,max=1"`
	Look hindcast.Look
	Sow  hindcast.Button
}

type farmSack struct {
	Label  string  `net:"max=12"`
	Grains []int16 `net:"max=6"`
	Weight float64 `net:"owner"`
}

type farmer struct {
	Pos   geom.Vec2
	Aim   geom.Angles `net:"aim"`
	Name  string      `net:"max=64"`
	Sacks []farmSack  `net:"max=5"`
	Sown  int
	Debt  float64 `net:"server"`
	Cart  hindcast.ID
}

// A laterFarmer has gained a field, lost one, renamed one and widened one.
type laterFarmer struct {
	Stamina int
	Name    string `net:"max=80"`
	Pos     geom.Vec2
	Aim     geom.Angles `net:"aim"`
	Sacks   []farmSack  `net:"max=9"`
	Planted int         `net:"was=Sown"`
	Cart    hindcast.ID
}

type (
	farmCart struct {
		Pos     geom.Vec2
		Heading geom.Angle `net:"facing"`
	}
	farmCrate  struct{ Pos geom.Vec2 }
	farmSeed   struct{ Pos geom.Vec2 }
	farmPlot   struct{ Crop uint8 }
	farmWind   struct{ Gusts float32 }
	farmSeason struct{ Day, Orders int }
	farmGift   struct{ Coins int }
	farmOrder  struct{ Number int }
	farmBreed  struct {
		Hen string `net:"max=8"`
	}
	farmHarvest struct {
		Who   string `net:"max=64"`
		Count int
	}
	laterSeason struct {
		Rain        float64
		Day, Orders int
	}
)

type farm struct {
	game     *hindcast.Game
	input    *hindcast.Input[farmControls]
	breeds   *hindcast.JoinData[farmBreed]
	orders   *hindcast.Request[farmOrder]
	receipts *hindcast.Message[farmOrder]
	harvests *hindcast.Outbox[farmHarvest]
	farmers  *hindcast.Kind[farmer]
	seasons  *hindcast.Singleton[farmSeason]

	// describe spells the whole world, and seats what the rules know of the players.
	describe func(hindcast.Source) string
	seats    string
	story    []string // what the hooks have heard
	ordered  []int
	stored   []hindcast.Item[farmHarvest]
	refuse   error // by the backend
}

// Orders that the rules act on.
const (
	orderEnd = -1 - iota
	orderPanic
	orderHarvest
)

func newFarm() *farm {
	g := hindcast.NewGame("farm")
	f := &farm{game: g, input: hindcast.NewInput[farmControls](g), breeds: hindcast.NewJoinData[farmBreed](g),
		receipts: hindcast.NewMessage[farmOrder](g), harvests: hindcast.NewOutbox[farmHarvest](g)}
	winds := hindcast.NewKind[farmWind](g, hindcast.NeverSent)
	f.seasons = hindcast.NewSingleton(g, farmSeason{Day: 100})
	f.farmers = hindcast.NewKind[farmer](g, hindcast.Rewound)
	carts, crates := hindcast.NewKind[farmCart](g), hindcast.NewKind[farmCrate](g, hindcast.Attachable)
	seeds, plots := hindcast.NewKind[farmSeed](g, hindcast.Projectile), hindcast.NewGrid[farmPlot](g, 100, 100)
	gifts := hindcast.NewEffect(f.farmers, func(_ *hindcast.Tick, v *farmer, gift farmGift) { v.Debt -= float64(gift.Coins) })
	f.orders = hindcast.NewRequest(g, func(t *hindcast.Tick, from hindcast.PlayerID, o farmOrder) {
		switch o.Number {
		case orderEnd:
			t.End("winter")
		case orderPanic:
			panic("hail")
		case orderHarvest:
			f.harvests.Put(t, farmHarvest{"the order", int(t.Now())})
		default:
			f.ordered = append(f.ordered, o.Number)
			f.seasons.Edit(t, func(s *farmSeason) { s.Orders++ })
			must(0, f.receipts.Send(t, hindcast.Only(from), o))
		}
	})
	tell := func(what string, who hindcast.PlayerID) { f.story = append(f.story, fmt.Sprint(what, " ", who)) }
	g.OnStart(func(t *hindcast.Tick) {
		tell("start", 0)
		winds.Spawn(t, farmWind{})
		t.ViewAs(t.AddBot("Owl"), t.AddBot("Ox", f.breeds.With(farmBreed{"silkie"})), hindcast.WithPrivate)
	})
	g.OnRestore(func(*hindcast.Tick) { tell("restore", 0) })
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		tell("join", j.Who)
		cart := carts.Spawn(t, farmCart{Pos: geom.Vec2{Y: float64(j.Who)}}, hindcast.OwnedBy(0))
		t.Attach(crates.Spawn(t, farmCrate{geom.Vec2{X: 1}}, hindcast.OwnedBy(0)), cart)
		f.farmers.Spawn(t, farmer{Name: j.Name, Cart: cart}, hindcast.OwnedBy(j.Who), hindcast.InGroup(7))
		t.SetGroups(j.Who, 7, hindcast.Group(j.Who))
		t.SeeFrom(j.Who, cart)
		f.input.Drive(t, j.Who, func(in *farmControls) { in.Walk = 0.25 })
	})
	g.OnDrop(func(_ *hindcast.Tick, l hindcast.Leave) { tell("drop "+l.Why.Reason.Label(), l.Who) })
	g.OnResume(func(_ *hindcast.Tick, j hindcast.Join) { tell("resume", j.Who) })
	g.OnLeave(func(t *hindcast.Tick, l hindcast.Leave) {
		tell("leave "+l.Why.Reason.Label(), l.Who)
		if _, v := f.farmers.OwnedBy(t, l.Who); !t.IsBot(l.Who) {
			f.harvests.Put(t, farmHarvest{v.Name, v.Sown})
		}
	})
	f.farmers.Step(func(t *hindcast.Tick, v *farmer) {
		v.Pos.X += f.input.Of(t).Walk / 3
		for range f.input.Of(t).Sow.Presses() {
			v.Sown++
			seeds.Spawn(t, farmSeed{v.Pos})
			plots.Set(t, v.Sown%100, int(t.Who())*20%100, farmPlot{uint8(v.Sown)})
		}
	})
	seeds.Step(func(t *hindcast.Tick, s *farmSeed) {
		if s.Pos.Y += float64(t.Now()%5) / 7; s.Pos.Y > 30 {
			t.Remove(t.Self())
		}
	})
	f.farmers.ServerStep(func(t *hindcast.Tick, v *farmer) {
		v.Debt += 0.1
		gifts.Announce(t, t.Self(), farmGift{int(t.Now() % 3)})
		if t.Now()%25 == 0 {
			v.Sacks = append(v.Sacks[max(len(v.Sacks)-3, 0):], farmSack{"épeautre", []int16{int16(t.Now()), -3}, v.Debt / 3})
			plots.Set(t, int(t.Now())%100, 99, farmPlot{9})
		}
	})
	carts.ServerStep(func(_ *hindcast.Tick, c *farmCart) { c.Heading += 0.37 })
	winds.Step(func(_ *hindcast.Tick, w *farmWind) { w.Gusts += 0.01 })
	g.ServerStep(func(t *hindcast.Tick) {
		f.seasons.Edit(t, func(s *farmSeason) { s.Day++ })
		f.seats = ""
		for who := range t.Players() {
			breed, giver := f.breeds.Of(t, who)
			f.seats += fmt.Sprintln(who, t.IsBot(who), t.InGroup(who, 7), t.InGroup(who, 1), t.ViewingAs(who), breed, giver)
		}
	})
	f.describe = func(s hindcast.Source) string {
		return fmt.Sprintln(f.seasons.Get(s)) + spellKind(s, winds) + spellKind(s, f.farmers) + spellFields(s, carts, crates, seeds, plots)
	}
	return f
}

func spellKind[T any](s hindcast.Source, k *hindcast.Kind[T]) string {
	var text strings.Builder
	for id, v := range k.All(s) {
		fmt.Fprintf(&text, "%d of %d on %d: %v\n", id, k.Owner(s, id), k.Parent(s, id), v)
	}
	return text.String()
}

func spellFields(s hindcast.Source, carts *hindcast.Kind[farmCart], crates *hindcast.Kind[farmCrate], seeds *hindcast.Kind[farmSeed], plots *hindcast.Grid[farmPlot]) string {
	text := spellKind(s, carts) + spellKind(s, crates) + spellKind(s, seeds)
	for cell := range 100 * 100 {
		if plot := plots.Get(s, cell%100, cell/100); plot.Crop != 0 {
			text += fmt.Sprint(cell, plot)
		}
	}
	return text + "\n"
}

func (f *farm) world(s *hindcast.Server) (text string) {
	s.Inspect(func(v *hindcast.View) { text = f.describe(v) })
	return text
}

// config has the harvests go to the farm's own books.
func (f *farm) config(store hindcast.SaveStore) hindcast.ServerConfig {
	return hindcast.ServerConfig{Saves: store, Key: hindcast.ServerKeyFrom([32]byte{1}), Deliveries: []hindcast.Delivery{
		f.harvests.To(func(_ context.Context, item hindcast.Item[farmHarvest]) error {
			if f.refuse == nil {
				f.stored = append(f.stored, item)
			}
			return f.refuse
		})}}
}
