//go:build native

// Command hindcast-native is the arena in a window of its own. It joins a match, or hosts one.
package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/app"
	"github.com/hindcast/hindcast/internal/arena/shell/native"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

type flags struct {
	game                app.Options
	match               cli.HostConfig
	name, quality, size string
	status              bool
}

func main() {
	cobra.MousetrapHelpText = "" // or a double click on Windows is told that this is a command line tool
	cli.Run(command())
}

func command() *cobra.Command {
	f := flags{game: app.Options{Native: true}}
	cmd := &cobra.Command{
		Use:   "hindcast-native [ADDRESS | INVITE]",
		Short: "Play the arena in a native window",
		Long:  "Join the match at an address or an invite. With neither, host one with bots, which friends\ncan join natively or in a browser.",
		Example: "  hindcast-native --link rtt=200ms\n  hindcast-native --listen :7777 --bots 0\n" +
			"  hindcast-native 'hindcast://192.0.2.7:7777#KEY'",
		Args:          cobra.MaximumNArgs(1),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          f.run,
	}
	set := cmd.Flags()
	set.StringVar(&f.match.Addr, "listen", "127.0.0.1:7777", "when hosting, the `address` for both native clients and the page")
	set.IntVar(&f.match.Bots, "bots", 5, "when hosting, how many bots play")
	set.StringVar(&f.match.Rendezvous.URL, "rendezvous", "", "when hosting, let guests join from anywhere through the rendezvous service at this `URL`")
	set.BoolVar(&f.match.Rendezvous.RelayOnly, "relay-only", false, "use only the rendezvous service's relay, which keeps your address from the other side")
	set.StringVar(&f.name, "name", "", "your name (default the last one used)")
	set.StringVar(&f.game.Room, "room", "", "the room to join (default the invite's)")
	set.StringVar(&f.game.Password, "password", "", "the password to join with, or when hosting to ask for")
	set.StringVar(&f.game.Ticket, "ticket", "", "a join ticket, which is shown only to a server that an invite pins")
	set.StringVar(&f.game.Link, "link", "", "a bad `link` of your own: a list such as rtt=200ms,loss=5%, a profile or a file")
	set.BoolVar(&f.game.Uncapped, "uncapped", false, "draw as fast as possible, without vsync")
	set.StringVar(&f.quality, "quality", "", "auto, high, medium or low (default the last one used)")
	set.StringVar(&f.size, "size", "1280x720", "the window's size")
	set.BoolVar(&f.status, "status", false, "print what is drawn as JSON, ten times a second, for tests")
	return cmd
}

func (f *flags) run(cmd *cobra.Command, args []string) error {
	options, err := f.windowOptions()
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("password") && strings.TrimSpace(f.game.Password) == "" {
		return errors.New("--password is empty: give it a value, or leave it out to do without")
	}
	if _, err := degrade.Wrap(transport.NewMemory(), f.game.Link); err != nil {
		return err
	}
	leave := func() error { return nil }
	switch hosts := cmd.Flags().Changed("listen") || cmd.Flags().Changed("bots") || cmd.Flags().Changed("rendezvous"); {
	case len(args) == 0:
		leave, err = f.host(cmd)
	case hosts:
		err = errors.New("--listen, --bots and --rendezvous are for hosting, and cannot go with an address to join")
	default:
		err = f.join(args[0])
	}
	if err != nil {
		return err
	}
	w := &window{App: app.New(f.game), done: cmd.Context().Done()}
	if f.status {
		w.status = cmd.OutOrStdout()
	}
	err = native.Run(w, options)
	w.Leave()
	return errors.Join(err, leave())
}

func (f *flags) windowOptions() (native.Options, error) {
	const least, most = 200, 16384
	o := native.Options{Title: "Hindcast arena", Uncapped: f.game.Uncapped, Query: map[string]string{"name": f.name, "quality": f.quality}}
	if _, err := fmt.Sscanf(f.size+"\n", "%dx%d\n", &o.Width, &o.Height); err != nil || min(o.Width, o.Height) < least || max(o.Width, o.Height) > most {
		return o, fmt.Errorf("--size must be like 1280x720, with sides from %d to %d, not %q", least, most, f.size)
	}
	switch strings.ToLower(f.quality) {
	case "", "auto", "high", "medium", "low":
		return o, nil
	}
	return o, fmt.Errorf("--quality must be auto, high, medium or low, not %q", f.quality)
}
