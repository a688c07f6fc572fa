package cli

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/private"
	"github.com/hindcast/hindcast/internal/tools/figures"
	"github.com/hindcast/hindcast/lab"
	"github.com/hindcast/hindcast/transport"
)

// warmUp is how long a client plays before it is counted, as in package lab.
const warmUp = 2 * time.Second

// A tally is what is measured of one bot on a real server.
type tally struct {
	playing, counted, last time.Time
	before                 hindcast.Stats // when it was first counted
	deltaMax               float64
	gauge                  *gauge
}

func (t *tally) isCounted() bool { return !t.counted.IsZero() }

func (t *tally) updated(c *hindcast.Client) {
	if t.isCounted() {
		t.deltaMax = max(t.deltaMax, c.Stats().PredictionDelta)
	}
}

func (t *tally) drawn(c *hindcast.Client, now time.Time) {
	t.last = now
	switch {
	case t.isCounted():
		t.updated(c)
	case t.playing.IsZero():
		if c.State() == hindcast.StatePlaying {
			t.playing = now
		}
	case now.Sub(t.playing) >= warmUp:
		t.counted = now
		t.before = c.Stats()
	}
}

// A share is a sum over a count.
type share struct{ part, whole int64 }

func (s *share) add(part, whole int64) {
	s.part += part
	s.whole += whole
}

func (s share) times(scale float64) float64 {
	return scale * float64(s.part) / float64(max(s.whole, 1))
}

func (c crowd) playing() (n int) {
	for _, b := range c {
		if b.client.State() == hindcast.StatePlaying {
			n++
		}
	}
	return n
}

func (c crowd) resumed() (r figures.Resumed) {
	for _, b := range c {
		r.Resumed += b.client.Stats().Resumes
	}
	return r
}

// attendance says why bots are not playing. It fails if none ever did.
func (c crowd) attendance() (figures.Attendance, error) {
	a := figures.Attendance{Absent: map[string]int{}}
	var failure error
	joined := false
	for _, b := range c {
		joined = joined || !b.tally.playing.IsZero()
		failure = cmp.Or(failure, b.client.Err())
		if why := hindcast.ReasonNoAnswer; b.client.State() != hindcast.StatePlaying {
			errors.As(b.client.Err(), &why)
			a.Absent[why.Label()]++
		}
	}
	if !joined {
		return a, fmt.Errorf("no bot joined: %w", cmp.Or(failure, error(hindcast.ReasonNoAnswer)))
	}
	return a, nil
}

// report is as much of a lab's report as clients can measure.
func (c crowd) report() lab.Report {
	r := lab.Report{Players: c.playing()}
	var rtt, replayed, bundled, starved, up, down share
	for _, b := range c {
		now, t := b.client.Stats(), &b.tally
		r.Disconnects += now.Disconnects
		r.StaleMsMax = max(r.StaleMsMax, float64(now.StaleMax)/float64(time.Millisecond))
		r.PacketBytesMax = max(r.PacketBytesMax, t.gauge.largest)
		if !t.isCounted() {
			continue
		}
		was, span := &t.before, int64(t.last.Sub(t.counted))
		r.Corrections += now.Corrections - was.Corrections
		r.PredictionDeltaMax = max(r.PredictionDeltaMax, t.deltaMax)
		total, before := private.Of(now), private.Of(was)
		rtt.add(int64(total.RoundTripTotal-before.RoundTripTotal), total.RoundTrips-before.RoundTrips)
		replayed.add(total.Unacknowledged-before.Unacknowledged, total.Snapshots-before.Snapshots)
		bundled.add(total.Commands-before.Commands, total.Packets-before.Packets)
		starved.add(now.StarvedFrames-was.StarvedFrames, now.Frames-was.Frames)
		up.add(now.BytesUp-was.BytesUp, span)
		down.add(now.BytesDown-was.BytesDown, span)
	}
	r.RoundTripMs = rtt.times(1e-6)
	r.StarvedFramesPct = starved.times(100)
	r.ReplayedCommandsMean, r.CommandsPerPacketMean = replayed.times(1), bundled.times(1)
	r.UpBytesPerS, r.DownBytesPerS = up.times(1e9), down.times(1e9)
	return r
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
