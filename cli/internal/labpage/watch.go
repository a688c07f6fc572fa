// Package labpage watches a lab match, and writes it up as one self-contained page.
package labpage

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/tools/chart"
	"github.com/hindcast/hindcast/lab"
)

const (
	// readings is about how many times a match is measured, however long it is.
	readings = 240
	// closeUp is how many frames the plot of positions shows on either side of its subject.
	closeUp = 100
)

// A Watcher gathers what the page shows.
type Watcher struct {
	match    *lab.Match
	players  []*lab.Player
	position func(*hindcast.View) (x float64, ok bool)
	start    time.Time
	every    time.Duration
	readings []reading
	recent   []frame // the first player's latest frames
	shown    []frame // those around their largest correction
	largest  float64
	wait     int // frames until that is in the middle of recent
}

// A reading is the match's measurements at one time.
type reading struct {
	seconds float64
	clients []hindcast.Stats
	fields  []hindcast.FieldBytes
	sent    int64 // bytes, by the server
}

// A frame is where one player was along X in one frame, by three accounts.
type frame struct{ seconds, server, predicted, drawn float64 }

// Watch adds a watcher to the config of a match's players.
func Watch(player *lab.PlayerConfig, duration time.Duration) *Watcher {
	w := &Watcher{every: max(duration/readings, 250*time.Millisecond), largest: -1}
	player.Frame = func(p *lab.Player, v *hindcast.View) {
		if p == w.players[0] {
			w.frame(p, v)
		}
	}
	return w
}

// Start is told of the match before it runs. position, if not nil, finds the viewer in a view.
func (w *Watcher) Start(m *lab.Match, players []*lab.Player, position func(*hindcast.View) (float64, bool)) {
	w.match, w.players = m, players
	w.position = position
	w.start = m.Now()
	w.read()
}

func (w *Watcher) seconds() float64 { return w.match.Now().Sub(w.start).Seconds() }

func (w *Watcher) read() {
	r := reading{seconds: w.seconds(), fields: w.match.Server.FieldBytes(), sent: w.match.Server.Vitals().BytesDown}
	for _, p := range w.players {
		r.clients = append(r.clients, p.Client.Stats())
	}
	w.readings = append(w.readings, r)
}

func (w *Watcher) frame(p *lab.Player, v *hindcast.View) {
	if w.seconds()-w.readings[len(w.readings)-1].seconds >= w.every.Seconds() {
		w.read()
	}
	if w.position == nil || !p.Counted() {
		return
	}
	drawn, ok := w.position(v)
	if !ok {
		return
	}
	predicted, _ := w.position(p.Client.Predicted())
	server, _ := w.position(p.Client.Newest())
	w.recent = append(w.recent[max(len(w.recent)-2*closeUp, 0):], frame{w.seconds(), server, predicted, drawn})
	// A move of metres is a respawn, which shows nothing of smoothing.
	if delta := p.Client.Stats().PredictionDelta; delta > w.largest && delta < 3 {
		w.largest, w.wait = delta, closeUp
	}
	w.wait--
	if w.wait >= 0 {
		w.shown = w.recent
	}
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
