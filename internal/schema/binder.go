package schema

import (
	"math"
	"reflect"

	"github.com/hindcast/hindcast/geom"
)

// A Binder holds typed pointers into one scratch struct, so that moving it to or from a row needs
// neither reflection nor package unsafe.
type Binder struct {
	pages  *Pages
	arena  *Arena
	layout *Layout
	root   reflect.Value
	floats []float[float64]
	angles []float[float64]
	ints   []integer[int]
	bools  []integer[bool]
	others []field // the rarer types, behind an interface
	texts  []text
	slices []*slice
	quats  []*geom.Quat
	fault  Fault
	// excerpts bind parts of the same struct, once they are needed.
	excerpts [Server]*Binder
}

type field interface {
	load(row []int64, fault *Fault) (changed bool)
	store(row []int64, shift uint)
}

// Bind binds the struct that pointer points to.
func (l *Layout) Bind(pointer reflect.Value) *Binder { return bind(l, pointer.Elem(), Server) }

// bind binds the fields of a struct that are in an audience's excerpt.
func bind(l *Layout, root reflect.Value, a Audience) *Binder {
	b := &Binder{layout: l, root: root}
	for _, f := range l.leaves {
		v, c := b.at(f.path), &l.Columns[f.column]
		if c.Audience > a && !l.Posed(f.column) {
			continue
		}
		exact := c.Exact || c.Twin > 0
		switch {
		case f.slice != nil:
			b.slices = append(b.slices, newSlice(v, &f))
		case exact && f.kind == reflect.Float32:
			b.others = append(b.others, &exactFloat[float32]{pointerTo[float32](v), l, f.column, f.angle})
		case exact:
			b.others = append(b.others, &exactFloat[float64]{pointerTo[float64](v), l, f.column, f.angle})
		case c.Wrap != 0:
			b.angles = append(b.angles, newFloat[float64](v, c, f.column))
		case f.kind == reflect.Float64:
			b.floats = append(b.floats, newFloat[float64](v, c, f.column))
		case f.kind == reflect.Float32:
			narrow := newFloat[float32](v, c, f.column)
			b.others = append(b.others, &narrow)
		case f.kind == reflect.Int:
			b.ints = append(b.ints, newInteger[int](v, c, f.column))
		case f.kind == reflect.Bool:
			b.bools = append(b.bools, newInteger[bool](v, c, f.column))
		case f.kind == reflect.String:
			b.texts = append(b.texts, text{p: pointerTo[string](v), column: f.column, words: c.Text, max: int(c.Max)})
		default:
			b.others = append(b.others, sized[f.kind](v, c, f.column))
		}
		for _, q := range l.Quats {
			if q == f.column {
				b.quats = append(b.quats, pointerTo[geom.Quat](b.at(f.path[:len(f.path)-1])))
			}
		}
	}
	return b
}

func (b *Binder) at(path []int) reflect.Value {
	v := b.root
	for _, i := range path {
		if v.Kind() == reflect.Array {
			v = v.Index(i)
		} else {
			v = v.Field(i)
		}
	}
	return v
}

func pointerTo[T any](v reflect.Value) *T {
	p, _ := reflect.TypeAssert[*T](v.Addr().Convert(reflect.TypeFor[*T]()))
	return p
}

// Controls returns pointers to the bound struct's buttons, and to its look if it has one.
func Controls[Button, Look any](b *Binder) (buttons []*Button, look *Look) {
	for _, path := range b.layout.controls.buttons {
		buttons = append(buttons, pointerTo[Button](b.at(path)))
	}
	if b.layout.HasLook {
		look = pointerTo[Look](b.at(b.layout.controls.look))
	}
	return buttons, look
}

// Load rounds the struct into row and reports whether the row changed. Values out of range are
// clamped, long strings are cut, and a NaN leaves its column as it was: Fault then says so.
func (b *Binder) Load(row []int64) (changed bool) {
	b.fault = Fault{}
	changed, inRange := b.loadFloats(row)
	if !inRange {
		changed = b.loadStrayFloats(row) || changed
	}
	for i := range b.ints {
		f := &b.ints[i]
		changed = f.set(row, int64(*f.p), &b.fault) || changed
	}
	for i := range b.bools {
		var v int64
		if *b.bools[i].p {
			v = 1
		}
		changed = set(row, b.bools[i].column, v) || changed
	}
	for _, f := range b.others {
		changed = f.load(row, &b.fault) || changed
	}
	for i := range b.texts {
		changed = b.texts[i].load(row, &b.fault) || changed
	}
	for _, s := range b.slices {
		changed = s.load(row, b.pages, &b.fault) || changed
	}
	return changed
}

// loadFloats loads the floats and angles that have a step, as far as the first that is out of range. It makes no call.
func (b *Binder) loadFloats(row []int64) (changed, inRange bool) {
	var differs int64
	floats, angles := b.floats, b.angles
	for i := range floats {
		f := &floats[i]
		steps := float64(*f.p * f.perUnit)
		if !(steps >= f.min && steps <= f.max) {
			return differs != 0, false
		}
		v := nearest(steps)
		differs |= row[f.column] ^ v
		row[f.column] = v
	}
	for i := range angles {
		f := &angles[i]
		steps := float64(*f.p * f.perUnit)
		if !(steps >= -maxSteps && steps <= maxSteps) {
			return differs != 0, false
		}
		v := nearest(steps) & (1<<AngleBits - 1)
		differs |= row[f.column] ^ v
		row[f.column] = v
	}
	return differs != 0, true
}

// nearest rounds a number below 2^51 to the nearest whole one, and a half to the even one. The sum has no room for
// a fraction, so the addition does the rounding.
func nearest(v float64) int64 {
	const shifter = 3 << 51
	return int64(math.Float64bits(v+shifter)) - int64(math.Float64bits(shifter))
}

// loadStrayFloats is loadFloats for any values.
func (b *Binder) loadStrayFloats(row []int64) (changed bool) {
	for i := range b.floats {
		changed = b.floats[i].load(row, &b.fault) || changed
	}
	for i := range b.angles {
		f := &b.angles[i]
		if steps := float64(*f.p * f.perUnit); math.Abs(steps) < 1<<52 {
			changed = set(row, f.column, int64(math.RoundToEven(steps))&(1<<AngleBits-1)) || changed
		} else {
			b.fault.note(NotANumber, f.column)
		}
	}
	return changed
}

// UsePages says where the contents of the struct's slices are kept.
func (b *Binder) UsePages(p *Pages) { b.pages = p }

// UseArena says where Store takes the memory of slices from. With nil it is new.
func (b *Binder) UseArena(a *Arena) { b.arena = a }

// Unshare gives the struct's slices memory of their own.
func (b *Binder) Unshare() {
	for _, s := range b.slices {
		s.unshare()
	}
}

// Fault returns what the last Load could not keep as it was.
func (b *Binder) Fault() Fault { return b.fault }

// Store sets the struct from a row.
func (b *Binder) Store(row []int64) { b.store(row, 0) }

// StoreFine sets the struct from a fine row.
func (b *Binder) StoreFine(row []int64) {
	b.store(row, FineBits)
	for _, q := range b.quats {
		if *q != (geom.Quat{}) {
			*q = q.Unit()
		}
	}
}

func (b *Binder) store(row []int64, shift uint) {
	floats, angles := b.floats, b.angles
	for i := range floats {
		if f := &floats[i]; shift == 0 {
			*f.p = float64(row[f.column]) / f.perUnit
		} else {
			f.store(row, shift)
		}
	}
	for i := range angles {
		f := &angles[i]
		*f.p = f.declared.degrees(row[f.column], shift&f.fine)
	}
	for i := range b.ints {
		f := &b.ints[i]
		*f.p = int(coarse(row[f.column], shift&f.fine))
	}
	for i := range b.bools {
		*b.bools[i].p = row[b.bools[i].column] != 0
	}
	for _, f := range b.others {
		f.store(row, shift)
	}
	for i := range b.texts {
		b.texts[i].store(row)
	}
	for _, s := range b.slices {
		s.store(row, b.pages, b.arena)
	}
}

func set(row []int64, column int, v int64) (changed bool) {
	changed, row[column] = row[column] != v, v
	return changed
}

// coarse rounds away a value's binary places.
func coarse(v int64, places uint) int64 { return (v + 1<<places>>1) >> places }
