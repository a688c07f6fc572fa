package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/trial"
	"github.com/hindcast/hindcast/transport/udp"
)

func init() { commands = append(commands, botsCommand) }

type botsFlags struct {
	config                           trial.LiveConfig
	server, password, room, scenario string
	rooms                            int
	duration                         time.Duration
	asJSON                           bool
}

func botsCommand() *cobra.Command {
	var f botsFlags
	cmd := &cobra.Command{
		Use:   "bots --server ADDR",
		Short: "Play bots on a server over UDP, and report what they measured",
		Long: "Join real clients to an arena server over UDP. They move and shoot, and then report.\n" +
			"An interrupt ends the run early, with a report. docs/lab.md defines its figures.",
		Example: "  hindcast bots --server 127.0.0.1:7777 --players 16 --duration 30s",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "the server's `address`, or an invite")
	flags.IntVar(&f.config.Players, "players", 8, "number of bots in all")
	flags.DurationVar(&f.duration, "duration", time.Minute, "how long to play; 0 plays until interrupted")
	flags.StringVar(&f.scenario, "scenario", "rifle", "the `name` of what the bots do: rifle, solo, brawl or fun")
	definePassword(flags, &f.password, "the server's password")
	flags.StringVar(&f.room, "room", "", "the room to join (default the invite's, or the server's default)")
	flags.IntVar(&f.rooms, "rooms", 1, "spread the bots over this many rooms, named ROOM-1, ROOM-2 and so on")
	flags.StringVar(&f.config.Link, "link", "", "a bad `link` to put in front of each bot, as for lab")
	flags.Uint64Var(&f.config.Bots.Seed, "seed", 1, "seed of the bots and their links")
	flags.IntVar(&f.config.Bots.FrameRate, "frame-rate", 30, "frames a second")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	return cmd
}

func (f *botsFlags) run(cmd *cobra.Command) error {
	if f.server == "" {
		return errors.New("--server is required: an address such as 127.0.0.1:7777, or an invite")
	}
	if err := loadPassword(cmd.Flags()); err != nil {
		return err
	}
	invite, err := hindcast.ParseInvite(f.server)
	if err != nil {
		return fmt.Errorf("--server: %w", err)
	}
	config := f.config
	config.Bots.Style, err = bot.ParseStyle(f.scenario)
	if err != nil {
		return fmt.Errorf("--scenario: %w", err)
	}
	if err := cmp.Or(
		flagWithin("players", config.Players, 1, mostBots),
		flagWithin("rooms", f.rooms, 1, config.Players),
		flagWithin("duration", f.duration, 0, 1000*time.Hour),
		flagWithin("frame-rate", config.Bots.FrameRate, 1, 500),
	); err != nil {
		return err
	}
	config.Client = func(index int) (hindcast.ClientConfig, error) {
		room := cmp.Or(f.room, invite.Room)
		if f.rooms > 1 {
			room = fmt.Sprintf("%s-%d", cmp.Or(room, "bots"), index%f.rooms+1)
		}
		endpoint, err := udp.Dial(invite.Addr)
		return hindcast.ClientConfig{Endpoint: endpoint, Key: invite.Key, Name: bot.Name(index), Room: room, Password: f.password}, err
	}
	began := time.Now()
	shown, before := began, 0
	config.Progress = func(playing int) {
		if playing != before || time.Since(shown) >= 10*time.Second {
			shown, before = time.Now(), playing
			cmd.PrintErrf("%v: %d of %d playing\n", time.Since(began).Round(time.Second), playing, config.Players)
		}
	}
	ctx := cmd.Context()
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
	}
	report, err := trial.Live(ctx, config)
	if err != nil {
		return fmt.Errorf("%s: %w", invite.Addr, err)
	}
	return printReport(cmd, report, f.asJSON)
}
