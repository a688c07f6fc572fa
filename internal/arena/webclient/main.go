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

// carrierName also says how WebRTC reaches its host.
func carrierName(line *browser.Endpoint) string {
	if line.Carrier() == browser.WebRTC {
		return "WebRTC, " + string(line.Status().Path)
	}
	return carrierNames[line.Carrier()]
}

func main() {
	var line *browser.Endpoint
	only := browser.Carrier(web.Query("transport"))
	if carrierNames[only] == "" {
		only = ""
	}
	invite, invited := browser.PageInvite()
	game := app.New(app.Options{
		Key: invite.Key,
		Dial: func() (_ transport.Endpoint, err error) {
			if invited {
				line, err = browser.DialInvite(invite, browser.Config{RelayOnly: web.Query("transport") == "relay"})
				return line, err
			}
			line = browser.Dial("connect", browser.Config{Carrier: only})
			return line, nil
		},
		Carrier:  func() (string, error) { return carrierName(line), line.Err() },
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
