// Package report watches a lab match of any game, and writes it up as one self-contained page that says
// what to change.
package report

import (
	"bytes"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/tools/chart"
	"github.com/hindcast/hindcast/lab"
)

const (
	// readings is about how many times a match is measured, however long it is.
	readings = 240
	// shortestGap is the least time between two readings.
	shortestGap = 250 * time.Millisecond
)

// A Watcher gathers what the page shows.
type Watcher struct {
	match    *lab.Match
	players  []*lab.Player
	game     *schema.Game
	start    time.Time
	gap      time.Duration
	readings []reading
}

// A reading is the match's measurements at one time.
type reading struct {
	seconds float64
	clients []hindcast.Stats
	fields  []hindcast.FieldBytes
	sent    int64 // bytes, by the server
}

// Watch starts to watch a match that has yet to run, and will last about so long.
func Watch(m *lab.Match, players []*lab.Player, duration time.Duration) (*Watcher, error) {
	game, err := describe(m.Server)
	if err != nil {
		return nil, err
	}
	w := &Watcher{match: m, players: players, game: game, start: m.Now(), gap: max(duration/readings, shortestGap)}
	w.read()
	return w, nil
}

// describe returns how a server's game is declared, which a recording's header says.
func describe(server *hindcast.Server) (*schema.Game, error) {
	var recording bytes.Buffer
	recorder, err := server.Record(&recording)
	if err != nil {
		return nil, err
	}
	if err := recorder.Stop(); err != nil {
		return nil, err
	}
	file, err := record.Open(bytes.NewReader(recording.Bytes()))
	if err != nil {
		return nil, err
	}
	return file.Game, nil
}

// Run is [lab.Match.Run], and takes the readings that fall due.
func (w *Watcher) Run(d time.Duration) {
	for d > 0 {
		step := min(d, shortestGap)
		w.match.Run(step)
		d -= step
		if len(w.readings) == 1 || w.seconds()-w.readings[len(w.readings)-1].seconds >= w.gap.Seconds() {
			w.read()
		}
	}
}

func (w *Watcher) seconds() float64 { return w.match.Now().Sub(w.start).Seconds() }

func (w *Watcher) read() {
	r := reading{seconds: w.seconds(), fields: w.match.Server.FieldBytes(), sent: w.match.Server.Vitals().BytesDown}
	for _, p := range w.players {
		r.clients = append(r.clients, p.Client.Stats())
	}
	w.readings = append(w.readings, r)
}

// over returns a line with a point for each reading but the first.
func (w *Watcher) over(name string, value func(before, now *reading) float64) chart.Series {
	s := chart.Series{Name: name}
	for i := 1; i < len(w.readings); i++ {
		s.Points = append(s.Points, chart.Point{X: w.readings[i].seconds, Y: value(&w.readings[i-1], &w.readings[i])})
	}
	return s
}

// mean is a line of a live figure, over all clients.
func (w *Watcher) mean(name string, of func(hindcast.Stats) float64) chart.Series {
	return w.over(name, func(_, now *reading) float64 { return now.mean(of) })
}

// rate is a line of how fast a total grows, a second.
func (w *Watcher) rate(name string, total func(*reading) float64) chart.Series {
	return w.over(name, func(before, now *reading) float64 {
		return (total(now) - total(before)) / (now.seconds - before.seconds)
	})
}

func (r *reading) mean(of func(hindcast.Stats) float64) (mean float64) {
	for _, s := range r.clients {
		mean += of(s) / float64(len(r.clients))
	}
	return mean
}

// bytes is what each client has been sent of the fields that match.
func (r *reading) bytes(match func(hindcast.FieldBytes) bool) (bytes float64) {
	for _, f := range r.fields {
		if match(f) {
			bytes += f.Bytes / float64(len(r.clients))
		}
	}
	return bytes
}
