package cli

import (
	"cmp"
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/degrade"
)

func joinCommand(t *tool) *cobra.Command {
	var config hindcast.ClientConfig
	var link string
	var relayOnly bool
	cmd := &cobra.Command{
		Use:     "join ADDRESS | INVITE",
		Short:   "Play in this terminal, in a match that is hosted elsewhere",
		Example: t.examples("join 127.0.0.1:7777 --link rtt=200ms"),
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			invite, err := hindcast.ParseInvite(args[0])
			if err := cmp.Or(err, loadPassword(cmd.Flags()), t.configure()); err != nil {
				return err
			}
			config.Key = invite.Key
			config.Room = cmp.Or(config.Room, invite.Room)
			config.Endpoint, err = dial(invite, relayOnly)
			if err != nil {
				return err
			}
			return t.playInTerminal(cmd.Context(), config, link)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&config.Name, "name", "", "your `name`")
	flags.StringVar(&config.Room, "room", "", "the room to join (default the invite's)")
	flags.StringVar(&link, "link", "", "a bad `link` of your own, as for play")
	flags.BoolVar(&relayOnly, "relay-only", false, guestRelayOnlyUsage)
	definePassword(flags, &config.Password, "the server's password")
	t.defineOwnFlags("join", flags)
	return cmd
}

// playInTerminal runs the game's own client, and closes it when the context ends.
func (t *tool) playInTerminal(ctx context.Context, config hindcast.ClientConfig, link string) error {
	slow, err := degrade.Wrap(config.Endpoint, link)
	if err != nil {
		return errors.Join(err, config.Endpoint.Close())
	}
	config.Endpoint = slow
	client, err := hindcast.NewClient(t.Rules, config)
	if err != nil {
		return errors.Join(err, slow.Close())
	}
	ctx, leave := context.WithCancel(ctx)
	ended := make(chan error, 1)
	go func() { ended <- client.Run(ctx) }()
	err = t.Terminal(client)
	leave()
	return errors.Join(err, <-ended)
}
