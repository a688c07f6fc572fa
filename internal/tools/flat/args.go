package flat

import (
	"encoding/binary"
	"fmt"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// maxArgumentBytes is more than any text or list that a game can send.
const maxArgumentBytes = 1 << 25

// param returns the type and the bytes of one of the running call's parameters.
func (x *Exchange) param(i int) (*Type, []byte) {
	f := &x.call.Args.Fields[i]
	return f.Type, x.Args[f.Offset:][:f.Type.Size]
}

// word returns a parameter that is a whole number.
func (x *Exchange) word(i int) uint64 {
	_, b := x.param(i)
	return unsigned(b)
}

func (x *Exchange) float(i int) float64 { return math.Float64frombits(x.word(i)) }

func unsigned(b []byte) uint64 {
	var whole [8]byte
	copy(whole[:], b)
	return binary.LittleEndian.Uint64(whole[:])
}

// contents returns the bytes of a text or a list.
func (x *Exchange) contents(ref []byte, elemSize int) ([]byte, error) {
	where, count := unsigned(ref[:8]), unsigned(ref[8:16])
	size, have := count*uint64(elemSize), uint64(len(x.Args))
	switch {
	case count == 0:
		return nil, nil
	case count > maxArgumentBytes || size > maxArgumentBytes:
		return nil, &Error{TooLong, fmt.Sprintf("a text or list is too long: it has %d elements", count)}
	case x.Pointers && where == 0:
		return nil, &Error{BadArgument, "a text or list has a length, and a null pointer"}
	case x.Pointers:
		return unsafe.Slice(*(**byte)(unsafe.Pointer(&where)), size), nil
	case where > have || size > have-where:
		return nil, &Error{BadArgument, "a text or list lies outside the arguments"}
	}
	return x.Args[where:][:size], nil
}

// take sets a Go value from the caller's bytes. It keeps none of them. The states of buttons go to x.buttons.
func (x *Exchange) take(t *Type, b []byte, v reflect.Value) error {
	switch {
	case t.goType == buttonType:
		x.buttons = append(x.buttons, b[0] != 0)
	case t.Sort == Struct:
		for _, f := range t.Fields {
			if err := x.take(f.Type, b[f.Offset:], v.Field(f.index)); err != nil {
				return err
			}
		}
	case t.Sort == Array:
		return x.takeElements(t.Elem, b, v)
	case t.Sort == List:
		elements, err := x.contents(b, t.Elem.Size)
		if err != nil {
			return err
		}
		count := len(elements) / t.Elem.Size
		v.SetLen(0)
		v.Grow(count)
		v.SetLen(count)
		return x.takeElements(t.Elem, elements, v)
	case t.Sort == Text:
		text, err := x.contents(b, 1)
		if v.String() != string(text) {
			v.SetString(string(text))
		}
		return err
	default:
		return takeScalar(t, unsigned(b[:t.Size]), v)
	}
	return nil
}

func (x *Exchange) takeElements(elem *Type, b []byte, v reflect.Value) error {
	for i := range v.Len() {
		if err := x.take(elem, b[i*elem.Size:], v.Index(i)); err != nil {
			return err
		}
	}
	return nil
}

func takeScalar(t *Type, bits uint64, v reflect.Value) error {
	switch {
	case t.Sort == Bool:
		v.SetBool(bits != 0)
	case t.Sort == Float32:
		v.SetFloat(float64(math.Float32frombits(uint32(bits))))
	case t.Sort == Float64 && t.goType == durationType:
		nanoseconds := math.Float64frombits(bits) * float64(time.Millisecond)
		if !(math.Abs(nanoseconds) < math.MaxInt64) {
			return &Error{OutOfRange, fmt.Sprint(math.Float64frombits(bits), " ms is out of range")}
		}
		v.SetInt(int64(nanoseconds))
	case t.Sort == Float64:
		v.SetFloat(math.Float64frombits(bits))
	case v.CanInt():
		v.SetInt(int64(bits)) // which keeps the low bits, and so the sign
	default:
		v.SetUint(bits)
	}
	return nil
}

// takeParam returns a parameter that is one of the library's own types.
func takeParam[T any](x *Exchange, i int) (v T, err error) {
	t, b := x.param(i)
	err = x.take(t, b, reflect.ValueOf(&v).Elem())
	return v, err
}
