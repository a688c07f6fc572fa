//go:build !js

package main

import (
	"errors"
	"os"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/udp"
)

// dial leads to the match of the invite on the command line.
func dial() (hindcast.ClientConfig, error) {
	if len(os.Args) != 2 {
		return hindcast.ClientConfig{}, errors.New("give the invite that the host printed")
	}
	invite, err := hindcast.ParseInvite(os.Args[1])
	if err != nil {
		return hindcast.ClientConfig{}, err
	}
	endpoint, err := udp.Dial(invite.Addr)
	return hindcast.ClientConfig{Endpoint: endpoint, Key: invite.Key, Room: invite.Room}, err
}
