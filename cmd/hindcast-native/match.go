//go:build native

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/tool"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/ice"
	"github.com/hindcast/hindcast/transport/udp"
)

// join points the game at a server. The name is resolved now, so that no frame waits for it.
func (f *flags) join(where string) error {
	invite, err := hindcast.ParseInvite(where)
	if err != nil {
		return err
	}
	f.game.Key = invite.Key
	f.game.Room = cmp.Or(f.game.Room, invite.Room)
	if invite.Rendezvous != "" {
		f.meet(invite)
		return nil
	}
	if f.match.Rendezvous.RelayOnly {
		return errors.New("--relay-only needs an invite through a rendezvous service")
	}
	addr, err := net.ResolveUDPAddr("udp", invite.Addr)
	if err != nil {
		return fmt.Errorf("find the server: %w", err)
	}
	f.game.Dial = func() (transport.Endpoint, error) { return udp.Dial(addr.String()) }
	f.game.Carrier = func() (string, error) { return "UDP", nil }
	return nil
}

// meet points the game at a host behind a rendezvous service.
func (f *flags) meet(invite hindcast.Invite) {
	var guest *ice.Guest
	f.game.Dial = func() (_ transport.Endpoint, err error) {
		guest, err = ice.Dial(invite, ice.Config{RelayOnly: f.match.Rendezvous.RelayOnly})
		return guest, err
	}
	f.game.Carrier = func() (string, error) {
		status := guest.Status()
		if status.Path == "" {
			return "", status.Err
		}
		return "UDP, " + string(status.Path), nil
	}
}

// host starts a match and points the game at it. The match runs apart from the window, so that
// friends play on while it is dragged or hidden.
func (f *flags) host(cmd *cobra.Command) (end func() error, err error) {
	if !cmd.Flags().Changed("listen") {
		f.match.Addr = ""
	}
	f.match.Password = f.game.Password
	match, err := cli.Host(cmd.Context(), tool.Arena(), f.match)
	if err != nil {
		return nil, err
	}
	f.game.Key = match.Invite.Key
	f.game.Invites = []string{match.SharedURL, match.Invite.String()}
	f.game.Dial = func() (transport.Endpoint, error) { return match.Dial(), nil }
	f.game.Carrier = func() (string, error) { return "Hosting", nil }
	fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n", match.SharedURL, match.Invite)
	if addr, err := net.ResolveUDPAddr("udp", match.Invite.Addr); err == nil && addr.IP.IsLoopback() {
		cmd.PrintErrln("Only this computer can join. To let friends in, add --listen :7777, or --rendezvous URL")
	}

	ctx, stop := context.WithCancel(cmd.Context())
	ended := make(chan error, 1)
	go func() { ended <- match.Run(ctx) }()
	return func() error { stop(); return <-ended }, nil
}
