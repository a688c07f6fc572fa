// Command beacon is the tool of a game that only tells the time.
package main

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/testkit/nat/beacon/rules"
)

func main() {
	cli.Main(cli.Game{Name: "beacon", Rules: rules.Game, Bot: newBot, Client: "./internal/testkit/nat/beacon/client"})
}

func newBot(client *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
	return func(_ *hindcast.View, now time.Time) {
		rules.Input.Report(client, now, func(in *rules.Controls) { in.Ms = rules.Ms() })
	}
}
