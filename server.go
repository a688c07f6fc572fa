package hindcast

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/admit"
	"github.com/hindcast/hindcast/internal/clock"
	"github.com/hindcast/hindcast/internal/gate"
	"github.com/hindcast/hindcast/internal/server"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
	"github.com/hindcast/hindcast/transport"
)

// A Server runs one authoritative match. Its methods are safe for concurrent use, but not from
// inside the game's rules, which have the [Tick] instead.
type Server struct {
	mu        sync.Mutex
	game      *Game
	tick      *Tick
	match     *server.Match
	gate      *gate.Gate
	local     *transport.Memory
	endpoints []transport.Endpoint
	present   *View
	now       time.Time
	closed    bool
	onClose   []func() error // run once the match has ended
}

// NewServer starts a match. Its error names any mistake in the game's definition or the config.
func NewServer(g *Game, config ServerConfig) (*Server, error) {
	s, err := newMatch(g, &config)
	if err != nil {
		return nil, err
	}
	s.local = transport.NewMemory()
	s.endpoints = append(slices.Clone(config.Endpoints), s.local)
	if s.gate, err = newGate(g, &config, s.endpoints); err != nil {
		return nil, err
	}
	return s, nil
}

// newMatch returns a server that has no gate.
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
	s := &Server{game: g, tick: g.bind(w)}
	s.match = server.New(w, matchConfig)
	return s, nil
}

// Update reads the endpoints, runs the ticks that are due, sends, and returns when it should next be
// called: the zero time once the match is over. After a stall it makes up at most 250 ms.
func (s *Server) Update(now time.Time) (next time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return time.Time{}
	}
	if now.After(s.now) {
		s.now = now
	}
	s.gate.Poll(s.now, func(c *gate.Conn) { s.match.Admit(s.now, c) })
	if next = s.match.Update(s.now); next.IsZero() {
		return next
	}
	return admit.Sooner(next, s.gate.Wake())
}

// Run calls Update on time until the context ends or the rules end the match, and closes the server.
func (s *Server) Run(ctx context.Context) error {
	run(ctx, s.Update)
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

// Close tells every client that the server has stopped, and closes the endpoints.
func (s *Server) Close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil
	}
	s.closed = true
	s.match.End(s.now, admit.Ending{Reason: admit.Shutdown})
	s.gate.Close(s.now)
	var errs []error
	for _, f := range s.onClose {
		errs = append(errs, f())
	}
	for _, e := range s.endpoints {
		errs = append(errs, e.Close())
	}
	return errors.Join(errs...)
}

// Connect returns a client in the server's own process, for a host who also plays or, if the server
// has no endpoints, for playing offline. It is admitted like any other. Updating the client updates
// the server too, so one frame loop can drive both.
func (s *Server) Connect(config ClientConfig) (*Client, error) {
	config.Endpoint = s.local.Dial()
	c, err := NewClient(s.game, config)
	if err != nil {
		return nil, err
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
func (s *Server) PublicKey() PublicKey { return PublicKey(admit.FormatKey(s.gate.PublicKey())) }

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
