package app

import (
	"errors"
	"strings"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const (
	menuWidth   = 740
	maxPassword = 128
)

// menu is the start screen, and the same card during a match while the mouse is free.
type menu struct {
	problem      string
	asksPassword bool
	copied       string
	// resumedAt is when the mouse was asked for, until it is given.
	resumedAt float64
}

// menuProblem is what the menu says is wrong, if anything is.
func (a *App) menuProblem() string {
	if a.match == nil {
		return a.menu.problem
	}
	if title, detail := a.trouble(); title != "" {
		return strings.TrimSpace(title + "  " + detail)
	}
	if at := a.menu.resumedAt; at != 0 && a.seconds-at > 0.3 {
		return "The browser has not given the mouse back yet. If this stays, click Resume."
	}
	return ""
}

// showRefusal says why a match has ended or was not joined, and readies the password for another try.
func (a *App) showRefusal(err error) {
	tooMany := errors.Is(err, hindcast.ReasonTooManyGuesses)
	a.menu.problem = plainly(err)
	if tooMany {
		a.menu.problem += " Wait two seconds between tries."
	}
	a.menu.asksPassword = tooMany || errors.Is(err, hindcast.ReasonNeedPassword) || errors.Is(err, hindcast.ReasonWrongPassword)
	if a.menu.asksPassword {
		a.ui.Select(&a.options.Password)
	}
}

// nextField moves the keyboard on, as Tab does.
func (a *App) nextField() {
	if a.menu.asksPassword && a.ui.Focused(&a.settings.name) {
		a.ui.Select(&a.options.Password)
	} else {
		a.ui.Select(&a.settings.name)
	}
}

var controls = [...]struct{ keys, does string }{
	{"W A S D", "Move"},
	{"Mouse", "Look, and click to fire"},
	{"Space", "Jump"},
	{"C", "Crouch"},
	{"Shift", "Dash"},
	{"1 2 3 4", "Weapons, or the wheel"},
	{"Tab", "Scores"},
	{"Enter", "Chat"},
	{"V", "Chase camera"},
	{"N", "Netcode panel"},
	{"Esc", "This menu"},
}

func (a *App) drawMenu(screen ui.Rect) {
	u, before := a.ui, a.settings
	u.Vignette(screen, ui.Surface.Fade(0.7))
	const inner = menuWidth - 56
	height := 468 + float32(len(a.options.Invites))*(ui.RowHeight+ui.Gap)
	problem, problemStyle := a.menuProblem(), ui.Body.In(ui.Warn)
	if a.match == nil {
		problemStyle = ui.Body.In(ui.Bad)
	}
	if a.menu.asksPassword {
		height += ui.RowHeight + ui.Gap
	}
	card := screen.Centered(menuWidth, height)
	if problem != "" { // the card grows upward, so that no button moves from under the mouse
		extra := u.ParagraphHeight(inner, problem, problemStyle) + ui.Gap
		card.Y -= extra
		card.H += extra
	}
	r := u.Panel(card).Inset(12, 8)
	u.Label(r.CutTop(54), "HINDCAST", ui.Title)
	u.Label(r.CutTop(22), "Turn, run and shoot as if there were no lag. Then press N and take the netcode apart.", ui.Body.In(ui.Muted))
	r.CutTop(2 * ui.Gap)
	if problem != "" {
		u.Paragraph(&r, problem, problemStyle)
		r.CutTop(ui.Gap)
	}
	for _, invite := range a.options.Invites {
		a.drawInvite(r.CutBottom(ui.RowHeight), invite)
		r.CutBottom(ui.Gap)
	}
	a.drawControls(r.CutRight(290))
	r.CutRight(44)
	if a.match != nil && u.Clicked(screen) && !a.dragging(card) {
		a.play()
	}
	a.drawActions(r.CutBottom(44 + ui.Gap + ui.RowHeight))
	a.drawSettings(r)
	if a.settings != before {
		a.settings.save(a.host, before)
	}
}

// dragging reports whether the press in progress, or just ended, began in r.
func (a *App) dragging(r ui.Rect) bool {
	_, ok := a.ui.Dragged(r)
	return ok
}

func (a *App) drawControls(r ui.Rect) {
	a.ui.Label(r.Row(16), "CONTROLS", ui.Section)
	for _, c := range controls {
		row := r.CutTop(27.5).Inset(0, 2)
		keys := row.CutLeft(126)
		for key := range strings.FieldsSeq(c.keys) {
			a.ui.KeyCap(&keys, key)
		}
		a.ui.Label(row, c.does, ui.Body)
	}
}

func (a *App) drawSettings(r ui.Rect) {
	u, s := a.ui, &a.settings
	u.Label(r.Row(16), "PLAYER", ui.Section)
	entered := u.TextField(r.Row(ui.RowHeight), &s.name, "Your name", rules.MaxName)
	if a.menu.asksPassword {
		entered = u.SecretField(r.Row(ui.RowHeight), &a.options.Password, "The server's password", maxPassword) || entered
	}
	if entered {
		a.play()
	}
	u.Slider(r.Row(ui.SliderHeight), "Mouse sensitivity", &s.sensitivity, sensitivityRange)
	if !a.options.Native {
		u.Slider(r.Row(ui.SliderHeight), "Volume", &s.volume, volumeRange)
	} else if vsync := !a.options.Uncapped; u.Toggle(r.Row(ui.ToggleHeight), "Wait for the display (vsync)", &vsync) {
		a.options.Uncapped = !vsync
		a.host.SetVSync(vsync)
	}
	u.Toggle(r.Row(ui.ToggleHeight), "Invert the mouse", &s.invert)
	row := r.Row(ui.RowHeight)
	u.Label(row.CutLeft(76), "Graphics", ui.Body)
	u.Choice(row, &s.quality, qualityNames...)
}

func (a *App) drawActions(r ui.Rect) {
	u, m := a.ui, a.match
	play := "Play"
	watch := "Spectate"
	leave := ""
	if a.options.Native {
		leave = "Quit"
	}
	if m != nil {
		play = "Resume"
		leave = "Leave"
		if m.spectating {
			watch = "Join the fight"
		}
	}
	if u.PrimaryButton(r.Row(44), play) {
		a.play()
	}
	if leave != "" {
		if u.Button(r.CutRight((r.W-ui.Gap)/2), leave) {
			a.Leave()
			if m == nil {
				a.host.Quit()
			}
		}
		r.CutRight(ui.Gap)
	}
	if !u.Button(r, watch) {
		return
	}
	if m == nil {
		a.join(true)
		return
	}
	m.spectating = !m.spectating
	a.ask(a.arena.Spectate, m.spectating)
	a.play()
}

// play joins, or returns to the match.
func (a *App) play() {
	if a.match == nil {
		a.join(false)
		return
	}
	a.menu.resumedAt = a.seconds
	a.host.Grab(true)
}

func (a *App) drawInvite(r ui.Rect, invite string) {
	label := "Copy"
	if a.menu.copied == invite {
		label = "Copied"
	}
	if a.ui.Button(r.CutRight(80), label) {
		a.menu.copied = invite
		a.host.Copy(invite)
	}
	a.ui.Label(r.CutLeft(60), "INVITE", ui.Section)
	a.ui.Label(r.Inset(ui.Gap, 0), invite, ui.Small)
}
