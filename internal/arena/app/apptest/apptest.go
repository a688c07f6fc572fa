// Package apptest sets the scene for tests of the arena's clients.
package apptest

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// Rules returns the arena for a server, with no monster and one endless round. The first to join
// faces a wall a few metres off, so a walk ends in one place however long a slow machine holds the
// key. The second stands behind them, and looks elsewhere.
func Rules(options rules.Options) *rules.Arena {
	options.RoundTime = -1
	a := rules.New(options)
	a.Game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		for id := range a.Monsters.All(t) {
			t.Remove(id)
		}
		id, _ := a.Players.OwnedBy(t, j.Who)
		spot := lane(a.Level.Built(t))
		a.Players.Edit(t, id, func(p *rules.Player) {
			switch aim := (geom.Angles{Yaw: spot.Yaw}); j.Who {
			case 1:
				p.Pos, p.Aim = spot.Pos, aim
			case 2:
				p.Pos = spot.Pos.AddScaled(aim.Forward(), -behind)
				p.Aim = aim.Turn(geom.Angles{Yaw: 70})
			}
		})
	})
	return a
}

const behind = 3 // metres

// lane finds a spot on the ground with a wall ahead, and room behind and to the sides.
func lane(m *level.Map) level.Spawn {
	for _, s := range m.Spawns {
		for _, yaw := range [...]float64{0, 90, 180, 270} {
			aim := geom.Angles{Yaw: yaw}
			hull := body.State{Pos: s.Pos.Add(geom.Vec3{Z: 0.05})}.Hull()
			room := func(dir geom.Vec3) float64 {
				hit, _ := m.Sweep(hull, dir.Scale(10), nil)
				return hit.Dist
			}
			wall, _ := m.Trace(geom.Ray{From: body.Eye(s.Pos, 0), Dir: aim.Forward()}, 10, nil)
			if s.Pos.Z < 0.1 && room(aim.Forward()) > 2.5 && wall.Dist < 5 && wall.Normal.Dot(aim.Forward()) < -0.99 &&
				min(room(aim.Forward().Scale(-1)), room(aim.Right()), room(aim.Right().Scale(-1))) > behind+2 {
				return level.Spawn{Pos: s.Pos, Yaw: yaw}
			}
		}
	}
	panic("apptest: the map has no lane to test in")
}
