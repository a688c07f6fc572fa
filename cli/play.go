package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/tools/listen"
)

type playFlags struct {
	*tool
	config  HostConfig
	record  string
	inspect string
	noOpen  bool
}

func playCommand(t *tool) *cobra.Command {
	f := playFlags{tool: t}
	cmd := &cobra.Command{
		Use:   "play [--listen ADDR] [--bots N] [--link LINK] [--no-open]",
		Short: "Host a match with bots, and play in it",
		Long: "Host a match with bots, and open the game. Standard output gets the page's URL,\n" +
			"and then the invite for native clients.\n\n" +
			"LINK is a bad network for each browser, and is one of:\n" +
			"  a list     rtt=150ms,jitter=20ms,loss=5%\n" +
			"  a profile  " + netsim.Profiles() + "\n" +
			"  a file     a t_ms,rtt_ms CSV, the output of ping, or a Mahimahi trace",
		Example: t.examples("play --link rtt=200ms", "play --listen :7777 --bots 0   # for friends on your network",
			"play --rendezvous https://meet.example.com   # for friends anywhere"),
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return f.run(cmd) },
	}
	bots := min(defaultBots, t.maxPlayers()-1)
	if t.checkBots(bots) != nil {
		bots = 0
	}
	flags := cmd.Flags()
	flags.StringVar(&f.config.Addr, "listen", listen.DefaultAddr, "`address` for both the page and native clients; if the default is taken, another port is picked")
	flags.IntVar(&f.config.Bots, "bots", bots, "how many bots play")
	flags.StringVar(&f.config.Link, "link", "", "each browser's `link`: a list, a profile or a file (default perfect)")
	f.config.Rendezvous.define(flags)
	definePassword(flags, &f.config.Password, "needed to join")
	flags.StringVar(&f.record, "record", "", "record the match to this `file`, for replay")
	flags.StringVar(&f.inspect, "inspect", "", "serve the inspector for the live match at this `address`")
	flags.BoolVar(&f.noOpen, "no-open", false, "only host, and do not open the game")
	t.defineOwnFlags("play", flags)
	return cmd
}

func (f *playFlags) run(cmd *cobra.Command) (err error) {
	if err := cmp.Or(loadPassword(cmd.Flags()), f.configure(), checkAddr("--inspect", f.inspect, false)); err != nil {
		return err
	}
	if !cmd.Flags().Changed("listen") {
		f.config.Addr = ""
	}
	match, err := f.host(cmd.Context(), f.config, slog.New(slog.DiscardHandler)) // a failed build is this command's own error
	if err != nil {
		return err
	}
	inspector, err := f.listenToInspect(cmd.Context(), f.inspect)
	defer func() { err = errors.Join(err, inspector.close()) }()
	if err == nil {
		_, err = inspector.watch("", match.Server)
	}
	if err != nil {
		return errors.Join(fmt.Errorf("--inspect: %w", err), match.Close())
	}
	if f.record != "" { // only now, so that a mistake in another flag touches no file
		file, failure := recordMatch(cmd, match, f.record)
		if failure != nil {
			return errors.Join(fmt.Errorf("--record: %w", failure), match.Close())
		}
		defer func() { err = errors.Join(err, file.Close()) }()
	}
	if err := f.announce(cmd, match, inspector); err != nil {
		return errors.Join(err, match.Close())
	}

	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		ended <- match.Run(ctx)
		stop()
	}()
	if f.Terminal != nil && !f.noOpen {
		err = f.playInTerminal(ctx, hindcast.ClientConfig{Endpoint: match.Dial(), Password: match.config.Password, Reconnect: -1}, f.config.Link)
	} else {
		err = f.playInBrowser(ctx, cmd, match)
	}
	stop()
	return errors.Join(err, <-ended)
}

func (f *playFlags) announce(cmd *cobra.Command, match *Match, in *inspector) error {
	text := match.Invite.String()
	if f.Client != "" {
		text = match.URL + "\n" + text
	}
	if in != nil {
		text += "\ninspect: " + in.url
	}
	_, err := fmt.Fprintln(cmd.OutOrStdout(), text)
	if f.Client != "" && match.SharedURL != match.URL {
		cmd.PrintErrln("Friends can open", match.SharedURL)
	}
	return err
}

// playInBrowser waits until the context ends, or the page turns out not to build.
func (f *playFlags) playInBrowser(ctx context.Context, cmd *cobra.Command, match *Match) error {
	if f.Client != "" {
		if !f.noOpen {
			go openPage(cmd, match.URL) // some openers wait for the browser to end
		}
		cmd.PrintErrln("Preparing the web client. The first time, this can take a minute.")
		if err := match.listeners.Prepare(ctx); err != nil && ctx.Err() == nil {
			return fmt.Errorf("build the web client: %w", err)
		}
	}
	if ctx.Err() == nil {
		cmd.PrintErrln("Ready. Ctrl-C stops the match.")
	}
	<-ctx.Done()
	return nil
}

// recordMatch starts a recording. As serve does, it moves an earlier one aside.
func recordMatch(cmd *cobra.Command, match *Match, path string) (*os.File, error) {
	r, err := newRecordings(path, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	if err != nil {
		return nil, err
	}
	file, err := r.create("")
	if err != nil {
		return nil, err
	}
	if _, err := match.Server.Record(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
