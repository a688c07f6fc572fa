// Package stage turns a view of the arena into a scene to draw, and its events into effects and
// sounds. It has no input and no connection, so it shows a recording as it does a live match.
package stage

import (
	"maps"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/gfx"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/internal/arena/sound"
)

// justNow is the age of something that happened in this frame. It is not zero, which means never.
const justNow = 1e-3

// Effects starts and cancels visual effects. A [render.Renderer] is one.
type Effects interface {
	Trigger(render.Effect)
	Cancel(key uint64)
	ClearEffects()
}

// Sounds plays sounds. A [sound.Player] is one.
type Sounds interface {
	Listen(at geom.Vec3, facing geom.Angles)
	Play(sound.Effect)
	PlayAt(sound.Effect, geom.Vec3)
}

// A Stage shows one match.
type Stage struct {
	// Scene is what Compose last made. Add overlays to it, and draw it.
	Scene render.Scene

	arena   *rules.Arena
	effects Effects
	sounds  Sounds
	actors  map[hindcast.PlayerID]actor // the monster is player zero
	// subject is the player whom the camera follows, and inside says that it has their eyes.
	subject hindcast.PlayerID
	inside  bool
}

// An actor is what is remembered of a player between frames.
type actor struct {
	name           string
	color          gfx.Color
	shotAt, hurtAt float64 // in the scene's seconds, or zero
	listed         bool
}

// New returns an empty stage.
func New(arena *rules.Arena, effects Effects, sounds Sounds) *Stage {
	return &Stage{arena: arena, effects: effects, sounds: sounds, actors: map[hindcast.PlayerID]actor{}}
}

// Reset forgets all that has happened, as for a new match or a seek.
func (s *Stage) Reset() {
	clear(s.actors)
	s.effects.ClearEffects()
}

// Compose makes the scene of a view, and plays the view's events. Call it once for each frame, with
// seconds that run smoothly and are above zero.
func (s *Stage) Compose(v *hindcast.View, seconds float64, from Viewpoint) {
	scene := &s.Scene
	scene.Reset()
	if m := s.arena.Level.Built(v); m != scene.Map {
		scene.Map = m
		s.effects.ClearEffects()
	}
	scene.Seconds = seconds
	scene.LiftSeconds, scene.DoorOpenness = s.arena.Mechanisms(v)
	scene.PickupsTaken = s.arena.PickupsTaken(v)
	s.cast(v)
	s.aim(v, from)
	s.sounds.Listen(scene.Camera.Pos, scene.Camera.Aim)
	s.perform(v)

	for _, p := range s.arena.Players.All(v) {
		s.addPlayer(v, p)
	}
	drone := s.actors[0]
	for _, m := range s.arena.Monsters.All(v) {
		scene.Monsters = append(scene.Monsters, render.Monster{Pose: m.Pose(),
			SinceShot: s.since(drone.shotAt), SinceHurt: s.since(drone.hurtAt), SinceDeath: sinceTick(v, v.RenderTime(), m.DiedAt)})
	}
	s.addMissiles(v, s.arena.Rockets, render.Rocket)
	s.addMissiles(v, s.arena.Grenades, render.Grenade)
}

// cast brings the actors into line with the view's profiles.
func (s *Stage) cast(v *hindcast.View) {
	maps.DeleteFunc(s.actors, func(who hindcast.PlayerID, a actor) bool { return who != 0 && !a.listed })
	for who := range s.actors {
		s.edit(who, func(a *actor) { a.listed = false })
	}
	s.edit(0, func(a *actor) { a.name, a.color = "The drone", gfx.Hex(0xe0584d) })
	for _, p := range s.arena.Profiles.All(v) {
		s.edit(p.Who, func(a *actor) {
			a.name = p.Name
			a.color = render.PlayerColor(p.Color)
			a.listed = true
		})
	}
}

func (s *Stage) edit(who hindcast.PlayerID, change func(*actor)) {
	a := s.actors[who]
	change(&a)
	s.actors[who] = a
}

// Credit returns the name and colour of a player in the last view, or with zero the monster's.
func (s *Stage) Credit(who hindcast.PlayerID) (name string, color gfx.Color) {
	if a := s.actors[who]; a.name != "" {
		return a.name, a.color
	}
	return "Someone", gfx.Hex(0x97a4b8)
}

func (s *Stage) addPlayer(v *hindcast.View, p rules.Player) {
	a, pose := s.actors[p.Who], p.Pose()
	_, color := s.Credit(p.Who)
	if !s.inside || p.Who != s.subject {
		s.Scene.Players = append(s.Scene.Players, render.Player{Pose: pose, Color: color, Weapon: render.Weapon(p.Weapon),
			SinceShot: s.since(a.shotAt), SinceHurt: s.since(a.hurtAt), SinceDeath: SinceDeath(v, p)})
		return
	}
	if p.Who == v.Me() && !p.OnGround {
		pose.Speed = 0
	}
	s.Scene.Hands = render.Hands{Shown: true, Weapon: render.Weapon(p.Weapon), Color: color,
		Stride: pose.Stride, Speed: pose.Speed, SinceShot: s.since(a.shotAt)}
}

// addMissiles draws the subject's own as leaving the muzzle, though they fly from just under the eye.
func (s *Stage) addMissiles(v *hindcast.View, kind *hindcast.Kind[rules.Missile], model render.ProjectileKind) {
	const mergeMetres, fastEnough = 7.0, 10.0
	camera := s.Scene.Camera
	for id, m := range kind.All(v) {
		if away := m.Pos.Dist(camera.Pos); s.inside && away < mergeMetres && kind.Owner(v, id) == s.subject && m.Vel.Dot(camera.Aim.Forward()) > fastEnough {
			m.Pos = m.Pos.AddScaled(camera.Muzzle().Sub(camera.Pos), 1-away/mergeMetres)
		}
		s.Scene.Projectiles = append(s.Scene.Projectiles, render.Projectile{ID: uint64(id), Kind: model, Pos: m.Pos, Vel: m.Vel})
	}
}

func (s *Stage) since(at float64) float64 {
	if at == 0 || at > s.Scene.Seconds {
		return 0
	}
	return max(s.Scene.Seconds-at, justNow)
}

// SinceDeath is for how many seconds a view has shown a player dead, and zero while they live.
func SinceDeath(v *hindcast.View, p rules.Player) float64 {
	if p.Who == v.Me() {
		return sinceTick(v, v.Now(), p.DiedAt)
	}
	return sinceTick(v, v.RenderTime(), p.DiedAt)
}

func sinceTick(v *hindcast.View, now float64, tick int64) float64 {
	if tick == 0 {
		return 0
	}
	return max((now-float64(tick))*v.Dt(), justNow)
}
