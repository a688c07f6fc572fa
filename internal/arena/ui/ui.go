// Package ui is the arena's immediate-mode 2D layer: text, shapes, plots and
// widgets, all in one draw call. Lengths are in points, from the top left.
//
// Pass every event to [UI.Event]. In each frame, after the 3D scene, call
// [UI.Begin], draw, and call [UI.End]. What is drawn later lies on top, but
// does not shield a widget beneath it from clicks.
package ui

import (
	"slices"
	"unicode/utf8"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

// maxEdits bounds the events kept between two frames.
const maxEdits = 1024

// UI draws the 2D layer and holds the state of the mouse and the text cursor.
type UI struct {
	dev      gfx.Device
	call     gfx.Call
	buffer   gfx.Buffer
	quads    []float32
	uniforms [4]float32
	atlas    atlas
	size     shell.Size
	scale    float32
	clip     Rect

	cursor, pressedAt, releasedAt Point
	down, pressed, released       bool
	wheel                         float32
	waiting                       []shell.Event

	focus     *string // the text field that has the keyboard
	focusSeen bool
	focusNew  bool             // no frame has drawn the field since
	selected  bool             // all of *focus is
	cut       *string          // the field whose latest edit did not fit
	platform  shell.TextFields // or nil, to edit text here
	caret     int              // byte offset in *focus
	edits     []shell.Event

	fields       []Rect // the text fields of the last frame
	fieldClicked bool   // so the next frame gives one the keyboard
}

// New makes a UI on a device.
func New(dev gfx.Device) (*UI, error) {
	program, err := dev.NewProgram(vertexShader, fragmentShader)
	if err != nil {
		return nil, err
	}
	font, err := newTypeface()
	if err != nil {
		return nil, err
	}
	u := &UI{dev: dev, buffer: dev.NewBuffer(), atlas: newAtlas(font), cursor: nowhere, scale: 1}
	corners := dev.NewBuffer()
	dev.Upload(corners, []float32{0, 0, 0, 0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 0, 1, 0, 0})
	u.call = gfx.Call{
		Program: program, Mode: gfx.Blend, Uniforms: u.uniforms[:], Image: dev.NewImage(atlasSize), Vertices: 6,
		Layout: dev.NewLayout(gfx.Stream{Buffer: corners, Vec4s: 1}, gfx.Stream{Buffer: u.buffer, Vec4s: quadFloats / 4, PerInstance: true}),
	}
	return u, nil
}

var nowhere = Point{-1e6, -1e6}

// Event takes input, and reports whether a text field used it up. Key releases
// never are, so a key held from before the field opened does not stick.
func (u *UI) Event(e shell.Event) (used bool) {
	// A frame handles one click. If frames are slow, the next and all after it wait their turn.
	press := e.Kind == shell.KeyDown && e.Key == shell.MouseLeft
	if press && slices.ContainsFunc(u.fields, func(r Rect) bool { return r.Contains(u.cursor) }) {
		u.fieldClicked = true
	}
	typed := !press && u.platform == nil && (u.focus != nil || u.fieldClicked) && (e.Kind == shell.KeyDown || e.Kind == shell.Text && utf8.ValidRune(e.Rune))
	if len(u.waiting) > 0 || press && u.pressed && u.cursor != nowhere {
		if e.Kind != shell.Look && len(u.waiting) < maxEdits {
			u.waiting = append(u.waiting, e)
		}
		return typed
	}
	switch {
	case e.Kind == shell.Cursor:
		u.cursor = Point{float32(e.X), float32(e.Y)}
	case e.Kind == shell.GrabChanged && e.On:
		u.cursor = nowhere
	case e.Kind == shell.Wheel:
		u.wheel += float32(e.DY)
	case press:
		u.down = true
		u.pressed = true
		u.pressedAt = u.cursor
	case e.Kind == shell.KeyUp && e.Key == shell.MouseLeft:
		u.down = false
		u.released = true
		u.releasedAt = u.cursor
	case typed && len(u.edits) < maxEdits:
		u.edits = append(u.edits, e)
	}
	return typed
}

// Begin starts a frame and returns the whole screen.
func (u *UI) Begin(size shell.Size) Rect {
	u.size, u.scale = size, max(float32(size.Scale), 0.25)
	u.quads, u.fields = u.quads[:0], u.fields[:0]
	u.atlas.resetIfFull()
	u.clip = Rect{0, 0, float32(size.Width) / u.scale, float32(size.Height) / u.scale}
	return u.clip
}

// End draws the frame over the 3D scene, if there was one, and puts both on the screen.
func (u *UI) End() {
	u.dev.BeginScreen(u.size.Width, u.size.Height)
	u.atlas.upload(u.dev, u.call.Image)
	u.call.Instances = len(u.quads) / quadFloats
	if u.call.Instances > 0 {
		u.uniforms = [4]float32{2 / float32(u.size.Width), -2 / float32(u.size.Height), 1.0 / atlasSize}
		u.dev.Upload(u.buffer, u.quads)
		u.dev.Draw(u.call)
	}
	if !u.focusSeen {
		u.focus, u.edits = nil, u.edits[:0]
	}
	u.pressed = false
	u.released = false
	u.wheel = 0
	u.focusSeen = false
	waiting := u.waiting
	u.waiting, u.fieldClicked = nil, false
	for _, e := range waiting {
		u.Event(e)
	}
}

// Clip confines drawing and clicks to r, and returns the clip to restore afterwards.
func (u *UI) Clip(r Rect) (previous Rect) {
	previous, u.clip = u.clip, r
	return previous
}

func (u *UI) within(r Rect, p Point) bool { return r.Contains(p) && u.clip.Contains(p) }

// Hovered reports whether the cursor is over r.
func (u *UI) Hovered(r Rect) bool { return u.within(r, u.cursor) }

// Clicked reports whether a click that began and ended in r has just finished.
func (u *UI) Clicked(r Rect) bool {
	return u.released && u.within(r, u.pressedAt) && u.within(r, u.releasedAt)
}

// Dragged reports whether a press that began in r is going on, and where it has got to.
func (u *UI) Dragged(r Rect) (to Point, ok bool) {
	if !u.within(r, u.pressedAt) {
		return Point{}, false
	}
	if u.down {
		return u.cursor, true
	}
	return u.releasedAt, u.released
}
