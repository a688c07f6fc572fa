// Cars is car football on Box2D. This is its tool, which hosts and measures matches.
//
//	go run . play                            play in the browser, against bots
//	go run . play --link rtt=150ms,loss=5%   the same over a bad link
//	go run . lab --link rtt=150ms,loss=5%    audit a match in virtual time
package main

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/examples/cars/rules"
)

func main() {
	cli.Main(cli.Game{
		Name:    "cars",
		Summary: "Car football, with every car drawn in the present",
		Rules:   rules.Game,
		Server:  hindcast.ServerConfig{MaxPlayers: rules.MaxCars},
		Bot:     rules.NewBot,
		AddBots: rules.AddBots,
		Client:  "./client",
	})
}
