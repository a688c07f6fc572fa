// Command player joins a match of package swarm, and tells a test when its datagrams arrived.
package main

import (
	"encoding/json"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/browser"
	"github.com/hindcast/hindcast/transport/browser/testdata/swarm"
)

func main() {
	timer := swarm.NewTimer(browser.Dial("/connect", browser.Config{Carrier: browser.WebTransport}))
	client, err := hindcast.NewClient(swarm.NewGame(), hindcast.ClientConfig{Endpoint: timer})
	if err != nil {
		panic(err)
	}
	js.Global().Set("arrivals", js.FuncOf(func(js.Value, []js.Value) any {
		_, received := timer.Passages()
		text, _ := json.Marshal(received)
		return string(text)
	}))
	for range time.Tick(time.Second / 60) {
		client.Frame(time.Now())
	}
}
