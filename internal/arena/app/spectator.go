package app

import (
	"cmp"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/render"
	"github.com/hindcast/hindcast/internal/arena/shell"
	"github.com/hindcast/hindcast/internal/arena/stage"
)

const flySpeed = 12.0 // m/s

// A spectator follows one player after another, or flies.
type spectator struct {
	active, wantsNext bool
	follow            hindcast.PlayerID // zero while flying
	camera            render.Camera
}

func (s *spectator) viewpoint(a *App, v *hindcast.View, dt float64) stage.Viewpoint {
	if !s.active || s.follow != 0 {
		s.camera = a.stage.Scene.Camera // flight begins where the camera is
	}
	if id, _ := a.arena.Players.OwnedBy(v, s.follow); !s.active || s.wantsNext || s.follow != 0 && id == 0 {
		s.follow = s.next(a, v)
	}
	s.active, s.wantsNext = true, false

	move := a.match.move()
	rise := a.match.axis(shell.Space) - a.match.axis("KeyC")
	way := s.camera.Aim.Forward().Scale(move.Y).AddScaled(s.camera.Aim.Right(), move.X).Add(geom.Vec3{Z: rise})
	if way != (geom.Vec3{}) {
		s.follow = 0
		s.camera.Pos = a.arena.Level.Built(v).Bounds.Nearest(s.camera.Pos.AddScaled(way.Unit(), flySpeed*dt))
	}
	return stage.Viewpoint{Follow: s.follow, Chase: a.panel.chase, Free: s.camera}
}

// next returns the player who joined after the one being followed, or else the first.
func (s *spectator) next(a *App, v *hindcast.View) hindcast.PlayerID {
	var first, after hindcast.PlayerID
	for _, p := range a.arena.Players.All(v) {
		if p.Who == v.Me() {
			continue
		}
		first = min(cmp.Or(first, p.Who), p.Who)
		if p.Who > s.follow {
			after = min(cmp.Or(after, p.Who), p.Who)
		}
	}
	return cmp.Or(after, first)
}
