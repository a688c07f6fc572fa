// Package app is the arena's client, the same in a browser and in a native window: menus, input, the
// head-up display and the netcode panel, on Hindcast's public API.
package app

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/stage"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/transport"
)

// Options say where the match is. Only Dial and Carrier are required.
type Options struct {
	// Dial returns a new endpoint each time that the player joins. It must not block.
	Dial func() (transport.Endpoint, error)
	// Carrier names the transport of the latest endpoint, or says why it has no connection.
	Carrier func() (name string, err error)
	// Link is the bad network to begin with, as package degrade reads it.
	Link string

	Key                    hindcast.PublicKey
	Room, Password, Ticket string

	// Invites are shown in the menu, each with a button that copies it.
	Invites []string
	// Native adds what only a window has to the menu: Quit, and a switch for vsync that starts
	// off if Uncapped.
	Native, Uncapped bool
}

// An App is the client as a [shell.App]. All its methods belong to the shell's thread.
type App struct {
	options  Options
	arena    *rules.Arena
	host     shell.Host
	renderer *render.Renderer
	ui       *ui.UI
	sounds   *sound.Player
	stage    *stage.Stage
	settings settings

	// match is nil on the start screen.
	match *match
	menu  menu
	panel panel

	grabbed   bool
	zoom      float64
	started   time.Time
	seconds   float64 // from the start to this frame
	frameTime float64 // smoothed, in seconds
}

// New returns a client that begins at the start screen.
func New(options Options) *App {
	a := &App{options: options, zoom: 1}
	a.arena = rules.New(rules.Options{Observe: func(_ *hindcast.Tick, j rules.Judgement) {
		if a.match != nil && a.panel.ghosts[shotGhosts] {
			a.match.ghosts.sight(j)
		}
	}})
	return a
}

// Start implements [shell.App].
func (a *App) Start(h shell.Host) (err error) {
	a.renderer, err = render.New(h.Device())
	if err != nil {
		return err
	}
	a.ui, err = ui.New(h.Device())
	if err != nil {
		return err
	}
	if fields, ok := h.(shell.TextFields); ok {
		a.ui.UseFields(fields)
	}
	a.host = h
	a.sounds = sound.New()
	a.settings = loadSettings(h)
	a.stage = stage.New(a.arena, a.renderer, a.sounds)
	for i := range level.Count { // now, so that a change of map does not stall
		a.renderer.Prepare(level.Get(i))
	}
	return nil
}

// Idle implements [shell.App]. Updating between frames sends each command the moment it closes.
func (a *App) Idle(now time.Time) time.Time {
	if m := a.match; m != nil {
		next := m.client.Update(now)
		a.watchConnection(now)
		if a.match != nil {
			return next
		}
	}
	return now.Add(50 * time.Millisecond)
}

// Frame implements [shell.App].
func (a *App) Frame(now time.Time, size shell.Size) {
	dt := a.advance(now)
	a.zoom = zoomFor(size)
	size.Scale *= a.zoom
	a.renderer.Quality = render.Quality(a.settings.quality)
	a.sounds.Volume = a.settings.volume / 100

	var view *hindcast.View
	if m := a.match; m != nil {
		v := m.client.Frame(now)
		a.watchConnection(now)
		if a.match != nil && m.state != hindcast.StateConnecting && v.Me() != 0 {
			view = v
		}
	}
	if view != nil {
		a.compose(view, dt)
	} else {
		a.composeOverview()
	}
	a.renderer.Draw(now, size, &a.stage.Scene)

	screen := a.ui.Begin(size)
	inMenu := a.inMenu()
	if view != nil && !inMenu {
		a.drawPlay(screen, view)
	}
	if inMenu {
		a.drawMenu(screen)
	} else {
		a.drawTrouble(screen)
	}
	a.ui.End()
}

func (a *App) inMenu() bool { return a.match == nil || !a.grabbed && !a.panel.open }

// advance moves the app's clock to a frame, and returns the seconds since the last.
func (a *App) advance(now time.Time) (dt float64) {
	if a.started.IsZero() {
		a.started = now.Add(-time.Minute) // so that a time of zero is long ago
	}
	seconds := now.Sub(a.started).Seconds()
	dt, a.seconds = min(seconds-a.seconds, 1), seconds
	a.frameTime += (dt - a.frameTime) * min(0.02+4*dt, 1)
	return dt
}

// zoomFor scales the interface, which is laid out for 1280 by 720 points, to a window.
func zoomFor(size shell.Size) float64 {
	fit := min(float64(size.Width)/1200, float64(size.Height)/720) / size.Scale
	return max(math.Floor(20*min(fit, math.Sqrt(fit)))/20, 0.2)
}

func (a *App) composeOverview() {
	scene := &a.stage.Scene
	scene.Reset()
	if scene.Map == nil {
		scene.Map = level.Get(0)
	}
	scene.Camera = stage.Overview(scene.Map, a.seconds-60)
	scene.Seconds = a.seconds
	scene.LiftSeconds = a.seconds
}

func (a *App) compose(v *hindcast.View, dt float64) {
	m := a.match
	from := stage.Viewpoint{Follow: v.Me(), Chase: a.panel.chase, Free: a.stage.Scene.Camera}
	if _, profile := a.arena.Profiles.OwnedBy(v, v.Me()); profile.Spectating {
		from = m.spectator.viewpoint(a, v, dt)
	} else {
		m.spectator = spectator{}
	}
	a.stage.Compose(v, a.seconds, from)
	m.view = v
	a.noteEvents(v)
	a.addGhosts(v)
	a.keepName(v)
}

// drawPlay draws all that lies over a match. The panel takes the sides of the screen first.
func (a *App) drawPlay(screen ui.Rect, v *hindcast.View) {
	a.drawNameTags(v)
	a.drawGhostCaption(screen)
	a.drawReticle(screen, v)
	free := screen.Inset(margin, margin)
	if a.panel.open {
		a.drawPanel(&free)
	}
	a.drawHUD(free, v)
	if round := a.arena.Round.Get(v); a.match.held[shell.Tab] || round.Over {
		a.drawScoreboard(screen, v, round)
	}
}
