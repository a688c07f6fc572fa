// Command beacon is the tool of a game that only tells the time.
package main

import (
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/testkit/nat/beacon/rules"
)

func main() {
	cli.Main(cli.Game{Name: "beacon", Rules: rules.Game, Client: "./internal/testkit/nat/beacon/client"})
}
