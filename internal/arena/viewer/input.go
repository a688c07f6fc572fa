package viewer

import (
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const skipSeconds = 5

var keyHelp = [][2]string{
	{"Space", "play or pause"},
	{"← →", "5 s back, on"},
	{"Home End", "to either end"},
	{", .", "one tick"},
	{"- =", "slower, faster"},
	{"↑ ↓", "last, next shot"},
	{"1 2 3", "its pictures"},
	{"Esc", "close it"},
	{"Q E", "other player"},
	{"WASD R F", "fly; drag to look"},
	{"Shift", "fly faster"},
	{"H", "hide the panels"},
}

// Event implements [shell.App].
func (a *Viewer) Event(e shell.Event) {
	switch e.Kind {
	case shell.Cursor:
		e.X, e.Y = e.X/a.zoom, e.Y/a.zoom
	case shell.GraphicsRestored:
		a.renderer.ForgetShadows()
	}
	a.ui.Event(e)
	if e.Kind == shell.KeyUp {
		delete(a.camera.held, e.Key)
	}
	isSwitch := e.Key == shell.Space || e.Key == "KeyH"
	if e.Kind != shell.KeyDown || e.Repeat && isSwitch {
		return
	}
	if _, flies := flyKeys[e.Key]; flies || e.Key == "ShiftLeft" {
		a.camera.held[e.Key] = true
	}
	switch c := &a.clock; e.Key {
	case shell.Space:
		a.togglePlay()
	case shell.ArrowLeft:
		a.seek(c.tick - skipSeconds*c.rate)
	case shell.ArrowRight:
		a.seek(c.tick + skipSeconds*c.rate)
	case shell.Home:
		a.seek(c.start)
	case shell.End:
		a.seek(c.end)
	case "Comma":
		a.step(-1)
	case "Period":
		a.step(1)
	case "Minus":
		c.speed = max(c.speed-1, 0)
	case "Equal":
		c.speed = min(c.speed+1, len(speeds)-1)
	case shell.ArrowUp:
		a.nextShot(-1)
	case shell.ArrowDown:
		a.nextShot(1)
	case "KeyQ":
		a.nextCamera(-1)
	case "KeyE":
		a.nextCamera(1)
	case "Digit1", "Digit2", "Digit3":
		a.showSide(int(e.Key[len("Digit")] - '1'))
	case shell.Escape:
		a.closeShot()
	case "KeyH":
		a.hidePanels = !a.hidePanels
	}
}

func (a *Viewer) togglePlay() {
	a.closeShot()
	a.clock.toggle()
}

func (a *Viewer) seek(tick float64) {
	a.closeShot()
	a.clock.seek(tick)
}

func (a *Viewer) step(by float64) {
	a.closeShot()
	a.clock.step(by)
}

func (a *Viewer) nextCamera(by int) {
	cameras := append([]hindcast.PlayerID{0}, a.players...)
	a.watch(cameras[(max(slices.Index(cameras, a.follow), 0)+by+len(cameras))%len(cameras)])
}

// flyKeys go right, forward and up.
var flyKeys = map[shell.Key]geom.Vec3{
	"KeyW": {Y: 1}, "KeyS": {Y: -1}, "KeyD": {X: 1}, "KeyA": {X: -1}, "KeyR": {Z: 1}, "KeyF": {Z: -1},
}

type freeCamera struct {
	render.Camera
	held     map[shell.Key]bool
	grip     ui.Point // where a drag had got to
	dragging bool
}

func (c *freeCamera) heading() (sum geom.Vec3) {
	for key := range c.held {
		sum = sum.Add(flyKeys[key])
	}
	return sum
}

func (c *freeCamera) moving() bool { return c.heading() != geom.Vec3{} }

func (c *freeCamera) fly(seconds float64) {
	const metresPerSecond, hurry = 9, 3
	if c.held["ShiftLeft"] {
		seconds *= hurry
	}
	by := c.heading().Scale(metresPerSecond * seconds)
	c.Pos = c.Pos.AddScaled(c.Aim.Right(), by.X).AddScaled(c.Aim.Forward(), by.Y).Add(geom.Vec3{Z: by.Z})
}

// look turns the free camera by a drag that began in an area.
func (a *Viewer) look(area ui.Rect) {
	const degreesPerPoint = 0.2
	c := &a.camera
	to, dragging := a.ui.Dragged(area)
	if dragging && c.dragging && to != c.grip {
		a.freeCamera()
		c.Aim = c.Aim.Turn(geom.Angles{Yaw: float64(c.grip.X-to.X) * degreesPerPoint, Pitch: float64(c.grip.Y-to.Y) * degreesPerPoint})
	}
	c.grip, c.dragging = to, dragging
}
