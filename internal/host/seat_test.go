package host

import (
	"log/slog"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/transport"
)

// A sitting is a server with one client, in virtual time. As the rules, it notes what they are told.
type sitting struct {
	sim.Rules
	server *Server
	client *dial.Client
	now    time.Time
	heard  []string
}

func (*sitting) Start() {}

func (s *sitting) Happen(h *sim.Happening, _ *state.Seat) {
	what := map[sim.What]string{sim.Joined: "joined", sim.Dropped: "dropped", sim.Resumed: "resumed", sim.Left: "left"}[h.What]
	if h.Ending.Reason != admit.None {
		what += ": " + h.Ending.Reason.Label()
	}
	s.heard = append(s.heard, what)
}

// sit seats a client. Either side gives a connection up after a second's silence.
func sit(t *testing.T, grace time.Duration) *sitting {
	t.Helper()
	s := &sitting{now: time.Unix(1000, 0)}
	game, network, log := &schema.Game{Input: &schema.Layout{}}, transport.NewMemory(), slog.New(slog.DiscardHandler)
	door, err := NewDoor(gate.Config{Endpoints: []transport.Endpoint{network}, Rand: rand.NewChaCha8([32]byte{1}), Timeout: time.Second}, log, log)
	if err != nil {
		t.Fatal(err)
	}
	rules := sim.Config{Game: game, Settings: state.Settings{Rate: 20}, Bind: func(*sim.Sim) sim.Rules { return s }}
	bounds := wire.Bounds{MinRate: 20, MaxSnapshotRate: 20, MaxCommandRate: 20}
	s.server = NewServer(Config{Match: match.Config{Sim: rules, Bounds: bounds, MaxBytesPerSecond: 10_000}, MaxPlayers: 2, Grace: grace}, Place{Door: door, Log: log})
	s.client = dial.New(dial.Config{Endpoint: network.Dial(), Rand: rand.NewChaCha8([32]byte{2}), Timeout: time.Second, Reconnect: time.Minute})
	s.run(time.Second, true)
	return s
}

func (s *sitting) run(d time.Duration, clientToo bool) {
	for end := s.now.Add(d); s.now.Before(end); s.now = s.now.Add(10 * time.Millisecond) {
		if clientToo {
			s.client.Update(s.now)
		}
		s.server.Update(s.now)
	}
}

func TestEachTransitionOfASeat(t *testing.T) {
	const grace = 3 * time.Second
	type step func(*sitting)
	play := func(s *sitting) { s.run(2*time.Second, true) }
	silent := func(d time.Duration) step { return func(s *sitting) { s.run(d, false) } }
	lose := silent(1200 * time.Millisecond)
	kick := func(s *sitting) { s.server.Kick(1, "") }
	quit := func(s *sitting) { s.client.Close(s.now) }
	rulesKick := func(s *sitting) { s.server.match.Authority.Kick(s.server.match.World.Seat(1), "") }
	// The client acknowledges no tick, so the match then waits for all of maxLinger.
	finish := func(s *sitting) { s.server.match.Authority.End("") }
	ban := func(s *sitting) {
		s.server.seats.taken[0].leave(&s.server.seats, admit.Ending{Reason: admit.Banned}, s.now)
	}
	end := func(why admit.Reason) step {
		return func(s *sitting) { s.server.seats.taken[0].player.Conn().End(s.now, admit.Ending{Reason: why}) }
	}
	dropped := "dropped: " + admit.Timeout.Label()
	left := func(why admit.Reason) string { return "left: " + why.Label() }

	for name, c := range map[string]struct {
		noGrace bool
		steps   []step
		heard   []string
		count   headcount
	}{
		"plays":                    {steps: []step{play}, count: headcount{playing: 1}},
		"waits out most of grace":  {steps: []step{lose, silent(2 * time.Second)}, heard: []string{dropped}, count: headcount{waiting: 1}},
		"resumes":                  {steps: []step{lose, play, play}, heard: []string{dropped, "resumed"}, count: headcount{playing: 1}},
		"gets a fresh grace":       {steps: []step{lose, play, play, lose}, heard: []string{dropped, "resumed", dropped}, count: headcount{waiting: 1}},
		"times out":                {steps: []step{lose, silent(grace)}, heard: []string{dropped, left(admit.Timeout)}},
		"is lost with no grace":    {noGrace: true, steps: []step{lose}, heard: []string{left(admit.Timeout)}},
		"quits":                    {steps: []step{quit, play}, heard: []string{left(admit.Left)}},
		"is kicked":                {steps: []step{kick, play}, heard: []string{left(admit.Kicked)}},
		"is kicked by the rules":   {steps: []step{rulesKick, play}, heard: []string{left(admit.Kicked)}},
		"is kicked while waiting":  {steps: []step{lose, kick, silent(time.Second)}, heard: []string{dropped, left(admit.Kicked)}},
		"is expelled":              {steps: []step{end(admit.Violation), play}, heard: []string{left(admit.Violation)}},
		"counts until the tick":    {steps: []step{kick}, count: headcount{playing: 1}},
		"keeps the first reason":   {steps: []step{ban, kick, play}, heard: []string{left(admit.Banned)}},
		"goes when the match ends": {steps: []step{finish, play, play}, heard: []string{"left: match_ended"}},
	} {
		t.Run(name, func(t *testing.T) {
			wait := grace
			if c.noGrace {
				wait = 0
			}
			s := sit(t, wait)
			for _, step := range c.steps {
				step(s)
			}
			if want := append([]string{"joined"}, c.heard...); !slices.Equal(s.heard, want) {
				t.Errorf("the rules heard %q, want %q", s.heard, want)
			}
			if got := s.server.seats.count(); got != c.count {
				t.Errorf("the seats are %+v, want %+v", got, c.count)
			}
		})
	}
}
