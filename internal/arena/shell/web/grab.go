//go:build js && wasm

package web

import (
	"syscall/js"
	"time"
)

// Chromium refuses to lock the pointer for over a second after Escape has freed it. A click or a key
// allows it for five, so a refusal is tried again within that time.
const (
	grabPatience = 4 * time.Second
	grabRetryMs  = 400
)

// A grab is what the app has asked of the pointer lock.
type grab struct {
	wanted       bool
	askedAt      time.Time
	retrying     bool
	adjustedOnly bool // the browser has refused unadjustedMovement
	onRefused    js.Func
}

func (h *host) listenToGrab() {
	g := &h.grab
	h.listen(document, "pointerlockchange", func(js.Value) {
		locked := document.Get("pointerLockElement").Equal(h.canvas)
		if locked && !g.wanted { // it came too late
			document.Call("exitPointerLock")
			return
		}
		if locked {
			g.askedAt = time.Time{} // so that no retry undoes an Escape
		}
		h.input.Grab(time.Now(), locked)
	})
	retry := callback(func(js.Value) {
		g.retrying = false
		if time.Since(g.askedAt) < grabPatience {
			h.requestLock()
		}
	})
	h.listen(document, "pointerlockerror", func(js.Value) {
		if !g.retrying {
			g.retrying = true
			window.Call("setTimeout", retry, grabRetryMs)
		}
	})
	g.onRefused = callback(func(err js.Value) {
		if !g.adjustedOnly && text(err.Get("name")) == "NotSupportedError" {
			g.adjustedOnly = true
			h.requestLock()
		}
	})
}

func (h *host) Grab(on bool) {
	h.grab.wanted = on
	if on {
		h.grab.askedAt = time.Now()
		h.requestLock()
	} else if document.Get("exitPointerLock").Truthy() {
		document.Call("exitPointerLock")
	}
}

func (h *host) requestLock() {
	if !h.grab.wanted || h.input.Grabbed() || !h.canvas.Get("requestPointerLock").Truthy() {
		return
	}
	options := window.Get("Object").New()
	options.Set("unadjustedMovement", !h.grab.adjustedOnly)
	if promise := h.canvas.Call("requestPointerLock", options); promise.Truthy() {
		promise.Call("catch", h.grab.onRefused)
	}
}
