package hindcast

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/transport"
)

// ClientConfig is a client's settings. Only Endpoint is required.
type ClientConfig struct {
	// Endpoint leads to the server; package transport/degrade puts a bad link in front of one.
	// The client closes it when it is closed.
	Endpoint transport.Endpoint
	// Key, from an [Invite], pins the server: the client refuses one with another key. If it is empty, any is
	// accepted.
	Key PublicKey
	// Name and Room are at most 64 bytes each.
	Name, Room string
	// JoinData is what the player brings to the match, from [JoinData.With].
	JoinData Values
	// Password, if set, must be the server's too: one that has none, or cannot prove it, is refused.
	Password string
	// Ticket is asked for a ticket before joining, and again if the server has forgotten the seat. It runs on a
	// goroutine of its own and may block, as on a request to a backend. The context ends after a minute, or when
	// the client is closed. An error or a panic is [ReasonNeedTicket]; while reconnecting, it is asked again.
	Ticket func(context.Context) (string, error)

	// Timeout is how long the server may be silent, 10 s by default.
	Timeout time.Duration
	// Reconnect is how long to keep trying after a timeout or a restart: 60 s by default, and not at
	// all if negative.
	Reconnect time.Duration

	Tuning Tuning

	// OnMisprediction, if set, is told of each entity that a snapshot shows to have been predicted
	// wrongly. It must not call the client.
	OnMisprediction func(Misprediction)
	// OnMistake is told, once for each field, of what [Input.Report] could not keep: a NaN, too long a
	// string, a number outside its range by more than the range's width, or a press beyond the limits
	// on their number ([ErrOverload]). By default it logs, with package log. It must not call the client.
	OnMistake func(error)
	// Trace, if set, is given a line for each spawn and random draw, to compare with those of [ServerConfig.Trace].
	// Ticks that are run again after a correction add none.
	Trace func(line string)
	// Rand is the source of keys, crypto/rand by default. Set it only in a simulation.
	Rand io.Reader
}

// Tuning is what a player may change during a match. The zero Tuning is right for most.
type Tuning struct {
	// CommandRate and SnapshotRate are packets a second each way. The server holds them within its
	// bounds, and zero asks for the most.
	CommandRate, SnapshotRate int
	// Delay fixes how long snapshots wait before other entities are drawn at them. Zero keeps it
	// as short as the link allows.
	Delay time.Duration
	// Smoothing is the time in which what is left of a correction halves, 50 ms by default.
	Smoothing time.Duration

	// InputDelay shows the player's input so much later, in whole ticks, and all that is predicted with it.
	// Each tick of it is one less in which other players' input is guessed. The look is not delayed, and nothing
	// reaches the server later.
	InputDelay time.Duration
	// MaxInputDelay, if it is the greater, lets the delay follow the round trip, from InputDelay up to this.
	// [ServerConfig.MaxDelay] bounds both.
	MaxInputDelay time.Duration
	// These switch a technique off, to show what it does.
	NoPrediction, NoReconciliation, NoSmoothing, NoInterpolation, NoRelay bool
}

func (t Tuning) internal() client.Tuning {
	halfLife := orNone(t.Smoothing, 50*time.Millisecond)
	if t.NoSmoothing {
		halfLife = 0
	}
	return client.Tuning{Settings: wire.Settings{SnapshotRate: t.SnapshotRate, CommandRate: t.CommandRate, Delay: t.Delay,
		InputDelay: max(t.InputDelay, t.MaxInputDelay), NoRelay: t.NoRelay}, LeastInputDelay: t.InputDelay,
		Options: predict.Options{HalfLife: halfLife, NoPrediction: t.NoPrediction, NoReplay: t.NoReconciliation}, NoInterpolation: t.NoInterpolation}
}

// State is how far a client is connected.
type State uint8

// The states.
const (
	StateConnecting   State = iota // joining for the first time
	StatePlaying                   // connected, with a snapshot
	StateReconnecting              // the connection was lost; frames show the last picture
	StateClosed                    // for good; [Client.Err] says why
)

// String names the state in lower case.
func (s State) String() string {
	return [...]string{"connecting", "playing", "reconnecting", "closed"}[s&3]
}

// A Client is one player's end of a match. Its methods are safe for concurrent use, so one goroutine
// may Run it while another draws and a third reports input.
type Client struct {
	guard    host.Guard
	game     *Game
	core     *client.Client
	endpoint transport.Endpoint
	// updateServer is set for a client of Server.Connect. Holding the Server itself would link all of
	// the server into every client, which is a tenth of a web client's download.
	updateServer func(time.Time) time.Time
	tick         *Tick // of the newest connection
	shown        *Tick // of the one that is drawn
	requests     *pools
	tickets      ticketFetcher

	frame, newest, predicted *View

	reporting host.Guard
	reports   *pools
	anchor    anchor
	flipped   []int // the buttons that the report under way has flipped, in order
	mistakes  inputMistakes
}

// NewClient returns a client that starts to join at its first Update or Frame.
func NewClient(g *Game, config ClientConfig) (*Client, error) { return newClient(g, config, nil) }

// newClient returns a client that, if it is given a server's Update, calls that too.
func newClient(g *Game, config ClientConfig, updateServer func(time.Time) time.Time) (*Client, error) {
	if err := errors.Join(g.finish(), hasUnits(setting{"Timeout", config.Timeout}, setting{"Reconnect", config.Reconnect},
		setting{"Tuning.Delay", config.Tuning.Delay}, setting{"Tuning.Smoothing", config.Tuning.Smoothing},
		setting{"Tuning.InputDelay", config.Tuning.InputDelay}, setting{"Tuning.MaxInputDelay", config.Tuning.MaxInputDelay})); err != nil {
		return nil, err
	}
	if config.Endpoint == nil {
		return nil, errors.New("hindcast: ClientConfig.Endpoint is not set; use udp.Dial, or Server.Connect in one process")
	}
	data, err := g.clientData(config.JoinData)
	if err != nil {
		return nil, err
	}
	d := dial.Config{Endpoint: config.Endpoint, Rand: config.Rand, Game: g.identity, Name: config.Name, Room: config.Room, Data: data,
		Password: config.Password, Timeout: config.Timeout, Reconnect: orNone(config.Reconnect, time.Minute)}
	if config.Key != "" {
		pin, err := admit.ParseKey(string(config.Key))
		if err != nil {
			return nil, fmt.Errorf("hindcast: ClientConfig.Key: %w", err)
		}
		d.Pin = &pin
	}
	c := &Client{game: g, endpoint: config.Endpoint, updateServer: updateServer, requests: newPools(g), reports: newPools(g)}
	c.tickets.errands = host.NewErrands(config.Rand != nil)
	if config.Ticket != nil {
		c.tickets.fetch = config.Ticket
		d.Ticket = c.tickets.poll
	}
	c.mistakes = inputMistakes{layout: g.def.Input, tell: config.OnMistake, told: map[int]bool{}}
	core := client.Config{Game: &g.def, Trace: config.Trace, Bind: func(s *sim.Sim) sim.Rules {
		c.tick = newTick(g, s)
		return rules{c.tick}
	}}
	if report := config.OnMisprediction; report != nil {
		core.Report = func(m predict.Misprediction) { report(misprediction(m, c.core.Pages())) }
	}
	c.core = client.New(dial.New(d), core, config.Tuning.internal())
	c.takeProbe(config.Rand)
	c.frame = newView(g, c.core.Pages())
	c.newest = newView(g, c.core.Pages())
	c.predicted = newView(g, c.core.Pages())
	if g.transfers.enable != nil {
		g.transfers.enable(c.core)
	}
	return c, nil
}

func (c *Client) locked(f func()) { c.guard.Do(host.OfClient, f) }

// Update reads the endpoint, reconciles, predicts the ticks that are due and sends. It returns when
// it should next be called, or the zero time once the client is closed.
//
// Frame calls it, which is enough. Calling it on time between frames too, as Run does, sends each
// command the moment it closes, and so saves up to a frame of delay.
func (c *Client) Update(now time.Time) (next time.Time) { return c.update(now, nil) }

func (c *Client) update(now time.Time, v *View) (next time.Time) {
	var other time.Time
	if c.updateServer != nil {
		other = c.updateServer(now)
	}
	c.locked(func() {
		c.heedEndpoint(now)
		next = c.core.Update(now, v != nil)
		if v != nil {
			c.core.Draw(&v.frame)
			c.attachSetups(v)
		}
		if w, ok := c.endpoint.(transport.Waker); ok {
			other = admit.Sooner(other, w.Wake())
		}
		if next.IsZero() {
			c.tickets.stop()
		}
	})
	c.tickets.errands.Run(now)
	if next.IsZero() {
		return next
	}
	return admit.Sooner(next, other)
}

// heedEndpoint closes a client whose endpoint has given up finding the server, so that the player
// need not wait for the timeout.
func (c *Client) heedEndpoint(now time.Time) {
	if c.core.Dial.State() != dial.Connecting {
		return
	}
	if status := transport.StatusOf(c.endpoint); status.Final && status.Err != nil {
		c.core.Dial.Abort(now, admit.Ending{Reason: admit.NoAnswer, Detail: status.Err.Error()})
	}
}

// Frame updates the client and returns what to draw, which is valid until the next Frame. Before the
// first snapshot the view is empty. Shots made before the next Frame are judged against this view, so draw it.
func (c *Client) Frame(now time.Time) *View {
	c.update(now, c.frame)
	return c.frame
}

// Newest returns every entity as the server last sent it, the player's own included, for drawing
// ghosts. It is valid until the next call.
func (c *Client) Newest() *View { return c.ghosts(c.newest, false) }

// Predicted is like [Client.Newest], but has predicted entities as of the client's newest tick, without smoothing
// or interpolation. It is for debug drawing. It is valid until the next call.
func (c *Client) Predicted() *View { return c.ghosts(c.predicted, true) }

func (c *Client) ghosts(v *View, predicted bool) *View {
	c.locked(func() {
		c.core.DrawNewest(v.picture, predicted)
		c.attachSetups(v)
	})
	return v
}

// attachSetups gives a view the tick rate and the built setups of the world that it shows. While a
// new connection waits for its first snapshot, the view keeps those of the last.
func (c *Client) attachSetups(v *View) {
	if shown := c.core.Sim(); shown != nil && shown == c.tick.sim {
		c.shown = c.tick
	}
	for i, setup := range c.game.setups {
		if c.shown != nil && (v != c.frame || !c.core.Frozen()) {
			v.resources[i] = c.shown.resource(i)
		} else {
			v.resources[i] = setup.build(nil, c.core.Pages(), v.resources[i])
		}
	}
	if c.shown != nil {
		v.rate = c.shown.sim.World.Rate
	}
}

// Run calls Update on time until the context ends or the client is closed. It then closes the client,
// and returns [Client.Err] unless the player left.
func (c *Client) Run(ctx context.Context) error {
	host.Loop(ctx, c.Update)
	closeErr := c.Close()
	if err := c.Err(); !errors.Is(err, ReasonLeft) {
		return err
	}
	return closeErr
}

// Close tells the server that the player has left, and closes the endpoint.
func (c *Client) Close() error {
	c.guard.Lock(host.OfClient)
	defer c.guard.Unlock()
	c.core.Close()
	c.tickets.stop()
	return c.endpoint.Close()
}

// State says how far the client is connected.
func (c *Client) State() State {
	c.guard.Lock(host.OfClient)
	defer c.guard.Unlock()
	switch {
	case c.core.Dial.State() == dial.Closed:
		return StateClosed
	case c.core.Playing():
		return StatePlaying
	case c.core.Sim() != nil:
		return StateReconnecting
	}
	return StateConnecting
}

// Err returns why the client is closed or trying to reconnect, as a [Disconnect], and otherwise nil.
func (c *Client) Err() error {
	c.guard.Lock(host.OfClient)
	defer c.guard.Unlock()
	e := c.core.Dial.Ending()
	if e.Reason == admit.None {
		return nil
	}
	silent := e.Reason == admit.NoAnswer || e.Reason == admit.Timeout
	if cause := transport.StatusOf(c.endpoint).Err; silent && cause != nil && e.Detail == "" {
		e.Detail = admit.Clean(cause.Error(), admit.MaxDetail)
	}
	return disconnect(e)
}

// Tune changes the client's tuning at once.
func (c *Client) Tune(t Tuning) {
	c.guard.Lock(host.OfClient)
	defer c.guard.Unlock()
	c.core.Tune(t.internal())
}
