package flat

import (
	"encoding/binary"
	"math"
	"slices"
	"time"
	"unsafe"
)

// A step writes one run of a Go value's bytes. A type's steps are worked out once, so that writing
// a thousand entities needs no reflection. They hold on 64-bit, little-endian machines.
type step struct {
	action   action
	from     uintptr
	to, size int
	elem     *Type // of a list
}

type action uint8

const (
	copyBytes action = iota
	copyText
	copyList
	copyDuration
)

func planOf(t *Type) (plan []step) {
	add := func(part *Type, from uintptr, to int) {
		for _, s := range part.plan {
			s.from += from
			s.to += to
			plan = appendStep(plan, s)
		}
	}
	switch {
	case t.Sort == Struct:
		for _, f := range t.Fields {
			add(f.Type, t.goType.Field(f.index).Offset, f.Offset)
		}
	case t.Sort == Array:
		for i := range t.Len {
			add(t.Elem, uintptr(i)*t.Elem.goType.Size(), i*t.Elem.Size)
		}
	case t.Sort == Text:
		plan = []step{{action: copyText}}
	case t.Sort == List:
		plan = []step{{action: copyList, elem: t.Elem}}
	case t.Sort == Float64 && t.goType == durationType:
		plan = []step{{action: copyDuration}}
	default:
		plan = []step{{action: copyBytes, size: t.Size}}
	}
	return plan
}

// appendStep joins two runs of bytes that are as far apart on both sides.
func appendStep(plan []step, s step) []step {
	if len(plan) > 0 {
		last := &plan[len(plan)-1]
		if last.action == copyBytes && s.action == copyBytes && int(s.from-last.from) == s.to-last.to {
			last.size = s.to + s.size - last.to
			return plan
		}
	}
	return append(plan, s)
}

// reserve adds zeros to the result, and returns where they start, which is a multiple of 8.
func (x *Exchange) reserve(size int) (at int) {
	at = len(x.Result)
	size = roundUp(size, 8)
	x.Result = slices.Grow(x.Result, size)[:at+size]
	clear(x.Result[at:])
	return at
}

func (x *Exchange) putWord(at int, v uint64) { binary.LittleEndian.PutUint64(x.Result[at:], v) }

// putList makes room for a list's elements, and returns where the first goes.
func (x *Exchange) putList(at, count, elemSize int) (first int) {
	first = x.reserve(count * elemSize)
	x.putWord(at, x.Base+uint64(first))
	x.putWord(at+8, uint64(count))
	return first
}

func (x *Exchange) putText(at int, s string) {
	x.putWord(at, x.Base+uint64(len(x.Result)))
	x.putWord(at+8, uint64(len(s)))
	x.Result = append(x.Result, s...)
	end := len(x.Result)
	x.Result = binary.LittleEndian.AppendUint64(x.Result, 0)[:roundUp(end+1, 8)]
}

func (x *Exchange) putBytes(at int, data []byte) {
	first := x.putList(at, len(data), 1)
	copy(x.Result[first:], data)
}

// put writes the Go value that p points to, which must be the one that t describes.
func (x *Exchange) put(t *Type, at int, p unsafe.Pointer) {
	for i := range t.plan {
		s := &t.plan[i]
		from, to := unsafe.Add(p, s.from), at+s.to
		switch s.action {
		case copyBytes:
			copy(x.Result[to:], unsafe.Slice((*byte)(from), s.size))
		case copyText:
			x.putText(to, *(*string)(from))
		case copyDuration:
			x.putWord(to, math.Float64bits(float64(*(*time.Duration)(from))/float64(time.Millisecond)))
		case copyList:
			x.putSlice(s.elem, to, *(*[]struct{})(from))
		}
	}
}

// putSlice writes a slice whose real elements are those that elem describes.
func (x *Exchange) putSlice(elem *Type, at int, slice []struct{}) {
	first := x.putList(at, len(slice), elem.Size)
	data, stride := unsafe.Pointer(unsafe.SliceData(slice)), int(elem.goType.Size())
	for i := range slice {
		x.put(elem, first+i*elem.Size, unsafe.Add(data, i*stride))
	}
}

// putValue is put for one of this package's own values.
func putValue[T any](x *Exchange, t *Type, at int, v *T) { x.put(t, at, unsafe.Pointer(v)) }
