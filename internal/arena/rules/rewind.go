package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// Rewind shows a player who asked by [Arena.ShowRewinds] how the server judged one of their shots.
// It describes the target that was hit, or else the one nearest to the line of fire.
type Rewind struct {
	// From and To are the ends of the server's ray.
	From, To geom.Vec3 `net:"step=1/1024"`
	Hit      bool
	// Target is zero for the monster.
	Target hindcast.PlayerID
	// Rewound is the target as the server placed it, and Real where it really was by then.
	Rewound, Real body.Pose
	Depth         time.Duration
	Clamped       bool
}

// AppendBones appends the target's hitboxes in a pose, Rewound or Real.
func (r Rewind) AppendBones(bones []body.Bone, pose body.Pose) []body.Bone {
	if r.Target == 0 {
		figure := body.MonsterPose{Pos: pose.Pos, Aim: pose.Aim, Phase: pose.Stride}.Figure()
		return append(bones, figure[:]...)
	}
	figure := pose.Figure()
	return append(bones, figure[:]...)
}

func (a *Arena) showRewinds(t *hindcast.Tick, from hindcast.PlayerID, s Switch) {
	a.editProfile(t, from, func(p *Profile) { p.ShowRewinds = s.On })
}

func (a *Arena) setRewind(_ *hindcast.Tick, _ hindcast.PlayerID, s Switch) {
	if a.options.SwitchRewind != nil {
		a.options.SwitchRewind(s.On)
	}
}

func (a *Arena) reportRewind(t *hindcast.Tick, j *Judgement) {
	if j.Pellet > 0 {
		return
	}
	if _, profile := a.Profiles.OwnedBy(t, j.Shooter); !profile.ShowRewinds {
		return
	}
	r := Rewind{From: j.Ray.From, To: j.Ray.At(j.Met.Dist), Depth: j.Seen.Depth(), Clamped: j.Seen.Clamped(),
		Hit: j.Met.Surface == MetPlayer || j.Met.Surface == MetMonster}
	best := 0.0
	nearer := func(id hindcast.ID, center geom.Vec3) bool {
		alignment := center.Sub(j.Ray.From).Unit().Dot(j.Ray.Dir)
		if id == j.Met.Target {
			alignment = 2
		}
		was := best
		best = max(best, alignment)
		return best > was
	}
	for id, p := range a.Players.All(j.Seen) {
		if now, ok := a.Players.Get(t, id); ok && p.Who != j.Shooter && p.Alive() && nearer(id, p.Pose().Center()) {
			r.Target = p.Who
			r.Rewound = p.Pose()
			r.Real = now.Pose()
		}
	}
	for id, m := range a.Monsters.All(j.Seen) {
		if now, ok := a.Monsters.Get(t, id); ok && m.Alive() && nearer(id, m.Pose().Center()) {
			r.Target = 0
			r.Rewound = body.Pose{Pos: m.Pos, Aim: m.Aim, Stride: m.Phase}
			r.Real = body.Pose{Pos: now.Pos, Aim: now.Aim, Stride: now.Phase}
		}
	}
	if best > 0 {
		_ = a.Rewinds.Send(t, hindcast.Only(j.Shooter), r) // a full queue loses only a picture
	}
}
