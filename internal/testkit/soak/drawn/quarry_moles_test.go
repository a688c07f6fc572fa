package drawn

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

type (
	// A Mole is shot at. Its clocks all count the ticks of play, under each tag that says how to draw one.
	Mole struct {
		Pos     geom.Vec3
		Spin    geom.Quat
		Life    int
		Clock   float64
		Snapped float64 `net:"snap"`
		Blended int     `net:"blend"`
		Running float64 `net:"extrapolate"`
	}
	// A Burrow seldom changes, and is hidden for good from a tick on.
	Burrow struct{ Changed, Hides int64 }
)

// A warren is a quarry's targets, which respawn, are recalled and hide.
type warren struct {
	moles    *hindcast.Kind[Mole]
	burrows  *hindcast.Kind[Burrow]
	noRewind bool
}

func (q *quarry) declareWarren(d dice) {
	q.noRewind = q.settings.NoRewind
	q.moles = hindcast.NewKind[Mole](q.game, hindcast.Rewound)
	q.burrows = hindcast.NewKind[Burrow](q.game, hindcast.FilterEvery(pick(d, 100*ms, 2*time.Second)))
	q.burrows.Filter(func(t *hindcast.Tick, _ hindcast.PlayerID, _ hindcast.ID, b Burrow) bool {
		return t.Now() < b.Hides || q.flaw == "filters"
	})
	q.game.OnStart(func(t *hindcast.Tick) {
		for range 4 {
			q.moles.Spawn(t, Mole{Pos: q.anyPoint(t), Spin: geom.AxisAngle(geom.Vec3{Z: 1}, 0)})
			hides := q.startTick + t.Rand().Int64N(q.stopTick()-q.startTick)
			q.burrows.Spawn(t, Burrow{Hides: []int64{hides, hides, math.MaxInt64}[t.Rand().IntN(3)]})
		}
	})
	q.burrows.ServerStep(func(t *hindcast.Tick, b *Burrow) {
		if q.chance(t, 1) {
			b.Changed = t.Now()
		}
	})
	q.moles.ServerStep(q.moveMole)
	q.miners.Step(func(t *hindcast.Tick, _ *Miner) {
		for click := range q.input.Of(t).Fire.Presses() {
			t.Server(func() { q.judge(t, t.Seen(click)) })
		}
	})
	q.miners.ServerStep(q.moveCamera)
}

func (q *quarry) moveMole(t *hindcast.Tick, m *Mole) {
	if !q.playing(t.Now()) {
		return
	}
	m.Clock++
	m.Snapped, m.Blended, m.Running = m.Clock, 16*int(m.Clock), m.Clock
	if q.flaw == "blends" {
		m.Blended = 0
	}
	m.Pos.X += t.Dt()
	m.Spin = geom.AxisAngle(geom.Vec3{X: 1, Z: 1}.Unit(), 10*m.Clock)
	if q.chance(t, 0.5) {
		m.Pos = q.anyPoint(t)
		m.Life++
		if q.flaw != "lives" {
			t.Teleport(t.Self())
		}
	}
}

// moveCamera now and then centres a player's interest on a mole or on their body again, or sends them all afresh.
func (q *quarry) moveCamera(t *hindcast.Tick, _ *Miner) {
	if q.chance(t, 0.2) {
		t.Resync(t.Who())
	}
	if !q.chance(t, 0.3) {
		return
	}
	ids := append(slices.Sorted(maps.Keys(maps.Collect(q.moles.All(t)))), 0, 0)
	id := ids[t.Rand().IntN(len(ids))]
	t.Watch(t.Who(), id)
	if q.live(t) {
		q.watched[t.Who()] = id
	}
}

func (q *quarry) switchRewind() {
	q.noRewind = !q.noRewind
	q.Server.SetRewind(!q.noRewind || q.flaw == "depth")
}

func (q *quarry) fire(p *hand, v *hindcast.View) {
	at := instant{v.Now(), v.RenderTime()}
	p.clicked[at] = append(p.clicked[at], q.sample(v))
	q.input.Report(p.Client, p.Now(), func(in *Handles) { in.Fire.Tap() })
}

// judge asks of each mole on the shooter's screen whether it has respawned, and recalls some, which begins no life.
func (q *quarry) judge(t *hindcast.Tick, seen *hindcast.View) {
	if p := q.handOf(t); p != nil {
		q.judgeVoxels(t, p, seen)
		q.judgeDepth(seen)
	}
	for id, then := range q.moles.All(seen) {
		now, _ := q.moles.Get(t, id)
		same := q.moles.SameLife(t, seen, id)
		q.check("lives", same == (now.Life == then.Life), func() string {
			return fmt.Sprint("the same life is ", same, " for ", then, " at ", seen.RenderTime(), " and ", now, "; clamped: ", seen.Clamped())
		})
		if t.Rand().IntN(8) != 0 || !q.playing(t.Now()) {
			continue
		}
		recalled := q.moles.Recall(t, seen, id, func(*Mole) {})
		after, _ := q.moles.Get(t, id)
		q.check("lives", recalled == same && (recalled && after.Pos.Sub(then.Pos).Len() < 0.002 || !recalled && after == now), func() string {
			return fmt.Sprint("recalled is ", recalled, ": ", now.Pos, " was seen at ", then.Pos, " and is at ", after.Pos)
		})
	}
}

func (q *quarry) judgeDepth(seen *hindcast.View) {
	limit := q.maxRewind + q.span(1)
	if beyond := seen.Age() > limit; q.noRewind || beyond && q.settings.NoClamp {
		limit = 0
	}
	q.check("depth", seen.Depth() <= min(limit, seen.Age()), func() string { return fmt.Sprint("a shot of ", seen.Age(), " is judged at ", seen.Depth()) })
}

func (q *quarry) watchMoles(p *hand, v *hindcast.View) {
	for id, m := range q.moles.All(v) {
		turned := m.Spin.Rotate(geom.Vec3{X: 1}).Len()
		drawn := m.Snapped == math.Floor(m.Snapped) && m.Snapped <= m.Clock && math.Abs(float64(m.Blended)/16-m.Clock) <= 0.1 &&
			m.Running >= m.Clock && math.Abs(turned-1) < 0.01
		q.check("blends", drawn, func() string { return fmt.Sprint(p.who, " is shown ", id, m) })
	}
	for id, b := range q.burrows.All(p.Client.Newest()) {
		q.check("filters", b.Changed < b.Hides, func() string { return fmt.Sprint(p.who, " is sent ", id, b) })
	}
}

func (q *quarry) lacksMoles(p *hand, truth *hindcast.View) string {
	for id, want := range q.burrows.All(truth) {
		if got, shown := q.burrows.Get(p.View(), id); shown != (want.Hides == math.MaxInt64) || shown && got != want {
			return fmt.Sprint("burrow ", id, " is ", shown, got, " for ", want)
		}
	}
	for id, want := range q.moles.All(truth) {
		if got, _ := q.moles.Get(p.View(), id); got.Life != want.Life || got.Running != want.Running {
			return fmt.Sprint("mole ", id, " is ", got, " for ", want)
		}
	}
	return ""
}
