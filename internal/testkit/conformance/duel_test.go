package conformance

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

const (
	ms     = time.Millisecond
	second = time.Second
	tick   = time.Second / 60
)

type Controls struct {
	Move      geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Look      hindcast.Look
	Fire, Alt hindcast.Button
}

type Body struct {
	Pos    geom.Vec3
	Vel    geom.Vec3   `net:"owner"`
	Aim    geom.Angles `net:"aim"`
	Height float64
	Count  int
}

// A duel is the small game that most tests start from: each player has a Body that goes where Move
// says, at speed a tick. Tests add their own rules, and then start it.
type duel struct {
	testing.TB
	*lab.Match
	game   *hindcast.Game
	input  *hindcast.Input[Controls]
	bodies *hindcast.Kind[Body]
	speed  float64
	orders []func(*hindcast.Tick)
	wrong  []hindcast.Misprediction
	quiet  bool // keep no reports in wrong
}

func newDuel(t testing.TB, options ...hindcast.KindOption) *duel {
	d := &duel{TB: t, game: hindcast.NewGame("duel"), speed: 0.125}
	d.input = hindcast.NewInput[Controls](d.game)
	d.bodies = hindcast.NewKind[Body](d.game, append(options, hindcast.Rewound)...)
	d.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { d.bodies.Spawn(t, Body{Height: 2}, hindcast.OwnedBy(j.Who)) })
	d.game.ServerStep(func(t *hindcast.Tick) {
		for _, order := range d.orders {
			order(t)
		}
		d.orders = nil
	})
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		move := d.input.Of(t).Move
		b.Pos = b.Pos.Add(b.Vel).AddScaled(geom.Vec3{X: move.X, Y: move.Y}, d.speed)
	})
	return d
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func (d *duel) start(link string) { d.startWith(lab.Config{Link: link, Seed: 1}) }

func (d *duel) startWith(config lab.Config) { d.Match = must(lab.New(d.game, config)) }

// join adds a player and plays until they are counted.
func (d *duel) join(config lab.PlayerConfig) *lab.Player {
	d.Helper()
	p := d.arrive(config)
	if !d.RunUntil(60*second, p.Counted) {
		d.Fatalf("the player did not join: %v", p.Client.Err())
	}
	return p
}

func (d *duel) arrive(config lab.PlayerConfig) *lab.Player {
	if !d.quiet {
		config.Client.OnMisprediction = func(m hindcast.Misprediction) { d.wrong = append(d.wrong, m) }
	}
	return must(d.Join(config))
}

// order has the server run f in its next tick.
func (d *duel) order(f func(*hindcast.Tick)) {
	d.orders = append(d.orders, f)
	d.RunUntil(5*second, func() bool { return d.orders == nil })
}

// edit has the server change a player's body.
func (d *duel) edit(p *lab.Player, f func(*Body)) {
	d.order(func(t *hindcast.Tick) { d.bodies.Edit(t, d.id(p), f) })
}

func (d *duel) report(p *lab.Player, f func(*Controls)) { d.input.Report(p.Client, p.Now(), f) }

func (d *duel) move(p *lab.Player, x, y float64) {
	d.report(p, func(in *Controls) { in.Move = geom.Vec2{X: x, Y: y} })
}

func (d *duel) turn(p *lab.Player, yaw, pitch float64) {
	d.report(p, func(in *Controls) { in.Look.Turn(yaw, pitch) })
}

func (d *duel) tap(p *lab.Player) {
	d.report(p, func(in *Controls) { in.Fire.Tap() })
}

// nextFrame plays until a player has drawn another frame.
func (d *duel) nextFrame(p *lab.Player) {
	frames := p.Client.Stats().Frames
	d.RunUntil(second, func() bool { return p.Client.Stats().Frames > frames })
}

// onFire adds a step that runs f for each press of Fire.
func (d *duel) onFire(f func(*hindcast.Tick, *Body, hindcast.Moment)) {
	d.bodies.Step(func(t *hindcast.Tick, b *Body) {
		for click := range d.input.Of(t).Fire.Presses() {
			f(t, b, click)
		}
	})
}

func (d *duel) id(p *lab.Player) hindcast.ID {
	id, _ := d.bodies.OwnedBy(p.View(), p.View().Me())
	return id
}

// drawn is a player's body on their own screen.
func (d *duel) drawn(p *lab.Player) Body {
	_, b := d.bodies.OwnedBy(p.View(), p.View().Me())
	return b
}

// real is a player's body on the server.
func (d *duel) real(p *lab.Player) (b Body) {
	d.Server.Inspect(func(v *hindcast.View) { _, b = d.bodies.OwnedBy(v, p.View().Me()) })
	return b
}

func (d *duel) wantCorrections(want int64) {
	d.Helper()
	if got := d.Report().Corrections; got != want {
		d.Errorf("%d corrections, want %d: %v", got, want, d.wrong[:min(len(d.wrong), 5)])
	}
}

func onServer(t *hindcast.Tick) bool { return t.Role() != hindcast.RoleClient }

// drop loses a player's next n packets in one direction.
func drop(p *lab.Player, upward bool, n int) {
	p.Intercept(func(up bool) int {
		if up == upward && n > 0 {
			n--
			return 0
		}
		return 1
	})
}

func count[T any](k *hindcast.Kind[T], s hindcast.Source) (n int) {
	for range k.All(s) {
		n++
	}
	return n
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func between[T int | int64 | float64 | time.Duration](t testing.TB, what string, got, least, most T) {
	t.Helper()
	if inside := got >= least && got <= most; !inside { // a NaN is outside
		t.Errorf("%s is %v, want %v to %v", what, got, least, most)
	}
}
