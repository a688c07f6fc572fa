// Package panel is the netcode panel, for any client to show. It plots the connection, makes the link
// worse, and switches each technique off to show what that one does.
//
// It needs no graphics library. A client hands it the pointer, and draws its rectangles and text:
//
//	p := panel.New(panel.Config{Client: client, Link: link, Rewind: rules.Rewind})
//	taken := p.Update(now, panel.Input{X: x, Y: y, Down: pressed})
//	p.Draw(canvas)
//
// A Panel is not safe for concurrent use.
package panel

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/degrade"
)

// Width is the panel's width, in the units of its [Canvas] and [Input].
const Width = 300

// Config says what a panel shows and controls. Only Client is required.
type Config struct {
	Client *hindcast.Client
	// Tuning is what the client was made with. The panel starts from it.
	Tuning hindcast.Tuning
	// Link, if set, is the client's endpoint, and gets sliders.
	Link *degrade.Endpoint
	// Rewind, if set, gets a switch.
	Rewind *Switch
}

// Input is the state of the player's devices in one frame.
type Input struct {
	// X and Y are the pointer's place, from the panel's top left corner. Down is its button.
	X, Y float64
	Down bool
	// Key is a key that has just been pressed, if any.
	Key Key
}

// A Key is one of those that work the panel.
type Key uint8

// Up and down choose a control. Left and right move a slider, or flip a switch.
const (
	KeyUp Key = iota + 1
	KeyDown
	KeyLeft
	KeyRight
)

// A Panel is one client's panel.
type Panel struct {
	// Open says whether it is drawn and takes input. It starts closed.
	Open bool

	config   Config
	now      time.Time
	stats    hindcast.Stats
	graph    graph
	rewind   rewindRequest
	controls []control
	height   float64

	before  Input
	focus   int  // the control that keys work, and whose hint is shown
	pressed bool // the button went down on the panel, and is still down
	dragged bool // and that was on the focused slider
}

// New returns a panel.
func New(config Config) *Panel {
	p := &Panel{config: config}
	p.addControls()
	return p
}

// Height is the panel's height, which is at most 640.
func (p *Panel) Height() float64 { return p.height }

// Update samples the client's statistics and acts on input. Call it for each frame, open or not, so
// that the plots are full when it opens. It reports whether the pointer is the panel's, in which case
// the game should ignore its button.
func (p *Panel) Update(now time.Time, in Input) (taken bool) {
	p.now = now
	p.stats = p.config.Client.Stats()
	p.graph.observe(now, p.stats)
	p.fitRates()
	p.followRewind()
	before := p.before
	p.before = in
	if !p.Open || !in.Down {
		p.pressed, p.dragged = false, false
	}
	if !p.Open {
		return false
	}
	p.press(in.Key)

	inside := in.X >= 0 && in.X < Width && in.Y >= 0 && in.Y < p.height
	under, onControl := p.controlAt(in.Y)
	onControl = onControl && inside
	clicked := inside && in.Down && !before.Down
	moved := in.X != before.X || in.Y != before.Y
	if onControl && (clicked || moved && !in.Down) {
		p.focus = under
	}
	c := &p.controls[p.focus]
	if clicked {
		p.pressed = true
		p.dragged = onControl && !c.isSwitch()
		if onControl && c.isSwitch() {
			c.flip()
		}
	}
	if p.dragged {
		c.slide(c.least + (c.most-c.least)*(in.X-margin)/inner)
	}
	return p.pressed || inside && !in.Down
}

func (p *Panel) controlAt(y float64) (index int, ok bool) {
	for i, c := range p.controls {
		if y >= c.top && y < c.top+c.height() {
			return i, true
		}
	}
	return 0, false
}

func (p *Panel) press(key Key) {
	c, count := &p.controls[p.focus], len(p.controls)
	switch {
	case key == 0 || p.dragged:
	case key == KeyUp:
		p.focus = (p.focus + count - 1) % count
	case key == KeyDown:
		p.focus = (p.focus + 1) % count
	case c.isSwitch():
		c.flip()
	case key == KeyLeft:
		c.slide(c.get() - c.step)
	case key == KeyRight:
		c.slide(c.get() + c.step)
	}
}
