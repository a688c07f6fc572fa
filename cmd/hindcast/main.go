// Command hindcast starts new games, and plays, serves and measures the arena, Hindcast's reference shooter.
package main

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/tool"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/tools/site"
)

// version is set by release builds.
var version string

// commands holds a constructor for each command that a game's own tool lacks. Each file adds its own.
var commands []func() *cobra.Command

// choices are the values that a shell offers for a flag that package cli does not know.
var choices = map[string]string{"scenario": "rifle, solo, brawl, fun", "link": netsim.Profiles()}

func main() { cli.Run(rootCommand()) }

func rootCommand() *cobra.Command {
	arena := tool.Arena()
	arena.Built = site.Embedded
	root := cli.Command(arena)
	root.Version = cmp.Or(version, root.Version)
	for _, command := range commands {
		root.AddCommand(command())
	}
	for _, cmd := range root.Commands() {
		for flag, values := range choices {
			// This fails only for a command that lacks the flag, or has its choices already.
			_ = cmd.RegisterFlagCompletionFunc(flag, cobra.FixedCompletions(strings.Split(values, ", "), cobra.ShellCompDirectiveDefault))
		}
	}
	return root
}
