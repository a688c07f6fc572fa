package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// MonsterHealth is what the monster starts with.
const MonsterHealth = 250

const (
	monsterSpeed   = 3.5 // m/s
	monsterTurn    = 240 // degrees a second
	monsterSight   = 12  // metres
	monsterReach   = 3.0 // metres
	monsterRespawn = 10 * time.Second
	monsterThought = 250 * time.Millisecond
	shoveCooldown  = 2 * time.Second
	shoveDamage    = 10
)

// Monster is the drone that guards a part of each map. The server alone moves it, and it is rewound
// like a player.
type Monster struct {
	Pos    geom.Vec3   `net:"step=1/256,min=-128,max=128"`
	Aim    geom.Angles `net:"step=360/65536"`
	Phase  geom.Angle  `net:"step=360/65536"`
	Health int         `net:"min=0,max=255"`
	// DiedAt is zero while it lives.
	DiedAt int64

	Goal             geom.Vec3 `net:"step=1/1024,server"`
	ThinkAt, ShoveAt int64     `net:"server"`
}

// Alive reports whether the monster moves and can be shot.
func (m Monster) Alive() bool { return m.DiedAt == 0 }

// Pose is the shape to draw and to shoot at.
func (m Monster) Pose() body.MonsterPose {
	return body.MonsterPose{Pos: m.Pos, Aim: m.Aim, Phase: m.Phase}
}

func (a *Arena) newMonster(t *hindcast.Tick) Monster {
	home := a.Level.Built(t).Monster.Pos
	return Monster{Pos: home, Goal: home, Health: MonsterHealth}
}

func (a *Arena) stepMonster(t *hindcast.Tick, m *Monster) {
	if !m.Alive() {
		if t.Now() >= m.DiedAt+t.Ticks(monsterRespawn) {
			*m = a.newMonster(t)
			t.Teleport(t.Self())
			a.cue(t, Spawned, 0, m.Pos)
		}
		return
	}
	if t.Now() >= m.ThinkAt {
		m.ThinkAt = t.Now() + t.Ticks(monsterThought)
		a.think(t, m)
	}
	m.Phase = (m.Phase + geom.Angle(geom.Mul(360, t.Dt()))).Wrap()
	if way := m.Goal.Sub(m.Pos); way.Len() > 1 {
		most := geom.Mul(monsterTurn, t.Dt())
		m.Pos = m.Pos.AddScaled(way.Unit(), geom.Mul(monsterSpeed, t.Dt()))
		m.Aim = m.Aim.Turn(geom.Angles{Yaw: geom.Clamp(m.Aim.To(geom.Toward(way)).Yaw, -most, most)})
	}
}

// think chases the nearest player in sight as far as the edge of the patrol, or else wanders.
func (a *Arena) think(t *hindcast.Tick, m *Monster) {
	here := a.Level.Built(t)
	patrol := here.Monster.Patrol
	nearest := float64(monsterSight)
	var prey hindcast.ID
	var at geom.Vec3
	for id, p := range a.Players.All(t) {
		if dist := p.Pos.Dist(m.Pos); dist < nearest && p.Alive() && here.Visible(m.Pose().Eye(), p.Eye(), nil) {
			prey = id
			at = p.Pos
			nearest = dist
		}
	}
	if prey != 0 {
		m.Goal = patrol.Nearest(at).XY().WithZ(patrol.Min.Z)
	} else if m.Goal.Dist(m.Pos) <= 1 {
		m.Goal.X = geom.Lerp(patrol.Min.X, patrol.Max.X, t.Secret().Float64())
		m.Goal.Y = geom.Lerp(patrol.Min.Y, patrol.Max.Y, t.Secret().Float64())
	}
	if nearest < monsterReach && t.Now() >= m.ShoveAt {
		// The shove lands a round trip later, which lets its victim predict it.
		m.ShoveAt = t.Now() + t.Ticks(shoveCooldown)
		a.cue(t, Shoved, 0, m.Pos)
		a.wounds.Announce(t, prey, wound{Weapon: Claws, Part: body.Torso, Damage: shoveDamage,
			Push: at.Sub(m.Pos).XY().Unit().Scale(9).WithZ(5)})
	}
}

// shootMonster wounds the monster. If that kills it, it falls where the shooter saw it.
func (a *Arena) shootMonster(t *hindcast.Tick, seen *hindcast.View, id hindcast.ID, w wound) {
	hurt := func(m *Monster) { a.woundMonster(t, m, w) }
	if m, _ := a.Monsters.Get(t, id); m.Alive() && m.Health <= w.Damage {
		a.Monsters.Recall(t, seen, id, hurt)
	} else {
		a.Monsters.Edit(t, id, hurt)
	}
}

func (a *Arena) woundMonster(t *hindcast.Tick, m *Monster, w wound) {
	if !m.Alive() {
		return
	}
	m.Health -= w.Damage
	if m.Health <= 0 {
		m.DiedAt = t.Now()
	}
	a.reportWound(t, 0, w, !m.Alive())
}
