//go:build native

// Package native runs a shell.App in a GLFW window. The app runs on the main
// thread and, except on macOS, OpenGL on another, so that input and Idle never wait for the display.
package native

import (
	"cmp"
	"fmt"
	"runtime"
	"time"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

// GLFW must be called from the thread that the process started on.
func init() { runtime.LockOSThread() }

// Options describe the window. The zero value is 1280 by 720 with vsync.
type Options struct {
	Title         string
	Width, Height int
	Uncapped      bool
	Query         map[string]string // what Host.Query answers from
	SettingsFile  string            // by default hindcast/arena.json in the user's config folder
}

type host struct {
	*settings
	window         *glfw.Window
	painter        *painter
	input          shell.Input
	query          map[string]string
	vsync          bool
	wantGrab       bool
	pointsPerCoord float64
}

// Run runs app until it quits or its window is closed. Call it from main.
func Run(app shell.App, o Options) error {
	window, err := openWindow(o)
	if err != nil {
		return fmt.Errorf("opening a window with OpenGL 3.3: %w", err)
	}
	defer glfw.Terminate()
	defer sharpenTimer()()
	p, err := startPainter(window, runtime.GOOS != "darwin")
	if err != nil {
		return err
	}
	defer p.stop()
	h := &host{settings: loadSettings(o.SettingsFile), window: window, painter: p, query: o.Query, vsync: !o.Uncapped}
	defer h.save()
	h.input.Emit = app.Event
	h.measure()
	h.listen()
	if err := app.Start(h); err != nil {
		return err
	}
	for !window.ShouldClose() {
		next := app.Idle(time.Now())
		if p.ready() {
			if size := h.measure(); size.Width > 0 && size.Height > 0 && window.GetAttrib(glfw.Iconified) == glfw.False {
				app.Frame(time.Now(), size)
				p.submit(h.vsync)
			}
		}
		h.applyGrab()
		h.saveIfDue()
		glfw.WaitEventsTimeout(shell.IdleWait(time.Now(), next).Seconds())
	}
	return nil
}

func openWindow(o Options) (window *glfw.Window, err error) {
	// Without a display the binding logs, and then panics in the next call.
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("is there a display? %v", r)
		}
	}()
	if err := glfw.Init(); err != nil {
		return nil, err
	}
	glfw.WindowHint(glfw.ContextVersionMajor, 3)
	glfw.WindowHint(glfw.ContextVersionMinor, 3)
	glfw.WindowHint(glfw.OpenGLProfile, glfw.OpenGLCoreProfile)
	glfw.WindowHint(glfw.OpenGLForwardCompatible, glfw.True)
	glfw.WindowHint(glfw.ScaleToMonitor, glfw.True)
	return glfw.CreateWindow(cmp.Or(o.Width, 1280), cmp.Or(o.Height, 720), cmp.Or(o.Title, "Hindcast"), nil, nil)
}

func (h *host) measure() shell.Size {
	width, height := h.window.GetFramebufferSize()
	coords, _ := h.window.GetSize()
	contentScale, _ := h.window.GetContentScale()
	scale := max(float64(contentScale), 1)
	h.pointsPerCoord = float64(width) / float64(max(coords, 1)) / scale
	return shell.Size{Width: width, Height: height, Scale: scale}
}

func (h *host) Device() gfx.Device       { return h.painter }
func (h *host) Grab(on bool)             { h.wantGrab = on }
func (h *host) Query(name string) string { return h.query[name] }
func (h *host) SetVSync(on bool)         { h.vsync = on }
func (h *host) Copy(text string)         { h.window.SetClipboardString(text) }
func (h *host) Quit()                    { h.window.SetShouldClose(true) }
