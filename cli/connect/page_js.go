package connect

import (
	"cmp"
	"os"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/browser"
)

// pageTimeout outlasts the start of a game on a slow machine. A page has one thread, so it hears
// nothing from its server while it loads pictures and compiles shaders.
const pageTimeout = 30 * time.Second

func ask() (w wish, err error) {
	config := browser.Config{RelayOnly: parameter("transport") == "relay"}
	if only := browser.Carrier(parameter("transport")); only == browser.WebTransport || only == browser.WebSocket {
		config.Carrier = only
	}
	w = wish{
		name:     parameter("name"),
		room:     parameter("room"),
		password: parameter("password"),
		ticket:   parameter("ticket"),
		link:     cmp.Or(parameter("link"), os.Getenv("HINDCAST_LINK")),
		timeout:  pageTimeout,
	}
	invite, invited := browser.PageInvite()
	if !invited {
		w.endpoint = browser.Dial("connect", config)
		return w, nil
	}
	w.key = invite.Key
	w.endpoint, err = browser.DialInvite(invite, config)
	return w, err
}

// parameter reads the page's URL, or else the history entry to which the loader moves secrets.
func parameter(name string) string {
	window := js.Global()
	value := window.Get("URLSearchParams").New(window.Get("location").Get("search")).Call("get", name)
	if state := window.Get("history").Get("state"); value.IsNull() && state.Type() == js.TypeObject {
		value = state.Get(name)
	}
	if value.Type() != js.TypeString {
		return ""
	}
	return value.String()
}

// leaveWithPage says goodbye when the page goes, or its player would stand there until the timeout.
func leaveWithPage(client *hindcast.Client) {
	js.Global().Call("addEventListener", "pagehide", js.FuncOf(func(js.Value, []js.Value) any {
		_ = client.Close() // there is nobody left to tell
		return nil
	}))
}
