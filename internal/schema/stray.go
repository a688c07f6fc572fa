package schema

import "math"

// slack is the width of the range that tags declare. With one end only it is that end's size, but at
// least 1, and with neither it is 0.
func (t *tags) slack() float64 {
	switch {
	case math.IsNaN(t.min) && math.IsNaN(t.max):
		return 0
	case math.IsNaN(t.min) || math.IsNaN(t.max):
		return max(math.Abs(orElse(t.min, t.max)), 1)
	}
	return t.max - t.min
}

// Strays visits each field of the struct that the last Load changed by more than a device's noise
// explains: a NaN, a string that was cut, or a number outside its range by more than the range's width.
func (b *Binder) Strays(visit func(Fault)) {
	if b.fault.Flaw == 0 {
		return
	}
	for i := range b.layout.leaves {
		f := &b.layout.leaves[i]
		if flaw := b.stray(f); flaw != 0 {
			visit(Fault{Flaw: flaw, Column: f.column})
		}
	}
}

func (b *Binder) stray(f *leaf) Flaw {
	v, c := b.at(f.path), &b.layout.Columns[f.column]
	least, most := float64(c.Min), float64(c.Max)
	var n float64
	switch {
	case c.Text > 0 && int64(v.Len()) > c.Max:
		return TooLong
	case v.CanFloat():
		n = v.Float()
		least, most = c.Least, c.Most
	case v.CanInt():
		n = float64(v.Int())
	case v.CanUint() && c.Min >= 0: // one with a negative minimum keeps all 64 bits
		n = float64(v.Uint())
	default:
		return 0
	}
	switch {
	case math.IsNaN(n), f.angle && math.IsInf(n, 0):
		return NotANumber
	case !f.angle && (n < least-f.slack || n > most+f.slack):
		return OutOfRange
	}
	return 0
}
