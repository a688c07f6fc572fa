// Package ice lets guests join a host who has forwarded no port. A rendezvous service, which the
// command hindcast rendezvous runs, introduces them. Standard ICE then finds a direct path, or else
// one through the service's TURN relay.
//
// The host listens, and gives its invite to guests:
//
//	host, err := ice.Listen(ctx, "https://meet.example.com", key, ice.HostConfig{})
//	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Key: key, Endpoints: []transport.Endpoint{host}})
//	fmt.Println(host.Invite())
//
// A guest dials it:
//
//	endpoint, err := ice.Dial(invite, ice.Config{})
//	client, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: endpoint, Key: invite.Key})
//
// The path carries the match's own encrypted datagrams, so the service can neither read them nor pose
// as the host. The package contacts only the service that it is given, the STUN and TURN server which
// that names, and the other side. Browsers join with package browser. docs/invites.md has the rest.
package ice

import "github.com/hindcast/hindcast/internal/conn/meet"

// The steps at which a guest or a host can fail, for use with errors.Is. Each one's text says what to do.
var (
	// ErrUnreachable: the service did not answer.
	ErrUnreachable error = meet.Unreachable
	// ErrBusy: the service is at one of its limits.
	ErrBusy error = meet.Busy
	// ErrNoSuchHost: nobody has registered the invite's key there.
	ErrNoSuchHost error = meet.NoSuchHost
	// ErrUDPBlocked: the service answered over TCP, and not over UDP.
	ErrUDPBlocked error = meet.UDPBlocked
	// ErrHostUDPBlocked: the host reached the service over TCP, and not over UDP.
	ErrHostUDPBlocked error = meet.HostBlocked
	// ErrRelayFull: there is no direct path, and no room in the relay.
	ErrRelayFull error = meet.RelayFull
	// ErrNoPath: every step worked, and yet no path did.
	ErrNoPath error = meet.NoPath
)
