package drawn

import (
	"maps"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	corrected check = "2: a resource is corrected after each rollback"
	restored  check = "2: a resource goes back with each rollback"
)

// A Gauge sums its owner's input, so that each late command makes it wrong.
type Gauge struct {
	Sum     uint32
	Version uint16
}

func (g Gauge) version() uint16 { return g.Version }
func (Gauge) place() geom.Vec2  { return geom.Vec2{} }

// An engine is a resource. It has a copy of each gauge, and a memory that no entity holds.
type engine struct {
	gauges map[hindcast.ID]Gauge
	tick   int64 // the last that it ran
}

// gauges are worked on by a resource, which must agree with them whenever a tick begins.
type gauges struct {
	*tracked[Gauge]
	engines *hindcast.Resource[*engine]
}

func newGauges(m *match, _ dice) feature {
	g := &gauges{tracked: newTracked[Gauge](m, class{name: "Gauge", bytes: 12, priority: 1})}
	g.engines = hindcast.NewResource(m.game, hindcast.ResourceConfig[*engine, int64]{
		New:  func() *engine { return &engine{gauges: map[hindcast.ID]Gauge{}} },
		Save: func(e *engine, to *int64) { *to = e.tick },
		Restore: func(e *engine, from *int64) {
			if m.flaw != restored {
				e.tick = *from
			}
		},
		Correct: func(t *hindcast.Tick, e *engine) {
			if m.flaw != corrected || len(e.gauges) == 0 {
				e.gauges = maps.Collect(g.kind.All(t))
			}
		},
	})
	m.game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		if !t.IsBot(j.Who) {
			g.engines.Of(t).gauges[g.spawn(t, Gauge{}, j.Who).id] = Gauge{}
		}
	})
	g.kind.Step(g.step)
	m.game.Step(g.remember)
	return g
}

func (g *gauges) step(t *hindcast.Tick, v *Gauge) {
	m, e := g.match, g.engines.Of(t)
	if !m.holds(corrected, e.gauges[t.Self()] == *v) {
		m.fail(corrected, "in tick %d of role %v the engine has %+v for %+v", t.Now(), t.Role(), e.gauges[t.Self()], *v)
	}
	if m.playing(t.Now()) {
		*v = Gauge{v.Sum + uint32(m.bodies.input.Of(t).Beat), v.Version + 1}
		e.gauges[t.Self()] = *v
		g.changed(t, t.Self(), *v)
	}
}

// remember checks that the engine has no memory of a tick that has been taken back. A client may pass over
// ticks, and a prediction that the server runs again is promised no memory.
func (g *gauges) remember(t *hindcast.Tick) {
	m, e := g.match, g.engines.Of(t)
	p := m.predictor(t)
	steady := onServer(t) || p != nil && p.easySince(m.tick) && !p.everDelayed
	if e.tick != 0 && (onServer(t) || p != nil) && !m.holds(restored, e.tick == t.Now()-1 || e.tick < t.Now() && !steady) {
		m.fail(restored, "tick %d of role %v meets an engine that last ran %d", t.Now(), t.Role(), e.tick)
	}
	e.tick = t.Now()
}
