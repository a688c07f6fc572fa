// Package client is the order of calls on a player's machine: receive, reconcile, close the commands
// that are due, send, draw. It has no clock, socket or goroutine of its own.
package client

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/world"
)

// pollEvery is how often a client that has no tick to wait for looks at its endpoint.
const pollEvery = 10 * time.Millisecond

// Tuning is what a player may change during a match.
type Tuning struct {
	control.Settings
	HalfLife                                        time.Duration
	NoPrediction, NoReconciliation, NoInterpolation bool
}

// Config is what a client is made with.
type Config struct {
	Game *world.Game
	// Bind gives each new world its rules.
	Bind   func(*world.World)
	Trace  func(string)
	Report func(predict.Misprediction)
}

// Counters are a client's totals, over all its connections.
type Counters struct {
	Losses                     int64
	Snapshots, Unacknowledged  int64
	Packets, Commands, Bundled int64
	Frames, Starved            int64
	RoundTrips                 int64
	RoundTripTotal             time.Duration
	predict.Tally
}

// A Client is one player's end of a match. It is not safe for concurrent use.
type Client struct {
	Dial     *dial.Client
	Counters Counters
	In, Out  link.Meter
	// Held is the input as last reported.
	Held []int64

	config  Config
	tuning  Tuning
	epoch   time.Time
	now     time.Time // the latest time given, as the client's own never runs backward
	woken   time.Time // of the last Update that was not for a frame
	session *session
	// shown is the last session that had a snapshot. It is drawn, frozen, while reconnecting.
	shown    *session
	roster   roster
	events   []predict.Delivery // left by lost connections
	messages []Message
	waiting  int // values in messages

	reader, nested bits.Reader
	writer         bits.Writer
	bytes          []byte
}

// A session is what lasts as long as one connection.
type session struct {
	number  int
	welcome control.Welcome
	granted control.Settings
	lost    bool

	link      link.Link
	out       channel.Sender
	in        channel.Receiver
	receipt   snapshot.Receipt
	effects   []world.Pending
	inbox     snapshot.Inbox
	screen    view.Screen
	predictor predict.Predictor
	lead      clock.Lead
	render    clock.Render

	floor    clock.Time // render time may not be before the first snapshot of this map
	sight    command.Sight
	drawn    bool  // sight is that of a frame
	first    int64 // the first command that could reach the server in time
	sent     int64
	sentAt   time.Time
	advanced time.Time // when commands last had the chance to close
	flushed  time.Time // and to be sent
}

// Settle implements link.Sender.
func (s *session) Settle(seq int64, fate link.Fate) { s.out.Settle(seq, fate) }

// New returns a client that starts to connect at its first Update.
func New(d *dial.Client, config Config, tuning Tuning) *Client {
	return &Client{Dial: d, config: config, tuning: tuning, Held: config.Game.Input.Zero()}
}

// Playing reports whether the client is connected and has a snapshot.
func (c *Client) Playing() bool { return c.session != nil && c.session == c.shown && !c.session.lost }

// World returns the world that is drawn, or nil before the first snapshot.
func (c *Client) World() *world.World {
	if c.shown == nil {
		return nil
	}
	return c.shown.screen.World
}

func (c *Client) clock(t time.Time) time.Duration { return t.Sub(c.epoch) }

// Update does all that is due, and returns when it should next be called: zero once closed.
func (c *Client) Update(now time.Time, forFrame bool) (next time.Time) {
	if !forFrame {
		c.woken = now
	}
	next = c.catchUp(now)
	now = c.now
	s := c.session
	if s != nil && !s.lost {
		c.send(s, now)
	}
	in, out := c.Dial.Bytes()
	c.In.Update(now, in)
	c.Out.Update(now, out)
	switch {
	case c.Dial.State() == dial.Closed:
		return time.Time{}
	case c.Playing() && c.due(s).After(now):
		next = admit.Sooner(admit.Sooner(next, c.due(s)), s.sentAt.Add(keepAlive))
	default:
		next = admit.Sooner(next, now.Add(pollEvery))
	}
	return next
}

// due is when the open command closes.
func (c *Client) due(s *session) time.Time { return c.epoch.Add(s.lead.Due(s.predictor.Log.Last + 1)) }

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
	if s := c.session; s != nil && !s.lost {
		c.receive(s)
	}
	if c.Dial.State() != dial.Connected {
		c.lose()
	} else if c.Playing() {
		c.advance(c.session)
	}
	return next
}

func (c *Client) lose() {
	if s := c.session; s != nil && !s.lost {
		// The next frame is the connection's last, and has whatever arrived and was not yet shown.
		if s.drawn = false; len(c.events) < snapshot.MaxEventsWaiting {
			s.predictor.Ledger.Deliver(math.MaxInt64, &c.events)
		}
		if s.lost = true; c.Dial.Ending().Reason != admit.Left {
			c.Counters.Losses++
		}
	}
}

func (c *Client) begin() {
	welcome, ok := control.ParseWelcome(c.Dial.Welcome())
	if !ok {
		c.abort(admit.Violation, "the server's welcome was malformed")
		return
	}
	if c.session != nil && c.session.welcome.World.Seed != welcome.World.Seed {
		c.events = c.events[:0] // they were another match's
	}
	game := c.config.Game
	w := world.New(game, welcome.World)
	w.Now, w.RewindOff = welcome.Tick, welcome.RewindOff
	seat := w.AddSeat(welcome.Player, "", "")
	seat.Groups = []world.Group{world.OwnGroup}
	seat.SetApplied(w.Now-1, welcome.Applied)

	s := &session{number: c.Dial.Session(), welcome: welcome, receipt: snapshot.Receipt{Tick: welcome.Tick, Press: welcome.Applied.Press}}
	s.screen = view.Screen{World: w, Mirror: snapshot.NewMirror(game, w.Rate.Ticks(world.MaxGap)+w.MaxRewind+1)}
	s.predictor = predict.Predictor{World: w, Mirror: s.screen.Mirror, Tally: &c.Counters.Tally, Ledger: predict.NewLedger(w), Trace: c.config.Trace, Report: c.config.Report,
		Log: command.NewLog(game.Input, w.Rate, welcome.Applied.Look, welcome.Applied.Press)}
	s.predictor.Log.Held = c.Held
	w.Seer = &s.screen
	c.config.Bind(w)
	c.session = s
	c.Tune(c.tuning)
}

func (c *Client) abort(reason admit.Reason, detail string) {
	c.Dial.Abort(c.now, admit.Ending{Reason: reason, Detail: detail})
}

// Close tells the server that the player has left, after a last packet with any waiting requests.
func (c *Client) Close() {
	if s := c.session; s != nil && !s.lost {
		c.write(s, c.now)
	}
	c.Dial.Close(c.now)
	c.lose()
}

// Tune changes the tuning at once.
func (c *Client) Tune(t Tuning) {
	c.tuning = t
	s := c.session
	if s == nil {
		return
	}
	s.predictor.NoReplay, s.predictor.Ledger.Silent, s.predictor.Smoother.HalfLife = t.NoReconciliation, t.NoPrediction, t.HalfLife
	if granted := s.welcome.Bounds.Grant(t.Settings); granted != s.granted {
		c.writer.Reset()
		granted.Write(&c.writer)
		if c.tell() == nil {
			s.granted = granted
			s.render.Fix(granted.Delay)
		}
	}
}

// Live is what the current connection has measured and been granted.
type Live struct {
	Path          link.Path
	Granted       control.Settings
	Rate          clock.Rate
	Margin, Delay time.Duration
	Ahead         int64 // commands that the newest snapshot does not include
	RewindOff     bool
}

// Live returns the current connection's measurements, or zero without one.
func (c *Client) Live() Live {
	if !c.Playing() {
		return Live{}
	}
	s := c.session
	return Live{s.link.Path, s.granted, s.welcome.World.Rate, s.lead.Margin(), s.render.Delay(),
		s.predictor.Log.Last - s.receipt.Tick, s.screen.World.RewindOff}
}
