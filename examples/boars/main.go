// Boars is a top-down co-op game on Ebitengine. This is its tool, and its window is in ./client.
//
//	go run . play --bots 1 --link rtt=200ms,loss=40%   play in the browser, over a bad link
//	go run . play --listen :7777 --bots 0              host for friends
//	go run ./client INVITE                             join in a native window
package main

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/examples/boars/rules"
)

func main() {
	cli.Main(cli.Game{Name: "boars", Rules: rules.Game, Bot: newBot, Hits: cli.HitsOf(rules.Hits), Client: "./client"})
}

func newBot(c *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
	return func(v *hindcast.View, now time.Time) { rules.Bot(c, v, now) }
}
