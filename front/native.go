//go:build !js

package front

import (
	"cmp"
	"errors"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/flat"
	"github.com/hindcast/hindcast/transport/ice"
	"github.com/hindcast/hindcast/transport/udp"
)

func dial(o flat.Options, config *hindcast.ClientConfig) error {
	invite, err := hindcast.ParseInvite(cmp.Or(o.Server, "127.0.0.1:7777"))
	if err != nil {
		return err
	}
	config.Key = invite.Key
	config.Room = cmp.Or(config.Room, invite.Room)
	switch {
	case invite.Rendezvous != "" && (o.Transport == "" || o.Transport == relay):
		config.Endpoint, err = ice.Dial(invite, ice.Config{RelayOnly: o.Transport == relay})
	case o.Transport != "":
		err = errors.New("outside a browser the only transport is relay, which needs an invite through a rendezvous service")
	default:
		config.Endpoint, err = udp.Dial(invite.Addr)
	}
	return err
}
