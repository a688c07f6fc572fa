// Package connect joins a client to the match of a game's play or serve command, with one call that
// works in a browser and natively.
//
// In a browser it joins the server of its page, and reads the parameters name, room, password, ticket,
// link and transport from the page's URL. Natively it reads the command line:
//
//	client [-name NAME] [-room ROOM] [-password TEXT] [-ticket TICKET] [-link LINK] [ADDRESS | INVITE]
//
// The address is 127.0.0.1:7777 by default, and the password may come from HINDCAST_PASSWORD. Flags
// that the program has defined with package flag are parsed too.
package connect

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

// A wish is what the player asked for.
type wish struct {
	endpoint                           transport.Endpoint
	key                                hindcast.PublicKey
	name, room, password, ticket, link string
	timeout                            time.Duration
}

// Join returns a client that has started to connect, and runs until it is closed. The config gives what
// the player does not, and its Endpoint is ignored. The link is the simulated one in front of the
// client, for a netcode panel. In a browser the default Timeout is 30 s. Call Join once.
func Join(game *hindcast.Game, config hindcast.ClientConfig) (*hindcast.Client, *degrade.Endpoint, error) {
	w, err := ask()
	if err != nil {
		return nil, nil, err
	}
	link, err := degrade.Wrap(w.endpoint, w.link)
	if err != nil {
		return nil, nil, errors.Join(err, w.endpoint.Close())
	}
	config.Endpoint = link
	config.Key = cmp.Or(w.key, config.Key)
	config.Name = cmp.Or(w.name, config.Name)
	config.Room = cmp.Or(w.room, config.Room)
	config.Password = cmp.Or(w.password, config.Password)
	config.Timeout = cmp.Or(config.Timeout, w.timeout)
	if w.ticket != "" {
		config.Ticket = func(context.Context) (string, error) { return w.ticket, nil }
	}
	client, err := hindcast.NewClient(game, config)
	if err != nil {
		return nil, nil, errors.Join(err, link.Close())
	}
	leaveWithPage(client)
	go client.Run(context.Background()) //nolint:errcheck // Client.Err has it too
	return client, link, nil
}
