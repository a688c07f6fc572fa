//go:build js && wasm

// Command webclient is the arena in a browser. The page in the folder page loads it.
package main

import (
	"cmp"
	"os"
	"reflect"
	"syscall/js"

	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/shell/web"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/browser"
)

var carrierNames = map[browser.Carrier]string{browser.WebTransport: "WebTransport", browser.WebSocket: "WebSocket"}

func main() {
	var line *browser.Endpoint
	only := browser.Carrier(web.Query("transport"))
	if carrierNames[only] == "" {
		only = ""
	}
	game := app.New(app.Options{
		Dial: func() (transport.Endpoint, error) {
			line = browser.Dial("connect", browser.Config{Carrier: only})
			return line, nil
		},
		Carrier:  func() (string, error) { return carrierNames[line.Carrier()], line.Err() },
		Link:     cmp.Or(web.Query("link"), os.Getenv("HINDCAST_LINK")),
		Room:     web.Query("room"),
		Password: web.Secret("password"),
		Ticket:   web.Secret("ticket"),
	})
	// A page that just goes would leave its player standing until the server's timeout.
	js.Global().Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		game.Leave()
		return nil
	}))
	if web.Query("debug") != "" {
		js.Global().Set("arenaStatus", js.FuncOf(func(js.Value, []js.Value) any {
			return toJS(reflect.ValueOf(game.Status()))
		}))
	}
	web.Run(game)
}
