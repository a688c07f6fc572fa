// Raid is a top-down co-op extraction game. This is its tool, which hosts and measures matches.
//
//	go run . play                            play in the browser, with three bots
//	go run . play --link rtt=150ms,loss=5%   the same over a bad link
//	go run . lab --link rtt=150ms,loss=5%    audit a match in virtual time
package main

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/examples/raid/rules"
)

func main() {
	cli.Main(cli.Game{
		Name:    "raid",
		Summary: "Loot a canyon with your squad, and get out",
		Rules:   rules.Game,
		Server:  hindcast.ServerConfig{MaxPlayers: rules.SquadSize},
		Bot:     rules.NewBot,
		AddBots: rules.AddBots,
		Hits:    cli.HitsOf(rules.Hits),
		Client:  "./client",
	})
}
