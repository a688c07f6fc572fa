package hindcast

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/host"
)

const (
	defaultMaxRooms = 64
	maxRooms        = 4096
)

// RoomsConfig is the settings of a [Rooms]. Every field may be left zero. The hooks of one room run
// one at a time and between its ticks; those of different rooms may run at once. They may use the
// room's server, but must not close the Rooms.
type RoomsConfig struct {
	// MaxRooms is at most 4,096, and 64 by default. At the limit a client that asks for one more is
	// refused with [ReasonNoRoom].
	MaxRooms int
	// MaxRoomsPerAddress is how many of the open rooms one IPv4 address or IPv6 /64 may have opened, not counting
	// the default room. If negative there is no limit. By default there is one only where anyone can join, with no
	// password or tickets: a public address may then open a quarter of MaxRooms.
	MaxRoomsPerAddress int
	// Start, if set, chooses what a new room's setups and singletons start with, over [ServerConfig.Start].
	// It is given the applicant who asked for the room. An error refuses the room, as one of OnOpen does.
	Start func(first Applicant) (Values, error)
	// OnOpen is called before a new room's first tick. An error closes the room again; its clients
	// are told the error, which may be a [Disconnect] to choose the reason.
	OnOpen func(Room) error
	// OnDrain is called for each room once [Rooms.Drain] has given it a limited time to end. To warn
	// the rules, use [Request.Post].
	OnDrain func(room Room, limit time.Duration)
	// OnClose is called once the server of a room that opened is closed.
	OnClose func(room Room, why Disconnect)
}

func (c RoomsConfig) start(first Applicant) (Values, error) {
	if c.Start == nil {
		return Values{}, nil
	}
	return c.Start(first)
}

func (c RoomsConfig) opened(room Room) admit.Ending {
	if c.OnOpen == nil {
		return admit.Ending{}
	}
	return refusal(c.OnOpen(room), ReasonNoRoom)
}

func (c RoomsConfig) draining(room Room, limit time.Duration) {
	if c.OnDrain != nil {
		c.OnDrain(room, limit)
	}
}

func (c RoomsConfig) closed(room Room, why admit.Ending) {
	if c.OnClose != nil {
		c.OnClose(room, disconnect(why))
	}
}

// A Room is one match of a [Rooms].
type Room struct {
	// Name is chosen by a client or its ticket: printable UTF-8 of at most 64 bytes, which may not be
	// safe in a path. It is empty for the default room.
	Name   string
	Server *Server
}

// Rooms runs many matches of one game behind the same endpoints and key. A client gets the room that
// its ticket or [ClientConfig.Room] names. A room opens when it is first asked for and closes when its
// last seat is given up. A panic in a match's rules ends that match alone, with [ReasonMatchFailed].
//
// Drive it with either Run or Update. Its methods are safe for concurrent use.
type Rooms struct {
	host *host.Rooms[Room]
	door *host.Door
}

// NewRooms returns a host with no rooms open but those in [ServerConfig.Saves]. Every room has the server config, whose MaxPlayers is
// for each. The error names any mistake in the game's definition or either config.
func NewRooms(g *Game, server ServerConfig, config RoomsConfig) (*Rooms, error) {
	limit := cmp.Or(config.MaxRooms, defaultMaxRooms)
	resolved, err := server.resolve()
	if len(server.Endpoints) == 0 {
		err = errors.Join(err, errors.New("hindcast: rooms need at least one of ServerConfig.Endpoints"))
	}
	_, badStart := server.Start.starting(g, "ServerConfig.Start")
	err = errors.Join(g.finish(), err, badStart, within("MaxRooms", limit, 1, maxRooms))
	if err != nil {
		return nil, err
	}
	door, err := newDoor(g, &server, true)
	if err != nil {
		return nil, err
	}
	keeper, restored, err := server.keep(g, resolved, door, true)
	if err != nil {
		return nil, err
	}
	settings := func(room string, chosen Values) (own host.Config, err error) {
		own = resolved
		if room != "" && limit > 1 { // a party may fill a room of its own
			own.Share.Quarters = 0
		}
		own.Match.Sim.Start, err = server.Start.And(chosen).starting(g, "RoomsConfig.Start")
		return own, errors.Join(err, seed(&own.Match.Sim.Settings, server.Rand))
	}
	open := func(place host.Place) (Room, *host.Server, admit.Ending) {
		chosen, err := config.start(g.applicant(place.First))
		if err != nil {
			return Room{}, nil, refusal(err, ReasonNoRoom)
		}
		own, err := settings(place.Room, chosen)
		if err != nil {
			place.Log.Error("room not opened", "error", err.Error())
			return Room{}, nil, admit.Ending{Reason: admit.MatchFailed}
		}
		s := startServer(g, own, keeper, place)
		return Room{place.Room, s}, s.host, admit.Ending{}
	}
	rooms := host.NewRooms(host.RoomsConfig[Room]{MaxRooms: limit, Share: server.share(config.MaxRoomsPerAddress, 1), Interval: resolved.Match.Sim.Settings.Rate.Duration(1),
		Log: server.logger(), New: open, OnOpen: config.opened, OnDrain: config.draining, OnClose: config.closed}, door)
	for _, saved := range restored {
		own, err := settings(saved.Room, Values{})
		if err != nil {
			return nil, err
		}
		own.Saved = saved.Match
		rooms.Restore(saved.Room, func(place host.Place) (Room, *host.Server) {
			s := startServer(g, own, keeper, place)
			return Room{place.Room, s}, s.host
		})
	}
	return &Rooms{rooms, door}, nil
}

// PublicKey returns the key that an [Invite] to any of the rooms pins.
func (r *Rooms) PublicKey() PublicKey { return PublicKey(admit.FormatKey(r.door.PublicKey())) }

// All returns the rooms that are open.
func (r *Rooms) All() []Room { return r.host.All() }

// Drain drains every room, as [Server.Drain] does, and shortens the drain of one that was given longer.
// Once the last has closed, Run returns and Update returns the zero time.
func (r *Rooms) Drain(limit time.Duration) { r.host.Drain(limit) }

// Update reads the endpoints and runs every room that is due, one after another. It returns when it
// should next be called, or the zero time once it is closed or drained. It suits tests in virtual time.
func (r *Rooms) Update(now time.Time) (next time.Time) { return r.host.Update(now) }

// Run runs the rooms until the context ends or they have drained, and closes them. Each room has a
// goroutine that wakes once a tick, and their ticks are staggered.
func (r *Rooms) Run(ctx context.Context) error { return r.host.Run(ctx) }

// Close ends every match with [ReasonShutdown], and closes the endpoints. It gives up on a room whose
// tick has not returned within five seconds, and names it in the error. Saves and outboxes are as for [Server.Close].
func (r *Rooms) Close() error { return r.host.Close() }
