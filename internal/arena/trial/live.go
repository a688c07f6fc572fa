package trial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

// warmUp is how long a client plays before it is counted, as in package lab.
const warmUp = 2 * time.Second

// LiveConfig describes bots that play on a real server.
type LiveConfig struct {
	Players int
	// Client returns the config, endpoint included, of the bot with an index.
	Client func(index int) (hindcast.ClientConfig, error)
	// Link, if not empty, is put in front of each endpoint.
	Link string
	// Bots says how they play. Its hooks are not called.
	Bots bot.Config
	// Progress, if set, is called each second with how many are playing, from another goroutine.
	Progress func(playing int)
}

// LiveReport is what clients can measure without the server.
type LiveReport struct {
	lab.Report
	// ServerOnly hides the one figure of a lab.Report that clients do not know.
	ServerOnly *struct{} `json:"late_commands_pct,omitempty"`
	Screens
	ShotsFired int `json:"shots_fired"`
	// HitsDealt counts the wounds that the server said the bots gave to others.
	HitsDealt int `json:"hits_dealt"`
	// Absent counts the bots that were not playing at the end by the reason's label.
	Absent map[string]int `json:"absent,omitempty"`
}

// String sums the report up for a person.
func (r LiveReport) String() string {
	text := summary(r.Report, r.Screens) + fmt.Sprintf("\nshots       %d fired, %d hits dealt", r.ShotsFired, r.HitsDealt)
	if len(r.Absent) > 0 {
		text += "\nabsent      " + fmt.Sprint(r.Absent)[len("map"):]
	}
	return text
}

// A guest is one bot on a real server.
type guest struct {
	client *hindcast.Client
	gauge  gauge
	screen screen

	playing, counted, last time.Time
	before                 hindcast.Stats
	fired                  recent[uint64, struct{}]
	shots, hits            int
	deltaMax               float64
}

// Live plays bots until the context ends or none is left. It fails only if none ever joined.
func Live(ctx context.Context, config LiveConfig) (LiveReport, error) {
	var guests []*guest
	var bots []*bot.Bot
	defer func() {
		for _, g := range guests {
			_ = g.client.Close() // the bot is gone either way
		}
	}()
	for i := range config.Players {
		g, err := newGuest(i, &config)
		if err != nil {
			return LiveReport{}, err
		}
		guests = append(guests, g)
		bots = append(bots, bot.New(g.screen.arena, g.client, config.Bots.Style, config.Bots.Seed<<20+uint64(i)))
	}
	config.Bots.Frame = func(i int, now time.Time, v *hindcast.View, _ bool) { guests[i].frame(now, v) }
	config.Bots.Mouse = func(i int, turn geom.Angles) { guests[i].mouse(turn) }

	done := make(chan struct{})
	go func() {
		defer close(done)
		bot.Drive(ctx, bots, config.Bots)
	}()
	for {
		select {
		case <-done:
			return sumUp(guests)
		case <-time.After(time.Second):
		}
		playing := 0
		for _, g := range guests {
			count(&playing, g.client.State() == hindcast.StatePlaying)
		}
		if config.Progress != nil {
			config.Progress(playing)
		}
	}
}

func newGuest(index int, config *LiveConfig) (*guest, error) {
	c, err := config.Client(index)
	if err != nil {
		return nil, err
	}
	// Each bot has its own game definition, so that its Observe hook sees only that bot's shots.
	g := &guest{gauge: gauge{Endpoint: c.Endpoint}}
	g.screen.arena = rules.New(rules.Options{Observe: g.observe})
	c.Endpoint = &g.gauge
	if config.Link != "" {
		c.Endpoint, err = degrade.Wrap(c.Endpoint, config.Link, degrade.Seed(config.Bots.Seed<<20+uint64(index)))
	}
	if err == nil {
		g.client, err = hindcast.NewClient(g.screen.arena.Game, c)
	}
	if err != nil {
		return nil, errors.Join(err, g.gauge.Close())
	}
	g.fired.age()
	return g, nil
}

func (g *guest) observe(_ *hindcast.Tick, j rules.Judgement) {
	if !j.Refused {
		_, known := g.fired.swap(j.Cause, struct{}{})
		count(&g.shots, !known && !g.counted.IsZero())
	}
}

func (g *guest) mouse(turn geom.Angles) {
	g.screen.look.report(turn.Yaw)
	if !g.counted.IsZero() {
		g.deltaMax = max(g.deltaMax, g.client.Stats().PredictionDelta)
	}
}

func (g *guest) frame(now time.Time, v *hindcast.View) {
	stats := g.client.Stats()
	g.last = now
	switch {
	case g.playing.IsZero() && g.client.State() == hindcast.StatePlaying:
		g.playing = now
	case g.counted.IsZero() && !g.playing.IsZero() && now.Sub(g.playing) >= warmUp:
		g.counted, g.before = now, stats
	}
	if now.After(g.screen.forgetAt) {
		g.fired.age()
	}
	g.screen.watch(now, v, stats, !g.counted.IsZero())
	for e := range g.screen.arena.Hits.All(v) {
		count(&g.hits, e.Value.By == v.Me() && e.Value.Victim != v.Me() && !g.counted.IsZero())
	}
}

// A share is a sum over a count.
type share struct{ part, whole int64 }

func (s *share) add(part, whole int64) { s.part, s.whole = s.part+part, s.whole+whole }

func (s share) times(scale float64) float64 { return geom.Mul(ratio(s.part, s.whole), scale) }

func sumUp(guests []*guest) (LiveReport, error) {
	r := LiveReport{Absent: map[string]int{}}
	var rtt, replayed, bundled, starved, up, down share
	var failure error
	joined := false
	for _, g := range guests {
		now := g.client.Stats()
		was := &g.before
		span := int64(g.last.Sub(g.counted))
		if why := hindcast.ReasonNoAnswer; g.client.State() == hindcast.StatePlaying {
			r.Players++
		} else {
			errors.As(g.client.Err(), &why)
			r.Absent[why.Label()]++
		}
		joined = joined || !g.playing.IsZero()
		failure = cmp.Or(failure, g.client.Err())
		r.Disconnects += now.Disconnects
		r.StaleMsMax = max(r.StaleMsMax, ratio(now.StaleMax, time.Millisecond))
		r.PacketBytesMax = max(r.PacketBytesMax, g.gauge.largest)
		if g.counted.IsZero() {
			continue
		}
		r.add(g.screen.Screens)
		r.ShotsFired += g.shots
		r.HitsDealt += g.hits
		r.Corrections += now.Corrections - was.Corrections
		r.PredictionDeltaMax = max(r.PredictionDeltaMax, g.deltaMax)
		rtt.add(int64(now.RoundTripTotal-was.RoundTripTotal), now.RoundTrips-was.RoundTrips)
		replayed.add(now.AheadTotal-was.AheadTotal, now.Snapshots-was.Snapshots)
		bundled.add(now.Commands-was.Commands, now.Packets-was.Packets)
		starved.add(now.StarvedFrames-was.StarvedFrames, now.Frames-was.Frames)
		up.add(now.BytesUp-was.BytesUp, span)
		down.add(now.BytesDown-was.BytesDown, span)
	}
	if !joined {
		return r, fmt.Errorf("no bot joined: %w", cmp.Or(failure, error(hindcast.ReasonNoAnswer)))
	}
	r.RoundTripMs = rtt.times(1e-6)
	r.StarvedFramesPct = starved.times(100)
	r.ReplayedCommandsMean, r.CommandsPerPacketMean = replayed.times(1), bundled.times(1)
	r.UpBytesPerS, r.DownBytesPerS = up.times(1e9), down.times(1e9)
	return r, nil
}

// A gauge notes the largest datagram that passes an endpoint, for one goroutine.
type gauge struct {
	transport.Endpoint
	largest int
}

func (g *gauge) Receive(now time.Time) (transport.Datagram, bool) {
	d, ok := g.Endpoint.Receive(now)
	g.largest = max(g.largest, len(d.Data))
	return d, ok
}

func (g *gauge) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		g.largest = max(g.largest, len(d.Data))
	}
	g.Endpoint.Send(now, batch)
}
