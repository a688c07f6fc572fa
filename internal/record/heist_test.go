package record_test

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// The heist has what the game of the samples lacks: fog, groups, lists, a grid, riders, bots and killcams.

type (
	Tick = hindcast.Tick
	View = hindcast.View
	ID   = hindcast.ID
)

type Pad struct {
	Move      float64 `net:"step=1/64,min=-1,max=1"`
	Look      hindcast.Look
	Fire, Dig hindcast.Button
	Whisper   int64
}

type Loot struct {
	Sort  int64
	Worth int64 `net:"owner"`
	Fake  int64 `net:"server"`
}

type Thief struct {
	Pos    geom.Vec2   `net:"step=1/64"`
	Aim    geom.Angles `net:"aim"`
	Map    int
	Masked bool
	Tag    int64
	Hits   int
	Sum    float64
	Plan   int64  `net:"group"`
	Pin    int64  `net:"owner"`
	Luck   int64  `net:"server"`
	Bag    []Loot `net:"max=8"`
}

type Van struct {
	Pos geom.Vec2 `net:"step=1/64"`
	Map int
}

// A Guard is in the fog for part of each second, and stands elsewhere then.
type Guard struct {
	Pos    geom.Vec2 `net:"step=1/64"`
	Map    int
	Hiding bool
	Tag    int64
}

type Dart struct {
	Pos geom.Vec2 `net:"step=1/64"`
	Age int
}

type Flare struct {
	Pos      geom.Vec2 `net:"step=1/64"`
	Age, How int
}

type (
	Vault  struct{ Code int64 }
	Town   struct{ Map int }
	Step   struct{ Tag int64 }
	Chime  struct{ Map int }
	Note   struct{ Tag int64 }
	Sting  struct{ Hits int }
	Stow   struct{ Sort int64 }
	Perk   struct{ Gear int }
	Caught struct{ By hindcast.PlayerID }
)

type heist struct {
	*hindcast.Game
	pad     *hindcast.Input[Pad]
	thieves *hindcast.Kind[Thief]
	vans    *hindcast.Kind[Van]
	guards  *hindcast.Kind[Guard]
	darts   *hindcast.Kind[Dart]
	flares  *hindcast.Kind[Flare]
	floor   *hindcast.Grid[uint8]
	town    *hindcast.Setup[Town, int]
	steps   *hindcast.Event[Step]
	chimes  *hindcast.Event[Chime]
	notes   *hindcast.Message[Note]
	tell    *hindcast.Request[Note]
	killcam *hindcast.Killcam[Caught]
	// salt is added to every secret, and moves the guards in the fog.
	salt int64
}

// The sorts of marker. Each is a number that is easily found in a file.
const (
	markTag = iota + 1
	markPlan
	markPin
	markLuck
	markSort
	markWorth
	markFake
	markVault
	markGuard
	markStep
	markNote
	markWhisper
)

func mark(sort int, who hindcast.PlayerID) int64 {
	return 0x1badc0de_5ec2e700 + int64(sort)<<16 + int64(who)
}

// Times at which the rules act, in ticks.
const (
	mapEvery    = 400
	caughtEvery = 150
)

// newHeist returns a game in which thief 2 is masked, and so hidden from all others, and rides in a van.
func newHeist(salt int64) *heist {
	g := &heist{Game: hindcast.NewGame("heist"), salt: salt}
	g.pad = hindcast.NewInput[Pad](g.Game)
	g.thieves = hindcast.NewKind[Thief](g.Game, hindcast.Rewound, hindcast.Attachable)
	g.vans = hindcast.NewKind[Van](g.Game, hindcast.Within(50))
	g.guards = hindcast.NewKind[Guard](g.Game)
	g.darts = hindcast.NewKind[Dart](g.Game, hindcast.Projectile)
	g.flares = hindcast.NewKind[Flare](g.Game, hindcast.Projectile)
	g.floor = hindcast.NewGrid[uint8](g.Game, 64, 64)
	g.town = hindcast.NewSetup(g.Game, Town{}, func(t Town) int { return t.Map })
	g.steps = hindcast.NewEvent[Step](g.Game)
	g.chimes = hindcast.NewEvent[Chime](g.Game)
	g.notes = hindcast.NewMessage[Note](g.Game)
	g.killcam = hindcast.NewKillcam[Caught](g.Game, 2*time.Second)
	g.tell = hindcast.NewRequest(g.Game, func(*Tick, hindcast.PlayerID, Note) {})
	g.thieves.Filter(func(_ *Tick, _ hindcast.PlayerID, _ ID, v Thief) bool { return !v.Masked })
	g.guards.Filter(func(_ *Tick, _ hindcast.PlayerID, _ ID, v Guard) bool { return !v.Hiding })
	g.addWorld()
	g.addThieves()
	g.ServerStep(g.direct)
	return g
}

func (g *heist) addWorld() {
	vaults := hindcast.NewKind[Vault](g.Game, hindcast.NeverSent)
	g.OnStart(func(t *Tick) {
		vaults.Spawn(t, Vault{mark(markVault, 0) + g.salt})
		g.vans.Spawn(t, Van{Pos: geom.Vec2{Y: 500}})
		g.guards.Spawn(t, Guard{})
		g.guards.Spawn(t, Guard{Hiding: true, Tag: mark(markGuard, 0) + g.salt})
	})
	g.vans.Step(func(t *Tick, v *Van) { v.Pos.X = float64(t.Now()%600) / 8 })
	g.guards.Step(func(t *Tick, v *Guard) {
		now := t.Now()
		v.Hiding = v.Tag != 0 || now%90 >= 60 || now%90 == 31
		v.Pos = geom.Vec2{X: float64(now%mapEvery) / 16}
		if v.Hiding {
			v.Pos.Y = float64(100 + g.salt)
		}
		if now%10 == 0 {
			g.steps.Emit(t, Step{v.Tag})
		}
	})
	g.flares.Step(func(t *Tick, f *Flare) {
		f.Pos.Y += 0.25
		if f.Age++; f.Age == 40 {
			t.Remove(t.Self())
		}
	})
}

func (g *heist) addThieves() {
	sting := hindcast.NewEffect(g.thieves, func(_ *Tick, v *Thief, s Sting) { v.Hits += s.Hits })
	perks, stow := hindcast.NewJoinData[Perk](g.Game), hindcast.NewAction[Stow](g.Game)
	g.OnJoin(func(t *Tick, j hindcast.Join) {
		secret := func(sort int) int64 {
			if j.Who == 1 {
				return mark(sort, 1)
			}
			return mark(sort, j.Who) + g.salt
		}
		t.SetGroups(j.Who, hindcast.Group(j.Who))
		id := g.thieves.Spawn(t, Thief{Map: g.town.Get(t).Map, Masked: j.Who == 2, Tag: mark(markTag, j.Who), Plan: secret(markPlan), Pin: secret(markPin),
			Luck: mark(markLuck, j.Who) + g.salt, Bag: []Loot{{mark(markSort, j.Who), secret(markWorth), mark(markFake, j.Who) + g.salt}}},
			hindcast.OwnedBy(j.Who), hindcast.InGroup(hindcast.Group(j.Who)))
		for van := range g.vans.All(t) {
			if j.Who == 2 {
				t.Attach(id, van)
				g.thieves.Edit(t, id, func(v *Thief) { v.Pos = geom.Vec2{} })
			}
		}
	})
	g.thieves.Step(func(t *Tick, v *Thief) {
		in := g.pad.Of(t)
		v.Pos.X += in.Move / 8
		for click := range in.Fire.Presses() {
			for _, other := range g.thieves.All(t.Seen(click)) {
				v.Sum += other.Pos.X
			}
			g.darts.Spawn(t, Dart{Pos: v.Pos})
			g.flares.Spawn(t, Flare{How: 1}, hindcast.NoCatchUp)
			g.flares.Spawn(t, Flare{How: 2}, hindcast.NoCatchUp, hindcast.Unpredicted)
			g.steps.Emit(t, Step{mark(markStep, t.Who())})
			v.Sum += float64(g.floor.Get(t.Seen(click), int(t.Who()), 0))
		}
		for range in.Dig.Presses() {
			g.floor.Set(t, int(t.Who()), 0, g.floor.Get(t, int(t.Who()), 0)+1)
			v.Bag = append(v.Bag[:min(len(v.Bag), 5)], Loot{Sort: t.Rand().Int64N(100)})
		}
		for s := range stow.All(t) {
			v.Sum += float64(s.Sort)
		}
	})
	g.darts.Step(func(t *Tick, d *Dart) {
		d.Pos.Y += 0.5
		if d.Age++; d.Age == 30 {
			id, _ := g.thieves.OwnedBy(t, t.Who())
			sting.Send(t, id, Sting{1})
			t.Remove(t.Self())
		}
	})
	g.thieves.ServerStep(func(t *Tick, v *Thief) {
		now := t.Now()
		if now == 200 && t.Who() == 1 {
			t.AddBot("lookout", perks.With(Perk{7}))
		}
		perk, _ := perks.Of(t, t.Who())
		v.Sum += float64(perk.Gear)
		if now%25 == 0 {
			sting.Announce(t, t.Self(), Sting{2})
		}
		g.pad.Drive(t, t.Who(), func(in *Pad) {
			in.Look.Turn(0.37, 0)
			in.Fire.Set(now%13 == 0)
			if now%100 == 0 {
				in.Move = float64(now/100%2) - 0.5
			}
		})
	})
}

// direct changes the map, and sends player 1 killcams of thief 2.
func (g *heist) direct(t *Tick) {
	now := t.Now()
	if now%mapEvery == 0 {
		next := g.town.Get(t).Map + 1
		g.town.Change(t, Town{next})
		g.thieves.Each(t, func(_ ID, v *Thief) { v.Map = next })
		g.guards.Each(t, func(_ ID, v *Guard) { v.Map = next })
		g.vans.Each(t, func(_ ID, v *Van) { v.Map = next })
	}
	g.chimes.Emit(t, Chime{g.town.Get(t).Map})
	if now%20 == 0 {
		g.steps.EmitTo(t, hindcast.Only(2), Step{mark(markNote, 2) + g.salt})
		_ = g.notes.Send(t, hindcast.Everyone, Note{mark(markNote, 0)})
	}
	if killer, _ := g.thieves.OwnedBy(t, 2); killer != 0 && now%caughtEvery == 0 {
		must(g.killcam.Send(t, hindcast.Only(1), Caught{2}, killer))
	}
}

// join adds a player, and plays until they are in, so that they are numbered in order.
func (g *heist) join(m *lab.Match, client hindcast.ClientConfig, frame func(*View)) *lab.Player {
	n := 0
	p := must(m.Join(lab.PlayerConfig{Client: client, Frame: func(p *lab.Player, v *View) {
		if frame != nil {
			frame(v)
		}
		n++
		whisper := mark(markWhisper, v.Me()) + g.salt
		if n%60 == 0 {
			_ = g.tell.Send(p.Client, Note{whisper}) // until it is connected
		}
		g.pad.Report(p.Client, p.Now(), func(in *Pad) {
			in.Move = math.Copysign(1, float64(n%200-100))
			in.Fire.Set(n%47 == 0)
			in.Dig.Set(n%71 == 0)
			in.Whisper = whisper
		})
	}}))
	m.RunUntil(10*time.Second, func() bool { return p.View() != nil && p.View().Me() != 0 })
	return p
}
