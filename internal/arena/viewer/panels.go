package viewer

import (
	"slices"
	"strconv"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

// The layout, in points.
const (
	margin         = 10
	timelineHeight = 64
	camerasWidth   = 200
	shotsWidth     = 320
	lineHeight     = 22
	// A screen narrower than this has no room for the cameras beside a shot.
	roomyWidth = 1100
	// In a window narrower than this the panels would cover the middle, so they shrink.
	leastWidth = 900
)

// drawPanels takes a nil view where the recording cannot be shown, so that the timeline can lead away from there.
func (a *Viewer) drawPanels(v *hindcast.View, screen ui.Rect) {
	if a.hidePanels {
		a.look(screen)
		return
	}
	area := screen.Inset(margin, margin)
	a.drawTimeline(a.ui.Panel(area.CutBottom(timelineHeight)))
	area.CutBottom(margin)
	if right := a.ui.Panel(area.CutRight(shotsWidth)); a.inspected != nil {
		a.drawShot(right)
	} else {
		a.drawShots(right)
	}
	if v != nil && (a.inspected == nil || screen.W >= roomyWidth) {
		a.drawCameras(v, a.ui.Panel(area.CutLeft(camerasWidth)))
	}
	a.look(area)
}

func (a *Viewer) drawTimeline(r ui.Rect) {
	u, c := a.ui, &a.clock
	label := "Play"
	if c.playing {
		label = "Pause"
	}
	if u.PrimaryButton(r.CutLeft(76), label) {
		a.togglePlay()
	}
	r.CutLeft(12)
	clock := r.CutLeft(116)
	u.Label(clock.CutTop(18), c.format(c.tick)+" / "+c.format(c.end), ui.Body.Sized(13))
	u.Label(clock, "tick "+strconv.FormatInt(int64(c.tick), 10), ui.Small)
	u.Choice(r.CutRight(264), &c.speed, speedNames...)
	r.CutRight(12)

	// Hits are marked above the track, one to a point at most.
	track, drawn := r.Inset(7, 0), float32(-1)
	for _, i := range a.list.rows {
		if s := &a.survey.shots[i]; s.Hits > 0 {
			if x := track.X + track.W*float32((float64(s.Tick)-c.start)/(c.end-c.start)); x >= drawn+1 {
				u.Fill(ui.Rect{X: x, Y: r.Y + 1, W: 1, H: 6}, 0, ui.Good.Fade(0.7))
				drawn = x
			}
		}
	}
	tick := c.tick
	if u.Slider(r, "", &tick, ui.Range{Min: c.start, Max: max(c.end, c.start+1)}) {
		a.seek(tick)
	}
	_, c.held = u.Dragged(r)
}

func (a *Viewer) drawCameras(v *hindcast.View, r ui.Rect) {
	const helpHeight = 18
	u := a.ui
	u.Label(r.Row(18), a.name, ui.Heading.Sized(15))
	text, color := a.survey.describe()
	u.Paragraph(&r, text, ui.Small.In(color))
	if !a.match.Info().Complete {
		u.Paragraph(&r, "The recording was cut short.", ui.Small.In(ui.Warn))
	}
	r.CutTop(ui.Gap)
	u.Label(r.Row(16), "CAMERA", ui.Section)

	if help := float32(len(keyHelp) * helpHeight); r.H > help+2*ui.ToggleHeight+3*ui.Gap+lineHeight*min(float32(len(a.players)+1), 3) {
		keys := r.CutBottom(help)
		for _, line := range keyHelp {
			row := keys.CutTop(helpHeight)
			u.Label(row.CutLeft(72), line[0], ui.Small.In(ui.Ink))
			u.Label(row, line[1], ui.Small)
		}
		r.CutBottom(ui.Gap)
	}
	on := !a.speaker.off
	u.Toggle(r.CutBottom(ui.ToggleHeight), "Sound", &on)
	a.speaker.off = !on
	r.CutBottom(ui.Gap / 2)
	on = a.renderer.Quality == render.High
	if u.Toggle(r.CutBottom(ui.ToggleHeight), "Always full detail", &on) {
		a.renderer.Quality = render.Auto
		if on {
			a.renderer.Quality = render.High
		}
	}
	r.CutBottom(ui.Gap)

	chosen := slices.Index(a.players, a.follow) + 1
	clicked := u.List(r.Inset(-ui.Gap, 0), &a.playerScroll, len(a.players)+1, lineHeight, &chosen, func(i int, row ui.Rect) {
		if i == 0 {
			u.Label(row, "Free camera", ui.Body)
			return
		}
		name, color := a.stage.Credit(a.players[i-1])
		_, profile := a.match.Arena.Profiles.OwnedBy(v, a.players[i-1])
		u.Circle(row.CutLeft(10).Center(), 4, 0, color)
		u.Label(row.CutRight(30), strconv.Itoa(profile.Score), ui.Small.Aligned(ui.Right))
		u.Label(row.Inset(6, 0), name, ui.Body)
	})
	if clicked && chosen == 0 {
		a.watch(0)
	} else if clicked {
		a.watch(a.players[chosen-1])
	}
}

// drawLabels draws what lies straight over the scene: names, or a player's crosshair and health.
func (a *Viewer) drawLabels(v *hindcast.View, screen ui.Rect) {
	u, center := a.ui, screen.Center()
	if a.stage.Inside() {
		u.Circle(center, 3, 0, ui.Surface.Fade(0.7))
		u.Circle(center, 2, 0, ui.Ink)
	}
	caption := func(y float32, text string, color gfx.Color) {
		width := u.Width(text, ui.HUD) + 2*ui.Padding
		pill := ui.Rect{X: center.X - width/2, Y: y, W: width, H: 30}
		u.Fill(pill, 15, ui.Surface.Fade(0.85))
		u.Label(pill, text, ui.HUD.In(color).Aligned(ui.Center))
	}
	if a.inspected != nil {
		caption(margin, sideCaptions[a.inspected.side], sideColors[a.inspected.side])
		return
	}
	if a.follow != 0 && !slices.Contains(a.players, a.follow) {
		caption(margin, a.followName+" is not in the match now", ui.Muted)
	}
	if id, p := a.match.Arena.Players.OwnedBy(v, v.Me()); id != 0 {
		name, color := a.stage.Credit(p.Who)
		caption(margin, name+" sees others "+milliseconds((v.Now()-v.RenderTime())*v.Dt())+" behind", color)
		caption(screen.H-timelineHeight-50, "health "+strconv.Itoa(p.Health)+" · "+p.Weapon.String()+" "+strconv.Itoa(p.Ammo[p.Weapon]), ui.Ink)
		return
	}
	for _, p := range a.match.Arena.Players.All(v) {
		if x, y, ok := a.renderer.Project(p.Eye().Add(geom.Vec3{Z: 0.5})); ok && p.Alive() {
			name, color := a.stage.Credit(p.Who)
			u.Text(ui.Point{X: x, Y: y - 6}, name, ui.HUD.Sized(12).In(color).Aligned(ui.Center))
		}
	}
}

func milliseconds(seconds float64) string {
	return strconv.FormatFloat(seconds*1000, 'f', 0, 64) + " ms"
}
