package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

type botsFlags struct {
	*tool
	server, password, room, link string
	players, rooms, frameRate    int
	seed                         uint64
	duration                     time.Duration
	asJSON, relayOnly            bool
}

func botsCommand(t *tool) *cobra.Command {
	f := botsFlags{tool: t}
	cmd := &cobra.Command{
		Use:   "bots --server ADDR",
		Short: "Play bots on a server over UDP, and report what they measured",
		Long: "Join real clients to a server over UDP. They play, and then report.\n" +
			"An interrupt ends the run early, with a report. docs/lab.md defines its figures.",
		Example: t.examples("bots --server 127.0.0.1:7777 --players 16 --duration 30s"),
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.server, "server", "", "the server's `address`, or an invite")
	flags.BoolVar(&f.relayOnly, "relay-only", false, guestRelayOnlyUsage)
	flags.IntVar(&f.players, "players", 8, "number of bots in all")
	flags.DurationVar(&f.duration, "duration", time.Minute, "how long to play; 0 plays until interrupted")
	definePassword(flags, &f.password, "the server's password")
	flags.StringVar(&f.room, "room", "", "the room to join (default the invite's, or the server's default)")
	flags.IntVar(&f.rooms, "rooms", 1, "spread the bots over this many rooms, named ROOM-1, ROOM-2 and so on")
	flags.StringVar(&f.link, "link", "", "a bad `link` to put in front of each bot, as for lab")
	flags.Uint64Var(&f.seed, "seed", 1, "seed of the bots and their links")
	flags.IntVar(&f.frameRate, "frame-rate", botFrameRate, "frames a second")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	t.defineOwnFlags("bots", flags)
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
	if err := cmp.Or(
		f.configure(),
		within("--players", f.players, 1, mostBots),
		within("--rooms", f.rooms, 1, f.players),
		within("--duration", f.duration, 0, 1000*time.Hour),
		within("--frame-rate", f.frameRate, 1, 500),
	); err != nil {
		return err
	}
	meter, err := f.meter()
	if err != nil {
		return err
	}
	var bots crowd
	defer bots.close()
	if err := f.connect(&bots, meter, invite); err != nil {
		return err
	}
	f.play(cmd, bots)
	attendance, err := bots.attendance()
	if err != nil {
		return fmt.Errorf("%s: %w", placeOf(invite), err)
	}
	return printReport(cmd, figures.Joined{meter.Guests(bots.report()), figures.Paths{Paths: bots.paths()}, bots.resumed(), attendance}, f.asJSON)
}

// connect gives each bot a socket and a client.
func (f *botsFlags) connect(bots *crowd, meter Meter, invite hindcast.Invite) error {
	link, err := degrade.Wrap(transport.NewMemory(), f.link) // read once, as it may be a large file
	if err != nil {
		return err
	}
	defer link.Close()
	for i := range f.players {
		socket, err := dial(invite, f.relayOnly)
		if err != nil {
			return fmt.Errorf("%s: %w", placeOf(invite), err)
		}
		seed := botSeed(f.seed, i)
		measured := &gauge{Endpoint: socket}
		config := hindcast.ClientConfig{Endpoint: measured, Key: invite.Key, Name: botName(i), Room: cmp.Or(f.room, invite.Room), Password: f.password}
		config.JoinData = f.botJoinData(seed)
		if f.rooms > 1 {
			config.Room = fmt.Sprintf("%s-%d", cmp.Or(config.Room, "bots"), i%f.rooms+1)
		}
		if f.link != "" {
			config.Endpoint = link.Copy(measured, degrade.Seed(seed))
		}
		b, err := bots.add(meter, seed, func(rules *hindcast.Game) (*hindcast.Client, error) { return hindcast.NewClient(rules, config) })
		if err != nil {
			return errors.Join(err, socket.Close())
		}
		b.tally.gauge = measured
	}
	return nil
}

// play runs the bots for the duration, and says now and then how many are playing.
func (f *botsFlags) play(cmd *cobra.Command, bots crowd) {
	ctx := cmd.Context()
	if f.duration > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, f.duration)
		defer cancel()
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		bots.play(ctx, f.frameRate)
	}()
	began := time.Now()
	for shown, before := began, 0; ; {
		select {
		case <-done:
			return
		case <-time.After(time.Second):
		}
		if playing := bots.playing(); playing != before || time.Since(shown) >= 10*time.Second {
			shown = time.Now()
			before = playing
			cmd.PrintErrf("%v: %d of %d playing\n", time.Since(began).Round(time.Second), playing, f.players)
		}
	}
}
