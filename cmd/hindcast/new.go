package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/tools/site/wasm"
	"github.com/hindcast/hindcast/internal/tools/starter"
)

func init() { commands = append(commands, newCommand) }

func newCommand() *cobra.Command {
	var checkout, client string
	cmd := &cobra.Command{
		Use:   "new DIR",
		Short: "Start a game of your own",
		Long: "Write a small shooter into DIR, in a module of its own: rules, a bot, a client,\n" +
			"a test, a Dockerfile and a README. DIR must be empty or absent. Then fetch its dependencies.",
		Example: "  hindcast new duel\n  cd duel\n  go run . play --link rtt=200ms",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 || args[0] == "" {
				return errors.New("new takes one DIR, the folder to write the game in")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if client != string(starter.Ebiten) && client != string(starter.Three) {
				return fmt.Errorf("--client is %q, and must be ebiten or three", client)
			}
			if _, err := exec.LookPath("go"); err != nil {
				return errors.New("the go command is not on PATH: install Go from https://go.dev/dl/")
			}
			if _, err := exec.LookPath("npm"); err != nil && client == string(starter.Three) {
				cmd.PrintErrln("The npm command is not on PATH. Install Node.js from https://nodejs.org before you play.")
			}
			library, err := chooseLibrary(cmd.Context(), checkout)
			if err != nil {
				return err
			}
			return writeGame(cmd, args[0], library, starter.Client(client))
		},
	}
	cmd.Flags().StringVar(&checkout, "library", "", "use the checkout of Hindcast in this `folder`, in place of the published module")
	cmd.Flags().StringVar(&client, "client", "ebiten", "the client's `engine`: ebiten, in Go, or three, in TypeScript for browsers, which needs Node.js")
	return cmd
}

// chooseLibrary returns the checkout that was asked for, or else the library that this tool was built
// from, since that is the one which the game is known to suit.
func chooseLibrary(ctx context.Context, checkout string) (starter.Library, error) {
	if checkout != "" {
		library, err := starter.Checkout(checkout)
		if err != nil {
			return library, fmt.Errorf("--library: %w", err)
		}
		return library, nil
	}
	if version != "" {
		return starter.Library{Version: "v" + strings.TrimPrefix(version, "v")}, nil
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Sum != "" { // only go install records a checksum
		return starter.Library{Version: info.Main.Version}, nil
	}
	_, file, _, _ := runtime.Caller(0)
	checkout, err := wasm.FindSource(ctx, file)
	if err != nil {
		return starter.Library{}, errors.New("this tool was built from a checkout that cannot be found; name one with --library")
	}
	return starter.Checkout(checkout)
}

func writeGame(cmd *cobra.Command, dir string, library starter.Library, client starter.Client) error {
	if err := starter.Write(dir, library, client); err != nil {
		return err
	}
	cmd.PrintErrf("Wrote a game on Hindcast %s. Fetching its dependencies.\n", cmp.Or(library.Folder, library.Version))
	tidy := exec.CommandContext(cmd.Context(), "go", "mod", "tidy")
	tidy.Dir = dir
	if out, err := tidy.CombinedOutput(); err != nil {
		lines := strings.Split(strings.TrimSpace(string(out)), "\n")
		return fmt.Errorf("the game is written, but run go mod tidy in %s again, as it failed: %w: %s", dir, err, strings.TrimSpace(lines[len(lines)-1]))
	}
	if strings.ContainsAny(dir, " \t") {
		dir = `"` + dir + `"`
	}
	_, err := fmt.Fprintf(cmd.OutOrStdout(), "cd %s\ngo run . play --link rtt=200ms\n", dir)
	return err
}
