// Tool is the zoo's command-line tool.
package main

import (
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/testkit/zoo"
)

func main() {
	cli.Main(cli.Game{Name: "zoo", Rules: zoo.Game, FrontMain: "./internal/testkit/zoo/module"})
}
