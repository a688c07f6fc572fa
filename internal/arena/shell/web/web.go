//go:build js && wasm

// Package web runs a shell.App on a canvas.
package web

import (
	"math"
	"syscall/js"
	"time"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/gfx/webgl"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

var (
	window   = js.Global()
	document = window.Get("document")
	ignore   = callback(func(js.Value) {})
)

type host struct {
	app      shell.App
	canvas   js.Value
	device   *gfx.Keeper
	input    shell.Input
	size     shell.Size
	origin   time.Time // when performance.now() was 0
	deadline time.Time // of the next Idle
	stopped  bool
	done     chan error

	grab      grab
	fields    map[string]*field // by hint
	hasFields bool              // in the latest frame
}

// Run runs app. It draws on the element with the id "arena", which must be a
// canvas sized by CSS, or else adds one that fills the page. An error is shown
// on the page. Run never returns, for the page's callbacks would outlive the program.
func Run(app shell.App) {
	h := &host{app: app, canvas: findCanvas(), done: make(chan error, 1), fields: map[string]*field{}}
	if err := h.run(); err != nil {
		showMessage("The arena cannot run: " + err.Error() + ".")
	}
	select {}
}

func (h *host) run() error {
	device, err := webgl.New(h.canvas)
	if err != nil {
		return err
	}
	h.device = gfx.Keep(device)
	h.listenToGrab()
	h.input.Emit = h.app.Event
	if err := h.app.Start(h); err != nil {
		return err
	}
	h.listenToInput()
	h.listenToGraphics()
	h.scheduleFrames()
	h.scheduleIdle()
	return <-h.done
}

// listenToGraphics outlasts a lost context. Calls on one do nothing, so the app runs on meanwhile.
func (h *host) listenToGraphics() {
	notice := js.Undefined()
	h.listen(h.canvas, "webglcontextlost", func(e js.Value) {
		e.Call("preventDefault") // or it is never restored
		if notice.IsUndefined() {
			notice = showMessage("The browser has taken its graphics away. Waiting for them to come back…")
		}
	})
	h.listen(h.canvas, "webglcontextrestored", func(js.Value) {
		device, err := webgl.New(h.canvas)
		if err == nil {
			err = h.device.Restore(device)
		}
		if err != nil {
			h.stop(err)
			return
		}
		notice.Call("remove")
		notice = js.Undefined()
		h.app.Event(shell.Event{Kind: shell.GraphicsRestored, Time: time.Now()})
	})
}

func (h *host) stop(err error) {
	if !h.stopped {
		h.stopped = true
		h.Grab(false)
		h.done <- err
	}
}

func callback(f func(js.Value)) js.Func {
	return js.FuncOf(func(_ js.Value, args []js.Value) any {
		if len(args) == 0 {
			f(js.Undefined())
		} else {
			f(args[0])
		}
		return nil
	})
}

func (h *host) listen(target js.Value, name string, f func(js.Value)) {
	options := window.Get("Object").New()
	options.Set("passive", false)
	target.Call("addEventListener", name, callback(func(e js.Value) {
		if !h.stopped {
			f(e)
		}
	}), options)
}

func (h *host) scheduleFrames() {
	var frame js.Func
	frame = callback(func(js.Value) {
		if h.stopped {
			return
		}
		window.Call("requestAnimationFrame", frame)
		h.draw()
	})
	window.Call("requestAnimationFrame", frame)
}

func (h *host) draw() {
	h.syncClock()
	h.resize()
	h.idleIfDue()
	h.app.Frame(time.Now(), h.size)
	h.hideUnwantedFields()
	h.idleIfDue()
}

func (h *host) idleIfDue() {
	if now := time.Now(); !now.Before(h.deadline) && !h.stopped {
		h.deadline = now.Add(shell.IdleWait(now, h.app.Idle(now)))
	}
}

// scheduleIdle keeps one timer going. It is set from a message, because a timer
// set from a timer is held to 4 ms or more.
func (h *host) scheduleIdle() {
	channel := window.Get("MessageChannel").New()
	port := channel.Get("port2")
	wake := callback(func(js.Value) {
		h.idleIfDue()
		port.Call("postMessage", 0)
	})
	channel.Get("port1").Set("onmessage", callback(func(js.Value) {
		if !h.stopped {
			window.Call("setTimeout", wake, math.Ceil(max(time.Until(h.deadline), 0).Seconds()*1000))
		}
	}))
	port.Call("postMessage", 0)
}

func (h *host) resize() {
	scale := window.Get("devicePixelRatio").Float()
	pixels := func(name string) int { return max(1, int(math.Round(h.canvas.Get(name).Float()*scale))) }
	size := shell.Size{Width: pixels("clientWidth"), Height: pixels("clientHeight"), Scale: scale}
	if size != h.size {
		h.size = size
		h.canvas.Set("width", size.Width)
		h.canvas.Set("height", size.Height)
		h.input.Reanchor(time.Now())
	}
}

func (h *host) Device() gfx.Device { return h.device }
func (h *host) SetVSync(bool)      {}
func (h *host) Quit()              { h.stop(nil) }
