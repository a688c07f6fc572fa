// Command echo lets a test's JavaScript drive an endpoint.
package main

import (
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/browser"
)

func main() {
	var e *browser.Endpoint
	export := func(name string, f func(args []js.Value) any) {
		js.Global().Set(name, js.FuncOf(func(_ js.Value, args []js.Value) any { return f(args) }))
	}
	export("send", func(args []js.Value) any {
		var batch []transport.Datagram
		for _, text := range args {
			batch = append(batch, transport.Datagram{Data: []byte(text.String())})
		}
		e.Send(time.Now(), batch)
		return nil
	})
	export("receive", func([]js.Value) any {
		var got []any
		for d, ok := e.Receive(time.Now()); ok; d, ok = e.Receive(time.Now()) {
			got = append(got, map[string]any{"text": string(d.Data), "ageMs": time.Since(d.At).Milliseconds()})
		}
		return got
	})
	export("state", func([]js.Value) any {
		state := map[string]any{"carrier": string(e.Carrier()), "verified": e.Verified(), "err": ""}
		if err := e.Err(); err != nil {
			state["err"] = err.Error()
		}
		return state
	})
	export("room", func([]js.Value) any { return transport.Room(e, time.Now(), transport.Addr{}) })
	export("hangUp", func([]js.Value) any { return e.Close() == nil })
	export("dial", func(args []js.Value) any {
		if e != nil {
			_ = e.Close()
		}
		e = browser.Dial(args[0].String(), browser.Config{Carrier: browser.Carrier(args[1].String())})
		return nil
	})
	select {}
}
