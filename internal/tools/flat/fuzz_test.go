package flat

import (
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/testkit/zoo"
)

// FuzzCall makes any call twice with any arguments, on a client that is playing, and then plays on.
func FuzzCall(f *testing.F) {
	calls := NewModule(zoo.Game, nil).calls.Calls
	for _, c := range calls {
		args := make([]byte, c.Args.Size)
		for _, p := range c.Args.Fields {
			args = encode(args, p.Type, p.Offset, sampleOf(p.Type))
		}
		f.Add(byte(c.Number), args, uint16(1<<16-1))
	}
	f.Fuzz(func(t *testing.T, number byte, args []byte, room uint16) {
		visitZoo(t, func(v *visit) {
			// A link may name any file, Trip panics on purpose, and the zoo makes a herd of any size.
			for _, name := range []string{"SetLink", "Trip Action Do", "Herd Request Send"} {
				if int(number) == v.find(name).Number {
					return
				}
			}
			time.Sleep(600 * time.Millisecond)
			v.must("Frame")
			call := Exchange{Args: withoutLink(int(number), args, calls), Room: int(room)}
			for range 2 {
				code := v.module.Call(v.module.calls.Fingerprint, v.handle, uint32(number), &call)
				if code == Panicked || code == 0 && len(call.Result) > call.Room {
					v.Fatalf("code %d, with %d bytes: %.200s", code, len(call.Result), call.Result)
				}
			}
			time.Sleep(200 * time.Millisecond)
			for handle := range v.module.sessions {
				v.handle = handle
				v.must("Frame")
				v.must("Close")
			}
		})
	})
}

// withoutLink returns the arguments of a call, with no link among the options of Connect.
func withoutLink(number int, args []byte, calls []*Call) []byte {
	args = slices.Clone(args)
	if number != Connect || len(args) < calls[Connect].Args.Size {
		return args
	}
	for _, f := range calls[Connect].Args.Fields[0].Type.Fields {
		if f.Name == "Link" {
			clear(args[f.Offset:][:f.Type.Size])
		}
	}
	return args
}

// sampleOf returns a value of a type, with something in each text and list.
func sampleOf(t *Type) any {
	switch t.Sort {
	case Struct, Optional:
		fields := tree{}
		for _, f := range t.Fields {
			fields[f.Name] = sampleOf(f.Type)
		}
		return fields
	case Text:
		return "é"
	case List:
		return []any{sampleOf(t.Elem)}
	case Array:
		return slices.Repeat([]any{sampleOf(t.Elem)}, t.Len)
	case Bool:
		return true
	case Float32, Float64:
		return 1.0
	}
	return 1
}
