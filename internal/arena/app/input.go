package app

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/shell"
)

// digits choose a weapon, and after those flip the panel's switches.
var digits = []shell.Key{"Digit1", "Digit2", "Digit3", "Digit4", "Digit5", "Digit6", "Digit7", "Digit8", "Digit9"}

// Event implements [shell.App]. Each event goes to the client at once, with its own time.
func (a *App) Event(e shell.Event) {
	switch e.Kind {
	case shell.Cursor:
		e.X, e.Y = e.X/a.zoom, e.Y/a.zoom
	case shell.GrabChanged:
		a.grabbed = e.On
		a.menu.resumedAt = 0
		if a.match != nil { // or else a refusal has just put the keyboard in the password
			a.ui.Focus(nil)
		}
	case shell.GraphicsRestored:
		a.renderer.ForgetShadows()
	case shell.KeyDown:
		if e.Key == shell.Tab && a.inMenu() {
			a.nextField()
			return
		}
	}
	if a.ui.Event(e) {
		return
	}
	m := a.match
	enter := e.Kind == shell.KeyDown && !e.Repeat && (e.Key == shell.Enter || e.Key == shell.NumpadEnter)
	switch {
	case m == nil:
		if enter {
			a.join(false)
		}
	case enter && a.grabbed:
		clear(m.held)
		a.reportKeys(e.Time)
		m.chat.open(a.ui)
	case enter:
		a.play()
	case e.Kind == shell.Look:
		a.look(e)
	case e.Kind == shell.Wheel && a.grabbed && e.DY != 0:
		a.wheel(e)
	case e.Kind == shell.KeyDown && !e.Repeat:
		a.press(e)
	case e.Kind == shell.KeyUp && m.held[e.Key]:
		delete(m.held, e.Key)
		a.reportKeys(e.Time)
	}
}

func (a *App) look(e shell.Event) {
	scale := degreesPerCount * a.settings.sensitivity
	turn := geom.Angles{Yaw: -e.DX * scale, Pitch: -e.DY * scale}
	if a.settings.invert {
		turn.Pitch = -turn.Pitch
	}
	if s := &a.match.spectator; s.active {
		s.camera.Aim = s.camera.Aim.Turn(turn)
		return
	}
	a.arena.Input.Report(a.match.client, e.Time, func(in *rules.Input) { in.Look.Turn(turn.Yaw, turn.Pitch) })
}

// wheel changes weapon once for each whole notch, of which a touchpad sends many small parts.
func (a *App) wheel(e shell.Event) {
	m := a.match
	m.notches += e.DY
	if m.notches >= 0.5 {
		m.hold((m.weapon + 1) % rules.Weapons)
	} else if m.notches <= -0.5 {
		m.hold((m.weapon + rules.Weapons - 1) % rules.Weapons)
	} else {
		return
	}
	m.notches = 0
	a.reportKeys(e.Time)
}

func (m *match) hold(w rules.Weapon) {
	if w != m.weapon {
		m.weapon, m.last = w, m.weapon
	}
}

func (a *App) press(e shell.Event) {
	m, digit := a.match, slices.Index(digits, e.Key)
	switch {
	case e.Key == "KeyN":
		a.panel.open = !a.panel.open
		a.host.Grab(!a.panel.open)
	case e.Key == shell.Escape:
		a.panel.open = false
	case digit >= rules.Weapons && a.panel.open:
		a.flip(digit - rules.Weapons)
	case !a.grabbed:
	case e.Key == "KeyV":
		a.panel.chase = !a.panel.chase
	case e.Key == shell.MouseLeft && m.spectator.active:
		m.spectator.wantsNext = true
	default:
		if digit >= 0 && digit < rules.Weapons {
			m.hold(rules.Weapon(digit))
		} else if e.Key == "KeyQ" {
			m.hold(m.last)
		}
		m.held[e.Key] = true
		a.reportKeys(e.Time)
	}
}

func (a *App) reportKeys(at time.Time) {
	m := a.match
	a.arena.Input.Report(m.client, at, func(in *rules.Input) {
		in.Move = m.move()
		in.Crouch = m.held["KeyC"]
		in.Weapon = m.weapon
		in.Fire.Set(m.held[shell.MouseLeft])
		in.Jump.Set(m.held[shell.Space])
		in.Dash.Set(m.held["ShiftLeft"] || m.held["ShiftRight"] || m.held[shell.MouseRight])
	})
}

func (m *match) move() geom.Vec2 {
	return geom.Vec2{
		X: m.axis("KeyD", shell.ArrowRight) - m.axis("KeyA", shell.ArrowLeft),
		Y: m.axis("KeyW", shell.ArrowUp) - m.axis("KeyS", shell.ArrowDown),
	}
}

// axis is 1 if any of the keys is held, and otherwise 0.
func (m *match) axis(keys ...shell.Key) float64 {
	if slices.ContainsFunc(keys, func(k shell.Key) bool { return m.held[k] }) {
		return 1
	}
	return 0
}
