package schema

import (
	"math"
	"reflect"
)

// fineMask is all ones for a column that has binary places in a fine row.
func fineMask(c *Column) uint {
	if c.Blend {
		return math.MaxUint
	}
	return 0
}

// float binds a float that has a step.
type float[T float32 | float64] struct {
	p                 *T
	column            int
	perUnit, min, max float64
	fine              uint
	declared          *Column
}

func newFloat[T float32 | float64](v reflect.Value, c *Column, column int) float[T] {
	return float[T]{pointerTo[T](v), column, c.PerUnit, float64(c.Min), float64(c.Max), fineMask(c), c}
}

func (f *float[T]) load(row []int64, fault *Fault) bool {
	steps := float64(float64(*f.p) * f.perUnit)
	if steps >= f.min && steps <= f.max {
		return set(row, f.column, int64(math.RoundToEven(steps)))
	}
	if math.IsNaN(steps) {
		fault.note(NotANumber, f.column)
		return false
	}
	// A range is narrowed to whole steps, and a value that only rounding takes to its end is in it.
	end := min(max(steps, f.min), f.max)
	if math.Abs(steps-end) > 0.5 && (*f.p < T(f.declared.Least) || *f.p > T(f.declared.Most)) {
		fault.noteClamped(f.column, int64(end))
	}
	return set(row, f.column, int64(end))
}

func (f *float[T]) store(row []int64, shift uint) {
	*f.p = T(float64(row[f.column]) / float64(f.perUnit*float64(int64(1)<<(shift&f.fine&63))))
}

type integer[T any] struct {
	p        *T
	column   int
	min, max int64
	fine     uint
}

func newInteger[T any](v reflect.Value, c *Column, column int) integer[T] {
	return integer[T]{pointerTo[T](v), column, c.Min, c.Max, fineMask(c)}
}

// set puts v in the row, within the column's range.
func (f *integer[T]) set(row []int64, v int64, fault *Fault) bool {
	if v < f.min || v > f.max {
		v = min(max(v, f.min), f.max)
		fault.noteClamped(f.column, v)
	}
	return set(row, f.column, v)
}

type whole interface {
	int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
}

type sizedInteger[T whole] struct{ integer[T] }

func newSized[T whole](v reflect.Value, c *Column, column int) field {
	return &sizedInteger[T]{newInteger[T](v, c, column)}
}

var sized = map[reflect.Kind]func(reflect.Value, *Column, int) field{
	reflect.Int8: newSized[int8], reflect.Int16: newSized[int16], reflect.Int32: newSized[int32],
	reflect.Int64: newSized[int64], reflect.Uint: newSized[uint], reflect.Uint8: newSized[uint8],
	reflect.Uint16: newSized[uint16], reflect.Uint32: newSized[uint32], reflect.Uint64: newSized[uint64],
}

func (f *sizedInteger[T]) load(row []int64, fault *Fault) bool {
	v := int64(*f.p)
	if v < f.min && v < 0 && *f.p > 0 {
		v = math.MaxInt64 // an unsigned value beyond int64, in a field with a range
	}
	return f.set(row, v, fault)
}

func (f *sizedInteger[T]) store(row []int64, shift uint) {
	v := coarse(row[f.column], shift&f.fine)
	if shift&f.fine != 0 && v != 0 {
		v = min(max(v, f.min), f.max) // extrapolation may overshoot what the type can hold
	}
	*f.p = T(v)
}
