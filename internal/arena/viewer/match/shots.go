package match

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// MaxShots is the most that are listed: four hours of an eight-player brawl, or more.
const MaxShots = 250_000

// A Shot is one pull of a trigger.
type Shot struct {
	// Tick is when the server ran it.
	Tick   int64
	Who    hindcast.PlayerID
	Name   string
	Weapon rules.Weapon
	// Refused says that the player was dead, cooling down or out of ammunition.
	Refused bool
	// Pellets were fired, and Hits of them met a player or the monster. Surface and Part are those of
	// the first to do so, or else of the first.
	Pellets, Hits int
	Surface       rules.Surface
	Part          body.Part
	Ends          []geom.Vec3
	// Verdict is nil for a missile, and for a tick that could not be re-run.
	Verdict *Verdict
}

// A Verdict is how the server judged a shot.
type Verdict struct {
	// Own is the time, in ticks, at which the shooter drew themselves.
	Own float64
	Eye geom.Vec3
	Aim geom.Angles
	// Age is how old the shooter's view of others was, and Depth how far back the server went.
	Age, Depth time.Duration
	Clamped    bool
	// Target is whoever was hit, or else was nearest the line of fire, as the server placed them.
	Target Figure
	// InCover, CoverTime and Spared are as in [rules.Judgement].
	InCover, Spared bool
	CoverTime       time.Duration

	hit bool
}

// Exact reports whether the server judged the very picture that the shooter drew.
func (v *Verdict) Exact() bool { return !v.Clamped && v.Depth == v.Age }

func living(s rules.Surface) bool { return s == rules.MetPlayer || s == rules.MetMonster }

// Shots lists the shots that the recording's events tell of, in order. It runs no rules, and moves
// the replay's view.
func (m *Match) Shots() (shots []Shot, err error) {
	info := m.Info()
	for tick := info.Start; tick < info.End+int64(info.TickRate); tick += int64(info.TickRate) {
		v, err := m.View(float64(tick), 0)
		if err != nil {
			return shots, err
		}
		for e := range m.Arena.Shots.All(v) {
			pellet := e.Value
			if pellet.Pellet == 0 || len(shots) == 0 {
				if len(shots) == MaxShots {
					return shots, nil
				}
				shots = append(shots, Shot{Tick: e.Tick, Who: pellet.Who, Name: m.name(v, pellet.Who), Weapon: pellet.Weapon,
					Surface: pellet.Surface, Part: pellet.Part})
			}
			shots[len(shots)-1].add(pellet)
		}
	}
	return shots, nil
}

func (s *Shot) add(pellet rules.Shot) {
	if pellet.Pellet != s.Pellets {
		return // only a forged file has them out of order
	}
	s.Pellets++
	s.Ends = append(s.Ends, pellet.To)
	if living(pellet.Surface) {
		s.Hits++
		if s.Hits == 1 {
			s.Surface, s.Part = pellet.Surface, pellet.Part
		}
	}
}

func (m *Match) name(s hindcast.Source, who hindcast.PlayerID) string {
	_, profile := m.Arena.Profiles.OwnedBy(s, who)
	return cmp.Or(profile.Name, "Someone")
}

// Judge re-runs the match, and returns a copy of its shots with their verdicts and with the presses
// that were refused. From the first mismatch on, the re-run has diverged, so its verdicts are
// ignored.
func (m *Match) Judge(ctx context.Context, shots []Shot) ([]Shot, hindcast.Verification, error) {
	var judged []Shot
	m.observe = func(t *hindcast.Tick, j rules.Judgement) {
		if j.Seen == nil || len(judged) >= MaxShots {
			return
		}
		if j.Pellet == 0 {
			judged = append(judged, Shot{Tick: t.Now(), Who: j.Shooter, Name: m.name(t, j.Shooter), Weapon: j.Weapon, Refused: j.Refused, Verdict: m.verdict(&j)})
		}
		if v := judged[len(judged)-1].Verdict; living(j.Met.Surface) && !v.hit {
			v.hit = true
			v.Target = m.figure(j.Seen, j.Met.Target)
			v.InCover = j.InCover
			v.Spared = j.Spared
			v.CoverTime = j.CoverTime
		}
	}
	defer func() { m.observe = nil }()
	result, err := m.Verify(ctx)

	order := func(a, b Shot) int { return cmp.Or(cmp.Compare(a.Tick, b.Tick), cmp.Compare(a.Who, b.Who)) }
	all := slices.Clone(shots)
	slices.SortStableFunc(all, order)
	for _, s := range judged {
		if result.First != nil && s.Tick >= result.First.Tick {
			break
		}
		if s.Refused {
			all = append(all, s)
		} else if i, ok := slices.BinarySearchFunc(all[:len(shots)], s, order); ok {
			all[i].Verdict = s.Verdict
		}
	}
	slices.SortStableFunc(all, order)
	return all, result, err
}

func (m *Match) verdict(j *rules.Judgement) *Verdict {
	_, shooter := m.Arena.Players.OwnedBy(j.Seen, j.Shooter)
	return &Verdict{Own: j.Seen.Now(), Eye: shooter.Eye(), Aim: shooter.Aim, Age: j.Seen.Age(), Depth: j.Seen.Depth(),
		Clamped: j.Seen.Clamped(), Target: m.nearest(j.Seen, j.Shooter, shooter.Eye(), shooter.Aim)}
}
