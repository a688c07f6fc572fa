package rules

import (
	"maps"
	"testing"
	"time"

	"github.com/ByteArena/box2d"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/lab"
)

// A warmEngine is the other way to use Box2D, which stacks need: each step starts from the impulses of the last. No
// entity holds those, so the resource saves and restores them.
type warmEngine struct {
	engine
	impulses impulses
}

// impulses holds the manifolds of the contacts that touch, by their two bodies.
type impulses map[[2]int]box2d.B2Manifold

func (e *warmEngine) eachContact(visit func(pair [2]int, manifold *box2d.B2Manifold)) {
	for c := e.world.GetContactList(); c != nil; c = c.GetNext() {
		visit([2]int{c.GetFixtureA().M_proxies[0].ProxyId, c.GetFixtureB().M_proxies[0].ProxyId}, c.GetManifold())
	}
}

func (e *warmEngine) step(dt float64) {
	e.place()
	e.world.M_warmStarting = true
	e.eachContact(func(pair [2]int, manifold *box2d.B2Manifold) { *manifold = e.impulses[pair] })
	e.solve(dt)
	clear(e.impulses)
	e.eachContact(func(pair [2]int, manifold *box2d.B2Manifold) {
		if manifold.PointCount > 0 {
			e.impulses[pair] = *manifold
		}
	})
}

// Each press runs a tick early, which the client then takes back.
func TestAWarmStartedWorldIsExactIfItIsRestored(t *testing.T) {
	for _, restored := range []bool{true, false} {
		g := hindcast.NewGame("warm")
		input, cars, crates := hindcast.NewInput[Controls](g), hindcast.NewKind[Car](g), hindcast.NewKind[Crate](g, hindcast.Shared)
		worlds := hindcast.NewResource(g, hindcast.ResourceConfig[*warmEngine, impulses]{
			New:  func() *warmEngine { return &warmEngine{impulses: impulses{}} },
			Save: func(e *warmEngine, to *impulses) { *to = maps.Clone(e.impulses) },
			Restore: func(e *warmEngine, from *impulses) {
				if restored {
					e.impulses = maps.Clone(*from)
				}
			},
		})
		g.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
			cars.Spawn(t, Car{Body: Body{Pos: geom.Vec2{X: 0.3}, Heading: 90}}, hindcast.OwnedBy(j.Who))
			for n := range CrateCount {
				crates.Spawn(t, Crate{Body: Crate{Number: n}.home()})
			}
		})
		g.Step(func(t *hindcast.Tick) {
			e := worlds.Of(t)
			e.begin()
			cars.Each(t, func(_ hindcast.ID, c *Car) {
				c.Body.Vel.Y = 4 * input.Of(t).Throttle
				e.add(carShape, &c.Body)
			})
			crates.Each(t, func(_ hindcast.ID, c *Crate) {
				c.Body.slow(crateLoss, t.Dt())
				e.add(crateShape, &c.Body)
			})
			e.step(t.Dt())
		})
		m := must(lab.New(g, lab.Config{Link: "rtt=200ms", Seed: 1}))
		p := must(m.Join(lab.PlayerConfig{}))
		m.RunUntil(time.Minute, p.Counted)
		for range 40 {
			input.Report(p.Client, p.Now(), func(in *Controls) {
				in.Throttle = 1
				in.Dash.Tap()
			})
			m.Run(110 * ms)
		}
		corrections := m.Report().Corrections
		t.Logf("restored %t: %d corrections", restored, corrections)
		if restored != (corrections == 0) {
			t.Fail()
		}
	}
}
