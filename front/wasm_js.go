package front

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"syscall/js"
	"time"
	"unsafe"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/flat"
	"github.com/hindcast/hindcast/transport/browser"
)

// pageTimeout outlasts the start of a game on a slow machine, in which a page hears nothing.
const pageTimeout = 30 * time.Second

func dial(o flat.Options, config *hindcast.ClientConfig) error {
	route := browser.Config{Carrier: browser.Carrier(o.Transport)}
	if o.Transport == relay {
		route = browser.Config{RelayOnly: true}
	}
	config.Timeout = cmp.Or(config.Timeout, pageTimeout)
	invite, invited, err := inviteOf(o.Server)
	if err != nil {
		return err
	}
	if !invited {
		endpoint := browser.Dial(cmp.Or(o.Server, "connect"), route)
		config.Endpoint = endpoint
		return endpoint.Err()
	}
	config.Key = invite.Key
	config.Room = cmp.Or(config.Room, invite.Room)
	config.Endpoint, err = browser.DialInvite(invite, route)
	return err
}

// inviteOf returns the invite that an address is, or with no address the one that the page's own stands for.
func inviteOf(server string) (invite hindcast.Invite, invited bool, err error) {
	switch {
	case server == "":
		invite, invited = browser.PageInvite()
	case strings.HasPrefix(server, "hindcast://"):
		invite, err = hindcast.ParseInvite(server)
		invited = true
	}
	return invite, invited, err
}

// A page has one thread, so one exchange serves. The page copies to and from its two buffers, which is
// all that it sees of the module's memory.
var exchange = flat.Exchange{Room: math.MaxInt32}

// wake gives Go's scheduler a turn. An exported function returns without one, so the goroutines that it
// started would otherwise wait for the next event.
var wake = js.FuncOf(func(js.Value, []js.Value) any { return nil })

// arguments makes room for the next call's arguments, and returns where they go.
//
//go:wasmexport hindcast_arguments
func arguments(size uint32) unsafe.Pointer {
	exchange.Args = slices.Grow(exchange.Args[:0], int(size))[:size]
	return unsafe.Pointer(unsafe.SliceData(exchange.Args))
}

//go:wasmexport hindcast_call
func call(fingerprint, client, number uint32) int32 {
	code := module.Call(fingerprint, client, number, &exchange)
	if number == flat.Connect || number == flat.Close {
		js.Global().Call("queueMicrotask", wake)
	}
	return int32(code)
}

// result returns where the last call's result is, or its error's message.
//
//go:wasmexport hindcast_result
func result() unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(exchange.Result)) }

//go:wasmexport hindcast_result_size
func resultSize() uint32 { return uint32(len(exchange.Result)) }
