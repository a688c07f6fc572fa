package schema

import (
	"cmp"
	"math"
	mathbits "math/bits"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// A float with no step keeps every bit. In an event or the like it is one exact column. In state it is
// two: a stepped one, which is what is coded and interpolated for everyone, and its twin, an exact
// column that only those who compute with the value are sent. A twin of 0 says that the steps are the
// whole value, or all that is known of it.

const (
	// A value that is already small and shrinks below restBelow becomes zero. Drag alone would take
	// it there only after tens of thousands of ticks, in none of which its entity could rest.
	restBelow = 1e-9
	restFrom  = 1e-6

	// Past maxSteps a twinned column's steps grow with the value, and keep this many bits of it.
	farMantissaBits = 26
	farShift        = 52 - farMantissaBits
)

// toExact maps floats to integers in the same order, so that a range is checked alike for both.
func toExact(v float64) int64 {
	size := int64(math.Float64bits(math.Abs(v)))
	if v < 0 {
		return -size
	}
	return size
}

func fromExact(n int64) float64 {
	return math.Copysign(math.Float64frombits(uint64(max(n, -n))), float64(n))
}

// steps returns the nearest step of a float's column, in or out of its range.
func (c *Column) steps(v float64) int64 {
	s := float64(v * c.PerUnit)
	if math.Abs(s) <= maxSteps {
		return int64(math.RoundToEven(s))
	}
	far := maxSteps + (toExact(math.Abs(s))-toExact(maxSteps))>>farShift
	if s < 0 {
		return -far
	}
	return far
}

// units undoes steps, for a number with so many binary places.
func (c *Column) units(n int64, places uint) float64 {
	switch beyond := max(n, -n) - maxSteps<<places; {
	case c.Wrap != 0:
		return c.degrees(n, places)
	case beyond > 0:
		size := min(toExact(maxSteps)+min(beyond>>places, maxSteps)<<farShift, toExact(math.Inf(1)))
		return math.Copysign(fromExact(size), float64(n)) / c.PerUnit
	}
	return float64(n) / float64(c.PerUnit*float64(int64(1)<<places))
}

// degrees is units for an angle.
func (c *Column) degrees(n int64, places uint) float64 {
	fine := n << ((FineBits - places) & 63) & (1<<(AngleBits+FineBits) - 1)
	if c.Signed {
		fine = fine << (64 - AngleBits - FineBits) >> (64 - AngleBits - FineBits)
	}
	return float64(float64(fine) * (360.0 / (1 << (AngleBits + FineBits))))
}

// Value returns the number in one column of a row, as the game would see it.
func (l *Layout) Value(row []int64, column int) float64 {
	switch c := &l.Columns[column]; {
	case c.Exact:
		return fromExact(row[column])
	case c.Twin > 0 && c.Twin < len(row) && row[c.Twin] != 0:
		return fromExact(row[c.Twin])
	case c.Twin > 0 || c.Wrap == AngleBits:
		return c.units(row[column], 0)
	case c.PerUnit != 0:
		return float64(row[column]) / c.PerUnit
	}
	return float64(row[column])
}

// SetValue undoes Value, as nearly as the column can. It leaves a number that it cannot hold at all.
func (l *Layout) SetValue(row []int64, column int, v float64) {
	c := &l.Columns[column]
	steps := float64(v * cmp.Or(c.PerUnit, 1))
	switch {
	case math.IsNaN(v):
	case c.Exact:
		row[column] = toExact(v)
	case c.Twin > 0:
		c.setTwinned(row, column, v)
	case math.Abs(steps) < 1<<62:
		row[column] = int64(math.Round(steps))
		if c.Wrap != 0 {
			row[column] &= 1<<c.Wrap - 1
		}
	}
}

func (c *Column) setTwinned(row []int64, column int, v float64) (changed bool) {
	var steps int64
	if c.Wrap != 0 {
		v = c.withinTurn(v)
		steps = c.steps(v) & (1<<AngleBits - 1)
	} else {
		v = min(max(v, c.Least), c.Most)
		steps = min(max(c.steps(v), c.Min), c.Max)
	}
	var twin int64
	if c.units(steps, 0) != v {
		twin = toExact(v)
	}
	changed = set(row, column, steps)
	return set(row, c.Twin, twin) || changed
}

func (c *Column) withinTurn(degrees float64) float64 {
	if degrees >= c.Least && degrees < c.Most {
		return degrees
	}
	degrees = math.Mod(degrees, 360)
	if degrees < c.Least {
		degrees += 360
	}
	if degrees >= c.Most {
		degrees -= 360
	}
	return degrees
}

// exactFloat binds a float with no step.
type exactFloat[T float32 | float64] struct {
	p      *T
	layout *Layout
	column int
	angle  bool
}

func (f *exactFloat[T]) load(row []int64, fault *Fault) bool {
	c, v := &f.layout.Columns[f.column], float64(*f.p)
	if math.IsNaN(v) || f.angle && math.IsInf(v, 0) {
		fault.note(NotANumber, f.column)
		return false
	}
	if f.angle {
		v = c.withinTurn(v)
	} else if *f.p < T(c.Least) || *f.p > T(c.Most) {
		fault.note(OutOfRange, f.column)
	}
	if c.Exact {
		return set(row, f.column, min(max(toExact(v), c.Min), c.Max))
	}
	if size := math.Abs(v); size < restBelow && size > 0 {
		if was := math.Abs(f.layout.Value(row, f.column)); size < was && was < restFrom {
			v = 0
		}
	}
	return c.setTwinned(row, f.column, v)
}

func (f *exactFloat[T]) store(row []int64, places uint) {
	switch c := &f.layout.Columns[f.column]; {
	case c.Exact:
		*f.p = T(fromExact(row[f.column]))
	case row[c.Twin] != 0:
		*f.p = T(min(max(fromExact(row[c.Twin]), c.Least), c.Most))
	default:
		*f.p = T(c.units(row[f.column], places&fineMask(c)))
	}
}

// ShareTwins makes the twins ordinary columns, sent to whoever is sent their steps.
func (l *Layout) ShareTwins() {
	for _, i := range l.Twinned {
		l.Columns[l.Columns[i].Twin].Audience = l.Columns[i].Audience
	}
	l.Twinned = nil
}

// DropTwins leaves a row with only what everyone who is sent it has.
func (l *Layout) DropTwins(row []int64) {
	for _, i := range l.Twinned {
		row[l.Columns[i].Twin] = 0
	}
}

// HasTwins reports whether a row has more to it than its steps, for an audience.
func (l *Layout) HasTwins(row []int64, a Audience) bool {
	return slices.ContainsFunc(l.Twinned, func(i int) bool { return l.Columns[i].Audience <= a && row[l.Columns[i].Twin] != 0 })
}

// DigestTwinned returns a number that changes when an audience's floats with twins do.
func (l *Layout) DigestTwinned(row []int64, a Audience) (digest uint64) {
	for _, i := range l.Twinned {
		if l.Columns[i].Audience <= a {
			const odd = 0x9e3779b97f4a7c15
			digest = (digest ^ math.Float64bits(l.Value(row, i))) * odd
			digest ^= digest >> 32
		}
	}
	return digest
}

// MaxTwinBits is the most that WriteTwins takes for one float.
const MaxTwinBits = 1 + 6 + 6 + 1 + 63

// WriteTwins writes what a row has beyond its steps, for a reader who has those.
func (l *Layout) WriteTwins(w *bits.Writer, row []int64, a Audience) {
	for _, i := range l.Twinned {
		c := &l.Columns[i]
		if c.Audience > a || !w.Bool(row[c.Twin] != 0) {
			continue
		}
		// A float's bits are near those of its step, and those of a float32 end in zeros.
		miss := row[c.Twin] - toExact(c.units(row[i], 0))
		size := uint64(max(miss, -miss))
		zeros := uint(mathbits.TrailingZeros64(size))
		length := uint(mathbits.Len64(size)) - zeros - 1
		w.Write(uint64(zeros|length<<6), 12)
		w.Bool(miss < 0)
		w.Low(size>>zeros, length)
	}
}

// ReadTwins undoes WriteTwins, into a row that has its steps.
func (l *Layout) ReadTwins(r *bits.Reader, row []int64, a Audience) {
	for _, i := range l.Twinned {
		c := &l.Columns[i]
		row[c.Twin] = 0
		if c.Audience > a || !r.Bool() {
			continue
		}
		zeros, length := r.Read(6), uint(r.Read(6))
		negative := r.Bool()
		miss := int64((r.Read(length) | 1<<length) << zeros)
		if negative {
			miss = -miss
		}
		twin := &l.Columns[c.Twin]
		row[c.Twin] = min(max(toExact(c.units(row[i], 0))+miss, twin.Min), twin.Max)
	}
}

// exactBits is the most that writeExact takes.
const exactBits = 2 + 64

// writeExact writes a whole number of 1024ths, a float32 and any other float each as short as it can.
func writeExact(w *bits.Writer, n int64) {
	v := fromExact(n)
	steps := float64(v * defaultPerUnit)
	switch {
	case w.Bool(math.Abs(steps) < 1<<24 && steps == math.Trunc(steps)):
		w.Int(int64(steps), 12)
	case w.Bool(math.Abs(v) < math.MaxFloat32 && float64(float32(v)) == v):
		w.Write(uint64(math.Float32bits(float32(v))), 32)
	default:
		w.Write(uint64(n), 64)
	}
}

func readExact(r *bits.Reader) int64 {
	switch {
	case r.Bool():
		return toExact(float64(r.Int(12)) / defaultPerUnit)
	case r.Bool():
		return toExact(float64(math.Float32frombits(uint32(r.Read(32)))))
	}
	return int64(r.Read(64))
}
