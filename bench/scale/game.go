package main

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	tickRate    = 60
	sightMetres = 50
	// An entity is sent until it is a tenth further than where it came into sight.
	sightArea    = 1.1 * math.Pi * sightMetres * sightMetres
	metresATick  = 5.0 / tickRate
	steerTicks   = 30 // how long a wanderer keeps to one curve
	steerDegrees = 3  // the most that it turns in a tick
)

// Controls is a player's input.
type Controls struct {
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look hindcast.Look
}

// A Walker is a player or a wanderer.
type Walker struct {
	Pos  geom.Vec3   `net:"step=1/256"`
	Aim  geom.Angles `net:"aim"`
	Turn float64     `net:"step=1/1024,server"`
}

// A field is a square of rolling ground on which every entity walks and turns in every tick. Its
// size follows from the number of entities, so that each player has as many in sight.
type field struct {
	game    *hindcast.Game
	input   *hindcast.Input[Controls]
	walkers *hindcast.Kind[Walker]
	side    float64
}

func newField(c config) *field {
	g := hindcast.NewGame("scale")
	f := &field{game: g, input: hindcast.NewInput[Controls](g), side: math.Sqrt(sightArea * float64(c.entities) / float64(c.interest)),
		walkers: hindcast.NewKind[Walker](g, hindcast.Rewound, hindcast.Within(sightMetres))}
	g.OnStart(func(t *hindcast.Tick) {
		for range c.entities - c.clients {
			f.walkers.Spawn(t, f.place(t, 0))
		}
	})
	g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		// Players start away from the edge, where they would see fewer.
		f.walkers.Spawn(t, f.place(t, min(1.2*sightMetres, f.side/2)), hindcast.OwnedBy(j.Who))
	})
	f.walkers.Step(f.walk)
	return f
}

func (f *field) place(t *hindcast.Tick, margin float64) Walker {
	random := t.Rand()
	along := func() float64 { return margin + random.Float64()*(f.side-2*margin) }
	return Walker{Pos: geom.Vec3{X: along(), Y: along()}, Aim: geom.Angles{Yaw: 360 * random.Float64()}}
}

func (f *field) walk(t *hindcast.Tick, w *Walker) {
	pace := metresATick
	if t.Who() != 0 {
		pace *= f.input.Of(t).Move.X
	} else {
		f.steer(t, w)
	}
	w.Pos = w.Pos.AddScaled(w.Aim.Forward(), pace)
	w.Pos.Z = math.Abs(w.Pos.X/4 - 8*math.Round(w.Pos.X/32))
}

func (f *field) steer(t *hindcast.Tick, w *Walker) {
	if (t.Now()+int64(t.Self()))%steerTicks == 0 {
		w.Turn = steerDegrees * (2*t.Rand().Float64() - 1)
	}
	w.Aim.Yaw += w.Turn
	if min(w.Pos.X, w.Pos.Y) < 0 || max(w.Pos.X, w.Pos.Y) > f.side {
		w.Aim.Yaw = geom.Toward(geom.Vec3{X: f.side/2 - w.Pos.X, Y: f.side/2 - w.Pos.Y}).Yaw
	}
}
