// Package yard is a small game that uses every feature of the library, for the soak and the fuzzers.
// Players walk among drones, shoot, drop mines and throw rockets that shove them.
package yard

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Speed is how far a player walks in a tick.
const Speed = 0.125

const (
	side   = 12 // players stay within this of the centre
	drones = 10
)

// Input is what a player holds and presses.
type Input struct {
	Move              geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look              hindcast.Look
	Fire, Drop, Throw hindcast.Button
	Slot              int `net:"min=1,max=5,keep"`
}

// Body is a player.
type Body struct {
	Pos    geom.Vec2
	Shove  geom.Vec2   `net:"owner"`
	Aim    geom.Angles `net:"aim"`
	Name   string      `net:"max=12"`
	Shots  int
	Roll   uint8 `net:"group"`
	Secret int   `net:"server"`
}

// Drone is a target that the server flies, and sends only to those near it.
type Drone struct {
	Pos, Vel geom.Vec2
	Turn     geom.Quat
	Life     int
}

// Mine is a predicted spawn.
type Mine struct {
	Pos  geom.Vec2
	Life int
}

// Rocket is a projectile that shoves its shooter when it bursts.
type Rocket struct {
	Pos, Vel geom.Vec2
	Shooter  hindcast.ID
	Life     int
}

// Ball is predicted by everyone.
type Ball struct{ Pos, Vel geom.Vec2 }

// Shot is a predicted event.
type Shot struct {
	Name   string `net:"max=12"`
	Number int
}

// Blast is both a rocket's event and its effect.
type Blast struct{ At geom.Vec2 }

// Chime is the server's reliable event, and the singleton that counts it.
type Chime struct{ Number int }

// Line is a request, and the message that echoes it to its sender.
type Line struct {
	Number int
	Text   string `net:"max=400"`
}

// Map is the setup.
type Map struct {
	Wind float64 `net:"step=1/64,min=-1,max=1"`
}

// A Watcher is told what the server's rules do.
type Watcher interface {
	// Walked is told of each step of a body.
	Walked(t *hindcast.Tick, in Input, before, after Body)
	// Pressed is told of each press that is run, with the screen at the time.
	Pressed(b Body, button Button, seen *hindcast.View)
	// Touched is told when the rules change a player's body in a way that they cannot predict.
	Touched(t *hindcast.Tick, name string)
	// Burst is told when a player's rocket bursts.
	Burst(name string)
	// Heard is told of each request.
	Heard(name string, line Line)
}

// Button names a button of the Input.
type Button int

// The buttons.
const (
	Fire Button = iota
	Drop
	Throw
	Buttons // how many there are
)

// A Flaw breaks one of the library's promises, to show that a check notices. Games that differ only
// in their flaws admit each other's clients.
type Flaw int

// The flaws.
const (
	Sound        Flaw = iota
	StuckAim          // the rules undo every turn
	ClientDrifts      // clients add a little to each step
	Unrewound         // shots meet the world as it is now
	DoublePress       // each shot runs twice
	Sprint            // bodies move ten times too fast
	Unrepeatable      // drones start from the wall clock
)

// A Game is the definition and its handles.
type Game struct {
	*hindcast.Game
	Input   *hindcast.Input[Input]
	Bodies  *hindcast.Kind[Body]
	Drones  *hindcast.Kind[Drone]
	Mines   *hindcast.Kind[Mine]
	Rockets *hindcast.Kind[Rocket]
	Balls   *hindcast.Kind[Ball]
	Shots   *hindcast.Event[Shot]
	Blasts  *hindcast.Event[Blast]
	Chimes  *hindcast.Event[Chime]
	Say     *hindcast.Request[Line]
	Echo    *hindcast.Message[Line]
	Count   *hindcast.Singleton[Chime]
	Map     *hindcast.Setup[Map, geom.Vec2]

	shove   *hindcast.Effect[Blast]
	watcher Watcher
	flaw    Flaw
}

// New defines the game. The watcher may be nil.
func New(watcher Watcher, flaw Flaw) *Game {
	def := hindcast.NewGame("yard")
	g := &Game{Game: def, watcher: watcher, flaw: flaw,
		Input:   hindcast.NewInput[Input](def),
		Bodies:  hindcast.NewKind[Body](def, hindcast.Rewound),
		Drones:  hindcast.NewKind[Drone](def, hindcast.Rewound, hindcast.Within(side)),
		Mines:   hindcast.NewKind[Mine](def, hindcast.GroupOnly),
		Rockets: hindcast.NewKind[Rocket](def, hindcast.Projectile),
		Balls:   hindcast.NewKind[Ball](def, hindcast.Shared),
		Shots:   hindcast.NewEvent[Shot](def),
		Blasts:  hindcast.NewEvent[Blast](def),
		Chimes:  hindcast.NewEvent[Chime](def, hindcast.Reliable),
		Echo:    hindcast.NewMessage[Line](def),
		Count:   hindcast.NewSingleton(def, Chime{}),
		Map:     hindcast.NewSetup(def, Map{Wind: 0.25}, func(m Map) geom.Vec2 { return geom.Vec2{X: m.Wind} }),
	}
	g.Say = hindcast.NewRequest(def, g.hear)
	g.shove = hindcast.NewEffect(g.Bodies, func(_ *hindcast.Tick, b *Body, v Blast) {
		away := b.Pos.Sub(v.At)
		b.Shove = geom.Vec2{X: geom.Clamp(away.X, -Speed, Speed), Y: geom.Clamp(away.Y, -Speed, Speed)}
	})
	def.OnStart(func(t *hindcast.Tick) { g.Balls.Spawn(t, Ball{Vel: geom.Vec2{X: 0.25, Y: 0.125}}) })
	def.OnJoin(g.join)
	g.Bodies.Step(g.walk)
	g.Bodies.Step(g.press)
	g.Drones.ServerStep(g.fly)
	g.Mines.Step(func(t *hindcast.Tick, m *Mine) {
		m.Life--
		if m.Life <= 0 {
			t.Remove(t.Self())
		}
	})
	g.Balls.Step(func(_ *hindcast.Tick, b *Ball) { b.Pos = wrap(b.Pos.Add(b.Vel)) })
	g.Rockets.Step(g.burn)
	def.ServerStep(g.direct)
	return g
}

func wrap(p geom.Vec2) geom.Vec2 {
	if max(p.X, -p.X, p.Y, -p.Y) > side {
		return p.Scale(-0.5)
	}
	return p
}

func team(who hindcast.PlayerID) hindcast.Group { return hindcast.Group(1 + who%2) }

func (g *Game) watched(t *hindcast.Tick) bool {
	return g.watcher != nil && t.Role() != hindcast.RoleClient
}

func (g *Game) join(t *hindcast.Tick, j hindcast.Join) {
	t.SetGroups(j.Who, team(j.Who))
	g.Bodies.Spawn(t, Body{Name: j.Name, Secret: t.Secret().IntN(99)}, hindcast.OwnedBy(j.Who), hindcast.InGroup(team(j.Who)))
}

func (g *Game) hear(t *hindcast.Tick, from hindcast.PlayerID, line Line) {
	if _, b := g.Bodies.OwnedBy(t, from); g.watched(t) {
		g.watcher.Heard(b.Name, line)
	}
	_ = g.Echo.Send(t, hindcast.Only(from), line) // it fitted in a request, so it fits
}

func (g *Game) walk(t *hindcast.Tick, b *Body) {
	in := g.Input.Of(t)
	before := *b
	speed := Speed
	switch {
	case g.flaw == Sprint:
		speed *= 10
	case g.flaw == StuckAim:
		b.Aim = geom.Angles{}
	case g.flaw == ClientDrifts && t.Role() == hindcast.RoleClient:
		b.Pos.X += 0.01
	}
	to := b.Pos.AddScaled(in.Move, speed).Add(b.Shove)
	b.Pos = geom.Vec2{X: geom.Clamp(to.X, -side, side), Y: geom.Clamp(to.Y, -side, side)}
	b.Shove = b.Shove.Scale(0.25)
	if g.watched(t) {
		g.watcher.Walked(t, in, before, *b)
	}
}

func (g *Game) press(t *hindcast.Tick, b *Body) {
	in := g.Input.Of(t)
	for button, state := range [Buttons]hindcast.Button{in.Fire, in.Drop, in.Throw} {
		for click := range state.Presses() {
			seen := t.Seen(click)
			if g.flaw == Unrewound {
				seen = t.Past(0)
			}
			g.act(t, b, Button(button), seen)
			if g.flaw == DoublePress {
				g.act(t, b, Button(button), seen)
			}
		}
	}
	if in.Slot == 5 { // a beam, which has a view at each tick
		t.Seen(t.Moment())
	}
}

func (g *Game) act(t *hindcast.Tick, b *Body, button Button, seen *hindcast.View) {
	if g.watched(t) {
		g.watcher.Pressed(*b, button, seen)
	}
	switch button {
	case Fire:
		b.Shots++
		b.Roll = uint8(t.Rand().IntN(256))
		g.Shots.Emit(t, Shot{b.Name, b.Shots})
		for id := range g.Drones.All(seen) {
			g.Drones.Edit(t, id, func(d *Drone) { d.Life /= 2 })
			break
		}
	case Drop:
		g.Mines.Spawn(t, Mine{b.Pos, int(t.Ticks(time.Second / 2))}, hindcast.InGroup(team(t.Who())))
	default:
		sin, cos := geom.SinCos(b.Aim.Yaw)
		g.Rockets.Spawn(t, Rocket{b.Pos, geom.Vec2{X: cos, Y: sin}.Scale(0.25), t.Self(), int(t.Ticks(400 * time.Millisecond))})
	}
}

func (g *Game) burn(t *hindcast.Tick, r *Rocket) {
	r.Pos = r.Pos.Add(r.Vel)
	r.Life--
	if r.Life <= 0 {
		g.Blasts.EmitTo(t, hindcast.Witnesses(t.Self()), Blast{r.Pos})
		if b, ok := g.Bodies.Get(t, r.Shooter); ok && g.watched(t) {
			g.watcher.Burst(b.Name)
		}
		g.shove.Send(t, r.Shooter, Blast{r.Pos})
		t.Remove(t.Self())
	}
}

func (g *Game) fly(t *hindcast.Tick, d *Drone) {
	to := d.Pos.Add(d.Vel).AddScaled(g.Map.Built(t), 0.125)
	d.Pos = wrap(to)
	if d.Pos != to {
		t.Teleport(t.Self())
	}
	d.Turn = geom.AxisAngle(geom.Vec3{Z: 1}, float64(d.Life*7))
	d.Life--
	if d.Life <= 0 {
		t.Remove(t.Self())
	}
}

// direct replaces lost drones, chimes, and now and then moves a player or changes the map.
func (g *Game) direct(t *hindcast.Tick) {
	r, count := t.Rand(), 0
	for range g.Drones.All(t) {
		count++
	}
	if spread := func(size float64) float64 { return float64(r.IntN(129)-64) * size / 64 }; count < drones {
		d := Drone{Pos: geom.Vec2{X: spread(side), Y: spread(side)}, Vel: geom.Vec2{X: spread(0.25), Y: spread(0.25)}, Life: 20 + r.IntN(200)}
		if g.flaw == Unrepeatable {
			d.Life += time.Now().Nanosecond() / 1000 % 100
		}
		g.Drones.Spawn(t, d)
	}
	if t.Now()%t.Ticks(time.Second/4) == 0 {
		g.Count.Edit(t, func(c *Chime) { c.Number++ })
		g.Chimes.Emit(t, g.Count.Get(t))
	}
	rarely := func(every time.Duration) bool { return r.Int64N(t.Ticks(every)) == 0 }
	newMap := rarely(40 * time.Second)
	if newMap {
		g.Map.Change(t, Map{Wind: float64(r.IntN(3) - 1)})
	}
	for id, b := range g.Bodies.All(t) {
		moved := rarely(15 * time.Second)
		if moved {
			g.Bodies.Edit(t, id, func(b *Body) { b.Pos = geom.Vec2{} })
			t.Teleport(id)
		}
		if (moved || newMap) && g.watched(t) {
			g.watcher.Touched(t, b.Name)
		}
	}
}
