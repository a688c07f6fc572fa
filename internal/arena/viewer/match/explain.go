package match

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// A Figure is a player or the monster at one moment. Its ID is zero if there is none.
type Figure struct {
	ID hindcast.ID
	// Who is zero for the monster, whose phase is the pose's stride.
	Who  hindcast.PlayerID
	Pose body.Pose
}

// AppendBones appends the figure's hitboxes.
func (f Figure) AppendBones(bones []body.Bone) []body.Bone {
	return rules.Rewind{Target: f.Who}.AppendBones(bones, f.Pose)
}

// Monster is the pose of a figure that is the monster.
func (f Figure) Monster() body.MonsterPose {
	return body.MonsterPose{Pos: f.Pose.Pos, Aim: f.Pose.Aim, Phase: f.Pose.Stride}
}

// Center is the middle of the figure.
func (f Figure) Center() geom.Vec3 {
	if f.Who == 0 {
		return f.Monster().Center()
	}
	return f.Pose.Center()
}

func (m *Match) figure(v *hindcast.View, id hindcast.ID) Figure {
	if p, ok := m.Arena.Players.Get(v, id); ok {
		return Figure{id, p.Who, p.Pose()}
	}
	if monster, ok := m.Arena.Monsters.Get(v, id); ok {
		return Figure{id, 0, body.Pose{Pos: monster.Pos, Aim: monster.Aim, Stride: monster.Phase}}
	}
	return Figure{}
}

// nearest returns the living figure closest to a line of fire, if any is within about 25 degrees.
func (m *Match) nearest(v *hindcast.View, shooter hindcast.PlayerID, eye geom.Vec3, aim geom.Angles) (best Figure) {
	least := 0.9
	consider := func(id hindcast.ID) {
		f := m.figure(v, id)
		if alignment := f.Center().Sub(eye).Unit().Dot(aim.Forward()); alignment > least {
			best, least = f, alignment
		}
	}
	for id, p := range m.Arena.Players.All(v) {
		if p.Who != shooter && p.Alive() {
			consider(id)
		}
	}
	for id, monster := range m.Arena.Monsters.All(v) {
		if monster.Alive() {
			consider(id)
		}
	}
	return best
}

// An Explanation is the three places of one shot's target.
type Explanation struct {
	Shot
	// Own is when the shooter drew themselves, Rewound when the server placed the target, and Present
	// the last tick before the shot ran. All are in ticks.
	Own, Rewound, Present float64
	Eye                   geom.Vec3
	Aim                   geom.Angles
	// Saw is the target as the shooter drew it: exactly if the verdict is, and else as the recorded
	// states have it at that time. Judged needs a verdict. Real is the target at Present.
	Saw, Judged, Real Figure
}

// Explain finds where a shot's target was. It moves the replay's view.
func (m *Match) Explain(s Shot) (Explanation, error) {
	e := Explanation{Shot: s, Present: float64(s.Tick - 1)}
	if v, rate := s.Verdict, float64(m.Info().TickRate); v != nil {
		e.Own = v.Own
		e.Rewound = float64(s.Tick) - v.Depth.Seconds()*rate
		e.Eye = v.Eye
		e.Aim = v.Aim
		e.Saw = v.Target
		e.Judged = v.Target
		if !v.Exact() {
			claimed, err := m.View(float64(s.Tick)-v.Age.Seconds()*rate, 0)
			if err != nil {
				return e, err
			}
			e.Saw = m.figure(claimed, v.Target.ID)
		}
	} else {
		screen, err := m.View(e.Present, s.Who)
		if err != nil {
			return e, err
		}
		_, shooter := m.Arena.Players.OwnedBy(screen, s.Who)
		e.Own = screen.Now()
		e.Rewound = screen.RenderTime()
		e.Eye = shooter.Eye()
		e.Aim = shooter.Aim
		if s.Weapon == rules.Rifle && len(s.Ends) > 0 {
			e.Aim = geom.Toward(s.Ends[0].Sub(e.Eye))
		}
		e.Saw = m.nearest(screen, s.Who, e.Eye, e.Aim)
	}
	if s.Surface == rules.MetGrenade { // the target is no figure, however near the line of fire one stood
		e.Saw = Figure{}
		e.Judged = Figure{}
	}
	present, err := m.View(e.Present, 0)
	if err == nil {
		e.Real = m.figure(present, max(e.Saw.ID, e.Judged.ID))
	}
	return e, err
}
