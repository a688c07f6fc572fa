// Package client is the order of calls on a player's machine: receive, reconcile, close the commands
// that are due, send, draw.
package client

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// pollEvery is how often a client that has no tick to wait for looks at its endpoint.
const pollEvery = 10 * time.Millisecond

// Tuning is what a player may change during a match.
type Tuning struct {
	wire.Settings
	predict.Options
	NoInterpolation bool
	// LeastInputDelay is kept whatever the round trip. Settings has the most.
	LeastInputDelay time.Duration
}

// Config is what a client is made with.
type Config struct {
	Game *schema.Game
	// Bind returns the rules for each connection's simulation.
	Bind   func(*sim.Sim) sim.Rules
	Trace  func(string)
	Report func(predict.Misprediction)
	Probe  Probe
}

// Counters are a client's totals, over all its connections.
type Counters struct {
	Losses                     int64
	Snapshots, Unacknowledged  int64
	Packets, Commands, Bundled int64
	Frames, Starved            int64
	RoundTrips                 int64
	RoundTripTotal             time.Duration
	StaleMax                   time.Duration
	In, Out                    link.Meter
	Prediction                 predict.Tally
}

// A Client is one player's end of a match. It is not safe for concurrent use.
type Client struct {
	Dial     *dial.Client
	Counters Counters

	config  Config
	tuning  Tuning
	held    []int64
	epoch   time.Time
	now     time.Time // the latest time given, as the client's own never runs backward
	woken   time.Time // of the last Update that was not for a frame
	session *session
	// shown is the last session that had a snapshot. It is drawn, frozen, while reconnecting.
	shown    *session
	roster   roster
	mail     mailbox
	buffers  wire.Buffers
	holdings holdings
}

// A session is what lasts as long as one connection.
type session struct {
	number  int
	welcome wire.Welcome
	granted wire.Settings
	asked   wire.Settings // of the server
	lost    bool
	final   bool // the match has ended, so its last tick is drawn as the server ran it

	peer      *wire.Peer
	received  wire.Received
	mirror    *predict.Mirror
	sim       *sim.Prediction
	predictor *predict.Predictor
	log       *input.Log
	commands  commandClock
	render    clock.Render
	news      news

	cut      cut
	onScreen input.ViewTime // of the last frame, if drawn
	drawn    bool
}

// A commandClock says when commands close and are sent.
type commandClock struct {
	clock.Lead
	first    int64 // the first command that could reach the server in time
	sent     int64
	budget   link.Budget
	sentAt   time.Time
	advanced time.Time // when commands last had the chance to close
	flushed  time.Time // and to be sent
	delay    inputDelay
}

// New returns a client that starts to connect at its first Update.
func New(d *dial.Client, config Config, tuning Tuning) *Client {
	c := &Client{Dial: d, config: config, tuning: tuning, held: config.Game.Input.Zero()}
	c.Pages().Hold(c)
	return c
}

// Playing reports whether the client is connected and has a snapshot.
func (c *Client) Playing() bool { return c.connected() && c.session == c.shown }

func (c *Client) connected() bool { return c.session != nil && !c.session.lost }

// Sim returns the simulation that is drawn, or nil before the first snapshot.
func (c *Client) Sim() *sim.Sim {
	if c.shown == nil {
		return nil
	}
	return c.shown.sim.Sim
}

func (c *Client) clock(t time.Time) time.Duration { return t.Sub(c.epoch) }

// Update does all that is due, and returns when it should next be called: zero once closed.
func (c *Client) Update(now time.Time, forFrame bool) (next time.Time) {
	if !forFrame {
		c.woken = now
	}
	next = c.catchUp(now)
	c.Pages().Sweep()
	if c.connected() && c.mail.bulk != nil {
		c.mail.bulk.Feed(c.now, &c.session.peer.Link.Path, c.session.commands.budget.Rate())
	}
	if c.connected() {
		c.sendIfDue(c.session)
	}
	in, out := c.Dial.Bytes()
	c.Counters.In.Update(c.now, in)
	c.Counters.Out.Update(c.now, out)
	switch s := c.session; {
	case c.Dial.State() == dial.Closed:
		return time.Time{}
	case c.Playing() && c.due(s).After(c.now):
		return admit.Sooner(admit.Sooner(next, c.due(s)), s.commands.sentAt.Add(keepAlive))
	}
	return admit.Sooner(next, c.now.Add(pollEvery))
}

// due is when the open command closes.
func (c *Client) due(s *session) time.Time { return c.epoch.Add(s.commands.Due(s.log.Last + 1)) }

// catchUp is Update without sending to the match.
func (c *Client) catchUp(now time.Time) (next time.Time) {
	if c.epoch.IsZero() {
		c.epoch, c.now = now, now
	}
	if now.After(c.now) {
		c.now = now
	}
	next = c.Dial.Update(c.now)
	if c.Dial.State() == dial.Connected && (c.session == nil || c.session.number != c.Dial.Session()) {
		c.lose()
		c.begin()
	}
	if c.connected() {
		c.receive(c.session, c.now)
	}
	if c.Dial.State() != dial.Connected {
		c.lose()
	} else if c.Playing() {
		c.advance(c.session)
	}
	return next
}

func (c *Client) lose() {
	if !c.connected() {
		return
	}
	// The next frame is the connection's last, and has whatever arrived and was not yet shown.
	c.session.lost = true
	c.session.drawn = false
	if c.Dial.Ending().Reason == admit.MatchEnded {
		c.session.final = true
		c.session.predictor.Tune(predict.Options{NoPrediction: true})
	}
	if c.Dial.Ending().Reason != admit.Left {
		c.Counters.Losses++
	}
}

func (c *Client) begin() {
	welcome, ok := wire.ParseWelcome(c.Dial.Welcome())
	if !ok {
		c.abort(admit.Violation, "the server's welcome was malformed")
		return
	}
	var last *wire.Welcome
	if c.session != nil {
		last = &c.session.welcome
	}
	game := c.config.Game
	resumes := c.mail.resumes
	c.mail.open(game, &welcome, last)
	s := &session{number: c.Dial.Session(), welcome: welcome, peer: wire.NewPeer(game, &c.mail.streams, &c.buffers, nil), mirror: predict.NewMirror(game, welcome.World, c.Pages()),
		log: input.NewLog(game.Input, welcome.World.Rate, c.held, welcome.Applied.Look, welcome.Applied.Press)}
	s.sim = sim.NewPrediction(sim.Config{Game: game, Settings: welcome.World, Bind: c.config.Bind, Trace: c.config.Trace, Probe: c.config.Probe, Pages: c.Pages()},
		welcome.Start, s.mirror)
	s.predictor = predict.New(predict.Config{Sim: s.sim, Mirror: s.mirror, Ledger: c.mail.ledger, Log: s.log, Tally: &c.Counters.Prediction, Report: c.config.Report})
	s.received = wire.Received{Receipt: wire.Receipt{Tick: welcome.Tick, Press: welcome.Applied.Press}, Entities: s.mirror, Messages: inbound{c, s}}
	s.commands.budget.Start(c.now, uplinkBytesPerSecond)
	s.beginCut(0, c.now)
	s.cut.look = welcome.Applied.Look
	s.cut.resumed = c.mail.resumes > resumes && c.Counters.Frames > 0
	c.session = s
	c.Tune(c.tuning)
}

func (c *Client) abort(reason admit.Reason, detail string) {
	c.Dial.Abort(c.now, admit.Ending{Reason: reason, Detail: detail})
}

// Close tells the server that the player has left, after a last burst with any waiting requests.
func (c *Client) Close() {
	if c.connected() {
		c.send(c.session, link.MaxParts*link.LeastPayload)
	}
	c.Dial.Close(c.now)
	c.lose()
}

// Tune changes the tuning at once.
func (c *Client) Tune(t Tuning) {
	c.tuning = t
	s := c.session
	if s == nil || s.final {
		return
	}
	s.predictor.Tune(t.Options)
	granted := s.welcome.Bounds.Grant(t.Settings)
	rate := s.welcome.World.Rate
	s.commands.delay.most = rate.Ticks(granted.InputDelay)
	s.commands.delay.least = min(rate.Ticks(max(t.LeastInputDelay, 0)), s.commands.delay.most)
	if granted == s.granted {
		return
	}
	s.granted = granted
	s.render.Fix(granted.Delay)
}

// Live is what the current connection has measured and been granted.
type Live struct {
	Path          link.Path
	Granted       wire.Settings
	Rate          clock.Rate
	Margin, Delay time.Duration
	Stale         time.Duration // how long the oldest change that had no room in a snapshot has waited
	Ahead         int64         // commands that the newest snapshot does not include
	RewindOff     bool
	InputDelay    time.Duration
}

// Live returns the current connection's measurements, or zero without one.
func (c *Client) Live() Live {
	if !c.Playing() {
		return Live{}
	}
	s := c.session
	return Live{s.peer.Link.Path, s.granted, s.welcome.World.Rate, s.commands.Margin(), s.render.Delay(), s.welcome.World.Rate.Duration(s.received.Progress.StaleTicks),
		s.log.Last - s.received.Receipt.Tick, s.sim.Sim.Views.RewindOff(), s.welcome.World.Rate.Span(s.commands.delay.to)}
}
