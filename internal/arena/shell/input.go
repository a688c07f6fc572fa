package shell

import (
	"slices"
	"time"
	"unicode"
)

const (
	// settle is how long after a grab, refocus or resize the mouse is
	// distrusted. Window systems warp the cursor then, and positions from
	// before and after the warp arrive in either order.
	settle     = 50 * time.Millisecond
	maxHeld    = 64
	maxTextLen = 1024 // runes in one paste
)

// Input turns what a window system reports into orderly events: time never
// runs backwards, no key sticks, and the view never leaps. Both shells use it.
type Input struct {
	Emit func(Event)

	last      time.Time
	held      []Key
	grabbed   bool
	anchored  bool
	settledAt time.Time
	x, y      float64
}

func (in *Input) emit(t time.Time, e Event) {
	if t.After(in.last) {
		in.last = t
	}
	e.Time = in.last
	in.Emit(e)
}

// Grabbed reports whether the mouse is captured.
func (in *Input) Grabbed() bool { return in.grabbed }

// Key reports a key or button going down, repeating or coming up.
func (in *Input) Key(t time.Time, k Key, down bool) {
	i := slices.Index(in.held, k)
	switch {
	case k == "":
	case down && i >= 0:
		in.emit(t, Event{Kind: KeyDown, Key: k, Repeat: true})
	case down && len(in.held) < maxHeld:
		in.held = append(in.held, k)
		in.emit(t, Event{Kind: KeyDown, Key: k})
	case !down && i >= 0:
		in.held = slices.Delete(in.held, i, i+1)
		in.emit(t, Event{Kind: KeyUp, Key: k})
	}
}

// Release lets go of every held key.
func (in *Input) Release(t time.Time) {
	for len(in.held) > 0 {
		in.Key(t, in.held[0], false)
	}
}

// Text reports typed or pasted text. Control characters are dropped.
func (in *Input) Text(t time.Time, s string) {
	n := 0
	for _, r := range s {
		n++
		if n > maxTextLen {
			return
		}
		if !unicode.IsControl(r) {
			in.emit(t, Event{Kind: Text, Rune: r})
		}
	}
}

// Wheel reports scrolling.
func (in *Input) Wheel(t time.Time, notches float64) { in.emit(t, Event{Kind: Wheel, DY: notches}) }

// Focus reports the window gaining or losing the keyboard.
func (in *Input) Focus(t time.Time, on bool) {
	if !on {
		in.Release(t)
	}
	in.Reanchor(t)
	in.emit(t, Event{Kind: FocusChanged, On: on})
}

// Grab reports the mouse being captured or freed.
func (in *Input) Grab(t time.Time, on bool) {
	if on == in.grabbed {
		return
	}
	in.grabbed = on
	if !on {
		in.Release(t)
	}
	in.Reanchor(t)
	in.emit(t, Event{Kind: GrabChanged, On: on})
}

// Reanchor reports that the cursor may have jumped, as when the window is resized.
func (in *Input) Reanchor(t time.Time) {
	in.anchored, in.settledAt = false, t.Add(settle)
}

// Position reports where the cursor is: in points, or unbounded while grabbed.
func (in *Input) Position(t time.Time, x, y float64) {
	e := Event{Kind: Look, X: x, Y: y}
	switch {
	case !in.grabbed:
		e.Kind = Cursor
	case !in.anchored || t.Before(in.settledAt):
		e.Reanchor, in.anchored = true, true
	default:
		e.DX, e.DY = x-in.x, y-in.y
	}
	in.x, in.y = x, y
	in.emit(t, e)
}

// Motion reports relative movement of a grabbed mouse.
func (in *Input) Motion(t time.Time, dx, dy float64) {
	if in.grabbed && (dx != 0 || dy != 0) {
		in.Position(t, in.x+dx, in.y+dy)
	}
}
