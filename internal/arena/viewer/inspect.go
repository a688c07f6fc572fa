package viewer

import (
	"math"
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
	"github.com/hindcast/hindcast/internal/arena/viewer/match"
)

// The three sides of a shot.
const (
	sideSaw = iota
	sideJudged
	sideReal
)

var (
	sideNames    = []string{"Seen", "Judged", "Real"}
	sideCaptions = []string{"What the shooter saw", "What the server judged", "Where the target really was"}
	sideColors   = []gfx.Color{gfx.Hex(0x4da3ff), gfx.Hex(0xffd23f), gfx.Hex(0xff4d5a)}
)

// An inspection is one shot, held still.
type inspection struct {
	match.Explanation
	side   int
	camera render.Camera // the free camera, to go back to
	bones  []body.Bone
}

func (a *Viewer) openShot(row int) {
	e, err := a.match.Explain(a.survey.shots[a.list.rows[row]])
	if err != nil {
		a.failure = err
		return
	}
	if a.inspected == nil {
		a.inspected = &inspection{camera: a.camera.Camera}
	}
	a.inspected.Explanation = e
	if !slices.Contains(a.inspected.sides(), a.inspected.side) {
		a.inspected.side = sideReal
	}
	a.list.selected = row
	a.clock.playing = false
	a.clock.seek(e.Present)
	if v, err := a.match.View(e.Present, 0); err == nil {
		a.camera.Camera = a.inspected.closeUp(a.match.Arena.Level.Built(v), a.match.Arena.Movers(v))
	}
}

func (a *Viewer) closeShot() {
	if a.inspected != nil {
		a.camera.Camera = a.inspected.camera
		a.inspected = nil
		a.clock.jumped = true
	}
}

func (a *Viewer) showSide(side int) {
	if a.inspected != nil && slices.Contains(a.inspected.sides(), side) {
		a.inspected.side, a.clock.jumped = side, true
	}
}

// sides are the pictures that the shot has. A missile is not judged at one moment.
func (n *inspection) sides() []int {
	if !n.Weapon.Hitscan() {
		return []int{sideSaw, sideReal}
	}
	return []int{sideSaw, sideJudged, sideReal}
}

func (n *inspection) hitGrenade() bool { return n.Surface == rules.MetGrenade && len(n.Ends) > 0 }

// moment is the view that the open side is drawn from.
func (n *inspection) moment() (tick float64, who hindcast.PlayerID) {
	switch n.side {
	case sideSaw:
		return n.Own, n.Who
	case sideJudged:
		return min(n.Rewound, n.Present), 0
	}
	return n.Present, 0
}

func (n *inspection) figures() [3]match.Figure { return [3]match.Figure{n.Saw, n.Judged, n.Real} }

// outlines reports whether a side's figure is outlined. One seen just as it was judged is drawn once.
func (n *inspection) outlines(side int) bool {
	twin := n.Saw == n.Judged && (side == sideSaw && n.side != sideSaw || side == sideJudged && n.side == sideSaw)
	return n.figures()[side].ID != 0 && !twin
}

// subject is a ball around the target's places, or else around where the shot went.
func (n *inspection) subject() (center geom.Vec3, radius float64) {
	const farApart = 6 // metres; beyond this the target has respawned or teleported
	switch {
	case n.Saw.ID == 0 && len(n.Ends) > 0 && n.Weapon.Hitscan():
		return n.Ends[0], 1
	case n.Saw.ID == 0:
		return n.Eye.AddScaled(n.Aim.Forward(), 3), 1
	case n.Real.ID == 0 || n.Real.Center().Dist(n.Saw.Center()) > farApart:
		return n.Saw.Center(), 1
	}
	return n.Saw.Center().Lerp(n.Real.Center(), 0.5), 1 + n.Real.Center().Dist(n.Saw.Center())/2
}

// closeUp looks at the subject from near the line of fire, and from where walls leave most room.
func (n *inspection) closeUp(m *level.Map, movers [2]geom.Box) render.Camera {
	const clearance, pitch = 0.3, -14
	center, radius := n.subject()
	center = center.AddScaled(n.Aim.Forward(), -clearance) // off the wall that a miss met
	wanted, best := 1+2*radius, render.Camera{}
	room := -1.0
	for _, turn := range [...]float64{25, -25, 50, -50, 8, 90, -90} {
		aim := geom.Angles{Yaw: n.Aim.Yaw + turn, Pitch: pitch}
		ray := geom.Ray{From: center, Dir: aim.Forward().Scale(-1)}
		length := wanted
		if hit, ok := m.Trace(ray, wanted+clearance, movers[:]); ok {
			length = max(hit.Dist-clearance, 0)
		}
		if length > room {
			best = render.Camera{Pos: ray.At(length), Aim: aim, FOV: 68 - 18*length/wanted}
			room = length
		}
	}
	return best
}

// addToScene puts the exact target into a scene of a view, and adds its hitboxes and the shot's
// rays.
func (n *inspection) addToScene(scene *render.Scene, arena *rules.Arena, v *hindcast.View) {
	figures := n.figures()
	if f := figures[n.side]; f.ID != 0 {
		place(scene, arena, v, f)
	}
	for side, f := range figures {
		if n.outlines(side) {
			n.bones = f.AppendBones(n.bones[:0])
			scene.AddGhost(n.bones, render.GhostStyle{Color: sideColors[side], Wire: side == n.side, XRay: side != n.side})
			if side == n.side { // fainter, for where a wall hides it
				scene.AddGhost(n.bones, render.GhostStyle{Color: sideColors[side].Fade(0.45), Wire: true, XRay: true})
			}
		}
	}
	if n.hitGrenade() {
		scene.AddMarker(n.Ends[0], 2*rules.GrenadeRadius, render.GhostStyle{Color: sideColors[n.side], Wire: true, XRay: true})
	}
	if n.side == sideSaw {
		center, radius := n.subject()
		zoom := 2 * math.Atan2(3*radius, center.Dist(n.Eye)) * 180 / math.Pi
		off := math.Acos(min(center.Sub(n.Eye).Unit().Dot(n.Aim.Forward()), 1)) * 180 / math.Pi
		scene.Camera = render.Camera{Pos: n.Eye, Aim: n.Aim, FOV: min(max(zoom+2*off, 10), 68)}
		scene.Hands.Shown = false
	}
	if !n.Weapon.Hitscan() {
		return
	}
	for _, end := range n.Ends {
		scene.AddMarker(end, 0.04, render.GhostStyle{Color: ui.Good, XRay: true})
		if n.side != sideSaw {
			scene.Lines = append(scene.Lines, render.Line{From: n.Eye, To: end, Color: ui.Good})
		}
	}
}

// place moves one figure of a scene from where the view has it.
func place(scene *render.Scene, arena *rules.Arena, v *hindcast.View, f match.Figure) {
	if p, ok := arena.Players.Get(v, f.ID); ok {
		for i := range scene.Players {
			if drawn := &scene.Players[i]; drawn.Pose == p.Pose() {
				drawn.Pose = f.Pose
			}
		}
	} else if f.Who == 0 && len(scene.Monsters) > 0 {
		scene.Monsters[0].Pose = f.Monster()
	}
}
