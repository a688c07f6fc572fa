package app

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/ui"
)

// The kinds of ghost.
const (
	ownGhost = iota
	newestGhosts
	trailGhosts
	shotGhosts
	ghostKinds
)

const (
	trailLength   = 5
	trailInterval = 0.1 // seconds
	maxTrailed    = 16  // players, the nearest
	maxSightings  = 32
	keptFrames    = 128 // more than the fastest machine draws between a click and its tick
	shotSeconds   = 4.0
)

var seenColor, rewoundColor = gfx.Hex(0xff3b3b), gfx.Hex(0x1560ff)

var ghostLabels = [ghostKinds]struct {
	name, lookFor string
	color         gfx.Color
}{
	ownGhost:     {"You, on the server", "It trails your predicted self by a round trip. Walk backward, or press V.", ui.Good},
	newestGhosts: {"Others' newest snapshot", "It leads the drawn figure by the interpolation delay.", ui.Warn},
	trailGhosts:  {"Hitbox history", "The last half second, which shots go back into.", gfx.Hex(0xc9a8ff)},
	shotGhosts:   {"Your last shot", "Red is the target as you saw it, and blue as the server rewound it. They should be one.", seenColor},
}

// A target is a player or, if who is zero, the monster, in the form of [rules.Rewind].
type target struct {
	who  hindcast.PlayerID
	pose body.Pose
}

// A sighting is the player's screen at one of their shots.
type sighting struct {
	key      hindcast.EventKey
	ray      geom.Ray
	targets  []target
	answered bool
}

// A drawnFrame is the targets of a frame, and its [hindcast.View.Now].
type drawnFrame struct {
	now     float64
	targets []target
}

type ghosts struct {
	frames      [keptFrames]drawnFrame // a ring
	oldestFrame int

	trail   [trailLength][]target // newest first
	trailAt float64

	sightings []sighting // oldest first
	// The last shot that the server reported, when, and its target as the player saw it.
	shot    rules.Rewind
	shotAt  float64
	seen    body.Pose
	hasSeen bool

	bones   []body.Bone
	scratch []target
}

// appendTargets appends all in a view that its player can shoot.
func appendTargets(targets []target, arena *rules.Arena, v *hindcast.View, me hindcast.PlayerID) []target {
	for _, p := range arena.Players.All(v) {
		if p.Who != me && p.Alive() {
			targets = append(targets, target{p.Who, p.Pose()})
		}
	}
	for _, m := range arena.Monsters.All(v) {
		if m.Alive() {
			targets = append(targets, target{0, body.Pose{Pos: m.Pos, Aim: m.Aim, Stride: m.Phase}})
		}
	}
	return targets
}

// sight keeps the frame that was on the screen at a shot. It takes only the time from the
// library's own picture of that moment, so that red and blue are found independently.
func (g *ghosts) sight(j rules.Judgement) {
	if j.Refused || j.Pellet > 0 {
		return
	}
	if i := slices.IndexFunc(g.sightings, func(s sighting) bool { return s.key == j.Key }); i >= 0 {
		g.sightings[i].ray = j.Ray // a replay's is nearer to the server's
		return
	}
	var shown drawnFrame
	for _, f := range g.frames {
		if math.Abs(f.now-j.Seen.Now()) < math.Abs(shown.now-j.Seen.Now()) {
			shown = f
		}
	}
	g.sightings = pushed(g.sightings, sighting{key: j.Key, ray: j.Ray, targets: slices.Clone(shown.targets)}, maxSightings)
}

// answer pairs the server's report with the shot that went the same way; recoil makes each differ.
func (g *ghosts) answer(r rules.Rewind, seconds float64) {
	const leastAlignment = 0.9995 // about two degrees
	g.shot = r
	g.shotAt = seconds
	g.hasSeen = false
	best, found := leastAlignment, -1
	for i, s := range g.sightings {
		if alignment := s.ray.Dir.Dot(r.To.Sub(r.From).Unit()); !s.answered && alignment > best {
			best, found = alignment, i
		}
	}
	if found < 0 {
		return
	}
	for i := range found + 1 {
		g.sightings[i].answered = true
	}
	for _, t := range g.sightings[found].targets {
		if t.who == r.Target {
			g.seen, g.hasSeen = t.pose, true
		}
	}
}

func (a *App) addGhosts(v *hindcast.View) {
	g := &a.match.ghosts
	on := a.panel.ghosts
	scene := &a.stage.Scene
	if on[ownGhost] || on[newestGhosts] {
		newest := a.match.client.Newest()
		if id, p := a.arena.Players.OwnedBy(newest, v.Me()); on[ownGhost] && id != 0 && p.Alive() {
			g.add(scene, target{p.Who, p.Pose()}, render.GhostStyle{Color: ghostLabels[ownGhost].color.Fade(0.8)})
		}
		if on[newestGhosts] {
			g.scratch = appendTargets(g.scratch[:0], a.arena, newest, v.Me())
			for _, t := range g.scratch {
				g.add(scene, t, render.GhostStyle{Color: ghostLabels[newestGhosts].color.Fade(0.8)})
			}
		}
	}
	if on[trailGhosts] {
		a.addTrail(v)
	}
	if on[shotGhosts] {
		f := &g.frames[g.oldestFrame]
		f.now = v.Now()
		f.targets = appendTargets(f.targets[:0], a.arena, v, v.Me())
		g.oldestFrame = (g.oldestFrame + 1) % keptFrames
	}
	for r := range a.arena.Rewinds.All(v) {
		g.answer(r, a.seconds)
	}
	if strength := a.shotStrength(); strength > 0 {
		g.add(scene, target{g.shot.Target, g.shot.Rewound}, render.GhostStyle{Color: rewoundColor.Fade(2.4 * strength), XRay: true}) // dense, to show under the red
		if g.hasSeen {
			g.add(scene, target{g.shot.Target, g.seen}, render.GhostStyle{Color: seenColor.Fade(strength), Wire: true, XRay: true})
		}
		// The line starts a little way out, as one through the eye would fill the screen.
		from := g.shot.From.Lerp(g.shot.To, min(1.5/g.shot.From.Dist(g.shot.To), 1))
		scene.Lines = append(scene.Lines, render.Line{From: from, To: g.shot.To, Color: rewoundColor.Fade(strength)})
	}
}

func (a *App) addTrail(v *hindcast.View) {
	g, scene := &a.match.ghosts, &a.stage.Scene
	if gap := a.seconds - g.trailAt; gap >= trailInterval {
		if gap > trailLength*trailInterval {
			clear(g.trail[:])
		}
		now := appendTargets(g.trail[trailLength-1][:0], a.arena, v, v.Me())
		sort.SliceStable(now, func(i, j int) bool {
			return now[i].pose.Pos.Dist(scene.Camera.Pos) < now[j].pose.Pos.Dist(scene.Camera.Pos)
		})
		copy(g.trail[1:], g.trail[:])
		g.trail[0] = now[:min(len(now), maxTrailed)]
		g.trailAt = a.seconds
	}
	for age, targets := range g.trail {
		style := render.GhostStyle{Color: ghostLabels[trailGhosts].color.Fade(0.6 * (1 - float32(age)/trailLength))}
		for _, t := range targets {
			g.add(scene, t, style)
		}
	}
}

// add overlays a target's hitboxes, unless the camera is among them.
func (g *ghosts) add(scene *render.Scene, t target, style render.GhostStyle) {
	if t.pose.Eye().Dist(scene.Camera.Pos) > 0.7 {
		g.bones = rules.Rewind{Target: t.who}.AppendBones(g.bones[:0], t.pose)
		scene.AddGhost(g.bones, style)
	}
}

func (a *App) shotStrength() float32 {
	if !a.panel.ghosts[shotGhosts] {
		return 0
	}
	return fade(a.seconds-a.match.ghosts.shotAt, shotSeconds)
}

func (a *App) drawGhostCaption(screen ui.Rect) {
	g, strength := &a.match.ghosts, a.shotStrength()
	if strength <= 0 {
		return
	}
	text := "Miss"
	if g.shot.Hit {
		text = "Hit"
	}
	text += fmt.Sprintf("  ·  rewound %.0f ms", milliseconds(g.shot.Depth))
	if g.shot.Clamped {
		text += ", clamped"
	}
	if g.hasSeen {
		text += fmt.Sprintf("  ·  red to blue %.0f cm", 100*g.seen.Pos.Dist(g.shot.Rewound.Pos))
	}
	a.pill(ui.Point{X: screen.Center().X, Y: screen.H * 0.76}, text, ui.Body, strength)
}
