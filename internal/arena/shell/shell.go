// Package shell is what lies between the arena's client and the place it runs
// in. An App is run by shell/web in a browser and by shell/native in a window.
package shell

import (
	"time"

	"github.com/hindcast/hindcast/internal/arena/gfx"
)

// App is a program that a shell runs. Its methods are called one at a time and
// must not block: do slow work, such as dialling, in a goroutine.
type App interface {
	// Start is called once, first. An error ends the program.
	Start(h Host) error
	// Event delivers input as it arrives, between frames.
	Event(e Event)
	// Frame draws. It is not called while the window is hidden. In a browser it is also called from
	// within a click or an Enter, so that a widget may ask for what only those allow.
	Frame(now time.Time, size Size)
	// Idle returns when it next wants to be called, and is called then whatever
	// the frame rate; it may be called earlier too. A hidden browser tab gets
	// it only as often as the browser allows, which may be once a second or less.
	Idle(now time.Time) (next time.Time)
}

// Host is what a shell offers. Call it only from the App's methods.
type Host interface {
	Device() gfx.Device
	// Grab asks to capture or free the mouse; a GrabChanged event tells when
	// that has happened. Browsers grant it only shortly after a click or key.
	// Escape and loss of focus free it in both shells, and that Escape is not
	// delivered.
	Grab(on bool)
	// Setting returns a value kept between runs, or "".
	Setting(key string) string
	// SetSetting keeps a small value, where storage is to be had.
	SetSetting(key, value string)
	// Query returns a parameter of the page's URL or of native.Options, or "".
	Query(name string) string
	// SetVSync chooses between the display's rate and uncapped frames. A
	// browser always uses the display's.
	SetVSync(on bool)
	// Copy puts text on the clipboard, where that is allowed.
	Copy(text string)
	// Quit stops the app. Natively, Run then returns.
	Quit()
}

// Size is the drawing area.
type Size struct {
	Width, Height int     // in pixels
	Scale         float64 // pixels in a point, the unit of the UI and the cursor
}

// IdleWait is how long a shell may wait for a deadline that Idle returned. The
// bounds keep a past deadline from spinning and a far one from stalling the app.
func IdleWait(now, next time.Time) time.Duration {
	return min(max(next.Sub(now), 100*time.Microsecond), 250*time.Millisecond)
}
