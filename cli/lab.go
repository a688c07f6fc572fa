package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/lab"
)

const (
	// mostBots is the most players that lab and bots take, which is the library's limit for a match.
	mostBots = 4096
	// slowestRate is the fewest packets a second that the library allows.
	slowestRate      = 5
	defaultTickRate  = 60
	defaultMaxRewind = 500 * time.Millisecond
	defaultMaxDelay  = 500 * time.Millisecond
)

// labFlags are the flags that describe a lab match.
type labFlags struct {
	*tool
	config   lab.Config
	player   lab.PlayerConfig
	players  int
	duration time.Duration
	off      []string
}

func labCommand(t *tool) *cobra.Command {
	flags := labFlags{tool: t}
	var extras labExtras
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "lab",
		Short: "Play a whole match in virtual time, and measure it",
		Long: "Play the real server and clients, with bots, on simulated links and in virtual time.\n" +
			"The same flags and seed give the same report. docs/lab.md defines its figures.",
		Example: t.examples("lab --link rtt=150ms,jitter=20ms,loss=5%", "lab --link rtt=150ms --off rewind --json"),
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := flags.parse(cmd); err != nil {
				return err
			}
			report, err := extras.run(cmd, flags)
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
	flags := cmd.Flags()
	server, tuning := &f.config.Server, &f.player.Client.Tuning
	flags.StringVar(&f.config.Link, "link", "", "each client's `link`: a list such as rtt=100ms,loss=2%, a file, or one of "+netsim.Profiles())
	flags.IntVar(&f.players, "players", min(8, f.maxPlayers()), "number of bots")
	flags.DurationVar(&f.duration, "duration", time.Minute, "length of the match, in virtual time")
	flags.Uint64Var(&f.config.Seed, "seed", 1, "seed of the links, the game and the bots")
	flags.IntVar(&server.TickRate, "tick-rate", cmp.Or(f.Server.TickRate, defaultTickRate), "ticks a second")
	flags.IntVar(&tuning.SnapshotRate, "snapshot-rate", 0, "snapshots a second (default the tick rate)")
	flags.IntVar(&tuning.CommandRate, "command-rate", 0, "packets of commands a second (default the tick rate)")
	flags.DurationVar(&tuning.InputDelay, "input-delay", 0, "how much later each bot's input is shown, so that less of others' is guessed")
	flags.IntVar(&f.player.FrameRate, "frame-rate", 144, "frames a second")
	flags.IntVar(&f.player.MouseRate, "mouse-rate", 1000, "mouse reports a second, for bots that have a mouse")
	flags.DurationVar(&server.MaxRewind, "max-rewind", orDefault(f.Server.MaxRewind, defaultMaxRewind), "how far back a shot may be judged")
	flags.Int64Var(&server.StartTick, "start-tick", 0, "the tick that the server starts from")
	flags.StringSliceVar(&f.off, "off", nil, "a `list` of techniques to switch off: "+choices["off"])
	f.defineOwnFlags(cmd.Name(), flags)
}

// parse checks the flags, and completes the configs.
func (f *labFlags) parse(cmd *cobra.Command) error {
	if err := f.configure(); err != nil {
		return err
	}
	asked, tuning := f.config.Server, &f.player.Client.Tuning
	switches := map[string]*bool{"prediction": &tuning.NoPrediction, "reconciliation": &tuning.NoReconciliation,
		"smoothing": &tuning.NoSmoothing, "interpolation": &tuning.NoInterpolation, "rewind": &asked.NoRewind, "relay": &tuning.NoRelay}
	for _, name := range f.off {
		if switches[name] == nil {
			return fmt.Errorf("--off: %q is not one of %s", name, choices["off"])
		}
		*switches[name] = true
	}
	if f.duration <= 0 {
		return errors.New("--duration must be longer than zero")
	}
	rate := func(name string, hz int) error {
		if !cmd.Flags().Changed(name) {
			return nil
		}
		return within("--"+name, hz, slowestRate, asked.TickRate)
	}
	f.setServer(asked)
	return cmp.Or(
		within("--players", f.players, 1, mostBots),
		within("--duration", f.duration, 0, 1000*time.Hour),
		within("--tick-rate", asked.TickRate, 10, 256),
		rate("snapshot-rate", tuning.SnapshotRate),
		rate("command-rate", tuning.CommandRate),
		within("--input-delay", tuning.InputDelay, 0, orDefault(f.Server.MaxDelay, defaultMaxDelay)),
		within("--frame-rate", f.player.FrameRate, 1, 10_000),
		within("--mouse-rate", f.player.MouseRate, 1, 100_000),
		within("--max-rewind", asked.MaxRewind, 0, 2*time.Second),
		within("--start-tick", asked.StartTick, 0, 1<<48),
	)
}

// setServer lays what the flags ask for over the game's own config.
func (f *labFlags) setServer(asked hindcast.ServerConfig) {
	server := f.Server
	server.TickRate = asked.TickRate
	server.StartTick = asked.StartTick
	server.MaxRewind = asked.MaxRewind
	server.NoRewind = server.NoRewind || asked.NoRewind || asked.MaxRewind == 0 // to the library, zero means the default
	server.MinRate = slowestRate
	server.MaxPlayers = max(server.MaxPlayers, f.players)
	server.Password = "" // the lab's bots are let in without secrets
	server.Tickets = nil
	server.Deliveries = nil // a trial's results are not the backend's, nor is its world one to keep
	server.Saves = nil
	f.config.Server = server
}

// seat makes the match.
func (f *labFlags) seat() (Trial, error) {
	meter, err := f.meter()
	if err != nil {
		return Trial{}, err
	}
	return meter.Trial(f.config, f.player, f.players)
}

// play runs a match for the duration, and says now and then how far it is.
func (f *labFlags) play(cmd *cobra.Command, advance func(time.Duration)) error {
	shown := time.Now()
	for played := time.Duration(0); played < f.duration; {
		if cmd.Context().Err() != nil {
			return fmt.Errorf("stopped after %v of %v", played, f.duration)
		}
		step := min(time.Second, f.duration-played)
		advance(step)
		played += step
		if time.Since(shown) > 3*time.Second {
			shown = time.Now()
			cmd.PrintErrf("played %v of %v\n", played, f.duration)
		}
	}
	return nil
}
