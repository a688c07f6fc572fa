package hindcast

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/server"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// A Server runs one authoritative match. Its methods are safe for concurrent use, but not from
// inside the game's rules, which have the [Tick] instead.
type Server struct {
	game  *Game
	door  *entrance
	room  *room // nil unless a Rooms owns the server and its entrance
	log   *slog.Logger
	tally tally

	mu      sync.Mutex
	tick    *Tick
	match   *server.Match
	seats   seats
	drain   drain
	ending  admit.Ending // why the match is over
	present *View
	now     time.Time
	closed  bool
	onClose []func() error // run once the match has ended
}

// NewServer starts a match. Its error names any mistake in the game's definition or the config.
func NewServer(g *Game, config ServerConfig) (*Server, error) {
	s, err := newMatch(g, &config)
	if err != nil {
		return nil, err
	}
	if s.door, err = newEntrance(g, &config); err != nil {
		return nil, err
	}
	return s, nil
}

// newMatch returns a server that has no entrance yet.
func newMatch(g *Game, config *ServerConfig) (*Server, error) {
	worldConfig, matchConfig, err := config.resolve()
	if err = errors.Join(g.finish(), err, seed(&worldConfig, config.Rand)); err != nil {
		return nil, err
	}
	if len(config.Endpoints) == 0 {
		worldConfig.Role = world.Offline
	}
	w := world.New(&g.def, worldConfig)
	w.Trace, w.RewindOff = config.Trace, config.NoRewind
	s := &Server{game: g, tick: g.bind(w), log: config.logger(), seats: seats{limit: matchConfig.MaxPlayers}}
	s.tally.start(w.Rate.Duration(1))
	s.match = server.New(w, matchConfig)
	return s, nil
}

// Update reads the endpoints, runs the ticks that are due, sends, and returns when it should next be
// called: the zero time once the match is over. After a stall it makes up at most 250 ms. The server
// of a [Room] is updated by its [Rooms], and here only says whether it is over.
func (s *Server) Update(now time.Time) (next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.closed:
		return time.Time{}
	case s.room != nil:
		return now.Add(s.tally.interval)
	}
	s.advance(now)
	s.door.Poll(s.now, s.admit)
	if next = s.step(); next.IsZero() {
		s.door.Close(s.now) // which repeats the goodbyes now, as there will be no later call
		return next
	}
	return admit.Sooner(next, s.door.Wake())
}

func (s *Server) advance(now time.Time) {
	if now.After(s.now) {
		s.now = now
	}
}

// step runs the ticks that are due and returns when the next is, or zero if the match is over.
func (s *Server) step() (next time.Time) {
	before := s.match.Counters.Ticks
	if next = s.match.Update(s.now); s.match.Counters.Ticks != before {
		s.followSeats()
	}
	if next.IsZero() {
		s.end(admit.Ending{Reason: admit.MatchEnded, Detail: s.match.World.Reason})
	} else if why, over := s.drain.over(s.now, s.seats.playing); over {
		s.end(why)
		next = time.Time{}
	}
	s.publish(next)
	return next
}

// end disconnects everyone, if that has not been done. The first reason stands.
func (s *Server) end(why admit.Ending) {
	if s.ending.Reason == admit.None {
		s.ending = why
		s.match.End(s.now, why)
		s.followSeats()
		s.publish(time.Time{})
	}
}

// Run calls Update on time until the context ends, the rules end the match or it has drained, and
// closes the server.
func (s *Server) Run(ctx context.Context) error {
	run(ctx, func(now time.Time) time.Time {
		next := s.Update(now)
		if s.room == nil {
			s.tally.timed(now, time.Now())
		}
		return next
	})
	return s.Close()
}

// run calls update at each deadline that it returns, until that is zero or the context ends.
func run(ctx context.Context, update func(time.Time) time.Time) {
	timer := time.NewTimer(0)
	defer timer.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-timer.C:
		}
		next := update(time.Now())
		if next.IsZero() {
			return
		}
		timer.Reset(time.Until(next))
	}
}

// Close tells every client that the server has stopped, and closes the endpoints. On the server of a
// [Room] it ends that match alone, with [ReasonMatchEnded].
func (s *Server) Close() error {
	if s.room != nil {
		return s.close(admit.Ending{Reason: admit.MatchEnded, Detail: "the room was closed"})
	}
	return s.close(admit.Ending{Reason: admit.Shutdown})
}

func (s *Server) close(why admit.Ending) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.end(why)
	for _, f := range s.onClose {
		err = errors.Join(err, f())
	}
	if s.room == nil && s.door != nil {
		err = errors.Join(err, s.door.close(s.now))
	}
	return err
}

// Connect returns a client in the server's own process, for a bot, a host who also plays or, if the
// server has no endpoints, for playing offline. It is admitted like any other, but does not hold up a
// drain or keep a room open. Updating the client updates the server too, so one frame loop can drive
// both; the server of a [Room] is left to its [Rooms].
func (s *Server) Connect(config ClientConfig) (*Client, error) {
	if s.room != nil {
		config.Room = s.room.name
	}
	config.Endpoint = s.door.local.Dial()
	c, err := NewClient(s.game, config)
	if err != nil {
		return nil, errors.Join(err, config.Endpoint.Close())
	}
	if s.room != nil {
		return c, nil
	}
	c.host = s
	s.mu.Lock()
	defer s.mu.Unlock()
	if w := s.match.World; w.Role == world.Dedicated {
		w.Role = world.Host
	}
	return c, nil
}

// PublicKey returns the key that an [Invite] to this server pins.
func (s *Server) PublicKey() PublicKey { return s.door.publicKey() }

// Kick disconnects a player and tells them why.
func (s *Server) Kick(who PlayerID, reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p := s.match.Player(world.Player(who)); p != nil {
		s.match.Disconnect(p, admit.Ending{Reason: admit.Kicked, Detail: reason}, s.now)
	}
}

// SetRewind switches lag compensation for the whole match. Without it shots meet the present, and
// projectiles are not caught up.
func (s *Server) SetRewind(on bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.match.SetRewind(on, s.now)
}

// Inspect calls f with the whole world as the last tick left it. The match waits meanwhile, and the
// view is valid only until f returns.
func (s *Server) Inspect(f func(*View)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.present == nil {
		s.present = newView(s.game)
	}
	v, w := s.present, s.match.World
	v.rate, v.tick = w.Rate, s.tick
	v.picture.Reset(w.Game, clock.At(w.Now), clock.At(w.Now))
	view.Present(v.picture, w)
	f(v)
}
