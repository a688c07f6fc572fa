package app

import (
	"slices"
	"strconv"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
	"github.com/hindcast/hindcast/internal/arena/stage"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

const (
	maxKills, killSeconds   = 6, 6.0
	maxWounds, woundSeconds = 6, 1.2
	markerSeconds           = 0.3
	damageSeconds           = 1.0
)

// feedback is what the player is told of the fight. Its times are the app's seconds.
type feedback struct {
	// The hit marker shows at the click, and the damage when the server has confirmed it.
	markerAt    float64
	markerKey   hindcast.EventKey
	markerColor gfx.Color
	damage      int
	damageAt    float64
	shotAt      float64

	wounds []wound
	kills  []killLine
	// The player's latest victim and killer.
	victim, killer string
	victimAt       float64

	hitsSeen, hitsConfirmed int
}

type wound struct {
	at      float64
	from    geom.Vec3
	pointed bool
}

type killLine struct {
	at                   float64
	by, how, victim      string
	byColor, victimColor gfx.Color
	mine                 bool
}

// pushed appends to a list, and drops its oldest beyond a limit.
func pushed[T any](list []T, item T, most int) []T {
	return append(slices.Delete(list, 0, max(len(list)+1-most, 0)), item)
}

// fade is the opacity of something of an age: whole at first, and none at the end of its life.
func fade(age, life float64) float32 { return float32(geom.Clamp((life-age)/min(life/2, 0.6), 0, 1)) }

func (a *App) noteEvents(v *hindcast.View) {
	f := &a.match.feedback
	if _, me := a.arena.Players.OwnedBy(v, v.Me()); me.Alive() {
		f.killer = ""
	}
	for e := range a.arena.Shots.All(v) {
		if shot := e.Value; shot.Who == v.Me() && stage.Fresh(v, e.Tick) {
			f.shotAt = a.seconds
			if shot.Surface == rules.MetPlayer || shot.Surface == rules.MetMonster {
				f.hitsSeen++
				a.mark(e.Key, shot.Part)
			}
		}
	}
	for e := range a.arena.Shots.Verdicts(v) {
		if e.Status == hindcast.StatusRetracted && e.Key == f.markerKey {
			f.markerAt = 0
		}
	}
	for e := range a.arena.Hits.All(v) {
		if stage.Fresh(v, e.Tick) {
			a.noteHit(v, e.Value)
		}
	}
	for e := range a.arena.Kills.All(v) {
		a.noteKill(v, e.Value, a.seconds-max(v.RenderTime()-float64(e.Tick), 0)*v.Dt())
	}
	for line := range a.arena.Chat.All(v) {
		a.hear(line)
	}
}

func (a *App) mark(key hindcast.EventKey, part body.Part) {
	f := &a.match.feedback
	if f.markerAt != a.seconds { // once for all of a shotgun's pellets
		f.markerColor = ui.Ink
		a.sounds.Play(sound.HitMarker)
	}
	f.markerAt = a.seconds
	f.markerKey = key
	if part == body.Head {
		f.markerColor = ui.Warn
	}
}

func (a *App) noteHit(v *hindcast.View, hit rules.Hit) {
	switch f := &a.match.feedback; v.Me() {
	case hit.Victim:
		from, known := a.stage.Place(v, hit.By)
		f.wounds = pushed(f.wounds, wound{a.seconds, from, known && hit.By != hit.Victim}, maxWounds)
	case hit.By:
		if a.seconds-f.damageAt > damageSeconds {
			f.damage = 0
		}
		f.damage += hit.Damage
		f.damageAt = a.seconds
		f.hitsConfirmed++
		if !hit.Weapon.Hitscan() {
			a.mark(0, hit.Part)
		}
	}
}

func (a *App) noteKill(v *hindcast.View, kill rules.Kill, at float64) {
	f := &a.match.feedback
	line := killLine{at: at, how: kill.Weapon.String(), mine: kill.By == v.Me() || kill.Victim == v.Me()}
	line.by, line.byColor = a.stage.Credit(kill.By)
	line.victim, line.victimColor = a.stage.Credit(kill.Victim)
	if kill.Head {
		line.how += ", head"
	}
	if kill.By == kill.Victim {
		line.by, line.how = "", "own "+line.how
	}
	f.kills = pushed(f.kills, line, maxKills)
	switch v.Me() {
	case kill.Victim:
		f.killer = line.by
	case kill.By:
		f.victim, f.victimAt = line.victim, at
		f.markerAt = at
		f.markerKey = 0
		f.markerColor = ui.Bad
	}
}

// drawReticle draws the crosshair and all that gathers around it.
func (a *App) drawReticle(screen ui.Rect, v *hindcast.View) {
	u := a.ui
	f := &a.match.feedback
	center := screen.Center()
	id, me := a.arena.Players.OwnedBy(v, v.Me())
	if id == 0 {
		return
	}
	a.drawWounds(screen, me)
	if !me.Alive() {
		return
	}
	if !a.stage.Inside() { // from behind, the line of fire is not the middle of the screen
		ray := geom.Ray{From: me.Eye(), Dir: me.Aim.Forward()}
		if x, y, ok := a.renderer.Project(ray.At(a.arena.Trace(v, v.Me(), ray).Dist)); ok {
			center = ui.Point{X: x, Y: y}
		}
	}
	gap := 5 + 4*fade(a.seconds-f.shotAt, 0.15)
	if me.Weapon == rules.Shotgun {
		gap += 14
	}
	a.spokes(center, 0, gap, gap+6, 3.5, ui.Surface.Fade(0.55))
	a.spokes(center, 0, gap, gap+6, 1.6, ui.Ink)
	u.Circle(center, 2, 0, ui.Surface.Fade(0.55))
	u.Circle(center, 1.1, 0, ui.Ink)
	if strength := fade(a.seconds-f.markerAt, markerSeconds); strength > 0 {
		a.spokes(center, 45, 10, 19, 4.5, ui.Surface.Fade(0.5*strength))
		a.spokes(center, 45, 10, 19, 2.4, f.markerColor.Fade(strength))
	}
	if strength := fade(a.seconds-f.damageAt, damageSeconds); strength > 0 {
		u.Text(ui.Point{X: center.X + 28, Y: center.Y - 24}, strconv.Itoa(f.damage), ui.HUD.Sized(17).In(ui.Warn.Fade(strength)))
	}
	if strength := fade(a.seconds-f.victimAt, 2); strength > 0 {
		u.Text(ui.Point{X: screen.Center().X, Y: screen.H * 0.68}, "Eliminated "+f.victim, ui.HUD.Sized(18).In(ui.Ink.Fade(strength)).Aligned(ui.Center))
	}
}

// around is the point at a distance from a center, in degrees counter-clockwise from straight up.
func around(center ui.Point, degrees float64, distance float32) ui.Point {
	sin, cos := geom.SinCos(degrees)
	return ui.Point{X: center.X - distance*float32(sin), Y: center.Y - distance*float32(cos)}
}

func (a *App) spokes(center ui.Point, firstDegrees float64, from, to, width float32, c gfx.Color) {
	for i := range 4 {
		degrees := firstDegrees + 90*float64(i)
		a.ui.Line(around(center, degrees, from), around(center, degrees, to), width, c)
	}
}

// drawWounds reddens the screen's edges, and points to where each wound came from.
func (a *App) drawWounds(screen ui.Rect, me rules.Player) {
	const radius = 120
	red := 0.3 * max(1-float32(me.Health)/35, 0)
	center := screen.Center()
	for _, w := range a.match.feedback.wounds {
		red = max(red, 0.45*fade(a.seconds-w.at, 0.4))
		if strength := fade(a.seconds-w.at, woundSeconds); w.pointed && strength > 0 {
			bearing := geom.Toward(w.from.Sub(me.Pos)).Yaw - me.Aim.Yaw
			for _, side := range [...]float64{-11, 11} {
				a.ui.Line(around(center, bearing+side, radius), around(center, bearing, radius+14), 5, ui.Bad.Fade(0.9*strength))
			}
		}
	}
	if red > 0 {
		a.ui.Vignette(screen, gfx.Hex(0xd81820).Fade(red))
	}
}

func (a *App) drawKills(r ui.Rect) {
	u := a.ui
	for _, k := range a.match.feedback.kills {
		strength := fade(a.seconds-k.at, killSeconds)
		if strength <= 0 {
			continue
		}
		name := ui.Style{Size: 13, Bold: true}
		row := r.CutTop(27).Inset(0, 1.5)
		row = row.CutRight(u.Width(k.by, name) + u.Width(k.how, ui.Small) + u.Width(k.victim, name) + 4*ui.Gap + 4)
		u.Fill(row, 6, backing.Fade(strength))
		if k.mine {
			u.Stroke(row, 6, 1, ui.Ink.Fade(0.6*strength))
		}
		at := ui.Point{X: row.X + ui.Gap + 2, Y: row.Center().Y}
		at.X += ui.Gap + u.Text(at, k.by, name.In(legible(k.byColor).Fade(strength)))
		at.X += ui.Gap + u.Text(at, k.how, ui.Small.In(ui.Ink.Fade(0.8*strength)))
		u.Text(at, k.victim, name.In(legible(k.victimColor).Fade(strength)))
	}
}
