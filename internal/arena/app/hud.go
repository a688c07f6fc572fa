package app

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/stage"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const margin = 16

// backing lies under text that must be read over any scene.
var backing = ui.Surface.Fade(0.76)

// legible lightens a player's colour for text on a dark ground.
func legible(c gfx.Color) gfx.Color { return c.Mix(ui.Ink, 0.3) }

// pill draws one line on a backing, centred on a point.
func (a *App) pill(at ui.Point, text string, s ui.Style, strength float32) {
	r := ui.Rect{X: at.X, Y: at.Y}.Centered(a.ui.Width(text, s)+24, s.Size+14)
	a.ui.Fill(r, r.H/2, backing.Fade(strength))
	a.ui.Text(at, text, s.In(s.Color.Fade(strength)).Aligned(ui.Center))
}

// drawHUD draws around the edges of the free area.
func (a *App) drawHUD(free ui.Rect, v *hindcast.View) {
	a.drawConnection(free)
	a.drawClock(free, v)
	middle, bottom := free.Center().X, free.CutBottom(58)
	feed := free
	if a.panel.open {
		feed.CutTop(44) // under the clock, as the top is narrow
		hint := "Click here to play on  ·  N closes the panel"
		if a.grabbed {
			hint = "Esc frees the mouse  ·  N closes the panel"
		}
		a.pill(ui.Point{X: middle, Y: bottom.Y - 22}, hint, ui.Small.In(ui.Ink), 1)
		free.CutBottom(36)
	}
	a.drawKills(feed)
	free.CutBottom(ui.Gap)
	a.drawChat(free)

	id, me := a.arena.Players.OwnedBy(v, v.Me())
	switch s := &a.match.spectator; {
	case s.active:
		text := "Flying  ·  Space and C rise and sink  ·  click to follow a player"
		if name, _ := a.stage.Credit(s.follow); s.follow != 0 {
			text = "Watching " + name + "  ·  click for the next  ·  V camera  ·  WASD to fly"
		}
		if !a.match.spectating {
			text = "Joining the fight…"
		}
		a.pill(bottom.Center(), text, ui.Body, 1)
	case id == 0:
	case me.Alive():
		a.drawHealth(bottom.CutLeft(210), v, me)
		a.drawWeapons(bottom, me)
	default:
		text := "You died"
		if killer := a.match.feedback.killer; killer != "" {
			text = "Killed by " + killer
		}
		wait := max(rules.RespawnTime.Seconds()-stage.SinceDeath(v, me), 0)
		a.pill(ui.Point{X: middle, Y: free.Y + free.H*0.3}, text, ui.Heading.Sized(22), 1)
		a.ui.Bar(ui.Rect{X: middle - 70, Y: free.Y + free.H*0.3 + 28, W: 140, H: 4}, 1-float32(wait/rules.RespawnTime.Seconds()), ui.Accent)
	}
}

// drawConnection says which transport is in use, and warns of any technique that is off.
func (a *App) drawConnection(r ui.Rect) {
	line := func(text string, c gfx.Color) {
		s := ui.Small.In(c)
		row := r.CutTop(24).Inset(0, 1)
		row.W = a.ui.Width(text, s) + 2*ui.Gap
		a.ui.Fill(row, 6, backing)
		a.ui.Text(ui.Point{X: row.X + ui.Gap, Y: row.Center().Y}, text, s)
	}
	carrier, _ := a.options.Carrier()
	line(fmt.Sprintf("%s  ·  %.0f ms  ·  %.0f fps", cmp.Or(carrier, "No connection"), milliseconds(a.match.stats.RoundTrip), 1/max(a.frameTime, 1e-4)), ui.Ink)
	if a.panel.open {
		return
	}
	line("N  netcode panel", ui.Accent)
	for i, t := range techniques {
		if !a.isOn(i) {
			line(t.name+" is off", ui.Warn)
		}
	}
}

func (a *App) drawClock(r ui.Rect, v *hindcast.View) {
	round := a.arena.Round.Get(v)
	if round.EndsAt == 0 || round.Over {
		return
	}
	left := secondsUntil(v, round.EndsAt)
	style := ui.Heading
	if left <= 10 {
		style.Color = ui.Warn
	}
	a.pill(ui.Point{X: r.Center().X, Y: r.Y + 16}, fmt.Sprintf("%d:%02d", left/60, left%60), style, 1)
}

func secondsUntil(v *hindcast.View, tick int64) int {
	return int(math.Ceil(max(float64(tick)-v.RenderTime(), 0) * v.Dt()))
}

func (a *App) drawHealth(r ui.Rect, v *hindcast.View, me rules.Player) {
	u, color := a.ui, ui.Good
	if me.Health <= 30 {
		color = ui.Bad
	}
	u.Fill(r, 8, backing)
	r = r.Inset(12, 10)
	u.Label(r.CutLeft(64), strconv.Itoa(me.Health), ui.Style{Size: 30, Color: color.Mix(ui.Ink, 0.6), Bold: true})
	u.Bar(r.CutTop(20).Inset(0, 5), float32(me.Health)/rules.MaxHealth, color)
	charge := 1 - max(float64(me.DashAt)-v.Now(), 0)*v.Dt()/rules.DashCooldown.Seconds()
	dash := ui.Muted
	if charge >= 1 {
		dash = ui.Accent
	}
	u.Label(r.CutLeft(42), "DASH", ui.Section.Sized(9).In(dash))
	u.Bar(r.Inset(0, 7), float32(charge), dash)
}

func (a *App) drawWeapons(r ui.Rect, me rules.Player) {
	u, width := a.ui, min(86, (r.W-ui.Gap)/rules.Weapons)
	r = r.CutRight(rules.Weapons * width)
	for w, ammo := range me.Ammo {
		slot := r.CutLeft(width)
		slot.CutLeft(4)
		name, count := ui.Muted, ui.Muted
		u.Fill(slot, 8, backing)
		if rules.Weapon(w) == me.Weapon {
			name, count = ui.Accent, ui.Ink
			u.Stroke(slot, 8, 1.5, ui.Accent)
		}
		if ammo == 0 {
			count = ui.Bad
		}
		slot = slot.Inset(2, 6)
		label := strconv.Itoa(w+1) + " " + strings.ToUpper(rules.Weapon(w).String())
		u.Label(slot.CutBottom(16), label, ui.Style{Size: 10, Color: name, Bold: true, Align: ui.Center})
		u.Label(slot, strconv.Itoa(ammo), ui.Style{Size: 22, Color: count, Bold: true, Align: ui.Center})
	}
}

// drawNameTags names the living players whose heads are in plain sight.
func (a *App) drawNameTags(v *hindcast.View) {
	const nearest, farthest = 1.5, 45.0 // metres
	scene, movers := &a.stage.Scene, a.arena.Movers(v)
	for _, p := range a.arena.Players.All(v) {
		away := p.Eye().Dist(scene.Camera.Pos)
		if p.Who == v.Me() || !p.Alive() || away < nearest || away > farthest {
			continue
		}
		x, y, inView := a.renderer.Project(p.Eye().Add(geom.Vec3{Z: 0.3}))
		if inView && scene.Map.Visible(scene.Camera.Pos, p.Eye(), movers[:]) {
			name, color := a.stage.Credit(p.Who)
			color = color.Mix(ui.Ink, 0.55).Fade(float32(min((farthest-away)/10, 1)))
			a.ui.Text(ui.Point{X: x, Y: y - 10}, name, ui.HUD.Sized(13).In(color).Aligned(ui.Center))
		}
	}
}
