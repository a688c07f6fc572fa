// Command hindcast plays, serves and measures the arena, Hindcast's reference shooter.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
)

// version is set by release builds.
var version string

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := rootCommand().ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, "hindcast:", strings.ReplaceAll(strings.TrimPrefix(err.Error(), "hindcast: "), "\n", "; "))
		os.Exit(1)
	}
}

// commands holds a constructor for each subcommand. Each file adds its own.
var commands []func() *cobra.Command

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "hindcast",
		Short:         "Play, serve and measure the arena, Hindcast's reference shooter",
		Version:       version,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		root.Version = info.Main.Version
	}
	for _, command := range commands {
		root.AddCommand(withCompletion(command()))
	}
	return root
}
