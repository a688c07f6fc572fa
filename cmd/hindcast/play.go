package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"

	"github.com/pkg/browser"
	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/arena/host"
	"github.com/hindcast/hindcast/internal/conn/netsim"
)

func init() { commands = append(commands, playCommand) }

func playCommand() *cobra.Command {
	var (
		config host.MatchConfig
		noOpen bool
		record string
	)
	cmd := &cobra.Command{
		Use:   "play [--listen ADDR] [--bots N] [--link LINK] [--no-open]",
		Short: "Host the arena with bots, and open it in the browser",
		Long: "Host the arena with bots, and open it in the browser. Standard output gets the page's URL,\n" +
			"and then the invite for native clients. In the game, N opens the netcode panel.\n\n" +
			"LINK is a bad network for each browser, and is one of:\n" +
			"  a list     rtt=150ms,jitter=20ms,loss=5%\n" +
			"  a profile  " + netsim.Profiles() + "\n" +
			"  a file     a t_ms,rtt_ms CSV, the output of ping, or a Mahimahi trace",
		Example: "  hindcast play --link rtt=200ms\n  hindcast play --listen :7777 --bots 0   # for friends on your network",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if err := loadPassword(cmd.Flags()); err != nil {
				return err
			}
			config.AnyPortIfTaken = !cmd.Flags().Changed("listen")
			config.Logger = slog.New(slog.DiscardHandler) // a failed build is this command's own error
			match, err := host.NewMatch(cmd.Context(), config)
			if err != nil {
				return err
			}
			if record != "" { // only now, so that a mistake in another flag touches no file
				file, failure := recordMatch(cmd, match, record)
				if failure != nil {
					return errors.Join(fmt.Errorf("--record: %w", failure), match.Close())
				}
				defer func() { err = errors.Join(err, file.Close()) }()
			}
			if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", match.URL, match.Invite); err != nil {
				return errors.Join(err, match.Close())
			}
			if match.SharedURL != match.URL {
				cmd.PrintErrln("Friends can open", match.SharedURL)
			}
			if !noOpen {
				go openPlayPage(cmd, match.URL) // some openers wait for the browser to end
			}
			return runPlay(cmd, match)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Addr, "listen", host.DefaultAddr, "`address` for both the page and native clients; if the default is taken, another port is picked")
	flags.IntVar(&config.Bots, "bots", host.DefaultBots, "how many bots play")
	flags.StringVar(&config.Link, "link", "", "each browser's `link`: a list, a profile or a file (default perfect)")
	definePassword(flags, &config.Password, "needed to join")
	flags.StringVar(&record, "record", "", "record the match to this `file`, for hindcast replay")
	flags.BoolVar(&noOpen, "no-open", false, "do not open the browser")
	return cmd
}

// recordMatch starts a recording. As serve does, it moves an earlier one aside.
func recordMatch(cmd *cobra.Command, match *host.Match, path string) (*os.File, error) {
	r, err := newRecordings(path, slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), nil)))
	if err != nil {
		return nil, err
	}
	file, err := r.create("")
	if err != nil {
		return nil, err
	}
	if err := match.Record(file); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

func openPlayPage(cmd *cobra.Command, url string) {
	browser.Stdout, browser.Stderr = io.Discard, io.Discard
	if err := browser.OpenURL(url); err != nil {
		cmd.PrintErrln("No browser could be opened, so open the URL above yourself.")
	}
}

// runPlay runs the match until it is interrupted, or its page turns out not to build.
func runPlay(cmd *cobra.Command, match *host.Match) error {
	ctx, stop := context.WithCancel(cmd.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() { ended <- match.Run(ctx) }()

	cmd.PrintErrln("Preparing the web client. The first time, this can take a minute.")
	switch err := match.Prepare(ctx); {
	case ctx.Err() != nil:
	case err != nil:
		stop()
		return errors.Join(fmt.Errorf("build the web client: %w", err), <-ended)
	default:
		cmd.PrintErrln("Ready. Ctrl-C stops the match.")
	}
	return <-ended
}
