// Command client plays the beacon game in a page. It keeps window.link up to date, and adds the age of its
// state to window.ages at each frame.
package main

import (
	"fmt"
	"log"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli/connect"
	"github.com/hindcast/hindcast/internal/testkit/nat/beacon/rules"
)

func main() {
	client, _, err := connect.Join(rules.Game, hindcast.ClientConfig{})
	if err != nil {
		log.Fatal(err)
	}
	window := js.Global()
	window.Set("ages", window.Get("Array").New())
	for now := range time.Tick(10 * time.Millisecond) {
		rules.Input.Report(client, now, func(in *rules.Controls) { in.Ms = rules.Ms() })
		me := client.Frame(time.Now()).Me()
		for _, b := range rules.Beacons.AllOwnedBy(client.Newest(), me) {
			window.Get("ages").Call("push", window.Get("Array").Call("of", time.Now().UnixMilli(), rules.Ms()-b.ServerMs, rules.Ms()-b.EchoMs))
		}
		stats := client.Stats()
		window.Set("link", fmt.Sprint(client.State(), " ", stats.Path, " ", stats.Disconnects, " ", client.Err()))
	}
}
