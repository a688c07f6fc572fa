//go:build !js

package connect

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/ice"
	"github.com/hindcast/hindcast/transport/udp"
)

func ask() (wish, error) { return readArguments(flag.CommandLine, os.Args[1:]) }

func readArguments(flags *flag.FlagSet, args []string) (w wish, err error) {
	flags.StringVar(&w.name, "name", "", "your `name`")
	flags.StringVar(&w.room, "room", "", "the `room` to join (default the invite's)")
	flags.StringVar(&w.password, "password", "", "the server's password; prefer HINDCAST_PASSWORD, which other users cannot see")
	flags.StringVar(&w.ticket, "ticket", "", "a join `ticket`, which is shown only to a server that an invite pins")
	flags.StringVar(&w.link, "link", "", "a bad `link` of your own, such as rtt=200ms,loss=5%")
	relayOnly := flags.Bool("relay-only", false, "with an invite through a rendezvous service, use only its relay")
	if err := flags.Parse(args); err != nil {
		return w, err
	}
	where := "127.0.0.1:7777"
	if flags.NArg() > 0 {
		where = flags.Arg(0)
		if err := flags.Parse(flags.Args()[1:]); err != nil { // those after the address
			return w, err
		}
	}
	if flags.NArg() > 0 {
		return w, errors.New("give one address or invite")
	}
	invite, err := hindcast.ParseInvite(where)
	if err != nil {
		return w, err
	}
	w.key = invite.Key
	w.room = cmp.Or(w.room, invite.Room)
	w.password = cmp.Or(w.password, os.Getenv("HINDCAST_PASSWORD"))
	if invite.Rendezvous != "" {
		w.endpoint, err = ice.Dial(invite, ice.Config{RelayOnly: *relayOnly})
		return w, err
	}
	if *relayOnly {
		return w, errors.New("-relay-only needs an invite through a rendezvous service")
	}
	w.endpoint, err = udp.Dial(invite.Addr)
	if err != nil {
		return w, fmt.Errorf("%s: %w", invite.Addr, err)
	}
	return w, nil
}

func leaveWithPage(*hindcast.Client) {}
