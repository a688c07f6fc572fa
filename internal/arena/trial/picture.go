package trial

import (
	"slices"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// A picture is a copy of what matters to a shot in one view. Hits are found in it by code of its
// own, so that a frame is never judged by the machinery that is being measured.
type picture struct {
	renderTime float64
	eye        geom.Vec3
	aim        geom.Angles
	level      *level.Map
	movers     [2]geom.Box
	targets    []target
}

// A target is a player, the monster or a grenade. The latter two use only part of the pose.
type target struct {
	id      hindcast.ID
	surface rules.Surface
	pose    body.Pose
	// solid is false for the dead. Own is true for the viewer's own grenade.
	solid, own bool
}

func capture(a *rules.Arena, v *hindcast.View) *picture {
	p := &picture{renderTime: v.RenderTime(), level: a.Level.Built(v), movers: a.Movers(v)}
	for id, player := range a.Players.All(v) {
		if player.Who == v.Me() {
			p.eye, p.aim = player.Eye(), player.Aim
		} else {
			p.targets = append(p.targets, target{id: id, surface: rules.MetPlayer, pose: player.Pose(), solid: player.Alive()})
		}
	}
	for id, m := range a.Monsters.All(v) {
		p.targets = append(p.targets, target{id: id, surface: rules.MetMonster, pose: body.Pose{Pos: m.Pos, Aim: m.Aim, Stride: m.Phase}, solid: m.Alive()})
	}
	for id, g := range a.Grenades.All(v) {
		p.targets = append(p.targets, target{id, rules.MetGrenade, body.Pose{Pos: g.Pos}, true, a.Grenades.Owner(v, id) == v.Me()})
	}
	return p
}

func (t *target) bones() []body.Bone {
	switch t.surface {
	case rules.MetPlayer:
		figure := t.pose.Figure()
		return figure[:]
	case rules.MetMonster:
		figure := body.MonsterPose{Pos: t.pose.Pos, Aim: t.pose.Aim, Phase: t.pose.Stride}.Figure()
		return figure[:]
	}
	return []body.Bone{{Capsule: geom.Capsule{A: t.pose.Pos, B: t.pose.Pos, Radius: rules.GrenadeRadius}}}
}

// shoot returns the target and part that a pellet from the picture's eye meets, or zero.
func (p *picture) shoot(spread geom.Angles) (met hindcast.ID, part body.Part) {
	ray := geom.Ray{From: p.eye, Dir: p.aim.Turn(spread).Forward()}
	wall, _ := p.level.Trace(ray, rules.Range, p.movers[:])
	nearest := wall.Dist
	for i := range p.targets {
		t := &p.targets[i]
		if _, near := (geom.Sphere{Center: t.pose.Pos, Radius: 4}).Hit(ray); !near || !t.solid {
			continue
		}
		for _, bone := range t.bones() {
			if dist, ok := bone.Hit(ray); ok && dist < nearest {
				met = t.id
				part = bone.Part
				nearest = dist
			}
		}
	}
	return met, part
}

// gap is the furthest that any joint of a target in one picture is from its place in the other. A
// target that one of them lacks counts as a bullet's range away. The viewer's own grenades are left
// out: they are predicted, not interpolated, and their errors are corrections.
func (p *picture) gap(q *picture) float64 { return max(p.gapTo(q), q.gapTo(p)) }

func (p *picture) gapTo(q *picture) (most float64) {
	for i := range p.targets {
		t := &p.targets[i]
		j := slices.IndexFunc(q.targets, func(u target) bool { return u.id == t.id })
		switch {
		case t.own:
		case j < 0:
			return rules.Range
		case t.pose != q.targets[j].pose:
			theirs := q.targets[j].bones()
			for k, bone := range t.bones() {
				most = max(most, bone.A.Dist(theirs[k].A), bone.B.Dist(theirs[k].B))
			}
		}
	}
	return most
}
