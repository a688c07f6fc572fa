package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/internal/tools/proxy"
)

func init() { commands = append(commands, proxyCommand) }

func proxyCommand() *cobra.Command {
	var (
		config proxy.Config
		link   string
		quiet  bool
	)
	cmd := &cobra.Command{
		Use:   "proxy --listen ADDR --to ADDR --link LINK",
		Short: "Put a bad network in front of any UDP server",
		Long: "Relay UDP between clients and a server, giving each client a bad link of its own.\n\n" +
			"LINK is one of:\n" +
			"  a list     rtt=150ms,jitter=20ms,loss=5%,burst=3,dup=1%,reorder=2%,rate=256kbit\n" +
			"  a profile  " + netsim.Profiles() + "\n" +
			"  a file     a t_ms,rtt_ms CSV, the output of ping, or a Mahimahi trace",
		Example: "  hindcast proxy --listen 127.0.0.1:7778 --to 127.0.0.1:7777 --link mobile,loss=10%",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			switch {
			case config.To == "":
				return errors.New("--to is required: the server's address, such as 127.0.0.1:7777")
			case config.Listen == "":
				return errors.New("--listen must be an address, such as 127.0.0.1:7778")
			case config.MaxClients < 1:
				return errors.New("--max-clients must be at least 1")
			case config.Idle <= 0:
				return errors.New("--idle must be longer than zero")
			}
			config.Link, err = netsim.Parse(link)
			if err != nil {
				return err
			}
			relay, err := proxy.Listen(config)
			if err != nil {
				return err
			}
			cmd.PrintErrf("relaying %s to %s over link %q\n", relay.Addr(), config.To, cmp.Or(link, "perfect"))
			var counters sync.WaitGroup
			if !quiet {
				counters.Go(func() { showProxyCounters(cmd.Context(), cmd.ErrOrStderr(), relay) })
			}
			relay.Run(cmd.Context())
			counters.Wait()
			return relay.Stats().WriteSummary(cmd.OutOrStdout())
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Listen, "listen", "127.0.0.1:7778", "UDP `address` that clients send to")
	flags.StringVar(&config.To, "to", "", "the server's UDP `address`")
	flags.StringVar(&link, "link", "", "each client's `link`: a list, a profile or a file (default perfect)")
	flags.Uint64Var(&config.Seed, "seed", 1, "seed of the links' chances")
	flags.IntVar(&config.MaxClients, "max-clients", proxy.DefaultMaxClients, "most clients at one time")
	flags.DurationVar(&config.Idle, "idle", proxy.DefaultIdle, "forget a client after this long without traffic")
	flags.BoolVar(&quiet, "quiet", false, "print no live counters")
	return cmd
}

// showProxyCounters writes a line for each second in which something happened.
func showProxyCounters(ctx context.Context, w io.Writer, relay *proxy.Proxy) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	var before proxy.Stats
	for last := time.Now(); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		stats, now := relay.Stats(), time.Now()
		if stats != before {
			_, _ = fmt.Fprintln(w, stats.Progress(before, now.Sub(last))) // relaying goes on without a log
		}
		before, last = stats, now
	}
}
