package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Main runs the command that the program's arguments name. If that fails, it prints one line and exits.
func Main(g Game) { Run(Command(g)) }

// Run is like [Main], for a [Command] to which the program has added its own. An interrupt or SIGTERM ends the
// command's context.
func Run(root *cobra.Command) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	useDecimalFlags(root)        // for the commands that were added
	if err := root.ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, root.Name()+":", strings.ReplaceAll(strings.TrimPrefix(err.Error(), "hindcast: "), "\n", "; "))
		os.Exit(1)
	}
}

// Command returns the tool, for a program that adds commands of its own or runs it in a test.
func Command(g Game) *cobra.Command {
	root := &cobra.Command{
		Use:           g.Name,
		Short:         cmp.Or(g.Summary, "Play, serve and measure "+g.Name),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		root.Version = info.Main.Version
	}
	commands := []func(*tool) *cobra.Command{playCommand, serveCommand, botsCommand, labCommand, sweepCommand, replayCommand, inspectCommand}
	commands = append(commands, bindingsCommand, buildWasmCommand, buildLibCommand)
	if g.Client != "" || g.Front != "" || g.Viewer != "" {
		commands = append(commands, buildWebCommand)
	}
	if g.Terminal != nil {
		commands = append(commands, joinCommand)
	}
	for _, command := range commands {
		root.AddCommand(command(newTool(g)))
	}
	root.AddCommand(keyCommand(), ticketKeyCommand(), ticketCommand())
	for _, cmd := range root.Commands() {
		addCompletion(cmd)
	}
	useDecimalFlags(root)
	return root
}

// A tool is one command's copy of the game, which the game's own flags may change.
type tool struct {
	Game
	source string // a file of the program, near which its client's source is sought
	apply  func(*Game) error
}

func newTool(g Game) *tool {
	g.Client = cmp.Or(g.Client, g.Front) // from here on, either is the browser client
	return &tool{Game: g, source: callingFile()}
}

// defineOwnFlags adds the game's flags to a command.
func (t *tool) defineOwnFlags(command string, flags *pflag.FlagSet) {
	if t.Flags == nil {
		return
	}
	own := flag.NewFlagSet(command, flag.ContinueOnError)
	t.apply = t.Flags(command, own)
	own.VisitAll(func(f *flag.Flag) {
		added := pflag.PFlagFromGoFlag(f)
		if added.DefValue == "0s" {
			added.DefValue = "0" // which the help leaves out
		}
		flags.AddFlag(added)
	})
}

// configure applies the game's flags, once they are parsed, and checks the game.
func (t *tool) configure() error {
	if t.apply != nil {
		if err := t.apply(&t.Game); err != nil {
			return err
		}
	}
	if t.Name == "" || t.Rules == nil {
		return errors.New("cli.Game needs a Name and Rules")
	}
	if t.Front != "" && (t.Client != t.Front || t.Page != nil) {
		return errors.New("cli.Game has a Front, which takes the place of Client and Page")
	}
	return nil
}

var errNoBot = errors.New("this game has no bot: set cli.Game.Bot")

// A decimal is a whole-number flag for which 010 is ten, and not eight.
type decimal struct{ pflag.Value }

func useDecimalFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(readAsDecimal)
	for _, child := range cmd.Commands() {
		useDecimalFlags(child)
	}
}

func readAsDecimal(f *pflag.Flag) {
	switch f.Value.Type() {
	case "int", "int64", "uint64":
		f.Value = decimal{f.Value}
	}
}

func (d decimal) Set(text string) error {
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		text = strconv.FormatInt(n, 10)
	}
	return d.Value.Set(text)
}

func within[T int | int64 | float64 | time.Duration](name string, v, least, most T) error {
	if v >= least && v <= most {
		return nil
	}
	return fmt.Errorf("%s is %v, and must be from %v to %v", name, v, least, most)
}

// orDefault reads a duration as [hindcast.ServerConfig] does, for the default of a flag.
func orDefault(d, byDefault time.Duration) time.Duration { return max(cmp.Or(d, byDefault), 0) }

// printReport writes a command's result to standard output.
func printReport(cmd *cobra.Command, report fmt.Stringer, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), report)
		return err
	}
	out := json.NewEncoder(cmd.OutOrStdout())
	out.SetIndent("", "  ")
	return out.Encode(report)
}

// examples returns command lines for a help text.
func (t *tool) examples(lines ...string) string {
	prefix := "  " + t.Name + " "
	return prefix + strings.Join(lines, "\n"+prefix)
}
