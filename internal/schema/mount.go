package schema

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/hindcast/hindcast/geom"
)

// A Mount says how an entity rides on another, and how others ride on it.
type Mount struct {
	// Attachable says that the column Parent names what the entity is attached to. While that is not 0,
	// its position, facing and aim are in the parent's frame.
	Attachable bool
	Parent     int
	// Facing is the first column of the field that turns its own frame.
	Turns  Turning
	Facing int
}

// Turning is the sort of field that turns an entity's frame. Descriptors store its values.
type Turning uint8

// The sorts.
const (
	Unturned Turning = iota
	ByYaw
	ByQuat
)

// ParentBits is the width of the id in a parent's column. The index of its kind lies above.
const ParentBits = 48

func (p *parser) facing(t reflect.Type, tag tags) error {
	switch {
	case !tag.facing:
		return nil
	case p.out.Mount.Turns != Unturned:
		return errors.New("only one field can be the facing")
	case t == reflect.TypeFor[geom.Quat]():
		p.out.Mount.Turns = ByQuat
	case t == reflect.TypeFor[geom.Angle](), t == reflect.TypeFor[geom.Angles]():
		p.out.Mount.Turns = ByYaw
	default:
		return errors.New("tag facing belongs on a geom.Angle, geom.Angles or geom.Quat")
	}
	p.out.Mount.Facing = len(p.out.Columns)
	return nil
}

// finishMount lets the position run on, and adds the column of the parent if one was asked for.
func (p *parser) finishMount() error {
	position := p.out.Columns[p.out.Position:][:p.out.Dims]
	for i := range position {
		position[i].Onward = position[i].Blend
	}
	if !p.special.Attachable {
		return nil
	}
	if p.out.Dims == 0 {
		return errors.New("to be Attachable it needs a geom.Vec2 or geom.Vec3 for its position")
	}
	if c := &position[0]; c.Min >= 0 || c.Max <= 0 {
		return fmt.Errorf("while it is attached %s is an offset from its parent, so its range must go both ways from zero", c.Name)
	}
	p.out.Mount.Attachable = true
	p.out.Mount.Parent = len(p.out.Columns)
	p.out.Columns = append(p.out.Columns, Column{Name: "(parent)", Max: MaxParts<<ParentBits - 1})
	return nil
}

// ParentOf returns a row's column of the parent, which is 0 if it has none.
func (l *Layout) ParentOf(row []int64) int64 {
	if !l.Mount.Attachable {
		return 0
	}
	return row[l.Mount.Parent]
}

// Cut reports whether there is no path between two rows of an entity: it teleported, or changed its frame.
func (l *Layout) Cut(a, b []int64) bool {
	return a[l.Teleport] != b[l.Teleport] || l.ParentOf(a) != l.ParentOf(b)
}
