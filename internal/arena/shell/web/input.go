//go:build js && wasm

package web

import (
	"strings"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/internal/arena/shell"
)

var (
	performance = window.Get("performance")
	buttons     = [...]shell.Key{shell.MouseLeft, shell.MouseMiddle, shell.MouseRight}
)

func milliseconds(v js.Value) time.Duration {
	return time.Duration(v.Float() * float64(time.Millisecond))
}

// syncClock ties the events' clock to Go's afresh, as they drift apart when the computer sleeps.
func (h *host) syncClock() { h.origin = time.Now().Add(-milliseconds(performance.Call("now"))) }

func (h *host) timeOf(e js.Value) time.Time {
	t := h.origin.Add(milliseconds(e.Get("timeStamp")))
	if now := time.Now(); t.After(now) {
		return now
	}
	return t
}

func (h *host) listenToInput() {
	h.syncClock()
	h.listen(window, "keydown", h.keyDown)
	h.listen(window, "keyup", func(e js.Value) {
		key := shell.Key(text(e.Get("code")))
		h.input.Key(h.timeOf(e), key, false)
		if strings.HasPrefix(string(key), "Meta") { // macOS drops the keyup of keys pressed with Command
			h.input.Release(h.timeOf(e))
		}
	})
	h.listen(h.canvas, "mousedown", func(e js.Value) { h.button(e, true) })
	h.listen(window, "mouseup", func(e js.Value) { h.button(e, false) })
	h.listen(h.canvas, "contextmenu", func(e js.Value) { e.Call("preventDefault") })
	h.listen(h.canvas, "wheel", func(e js.Value) {
		e.Call("preventDefault")
		perNotch := [...]float64{100, 3, 1}[min(e.Get("deltaMode").Int(), 2)] // pixels, lines, pages
		h.input.Wheel(h.timeOf(e), e.Get("deltaY").Float()/perNotch)
	})

	// Some versions of Firefox send raw events with no movement in them, so they count once one has moved.
	raw := false
	h.listen(window, "pointerrawupdate", func(e js.Value) {
		raw = raw || h.input.Grabbed() && (e.Get("movementX").Truthy() || e.Get("movementY").Truthy())
		if raw {
			h.look(e)
		}
	})
	h.listen(window, "pointermove", func(e js.Value) {
		h.cursor(e)
		if !raw {
			h.look(e)
		}
	})

	h.listen(window, "focus", func(js.Value) { h.input.Focus(time.Now(), true) })
	h.listen(window, "blur", func(js.Value) { h.input.Focus(time.Now(), false) })
	h.listen(document, "visibilitychange", func(js.Value) {
		h.syncClock()
		h.input.Focus(time.Now(), !document.Get("hidden").Bool() && document.Call("hasFocus").Bool())
	})
}

func (h *host) keyDown(e js.Value) {
	t := h.timeOf(e)
	key := shell.Key(text(e.Get("code")))
	if key == shell.Escape && h.input.Grabbed() {
		h.Grab(false)
		return
	}
	// With the mouse free, shortcuts are the browser's, and so is Tab if there is a field to go to.
	free := !h.input.Grabbed()
	shortcut := e.Get("metaKey").Truthy() || e.Get("ctrlKey").Truthy() || e.Get("altKey").Truthy()
	if key == "F5" || key == "F11" || key == "F12" || free && (shortcut || key == shell.Tab && h.hasFields) {
		return
	}
	e.Call("preventDefault")
	h.input.Key(t, key, true)
	if (key == shell.Enter || key == shell.NumpadEnter) && !e.Get("repeat").Truthy() {
		h.draw() // so that a field that it opens has the next key
	}
}

func (h *host) button(e js.Value, down bool) {
	b := e.Get("button").Int()
	if b < 0 || b >= len(buttons) {
		return
	}
	h.cursor(e)
	h.input.Key(h.timeOf(e), buttons[b], down)
	// Widgets act as they are drawn, and WebKit locks the pointer or copies only from within a click.
	if !down && buttons[b] == shell.MouseLeft && !h.input.Grabbed() {
		h.draw()
	}
}

func (h *host) cursor(e js.Value) {
	if !h.input.Grabbed() {
		box := h.canvas.Call("getBoundingClientRect")
		h.input.Position(h.timeOf(e), e.Get("clientX").Float()-box.Get("left").Float(), e.Get("clientY").Float()-box.Get("top").Float())
	}
}

// look reports each sample that the browser merged into e, at its own time. If
// they do not add up to e, as in some browsers, it trusts e.
func (h *host) look(e js.Value) {
	if !h.input.Grabbed() {
		return
	}
	dx, dy := e.Get("movementX").Float(), e.Get("movementY").Float()
	if e.Get("getCoalescedEvents").Truthy() {
		parts := e.Call("getCoalescedEvents")
		for i := range parts.Length() - 1 {
			part := parts.Index(i)
			x, y := part.Get("movementX").Float(), part.Get("movementY").Float()
			h.input.Motion(h.timeOf(part), x, y)
			dx, dy = dx-x, dy-y
		}
	}
	h.input.Motion(h.timeOf(e), dx, dy)
}
