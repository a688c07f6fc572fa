package format3_test

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type Controls struct {
	Move      float64 `net:"step=1/64,min=-1,max=1"`
	Look      hindcast.Look
	Fire, Dig hindcast.Button
}

type Sack struct {
	Label  string  `net:"max=8"`
	Stones []int16 `net:"max=3"`
	Worth  int     `net:"owner"`
}

type Miner struct {
	Pos   geom.Vec2
	Aim   geom.Angles `net:"aim"`
	Sacks []Sack      `net:"max=4"`
	Sum   float64
	Luck  uint32 `net:"server"`
}

type Lamp struct{ Pos geom.Vec2 }

type Ghost struct {
	Pos    geom.Vec2 `net:"step=1/64"`
	Hiding bool
}

type Spark struct {
	Pos geom.Vec2
	Age int
}

type (
	Seam  struct{ Depth int }
	Kit   struct{ Picks int }
	Stow  struct{ Stone int16 }
	Chart struct{ Scale int }
	Jolt  struct{ Force float64 }
	Clang struct{ Depth uint8 }
	Call  struct {
		Words []uint8 `net:"max=4"`
	}
)

// A quarry is the game that the samples were recorded with. Its rules are there to call everything.
type quarry struct {
	*hindcast.Game
	input  *hindcast.Input[Controls]
	miners *hindcast.Kind[Miner]
	lamps  *hindcast.Kind[Lamp]
	ghosts *hindcast.Kind[Ghost]
	sparks *hindcast.Kind[Spark]
	rock   *hindcast.Grid[uint8]
	seam   *hindcast.Setup[Seam, int]
	kits   *hindcast.JoinData[Kit]
	stows  *hindcast.Action[Stow]
	charts *hindcast.Transfer[Chart]
	jolt   *hindcast.Effect[Jolt]
	clangs *hindcast.Event[Clang]
	calls  *hindcast.Message[Call]
}

func newQuarry() *quarry {
	g := hindcast.NewGame("quarry", hindcast.Version("1"))
	q := &quarry{
		Game:   g,
		input:  hindcast.NewInput[Controls](g),
		miners: hindcast.NewKind[Miner](g, hindcast.Relayed, hindcast.Rewound),
		lamps:  hindcast.NewKind[Lamp](g, hindcast.Attachable),
		ghosts: hindcast.NewKind[Ghost](g, hindcast.Rewound),
		sparks: hindcast.NewKind[Spark](g, hindcast.Projectile),
		rock:   hindcast.NewGrid[uint8](g, 40, 8),
		seam:   hindcast.NewSetup(g, Seam{1}, func(s Seam) int { return 2 * s.Depth }),
		kits:   hindcast.NewJoinData[Kit](g),
		stows:  hindcast.NewAction[Stow](g),
		clangs: hindcast.NewEvent[Clang](g),
		calls:  hindcast.NewMessage[Call](g),
	}
	q.jolt = hindcast.NewEffect(q.miners, func(_ *hindcast.Tick, m *Miner, j Jolt) { m.Sum += j.Force })
	q.charts = hindcast.NewTransfer(g, 1<<12, func(t *hindcast.Tick, _ hindcast.PlayerID, c Chart, data []byte) {
		_ = q.calls.Send(t, hindcast.Everyone, Call{append([]uint8{uint8(c.Scale)}, data[len(data)-2:]...)}) // there is room
	})
	q.ghosts.Filter(func(_ *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, v Ghost) bool { return !v.Hiding })
	g.OnStart(func(t *hindcast.Tick) { q.ghosts.Spawn(t, Ghost{}) })
	g.OnJoin(q.join)
	q.miners.Step(q.work)
	q.ghosts.ServerStep(func(t *hindcast.Tick, v *Ghost) {
		v.Pos.Y = float64(t.Now()) / 16
		v.Hiding = t.Now()%40 >= 30
	})
	q.sparks.Step(func(t *hindcast.Tick, s *Spark) {
		s.Pos.Y += 0.3
		if s.Age++; s.Age == 12 {
			owner, _ := q.miners.OwnedBy(t, t.Who())
			q.jolt.Send(t, owner, Jolt{0.1})
			t.Remove(t.Self())
		}
	})
	g.ServerStep(q.direct)
	return q
}

func (q *quarry) join(t *hindcast.Tick, j hindcast.Join) {
	kit, _ := q.kits.Of(t, j.Who)
	at := geom.Vec2{X: float64(j.Who)}
	miner := q.miners.Spawn(t, Miner{Pos: at, Sacks: []Sack{{Label: j.Name, Worth: kit.Picks}}, Luck: t.Secret().Uint32()}, hindcast.OwnedBy(j.Who))
	t.Attach(q.lamps.Spawn(t, Lamp{Pos: at.Add(geom.Vec2{Y: 1})}), miner)
}

func (q *quarry) work(t *hindcast.Tick, m *Miner) {
	in, x := q.input.Of(t), 11*int(t.Who())
	m.Pos.X += in.Move / 7
	for press := range in.Fire.Presses() {
		seen := t.Seen(press)
		for _, other := range q.miners.All(seen) {
			m.Sum += other.Pos.X
		}
		for _, ghost := range q.ghosts.All(seen) {
			m.Sum += ghost.Pos.Y
		}
		m.Sum += float64(q.rock.Get(seen, x, 1))
		q.sparks.Spawn(t, Spark{Pos: m.Pos})
	}
	for range in.Dig.Presses() {
		depth := q.rock.Get(t, x, 1) + 1
		q.rock.Set(t, x, 1, depth)
		q.clangs.Emit(t, Clang{depth})
	}
	for s := range q.stows.All(t) {
		m.Sacks = append(m.Sacks[:min(len(m.Sacks), 3)], Sack{"é", []int16{s.Stone, -s.Stone}, t.Rand().IntN(9)})
	}
}

func (q *quarry) direct(t *hindcast.Tick) {
	switch t.Now() {
	case 30:
		t.AddBot("mole", q.kits.With(Kit{7}))
	case 100:
		q.seam.Change(t, Seam{2})
	case 130:
		t.ViewAs(2, 1, hindcast.WithPrivate)
	}
	const bot = 3
	if miner, _ := q.miners.OwnedBy(t, bot); miner == 0 {
		return
	}
	q.input.Drive(t, bot, func(in *Controls) {
		in.Move = 0.5
		in.Look.Turn(0.37, 0)
		in.Fire.Set(t.Now()%29 == 0)
	})
}
