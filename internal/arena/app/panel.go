package app

import (
	"cmp"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const (
	panelWidth = 300
	// The heights of what the two cards hold.
	graphsHeight, controlsHeight = 606, 644
)

// The techniques that can be switched off.
const (
	prediction = iota
	reconciliation
	smoothing
	interpolation
	rewind
)

var techniques = [...]struct{ name, lookFor string }{
	prediction:     {"Prediction", "Off: your moves and shots wait a whole round trip for the server."},
	reconciliation: {"Reconciliation", "Off: each snapshot drags you back to where the server last had you."},
	smoothing:      {"Smoothing", "Off: a correction, as from another's rocket, jumps instead of gliding."},
	interpolation:  {"Interpolation", "Off: others jump from snapshot to snapshot. Lower the snapshot rate to see it."},
	rewind:         {"Rewind", "Off: shots at a runner pass behind them, so you must aim ahead."},
}

// panel is the netcode panel's settings.
type panel struct {
	open, chase bool
	tuning      hindcast.Tuning
	ghosts      [ghostKinds]bool
	// Rewind is the server's switch. These are what it was last asked for, and when.
	wantRewind    bool
	rewindAskedAt float64
	left, right   ui.Scroll
}

// rewindRefused reports whether the server has lately ignored the switch. If it has been seen to move,
// it was another player who flipped it back.
func (a *App) rewindRefused() bool {
	p := &a.panel
	moves := a.match.rewindSeen.on && a.match.rewindSeen.off
	return !moves && a.seconds-p.rewindAskedAt < 8 && a.isOn(rewind) != p.wantRewind
}

func (p *panel) offSwitch(technique int) *bool {
	t := &p.tuning
	return [...]*bool{&t.NoPrediction, &t.NoReconciliation, &t.NoSmoothing, &t.NoInterpolation}[technique]
}

// awaitingRewind reports whether the server may yet act on the latest request.
func (a *App) awaitingRewind() bool {
	return a.seconds-a.panel.rewindAskedAt < 1+2*a.match.stats.RoundTrip.Seconds()
}

func (a *App) isOn(technique int) bool {
	switch {
	case technique != rewind:
		return !*a.panel.offSwitch(technique)
	case a.awaitingRewind():
		return a.panel.wantRewind
	}
	return a.match.stats.Rewind || a.match.state != hindcast.StatePlaying
}

func (a *App) flip(technique int) {
	p, on := &a.panel, !a.isOn(technique)
	if technique == rewind {
		p.wantRewind, p.rewindAskedAt = on, a.seconds
		a.ask(a.arena.SetRewind, on)
		return
	}
	*p.offSwitch(technique) = !on
	a.match.client.Tune(p.tuning)
}

// drawPanel draws a card at each side of the free area, and cuts them off it.
func (a *App) drawPanel(free *ui.Rect) {
	card := func(r ui.Rect, s *ui.Scroll, height float32, draw func(ui.Rect)) {
		r.H = min(r.H, height+2*ui.Padding)
		a.ui.Scrolled(a.ui.Panel(r), s, height, draw)
	}
	left, right := free.CutLeft(panelWidth), free.CutRight(panelWidth)
	card(left, &a.panel.left, graphsHeight, func(r ui.Rect) {
		a.ui.Label(r.CutTop(20), "NET GRAPH", ui.Section)
		a.match.graph.draw(a.ui, &r)
		r.CutTop(ui.Gap)
		a.drawGhostSwitches(r)
	})
	card(right, &a.panel.right, controlsHeight, func(r ui.Rect) {
		a.drawLinkControls(&r)
		a.drawRateControls(&r)
		a.drawSwitches(r)
	})
	*free = free.Inset(margin, 0)
	if !a.grabbed && a.ui.Clicked(*free) {
		a.host.Grab(true)
	}
}

func (a *App) durationSlider(r *ui.Rect, label string, d *time.Duration, mostMs, stepMs float64) (changed bool) {
	ms := milliseconds(*d)
	changed = a.ui.Slider(r.CutTop(ui.SliderHeight+2), label, &ms, ui.Range{Max: mostMs, Step: stepMs, Unit: " ms"})
	if changed {
		*d = time.Duration(ms * float64(time.Millisecond))
	}
	return changed
}

func (a *App) drawLinkControls(r *ui.Rect) {
	a.ui.Label(r.CutTop(22), "ADDED TO YOUR LINK", ui.Section)
	before := a.match.link.Conditions()
	c, percent := before, 100*before.Loss
	a.durationSlider(r, "Round trip", &c.RoundTrip, 500, 10)
	a.durationSlider(r, "Jitter", &c.Jitter, 100, 2)
	if a.ui.Slider(r.Row(ui.SliderHeight), "Loss each way", &percent, ui.Range{Max: 50, Step: 1, Unit: "%"}) {
		c.Loss = percent / 100
	}
	if c != before {
		if err := a.match.link.SetConditions(c); err != nil {
			a.match.chat.notice(a.seconds, sentence(err))
		}
	}
}

func (a *App) drawRateControls(r *ui.Rect) {
	t, stats := &a.panel.tuning, a.match.stats
	before := *t
	rate := func(label string, asked *int, granted int) {
		hz := float64(cmp.Or(*asked, granted))
		most := cmp.Or(stats.TickRate, 60)
		if *asked != 0 && granted != 0 && granted != *asked && !a.dragging(*r) {
			label += " (given " + strconv.Itoa(granted) + ")"
		}
		if a.ui.Slider(r.CutTop(ui.SliderHeight+2), label, &hz, ui.Range{Min: 10, Max: float64(max(most, 11)), Step: 1, Unit: " Hz"}) {
			*asked = int(hz)
		}
	}
	a.ui.Label(r.CutTop(22), "RATES", ui.Section)
	rate("Commands", &t.CommandRate, stats.CommandRate)
	rate("Snapshots", &t.SnapshotRate, stats.SnapshotRate)
	a.durationSlider(r, "Interpolation delay (0 adapts)", &t.Delay, 400, 10)
	r.CutTop(6)
	if *t != before {
		a.match.client.Tune(*t)
	}
}

func (a *App) drawSwitches(r ui.Rect) {
	a.ui.Label(r.CutTop(22), "TECHNIQUES", ui.Section)
	for i, t := range techniques {
		on := a.isOn(i)
		note := t.lookFor
		style := ui.Small
		row := r.CutTop(ui.ToggleHeight + 2)
		a.ui.KeyCap(&row, strconv.Itoa(rules.Weapons+1+i))
		if a.ui.Toggle(row, t.name, &on) {
			a.flip(i)
		}
		if i == rewind && a.rewindRefused() {
			note = "This server keeps the switch to itself. Host with hindcast play to try it."
			style = style.In(ui.Warn)
		}
		lines := r.CutTop(44).Inset(0, 2)
		a.ui.Paragraph(&lines, note, style)
	}
}

func (a *App) drawGhostSwitches(r ui.Rect) {
	a.ui.Label(r.CutTop(22), "GHOSTS", ui.Section)
	for kind, g := range ghostLabels {
		row := r.CutTop(ui.ToggleHeight)
		a.ui.Circle(row.CutLeft(10).Center(), 5, 0, g.color)
		row.CutLeft(ui.Gap)
		if on := &a.panel.ghosts[kind]; a.ui.Toggle(row, g.name, on) && kind == shotGhosts {
			a.ask(a.arena.ShowRewinds, *on)
		}
		a.ui.Paragraph(&r, g.lookFor, ui.Small)
		r.CutTop(ui.Gap)
	}
}
