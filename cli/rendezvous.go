package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/pflag"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/listen"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/ice"
	"github.com/hindcast/hindcast/transport/udp"
)

// A Rendezvous is a service through which guests on other networks reach a host. The zero one is none.
type Rendezvous struct {
	// URL is the one that hindcast rendezvous prints.
	URL string
	// RelayOnly keeps the host's address from guests.
	RelayOnly bool
}

func (r *Rendezvous) define(flags *pflag.FlagSet) {
	flags.StringVar(&r.URL, "rendezvous", "", "let guests join from anywhere, through the rendezvous service at this `URL`")
	flags.BoolVar(&r.RelayOnly, "relay-only", false, "use only that service's relay, which keeps your address from guests")
}

func (r Rendezvous) check(from origins) error {
	if r.URL == "" && r.RelayOnly {
		return fmt.Errorf("%s needs --rendezvous, the service whose relay to use", from.of("relay-only"))
	}
	if _, err := meet.ParseService(r.URL); r.URL != "" && err != nil {
		return fmt.Errorf("%s is %q: %w", from.of("rendezvous"), r.URL, err)
	}
	return nil
}

// register adds an endpoint for the service's guests to the listeners, which then close it. The key is
// made here if it is zero, as the service must know it before the server starts. With no service the
// result is nil.
func (t *tool) register(ctx context.Context, r Rendezvous, key *hindcast.ServerKey, listeners *listen.Host, log *slog.Logger) (host *ice.Host, err error) {
	if r.URL == "" {
		return nil, nil
	}
	if *key == (hindcast.ServerKey{}) {
		*key, err = hindcast.NewServerKey()
		if err != nil {
			return nil, err
		}
	}
	config := ice.HostConfig{RelayOnly: r.RelayOnly, Logger: log}
	if t.Client != "" {
		config.Page = listeners.PageOnly()
	}
	host, err = ice.Listen(ctx, r.URL, *key, config)
	if err != nil {
		return nil, fmt.Errorf("--rendezvous %s: %w", r.URL, err)
	}
	listeners.Endpoints = append(listeners.Endpoints, host)
	return host, nil
}

const guestRelayOnlyUsage = "with an invite through a rendezvous service, use only its relay"

// dial returns a client's endpoint for any invite.
func dial(invite hindcast.Invite, relayOnly bool) (transport.Endpoint, error) {
	if invite.Rendezvous != "" {
		return ice.Dial(invite, ice.Config{RelayOnly: relayOnly})
	}
	if relayOnly {
		return nil, errors.New("--relay-only needs an invite through a rendezvous service")
	}
	return udp.Dial(invite.Addr)
}

// placeOf names where an invite leads, in errors.
func placeOf(invite hindcast.Invite) string { return cmp.Or(invite.Addr, invite.Rendezvous) }

// Status implements [transport.Finder].
func (g *gauge) Status() transport.Status { return transport.StatusOf(g.Endpoint) }

// paths counts the bots that are playing, by their path.
func (c crowd) paths() map[transport.Path]int {
	counts := map[transport.Path]int{transport.Direct: 0, transport.Relayed: 0}
	for _, b := range c {
		if path := b.client.Stats().Path; path != "" && b.client.State() == hindcast.StatePlaying {
			counts[path]++
		}
	}
	return counts
}
