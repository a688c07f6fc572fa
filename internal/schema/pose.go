package schema

import (
	"math"

	"github.com/hindcast/hindcast/geom"
)

// A Pose is where an entity's frame lies in the world. All its arithmetic has the same bits on every CPU.
type Pose struct {
	at     geom.Vec3
	turn   geom.Quat
	yaw    float64
	turns  Turning
	undone bool
}

// Numbers reads and writes the floats of a row. Of a fine row it takes only the steps, which both sides have.
type Numbers struct {
	Layout *Layout
	Row    []int64
	Fine   bool
}

func (n Numbers) get(column int) float64 {
	if c := &n.Layout.Columns[column]; n.Fine {
		return c.units(n.Row[column], FineBits&fineMask(c))
	}
	return n.Layout.Value(n.Row, column)
}

func (n Numbers) set(column int, v float64) {
	c := &n.Layout.Columns[column]
	if !n.Fine {
		n.Layout.SetValue(n.Row, column, v)
		n.Row[column] = min(max(n.Row[column], c.Min), c.Max)
		return
	}
	places := FineBits & fineMask(c)
	steps := int64(math.RoundToEven(geom.Clamp(float64(float64(v*c.PerUnit)*float64(int64(1)<<places)), -1<<60, 1<<60)))
	if c.Wrap != 0 {
		n.Row[column] = steps & (1<<(uint(c.Wrap)+places) - 1)
	} else {
		n.Row[column] = min(max(steps, c.Min<<places), c.Max<<places)
	}
	if c.Twin > 0 {
		n.Row[c.Twin] = 0
	}
}

// Place is Layout.Place.
func (n Numbers) Place() (p [3]float64) {
	for i := range n.Layout.Dims {
		p[i] = n.get(n.Layout.Position + i)
	}
	return p
}

func (n Numbers) position() geom.Vec3 {
	p := n.Place()
	return geom.Vec3{X: p[0], Y: p[1], Z: p[2]}
}

func (n Numbers) quat(first int) geom.Quat {
	return geom.Quat{X: n.get(first), Y: n.get(first + 1), Z: n.get(first + 2), W: n.get(first + 3)}.Unit()
}

// Pose returns the frame of an entity whose row is in the world's.
func (n Numbers) Pose() Pose {
	p := Pose{at: n.position(), turns: n.Layout.Mount.Turns}
	switch first := n.Layout.Mount.Facing; p.turns {
	case ByYaw:
		p.yaw = n.get(first)
		p.turn = geom.AxisAngle(geom.Vec3{Z: 1}, p.yaw)
	case ByQuat:
		p.turn = n.quat(first)
		p.yaw = geom.Toward(p.turn.Rotate(geom.Vec3{X: 1})).Yaw
	}
	return p
}

// Inverse returns the pose that undoes this one.
func (p Pose) Inverse() Pose {
	p.turn = p.turn.Inverse()
	p.yaw = -p.yaw
	p.undone = !p.undone
	return p
}

func (p *Pose) move(v geom.Vec3) geom.Vec3 {
	if p.undone {
		v = v.Sub(p.at)
	}
	if p.turns != Unturned {
		v = p.turn.Rotate(v)
	}
	if !p.undone {
		v = v.Add(p.at)
	}
	return v
}

// Carry takes an entity's position, facing and aim from the pose's frame to the world's.
func (p Pose) Carry(n Numbers) {
	l, at := n.Layout, p.move(n.position())
	for i, v := range [...]float64{at.X, at.Y, at.Z} {
		if i < l.Dims {
			n.set(l.Position+i, v)
		}
	}
	if p.turns == Unturned {
		return
	}
	switch first := l.Mount.Facing; {
	case l.Mount.Turns == ByYaw && first != l.Aim:
		n.set(first, n.get(first)+p.yaw)
	case l.Mount.Turns == ByQuat:
		q := p.turn.Mul(n.quat(first))
		for i, v := range [...]float64{q.X, q.Y, q.Z, q.W} {
			n.set(first+i, v)
		}
	}
	if l.Aim >= 0 {
		aim := p.aim(geom.Angles{Yaw: n.get(l.Aim), Pitch: n.get(l.Aim + 1)})
		n.set(l.Aim, aim.Yaw)
		n.set(l.Aim+1, aim.Pitch)
	}
}

func (p *Pose) aim(a geom.Angles) geom.Angles {
	if p.turns == ByQuat {
		return geom.Toward(p.turn.Rotate(a.Forward()))
	}
	a.Yaw += p.yaw
	return a
}

// Within returns a direction of the world as it is in the pose's frame.
func (p Pose) Within(a geom.Angles) geom.Angles {
	inverse := p.Inverse()
	return inverse.aim(a)
}

// Posed reports whether a column is one that Carry changes.
func (l *Layout) Posed(column int) bool {
	among := func(first, count int) bool { return first >= 0 && column >= first && column < first+count }
	return among(l.Position, l.Dims) || among(l.Aim, 2) || among(l.Mount.Facing, [...]int{ByYaw: 1, ByQuat: 4}[l.Mount.Turns])
}
