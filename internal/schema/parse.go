package schema

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/hindcast/hindcast/geom"
)

// The steps in which a float, and a quaternion's parts, are drawn when no tag gives any.
const (
	defaultPerUnit = 1024
	quatPerUnit    = 1 << 14
)

type parser struct {
	out     *Layout
	use     Use
	special Special
	tagged  bool // the position was chosen by a tag

	root        string // the name of the outermost struct
	depth       int    // of slices
	sliceFields *int   // counts those of the outermost struct
	former      *Former
}

// Parse reads a struct type. Its error names the field at fault.
func Parse(t reflect.Type, use Use, special Special) (*Layout, error) {
	if t.Kind() != reflect.Struct {
		return nil, fmt.Errorf("%v must be a struct", t)
	}
	p := parser{out: &Layout{Name: t.Name(), Type: t, Aim: -1, Teleport: -1}, use: use, special: special, root: t.Name(), sliceFields: new(int)}
	p.former = &p.out.Former
	if err := p.fields(t, "", nil, noTags()); err != nil {
		return nil, fmt.Errorf("%s.%w", t.Name(), err)
	}
	if err := errors.Join(p.out.checkLists(), p.finishMount()); err != nil {
		return nil, fmt.Errorf("%s: %w", t.Name(), err)
	}
	p.out.Fields = len(p.out.Columns)
	for _, i := range p.out.Twinned {
		p.out.Columns[i].Twin = len(p.out.Columns)
		p.out.Columns = append(p.out.Columns, Column{Name: p.out.Columns[i].Name, Exact: true, Audience: Server,
			Min: toExact(math.Inf(-1)), Max: toExact(math.Inf(1))})
	}
	if use == State {
		p.out.Teleport = len(p.out.Columns)
		p.out.Columns = append(p.out.Columns, Column{Name: "(teleports)", Wrap: 8, Max: 255})
	}
	p.out.large = use != State && p.out.MaxBits() >= largeBits
	return p.out, nil
}

func (p *parser) fields(t reflect.Type, prefix string, path []int, outer tags) error {
	for i := range t.NumField() {
		f := t.Field(i)
		name := prefix + f.Name
		if !f.IsExported() {
			return fmt.Errorf("%s: an unexported field can be neither sent nor replayed; export it", name)
		}
		tag, err := parseTags(f, outer, p.use)
		if err == nil && p.use != element {
			err = errors.Join(p.landmarks(f.Type, tag), p.facing(f.Type, tag))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		if tag.was != nil {
			p.former.addField(name, tag.was)
		}
		if err := p.value(f.Type, name, append(slices.Clip(path), i), tag); err != nil {
			return err
		}
	}
	return nil
}

// landmarks notes the position, which is the first vector unless a tag names another, and the aim.
func (p *parser) landmarks(t reflect.Type, tag tags) error {
	vector := t == reflect.TypeFor[geom.Vec2]() || t == reflect.TypeFor[geom.Vec3]()
	switch {
	case tag.position && !vector:
		return errors.New("tag position belongs on a geom.Vec2 or geom.Vec3")
	case tag.position && p.tagged, tag.aim && p.out.Aim >= 0:
		return errors.New("only one field can be the position, and one the aim")
	case tag.aim && (t != reflect.TypeFor[geom.Angles]() || tag.snap || tag.audience == Server):
		return errors.New("tag aim belongs on a geom.Angles that blends and is sent")
	case tag.aim:
		p.out.Aim = len(p.out.Columns)
	case vector && (tag.position || p.out.Dims == 0):
		p.out.Position = len(p.out.Columns)
		p.out.Dims = t.NumField()
		p.tagged = tag.position
	}
	return nil
}

func (p *parser) value(t reflect.Type, name string, path []int, tag tags) error {
	first := len(p.out.Columns)
	var err error
	switch {
	case first > MaxColumns:
		err = fmt.Errorf("the struct has more than %d values", MaxColumns)
	case t == reflect.TypeFor[time.Time]():
		err = errors.New("a time.Time cannot be replayed; keep the tick, an int64 from Tick.Now")
	case t.Kind() == reflect.Pointer:
		err = errors.New("a pointer cannot be sent; hold the value itself, or an ID to refer to an entity")
	case t == p.special.Button || t == p.special.Look:
		err = p.control(t, name, path, tag)
	case t == reflect.TypeFor[geom.Angle]():
		err = p.angle(name, path, tag, false)
	case t == reflect.TypeFor[geom.Angles]():
		err = p.angle(name+".Yaw", append(slices.Clip(path), 0), tag, false)
		if err == nil {
			err = p.angle(name+".Pitch", append(slices.Clip(path), 1), tag, true)
			p.out.Columns[first+1].Joined = true
		}
	case t.Kind() == reflect.Struct:
		return p.composite(t, name, path, tag)
	case t.Kind() == reflect.Slice:
		return p.slice(t, name, path, tag)
	case t.Kind() == reflect.Array:
		for i := range t.Len() {
			if err := p.value(t.Elem(), name+"["+strconv.Itoa(i)+"]", append(slices.Clip(path), i), tag); err != nil {
				return err
			}
		}
	default:
		err = p.scalar(t, name, path, tag)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (p *parser) composite(t reflect.Type, name string, path []int, tag tags) error {
	first := len(p.out.Columns)
	quat := t == reflect.TypeFor[geom.Quat]()
	if quat {
		tag.min, tag.max = -1, 1
		tag.quat = true
		tag.extrapolate = true
		if !tag.snap {
			p.out.Quats = append(p.out.Quats, first)
		}
	}
	if err := p.fields(t, name+".", path, tag); err != nil {
		return err
	}
	if quat || t == reflect.TypeFor[geom.Vec2]() || t == reflect.TypeFor[geom.Vec3]() {
		for i := first + 1; i < len(p.out.Columns); i++ {
			p.out.Columns[i].Joined = true
		}
	}
	return nil
}

func (p *parser) control(t reflect.Type, name string, path []int, tag tags) error {
	switch {
	case p.use != Input:
		return fmt.Errorf("a %v belongs in the input struct only", t)
	case t == p.special.Look && p.out.HasLook:
		return errors.New("an input has at most one Look")
	case t == p.special.Look && tag.audience != Everyone:
		return errors.New("a Look cannot be kept from those who predict what it turns")
	case t == p.special.Look:
		p.out.HasLook, p.out.controls.look = true, path
	case len(p.out.Buttons) == MaxButtons:
		return fmt.Errorf("an input has at most %d Buttons", MaxButtons)
	default:
		p.out.Buttons, p.out.controls.buttons = append(p.out.Buttons, len(p.out.Columns)), append(p.out.controls.buttons, path)
		p.out.Columns = append(p.out.Columns, Column{Name: name, Max: 1, Audience: tag.audience})
	}
	return nil
}

func (p *parser) angle(name string, path []int, tag tags, signed bool) error {
	const step = 360.0 / (1 << AngleBits)
	if !math.IsNaN(tag.step) && tag.step != step || !math.IsNaN(tag.min) || !math.IsNaN(tag.max) {
		return errors.New("an angle takes no min or max, and no step but 360/65536")
	}
	c := Column{Name: name, PerUnit: 1 / step, Wrap: AngleBits, Max: 1<<AngleBits - 1, Signed: signed, Blend: !tag.snap, Most: 360}
	tag.extrapolate = true
	if signed {
		c.Least, c.Most = -180, 180
	}
	switch stepless := math.IsNaN(tag.step); {
	case stepless && p.use == State && !tag.aim: // the mouse turns an aim by whole steps
		p.out.Twinned = append(p.out.Twinned, len(p.out.Columns))
	case stepless && (p.use == Value || p.use == element):
		c = exactColumn(name, c.Least, c.Most)
	}
	p.add(c, reflect.Float64, path, tag)
	p.out.leaves[len(p.out.leaves)-1].angle = true
	return nil
}

func (p *parser) add(c Column, kind reflect.Kind, path []int, tag tags) {
	c.Audience, c.Keep = tag.audience, tag.keep
	c.Onward = c.Blend && tag.extrapolate
	p.out.leaves = append(p.out.leaves, leaf{path: path, kind: kind, column: len(p.out.Columns), slack: tag.slack()})
	p.out.Columns = append(p.out.Columns, c)
}

func (p *parser) scalar(t reflect.Type, name string, path []int, tag tags) error {
	c := Column{Name: name, Blend: tag.blend}
	switch k := t.Kind(); {
	case k == reflect.String:
		return p.text(name, path, tag)
	case k == reflect.Float32 || k == reflect.Float64:
		return p.float(name, k, path, tag)
	case k == reflect.Map:
		return errors.New("a map has no fixed order; use a slice, or a kind with an index")
	case k == reflect.Bool:
		c.Max, c.Blend = 1, false
	case k >= reflect.Int && k <= reflect.Int64:
		c.Min, c.Max = math.MinInt64>>(64-width(t)), math.MaxInt64>>(64-width(t))
	case k >= reflect.Uint && k <= reflect.Uint64 && width(t) == 64:
		c.Min, c.Max = math.MinInt64, math.MaxInt64 // all 64 bits are kept
		if !math.IsNaN(tag.min) || !math.IsNaN(tag.max) {
			c.Min = 0
		}
	case k >= reflect.Uint && k <= reflect.Uint64:
		c.Max = 1<<width(t) - 1
	default:
		return fmt.Errorf("a %v cannot be sent; use bools, numbers, strings, arrays, slices and structs, and an ID to refer to an entity", k)
	}
	if !math.IsNaN(tag.step) {
		return fmt.Errorf("tag step is for floats, and this is a %v", t)
	}
	if c.Blend {
		c.Min, c.Max = max(c.Min, -maxSteps), min(c.Max, maxSteps)
	}
	if err := c.narrow(tag, 1); err != nil {
		return err
	}
	p.add(c, t.Kind(), path, tag)
	return nil
}

func (p *parser) float(name string, kind reflect.Kind, path []int, tag tags) error {
	c := Column{Name: name, PerUnit: 1 / tag.step, Blend: !tag.snap, Least: orElse(tag.min, math.Inf(-1)), Most: orElse(tag.max, math.Inf(1))}
	stepless, span := math.IsNaN(tag.step), c.Most-c.Least
	if stepless {
		c.PerUnit = defaultPerUnit
		if tag.quat {
			c.PerUnit = quatPerUnit
		}
		for span > 0 && float64(c.PerUnit*span) < defaultPerUnit && c.PerUnit < 1<<40 {
			c.PerUnit *= 2 // so that a narrow range has steps to be drawn in
		}
	}
	// A stick's axis changes in every command, and so is worth sending in steps; so is a direction.
	axis := p.use == Input && c.Least >= -1 && c.Most <= 1
	switch {
	case stepless && p.use == State:
		c.Min, c.Max = c.steps(c.Least), c.steps(c.Most)
		if c.units(c.Min, 0) < c.Least && c.Min < c.Max {
			c.Min++
		}
		if c.units(c.Max, 0) > c.Most && c.Min < c.Max {
			c.Max--
		}
		p.out.Twinned = append(p.out.Twinned, len(p.out.Columns))
	case stepless && !axis && !tag.quat:
		c = exactColumn(name, c.Least, c.Most)
	default:
		c.Min, c.Max = -maxSteps, maxSteps
		c.Least = orElse(tag.min, -maxSteps/c.PerUnit)
		c.Most = orElse(tag.max, maxSteps/c.PerUnit)
		if err := c.narrow(tag, c.PerUnit); err != nil {
			return err
		}
	}
	p.add(c, kind, path, tag)
	return nil
}

func exactColumn(name string, least, most float64) Column {
	return Column{Name: name, Exact: true, Min: toExact(least), Max: toExact(most), Least: least, Most: most}
}

func orElse(tagged, byDefault float64) float64 {
	if math.IsNaN(tagged) {
		return byDefault
	}
	return tagged
}

// width treats int and uint as 64 bits everywhere, so that layouts agree between machines.
func width(t reflect.Type) int {
	if t.Kind() == reflect.Int || t.Kind() == reflect.Uint {
		return 64
	}
	return t.Bits()
}

func (c *Column) narrow(tag tags, scale float64) error {
	lo, hi := max(float64(c.Min), -(1<<62)), min(float64(c.Max), 1<<62)
	for i, bound := range [2]float64{tag.min, tag.max} {
		// A bound between two steps moves inward, unless it is off only by a float's rounding.
		exact := float64(bound * scale)
		steps := math.Round(exact)
		if math.Abs(exact-steps) > 1e-9*math.Abs(exact) {
			steps = [2]float64{math.Ceil(exact), math.Floor(exact)}[i]
		}
		switch {
		case math.IsNaN(bound):
		case steps < lo || steps > hi:
			return fmt.Errorf("%v is outside what the field can hold (%v to %v)", bound, lo/scale, hi/scale)
		case i == 0:
			c.Min = int64(steps)
		default:
			c.Max = int64(steps)
		}
	}
	if c.Min > c.Max {
		return fmt.Errorf("no step of %v lies between min and max", 1/scale)
	}
	return nil
}

func (p *parser) text(name string, path []int, tag tags) error {
	if !(tag.max >= 1 && tag.max <= MaxStringBytes) {
		return fmt.Errorf("a string needs its greatest length in bytes, from 1 to %d, as in `net:\"max=32\"`", MaxStringBytes)
	}
	words := (int(tag.max) + 7) / 8
	p.add(Column{Name: name, Max: int64(tag.max), Text: words}, reflect.String, path, tag)
	for range words {
		p.out.Columns = append(p.out.Columns, Column{Name: name, Min: math.MinInt64, Max: math.MaxInt64,
			Joined: true, Audience: tag.audience, Keep: tag.keep})
	}
	return nil
}
