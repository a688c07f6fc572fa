package rules

import (
	"cmp"
	"slices"

	"github.com/ByteArena/box2d"
	"github.com/hindcast/hindcast/geom"
)

// Box2D cannot save its state, and a snapshot could not carry it if it did. So the engine is made to forget: a step
// depends on the bodies that it is given, and on nothing that came before. That takes turning off warm starting
// and continuous collision, putting the contacts in a fixed order, and deciding who sleeps from this tick alone. It is
// much cheaper than building the world anew for each tick.

type shape uint8

const (
	ballShape shape = iota
	carShape
	crateShape
)

// reach is, by shape, a little more than the distance from its middle to its furthest point.
var reach = [...]float64{ballShape: BallRadius + 0.05, carShape: 1.8, crateShape: 0.9}

// An engine is one simulation's Box2D world.
type engine struct {
	world  *box2d.B2World
	built  []shape
	bodies []*box2d.B2Body // beside built

	// What this tick is to move.
	shapes []shape
	states []*Body
	awake  []bool // beside states
	woken  []int

	edges []*box2d.B2ContactEdge // scratch
}

func newEngine() *engine { return new(engine) }

// Box2D fills a global table at its first contact, with no lock. This has that happen before any match runs.
func init() {
	e := newEngine()
	e.add(ballShape, new(Body))
	e.add(carShape, new(Body))
	e.step(1)
}

func (e *engine) begin() {
	e.shapes = e.shapes[:0]
	e.states = e.states[:0]
}

func (e *engine) add(s shape, b *Body) {
	e.shapes = append(e.shapes, s)
	e.states = append(e.states, b)
}

func vec(v geom.Vec2) box2d.B2Vec2 { return box2d.B2Vec2{X: v.X, Y: v.Y} }

// step moves the bodies that have been added.
func (e *engine) step(dt float64) {
	e.place()
	e.solve(dt)
}

func (e *engine) place() {
	if e.world == nil || !slices.Equal(e.built, e.shapes) {
		e.build()
	}
	for i, s := range e.states {
		b, angle := e.bodies[i], float64(s.Heading)*radiansPerDegree
		if b.GetPosition() != vec(s.Pos) || b.GetAngle() != angle {
			b.SetTransform(vec(s.Pos), angle)
		}
		b.SetLinearVelocity(vec(s.Vel))
		b.SetAngularVelocity(s.Spin * radiansPerDegree)
	}
	e.world.M_contactManager.FindNewContacts()
	e.wake()
	for i, b := range e.bodies {
		b.SetAwake(e.awake[i])
		if e.awake[i] {
			e.sortContacts(b)
		}
	}
}

// wake finds the bodies that move, and all that those may touch, directly or through others.
func (e *engine) wake() {
	e.awake, e.woken = e.awake[:0], e.woken[:0]
	for i, s := range e.states {
		e.awake = append(e.awake, s.Vel != geom.Vec2{} || s.Spin != 0)
		if e.awake[i] {
			e.woken = append(e.woken, i)
		}
	}
	for n := 0; n < len(e.woken); n++ {
		by := e.woken[n]
		for i, s := range e.states {
			way, within := s.Pos.Sub(e.states[by].Pos), reach[e.shapes[i]]+reach[e.shapes[by]]
			if !e.awake[i] && way.Dot(way) < within*within {
				e.awake[i] = true
				e.woken = append(e.woken, i)
			}
		}
	}
}

func (e *engine) solve(dt float64) {
	e.world.Step(dt, 8, 3)
	for _, i := range e.woken {
		b := e.bodies[i]
		*e.states[i] = Body{Pos: geom.Vec2(b.GetPosition()), Vel: geom.Vec2(b.GetLinearVelocity()),
			Heading: geom.Angle(b.GetAngle() / radiansPerDegree), Spin: b.GetAngularVelocity() / radiansPerDegree}
	}
}

// sortContacts orders a body's contacts by the other body. Box2D solves them in the order of this list, which is
// otherwise that in which they happened to be found.
func (e *engine) sortContacts(b *box2d.B2Body) {
	e.edges = e.edges[:0]
	for edge := b.GetContactList(); edge != nil; edge = edge.Next {
		e.edges = append(e.edges, edge)
	}
	number := func(edge *box2d.B2ContactEdge) int { return edge.Other.GetFixtureList().M_proxies[0].ProxyId }
	slices.SortFunc(e.edges, func(x, y *box2d.B2ContactEdge) int { return cmp.Compare(number(y), number(x)) })
	b.M_contactList = nil
	for _, edge := range e.edges {
		edge.Prev, edge.Next = nil, b.M_contactList
		if edge.Next != nil {
			edge.Next.Prev = edge
		}
		b.M_contactList = edge
	}
}

// build makes the world anew when a car comes or goes, since the order in which bodies were made matters too.
func (e *engine) build() {
	world := box2d.MakeB2World(box2d.B2Vec2{})
	world.M_warmStarting = false
	world.M_continuousPhysics = false
	world.SetAllowSleeping(false)
	e.world = &world
	e.buildWalls()
	e.built = append(e.built[:0], e.shapes...)
	e.bodies = e.bodies[:0]
	for i, s := range e.shapes {
		def := box2d.MakeB2BodyDef()
		def.Type = box2d.B2BodyType.B2_dynamicBody
		def.Position = vec(e.states[i].Pos)
		body, fixture := world.CreateBody(&def), fixtureOf(s)
		body.CreateFixtureFromDef(&fixture)
		e.bodies = append(e.bodies, body)
	}
}

func box(length, width float64) *box2d.B2PolygonShape {
	polygon := box2d.NewB2PolygonShape()
	polygon.SetAsBox(length/2, width/2)
	return polygon
}

func fixtureOf(s shape) box2d.B2FixtureDef {
	f := box2d.MakeB2FixtureDef()
	switch s {
	case ballShape:
		f.Shape = box2d.NewB2CircleShape()
		f.Shape.(*box2d.B2CircleShape).M_radius = BallRadius
		f.Density, f.Restitution = 0.2, 0.65
	case carShape:
		f.Shape = box(CarLength, CarWidth)
		f.Density, f.Restitution = 1, 0.15
	case crateShape:
		f.Shape = box(CrateSize, CrateSize)
		f.Density, f.Restitution = 0.25, 0.1
	}
	return f
}

// buildWalls lays a slab outside each side, so thick that nothing passes through in a tick.
func (e *engine) buildWalls() {
	const thickness = 4.0
	outline := Outline()
	for i, from := range outline {
		side := outline[(i+1)%len(outline)].Sub(from)
		def := box2d.MakeB2BodyDef()
		def.Position = vec(from.AddScaled(side, 0.5).AddScaled(geom.Vec2{X: side.Y, Y: -side.X}.Unit(), thickness/2))
		def.Angle = geom.Atan2(side.Y, side.X) * radiansPerDegree
		e.world.CreateBody(&def).CreateFixture(box(side.Len(), thickness), 0).SetFriction(0.05)
	}
}
