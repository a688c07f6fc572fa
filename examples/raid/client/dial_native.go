//go:build !js

package main

import (
	"context"
	"errors"
	"os"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/ice"
	"github.com/hindcast/hindcast/transport/udp"
)

// dial leads to the match of the invite on the command line, which a ticket may follow.
func dial() (hindcast.ClientConfig, error) {
	if len(os.Args) != 2 && len(os.Args) != 3 {
		return hindcast.ClientConfig{}, errors.New("give the invite that the host printed")
	}
	invite, err := hindcast.ParseInvite(os.Args[1])
	if err != nil {
		return hindcast.ClientConfig{}, err
	}
	config := hindcast.ClientConfig{Key: invite.Key, Room: invite.Room}
	if invite.Rendezvous != "" {
		config.Endpoint, err = ice.Dial(invite, ice.Config{})
	} else {
		config.Endpoint, err = udp.Dial(invite.Addr)
	}
	if len(os.Args) == 3 {
		config.Ticket = func(context.Context) (string, error) { return os.Args[2], nil }
	}
	return config, err
}
