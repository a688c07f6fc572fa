// Starter's tool plays, serves and measures the game. It links no graphics: those are in ./client.
package main

import (
	"github.com/hindcast/hindcast/cli"

	"example.com/starter/rules"
)

func main() {
	cli.Main(cli.Game{
		Name:         "starter",
		Rules:        rules.Game,
		Bot:          rules.NewBot,
		Hits:         cli.HitsOf(rules.Hits),
		RewindSwitch: rules.Rewind.Attach,
		Front:        "./client",
	})
}
