//go:build hindcast_library && cgo

package front

// #include <stddef.h>
// #include <stdint.h>
import "C"

import (
	"math"
	"sync"
	"unsafe"

	"github.com/hindcast/hindcast/internal/tools/flat"
)

// The layouts are those of a 64-bit machine, so on another this does not compile.
const _ = unsafe.Sizeof(uintptr(0)) - 8

var exchanges = sync.Pool{New: func() any { return new(flat.Exchange) }}

// hindcastRun is what the functions of library.c call. It keeps none of the caller's memory.
//
//export hindcastRun
func hindcastRun(fingerprint, client, number C.uint32_t, pointers C.int, args unsafe.Pointer, argsSize C.size_t,
	result unsafe.Pointer, resultSize *C.size_t, message unsafe.Pointer, messageSize C.size_t) C.int32_t {
	x := exchanges.Get().(*flat.Exchange)
	defer exchanges.Put(x)
	out := bytesAt(result, *resultSize)
	x.Args = bytesAt(args, argsSize)
	x.Room = len(out)
	x.Pointers = pointers != 0
	x.Base = 0
	if x.Pointers {
		x.Base = uint64(uintptr(result))
	}
	code := module.Call(uint32(fingerprint), uint32(client), uint32(number), x)
	x.Args = nil
	*resultSize = C.size_t(x.Needed)
	if code == 0 {
		copy(out, x.Result)
		return 0
	}
	text := bytesAt(message, messageSize)
	text[copy(text[:len(text)-1], x.Result)] = 0
	return C.int32_t(code)
}

func bytesAt(p unsafe.Pointer, size C.size_t) []byte {
	if p == nil {
		return nil
	}
	return unsafe.Slice((*byte)(p), min(size, math.MaxInt32))
}
