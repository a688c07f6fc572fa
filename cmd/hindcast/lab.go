package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/internal/conn/netsim"
)

func init() { commands = append(commands, labCommand) }

// mostBots is the most players that lab and bots take, which is the library's limit for a match.
const mostBots = 4096

// slowestRate is the fewest packets a second that the library allows.
const slowestRate = 5

// labFlags are the flags that describe a lab match.
type labFlags struct {
	config   trial.Config
	scenario string
	off      []string
}

func labCommand() *cobra.Command {
	var flags labFlags
	var extras labExtras
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Play a whole arena match in virtual time, and measure it",
		Long: "Play the arena's real server and clients, with bots, on simulated links and in virtual time.\n" +
			"The same flags and seed give the same report. docs/lab.md defines its figures.",
		Example: "  hindcast lab --link rtt=150ms,jitter=20ms,loss=5%\n  hindcast lab --link rtt=150ms --off rewind --json",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			config, err := flags.parse(cmd)
			if err != nil {
				return err
			}
			shown := time.Now()
			config.Progress = func(played time.Duration) {
				if time.Since(shown) > 3*time.Second {
					shown = time.Now()
					cmd.PrintErrf("played %v of %v\n", played, config.Duration)
				}
			}
			report, err := extras.run(cmd, config)
			if err != nil {
				return err
			}
			return printReport(cmd, report, asJSON)
		},
	}
	flags.define(cmd)
	extras.define(cmd)
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the report as JSON")
	return cmd
}

func (f *labFlags) define(cmd *cobra.Command) {
	flags, c := cmd.Flags(), &f.config
	flags.StringVar(&c.Lab.Link, "link", "", "each client's `link`: a list such as rtt=100ms,loss=2%, a file, or one of "+netsim.Profiles())
	flags.StringVar(&f.scenario, "scenario", "rifle", "the `name` of what the bots do: rifle, solo, brawl or fun")
	flags.IntVar(&c.Players, "players", 8, "number of bots; solo has one")
	flags.DurationVar(&c.Duration, "duration", time.Minute, "length of the match, in virtual time")
	flags.Uint64Var(&c.Lab.Seed, "seed", 1, "seed of the links, the game and the bots")
	flags.IntVar(&c.Lab.Server.TickRate, "tick-rate", 60, "ticks a second")
	flags.IntVar(&c.Player.Client.Tuning.SnapshotRate, "snapshot-rate", 0, "snapshots a second (default the tick rate)")
	flags.IntVar(&c.Player.Client.Tuning.CommandRate, "command-rate", 0, "packets of commands a second (default the tick rate)")
	flags.IntVar(&c.Player.FrameRate, "frame-rate", 144, "frames a second")
	flags.IntVar(&c.Player.MouseRate, "mouse-rate", 1000, "mouse reports a second")
	flags.DurationVar(&c.Lab.Server.MaxRewind, "max-rewind", 500*time.Millisecond, "how far back a shot may be judged")
	flags.Int64Var(&c.Lab.Server.StartTick, "start-tick", 0, "the tick that the server starts from")
	flags.StringSliceVar(&f.off, "off", nil, "a `list` of techniques to switch off: prediction, reconciliation, smoothing, interpolation, rewind")
	flags.IntVar(&c.Rules.Map, "map", 0, "the first round's map: 0 or 1")
	flags.DurationVar(&c.Rules.CoverLimit, "cover-limit", 0, "spare victims who reached cover longer ago than this (default no limit)")
}

// parse checks the flags and returns the match that they describe.
func (f *labFlags) parse(cmd *cobra.Command) (c trial.Config, err error) {
	c = f.config
	server, tuning := &c.Lab.Server, &c.Player.Client.Tuning
	c.Scenario, err = bot.ParseStyle(f.scenario)
	if err != nil {
		return c, fmt.Errorf("--scenario: %w", err)
	}
	switches := map[string]*bool{"prediction": &tuning.NoPrediction, "reconciliation": &tuning.NoReconciliation,
		"smoothing": &tuning.NoSmoothing, "interpolation": &tuning.NoInterpolation, "rewind": &server.NoRewind}
	for _, name := range f.off {
		if switches[name] == nil {
			return c, fmt.Errorf("--off: %q is not one of prediction, reconciliation, smoothing, interpolation, rewind", name)
		}
		*switches[name] = true
	}
	rate := func(name string, hz int) error {
		if !cmd.Flags().Changed(name) {
			return nil
		}
		return flagWithin(name, hz, slowestRate, server.TickRate)
	}
	server.MinRate = slowestRate
	if c.Duration <= 0 {
		return c, errors.New("--duration must be longer than zero")
	}
	for _, err := range []error{
		flagWithin("players", c.Players, 1, mostBots),
		flagWithin("duration", c.Duration, 0, 1000*time.Hour),
		flagWithin("tick-rate", server.TickRate, 10, 256),
		rate("snapshot-rate", tuning.SnapshotRate),
		rate("command-rate", tuning.CommandRate),
		flagWithin("frame-rate", c.Player.FrameRate, 1, 10_000),
		flagWithin("mouse-rate", c.Player.MouseRate, 1, 100_000),
		flagWithin("max-rewind", server.MaxRewind, 0, 2*time.Second),
		flagWithin("start-tick", server.StartTick, 0, 1<<48),
		flagWithin("map", c.Rules.Map, 0, level.Count-1),
		flagWithin("cover-limit", c.Rules.CoverLimit, 0, 2*time.Second),
	} {
		if err != nil {
			return c, err
		}
	}
	server.NoRewind = server.NoRewind || server.MaxRewind == 0 // to the library, zero means the default
	return c, nil
}

func flagWithin[T int | int64 | time.Duration](name string, value, least, most T) error {
	if value < least || value > most {
		return fmt.Errorf("--%s is %v, and must be from %v to %v", name, value, least, most)
	}
	return nil
}

func printReport(cmd *cobra.Command, report fmt.Stringer, asJSON bool) error {
	if !asJSON {
		_, err := fmt.Fprintln(cmd.OutOrStdout(), report)
		return err
	}
	out := json.NewEncoder(cmd.OutOrStdout())
	out.SetIndent("", "  ")
	return out.Encode(report)
}
