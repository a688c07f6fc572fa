package hindcast

import (
	"context"
	"errors"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/view"
)

// A Server runs one authoritative match. Its methods are safe for concurrent use, but not from
// inside the game's rules, which have the [Tick] instead: such a call panics.
type Server struct {
	game *Game
	host *host.Server

	// These are used only while the host is paused.
	tick    *Tick
	present *View
}

// NewServer starts a match, or takes up the one in [ServerConfig.Saves]. Its error names any mistake in the game's
// definition or the config, or is a [SaveError].
func NewServer(g *Game, config ServerConfig) (*Server, error) {
	badGame := g.finish()
	resolved, err := config.resolve()
	start, badStart := config.Start.starting(g, "ServerConfig.Start")
	resolved.Match.Sim.Start = start
	err = errors.Join(badGame, err, badStart, seed(&resolved.Match.Sim.Settings, config.Rand))
	if err != nil {
		return nil, err
	}
	resolved.Match.Sim.Probe = serverProbe(g, config.Rand)
	door, err := newDoor(g, &config, false)
	if err != nil {
		return nil, err
	}
	keeper, restored, err := config.keep(g, resolved, door, false)
	if err != nil {
		return nil, err
	}
	if len(restored) > 0 {
		resolved.Saved = restored[0].Match
	}
	return startServer(g, resolved, keeper, host.Place{Door: door, Log: config.logger()}), nil
}

func startServer(g *Game, config host.Config, keeper *host.Keeper, place host.Place) *Server {
	s := &Server{game: g}
	config.Books = keeper.Books(place.Room, matchID(&config.Match.Sim.Settings), config.Saved)
	config.Match.Sim.Game = &g.def
	config.Match.NewCamera = g.transfers.newCamera
	config.Match.Sim.Bind = func(simulation *sim.Sim) sim.Rules {
		t := newTick(g, simulation)
		if s.tick != nil { // it runs a client's prediction again
			return rules{t}
		}
		s.tick = t
		if config.Books != nil {
			t.post = config.Books.Put
		}
		return rules{t}
	}
	s.host = host.NewServer(config, place)
	return s
}

// Update reads the endpoints, runs the ticks that are due, sends, and returns when it should next be
// called: the zero time once the match is over. That is up to 3 s after [Tick.End]. After a stall it
// makes up at most 250 ms. The server of a [Room] is updated by its [Rooms], and here only says whether
// it is over.
func (s *Server) Update(now time.Time) (next time.Time) { return s.host.Update(now) }

// Run calls Update on time until the context ends, the rules end the match or it has drained, and
// closes the server. If the rules panic it closes it with [ReasonMatchFailed], so that [Game.OnLeave]
// runs and recordings are completed, and then the panic goes on.
func (s *Server) Run(ctx context.Context) error { return s.host.Run(ctx) }

// Drain refuses new players with [ReasonDraining], and gives the match a limited time to end, from
// the next Update. It is over sooner if no seat is left. Those who are left are then told
// [ReasonShutdown], and their clients try to rejoin. With [ServerConfig.Saves] the match is saved instead of ended,
// once its last messages have had up to 2 s to arrive; but a [Room] that is drained alone is ended. To warn the rules,
// use [Request.Post]. Only the first call counts.
func (s *Server) Drain(limit time.Duration) { s.host.Drain(limit) }

// Close tells every client that the server has stopped, and closes the endpoints. On the server of a
// [Room] it ends that match alone, with [ReasonMatchEnded], and a panic in the rules is its error. It waits up to 10 s
// for the last save and for one more try at each item in an outbox, and its error says if either is lost.
func (s *Server) Close() error { return s.host.Close() }

// Connect returns a client in the server's own process, for a test, a host who also plays or, if the
// server has no endpoints, for playing offline. It is admitted like any other, but does not hold up a
// drain or keep a room open. Updating the client updates the server too, so one frame loop can drive
// both; the server of a [Room] is left to its [Rooms]. If the match is over the error is a [Disconnect].
func (s *Server) Connect(config ClientConfig) (*Client, error) {
	if why := s.host.Ending(); why.Reason != admit.None {
		return nil, disconnect(why)
	}
	place := s.host.Place
	driven := s.Update
	if place.InRoom {
		config.Room = place.Room
		driven = nil
	}
	config.Endpoint = place.Door.Dial()
	c, err := newClient(s.game, config, driven)
	if err != nil {
		return nil, errors.Join(err, config.Endpoint.Close())
	}
	if driven != nil {
		s.host.Pause(func(p host.Paused) { p.Match.AddLocalPlayer() })
	}
	return c, nil
}

// PublicKey returns the key that an [Invite] to this server pins.
func (s *Server) PublicKey() PublicKey {
	return PublicKey(admit.FormatKey(s.host.Place.Door.PublicKey()))
}

// Kick disconnects a player and tells them why.
func (s *Server) Kick(who PlayerID, reason string) {
	s.host.Kick(state.Player(who), reason)
	s.host.Pause(func(host.Paused) { s.tick.checkWords("Kick", reason) })
}

// SetRewind switches lag compensation for the whole match. Without it shots meet the present, and
// projectiles are not caught up.
func (s *Server) SetRewind(on bool) {
	s.host.Pause(func(p host.Paused) { p.Match.SetRewind(on) })
}

// Inspect calls f with the whole world as the last tick left it. The match waits meanwhile, and the
// view is valid only until f returns.
func (s *Server) Inspect(f func(*View)) {
	s.host.Pause(func(p host.Paused) {
		if s.present == nil {
			s.present = &View{picture: new(view.Picture), pools: newStatePools(s.game, p.Match.World.Pages), rate: p.Match.World.Rate, tick: s.tick}
		}
		view.Present(s.present.picture, p.Match.World)
		f(s.present)
	})
}
