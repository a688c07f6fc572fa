package stage

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/render"
)

// A Viewpoint says where a scene is seen from.
type Viewpoint struct {
	// Follow is the player whose eyes the camera has. It draws back from them when they die.
	Follow hindcast.PlayerID
	// Chase puts the camera behind that player's shoulder instead.
	Chase bool
	// Free is the camera when the view has no such player.
	Free render.Camera
}

// Overview is a camera that slowly circles a map.
func Overview(m *level.Map, seconds float64) render.Camera {
	const degreesPerSecond, height = 3, 13
	center := m.Bounds.Center().XY().WithZ(m.Bounds.Min.Z + 2)
	reach := 0.8 * (m.Bounds.Max.Y - center.Y)
	pos := center.Add(geom.Vec2{X: reach}.Rotate(220 + degreesPerSecond*seconds).WithZ(height))
	return render.Camera{Pos: pos, Aim: geom.Toward(center.Sub(pos))}
}

// Inside reports whether the last scene was seen through a player's eyes.
func (s *Stage) Inside() bool { return s.inside }

func (s *Stage) aim(v *hindcast.View, from Viewpoint) {
	const back, side, up, clearance, drawBackSeconds = 3.4, 0.7, 0.5, 0.3, 0.7
	s.Scene.Camera = from.Free
	s.subject = 0
	s.inside = false
	id, p := s.arena.Players.OwnedBy(v, from.Follow)
	if from.Follow == 0 || id == 0 {
		return
	}
	s.Scene.Camera = render.Camera{Pos: p.Eye(), Aim: p.Aim}
	s.subject = p.Who
	s.inside = p.Alive() && !from.Chase
	if s.inside {
		return
	}
	arm := p.Aim.Forward().Scale(-back).AddScaled(p.Aim.Right(), side).Add(geom.Vec3{Z: up})
	ray := geom.Ray{From: p.Eye(), Dir: arm.Unit()}
	length := arm.Len()
	movers := s.arena.Movers(v)
	if !from.Chase {
		left := max(1-SinceDeath(v, p)/drawBackSeconds, 0)
		length *= 1 - 0.8*left*left
	}
	if hit, ok := s.Scene.Map.Trace(ray, length+clearance, movers[:]); ok {
		length = max(hit.Dist-clearance, 0)
	}
	s.Scene.Camera.Pos = ray.At(length)
}
