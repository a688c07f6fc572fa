package codec

import mathbits "math/bits"

// A Column describes one value of a row.
type Column struct {
	Index  int   // in the row; Decode leaves untouched the places that no column names
	Wrap   uint8 // if not 0, values lie in [0, 2^Wrap) and differences wrap
	Smooth bool  // a float that blends, and not an integer, bool, tick, id or piece of a string
	Angle  bool  // yaw, pitch or a lone angle
	Joined bool  // a further component of the same vector, angle pair or string as the column before
	// Min and Max are its range, unless both are 0.
	Min, Max int64
}

// rawWidth is the number of bits that hold any value of the column's range, counted from Min.
func (c Column) rawWidth() uint {
	if c.Min == 0 && c.Max == 0 {
		return c.width()
	}
	return uint(mathbits.Len64(uint64(c.Max - c.Min)))
}

// width is the number of bits that hold any value of the column.
func (c Column) width() uint {
	if c.Wrap == 0 {
		return 64
	}
	return min(uint(c.Wrap), 64)
}

// A Shape is the columns that are sent of one kind of row.
type Shape []Column

// A Ref is what the receiver already holds of a row.
type Ref struct {
	Base []int64 // the row Age ticks ago, or nil
	Prev []int64 // the row Gap ticks before that, or nil
	Age  int
	Gap  int
}

// MaxBits is the most that Encode writes for one row of the shape, with any book.
func MaxBits(s Shape) int {
	if len(s) == 0 {
		return 0
	}
	n := rawMarkBits
	for _, c := range s {
		n += int(c.rawWidth())
	}
	return n
}

// References fall into classes, and each class of each shape has its own plan.
const (
	classNothing = 0               // no Base
	classBase    = 1               // Base alone, aged 1-3, 4-15 or more
	classMotion  = classBase + 3   // Base and Prev, aged 1, 2, 3-4, 5-8, 9-16, 17-32 or more
	classes      = classMotion + 7 // how many there are
)

const (
	maxSpanTicks = 1<<12 - 1               // a longer Age or Gap counts as this
	fractionBits = 20                      // of a step
	accelBits    = 8                       // of an acceleration
	predictBits  = fractionBits + gainBits // of a prediction, before it is rounded
)

// A reach turns rates into distances over a reference's Age.
type reach struct {
	ratio int64 // times Base-Prev: the distance at constant velocity, slightly overstated (see speedOf)
	fall  int64 // times an acceleration (with no Prev, a velocity): the distance that it adds
}

// A job is one row with its reference resolved.
type job struct {
	row, base, prev []int64
	reach           reach
}

// set fills the job and returns the reference's class. What the reference lacks gets a stand-in
// that predicts no movement.
func (j *job) set(row []int64, ref *Ref, zeros []int64) (class int) {
	j.row = row
	j.base = ref.Base
	j.prev = ref.Prev
	age := uint32(min(max(ref.Age, 1), maxSpanTicks))
	switch {
	case ref.Base == nil:
		j.base = zeros
		j.prev = zeros
		j.reach = reach{fall: 1 << (predictBits - accelBits)}
		return classNothing
	case ref.Prev == nil || ref.Gap < 1:
		j.prev = ref.Base
		j.reach = reach{fall: int64(age) << (predictBits - accelBits)}
		return classBase + min((mathbits.Len32(age)-1)/2, 2)
	}
	gap := uint32(min(ref.Gap, maxSpanTicks))
	j.reach = reach{ratio: int64(age<<fractionBits/gap) + 1, fall: int64(age*(age+gap)) << (predictBits - accelBits - 1)}
	return classMotion + min(mathbits.Len32(age-1), 6)
}
