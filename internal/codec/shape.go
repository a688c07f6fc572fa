package codec

import mathbits "math/bits"

// A Column describes one value of a row.
type Column struct {
	Index  int   // in the row; Decode leaves untouched the places that no column names
	Wrap   uint8 // if not 0, values lie in [0, 2^Wrap) and differences wrap
	Smooth bool  // a float that blends, and not an integer, bool, tick, id or piece of a string
	Angle  bool  // yaw, pitch or a lone angle
	Joined bool  // a further component of the same vector, angle pair or string as the column before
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
		n += int(c.width())
	}
	return n
}

// References fall into classes, and each class of each shape has its own plan.
const (
	classNothing = 0                       // no Base
	classBase    = 1                       // Base alone, aged 1-3, 4-15 or more
	classMotion  = classBase + 3           // Base and Prev, aged 1, 2, 3-4, 5-8, 9-16, 17-32 or more
	classes      = classMotion + 7         // how many there are
	maxSpanTicks = 1<<12 - 1               // a longer Age or Gap counts as this
	fractionBits = 16                      // of the fixed-point numbers in a prediction
	accelBits    = 8                       // the fraction bits of an acceleration
	half         = 1 << (fractionBits - 1) // for rounding
)

// A reach turns rates into distances over a reference's Age.
type reach struct {
	ratio int64 // times Base-Prev: the distance at constant velocity
	fall  int64 // times an acceleration (with no Prev, a velocity): the distance that it adds
}

// classify returns the reference's class and reach.
func (r *Ref) classify() (int, reach) {
	if r.Base == nil {
		return classNothing, reach{fall: 1 << (fractionBits - accelBits)}
	}
	age := uint32(min(max(r.Age, 1), maxSpanTicks))
	if r.Prev == nil || r.Gap < 1 {
		return classBase + min((mathbits.Len32(age)-1)/2, 2), reach{fall: int64(age) << (fractionBits - accelBits)}
	}
	gap := uint32(min(r.Gap, maxSpanTicks))
	return classMotion + min(mathbits.Len32(age-1), 6), reach{
		ratio: int64((age<<fractionBits + gap/2) / gap),
		fall:  int64(age*(age+gap)) << (fractionBits - accelBits - 1),
	}
}

// rows returns Base and Prev, with stand-ins that predict no movement for those that are missing.
func (r *Ref) rows(zeros []int64) (base, prev []int64) {
	switch {
	case r.Base == nil:
		return zeros, zeros
	case r.Prev == nil:
		return r.Base, r.Base
	}
	return r.Base, r.Prev
}
