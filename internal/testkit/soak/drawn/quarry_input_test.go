package drawn

import (
	"fmt"
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// handling is the books of what a player has done with their lever and their look.
type handling struct {
	down         bool
	pulls, edges int // presses and releases: made, and run by the server
	ranDown      bool

	cursor   float64
	grabbed  bool
	yaw      float64 // that all their reports come to
	reported bool    // since their last frame
}

// lookError allows for the steps in which an aim turns.
const lookError = 0.05

func (q *quarry) declareHandling() {
	q.miners.Step(func(t *hindcast.Tick, m *Miner) {
		in := q.input.Of(t)
		if q.playing(t.Now()) {
			m.Pos = m.Pos.AddScaled(geom.Vec3{X: in.Move.X, Y: in.Move.Y}, 4*q.cellSize*t.Dt())
		}
		m.Lever = in.Lever.Held()
		if p := q.handOf(t); p != nil {
			q.countPulls(t, p, in)
			q.checkHold(p, in)
		}
	})
}

// countPulls checks that presses and releases take turns, and that each is also in the loop of its own sort.
func (q *quarry) countPulls(t *hindcast.Tick, p *hand, in Handles) {
	var releases int
	for press := range q.input.Presses(t) {
		down, up := in.Lever.Pressed(press), in.Lever.Released(press)
		if !down && !up {
			continue
		}
		if up {
			releases++
		}
		p.edges++
		q.check("levers", p.edges <= p.pulls && (down != p.ranDown || !p.calm), func() string { return fmt.Sprint(p.who, " has ", p.edges, " of ", p.pulls, down) })
		p.ranDown = down
	}
	for range in.Lever.Releases() {
		releases--
	}
	q.check("levers", releases == 0, func() string { return fmt.Sprint("the loops over releases differ by ", releases) })
}

// checkHold checks that input is let go once the commands that were on their way have run, and the time to hold it is over.
func (q *quarry) checkHold(p *hand, in Handles) {
	wait := p.link.slowest() + q.settings.HoldInput + time.Second
	if q.flaw == "holds" {
		wait = 0
	}
	if now := q.Now(); now.After(p.silent.from.Add(wait)) && now.Before(p.silent.to) {
		q.check("holds", in.Move == geom.Vec2{} && !in.Lever.Held(), func() string { return fmt.Sprint(p.who, " holds ", in.Move, " after ", now.Sub(p.silent.from)) })
	}
}

func (q *quarry) walk(p *hand, _ *hindcast.View) {
	q.input.Report(p.Client, p.Now(), func(in *Handles) { in.Move = geom.Vec2{X: 2*p.dice.Float64() - 1, Y: 2*p.dice.Float64() - 1} })
}

func (q *quarry) pull(p *hand, _ *hindcast.View) {
	p.down = !p.down
	p.pulls++
	q.input.Report(p.Client, p.Now(), func(in *Handles) { in.Lever.Set(p.down || q.flaw == "levers") })
}

// look turns a player by a grabbed cursor, or to face a direction, or lets the cursor go.
func (q *quarry) look(p *hand, _ *hindcast.View) {
	const degreesPerUnit = 0.25
	q.input.Report(p.Client, p.Now(), func(in *Handles) {
		switch by := float64(p.dice.IntN(400) - 200); p.dice.IntN(6) {
		case 0:
			p.yaw = by
			in.Look.Face(geom.Angles{Yaw: by})
		case 1:
			p.grabbed = false
			if q.flaw != "looks" {
				in.Look.Release()
			}
		default:
			if p.grabbed {
				p.yaw -= by * degreesPerUnit
			}
			p.cursor += by
			p.grabbed = true
			in.Look.Cursor(p.cursor, 0, degreesPerUnit)
		}
	})
	p.reported = true
}

func (p *hand) faces(m Miner) bool {
	return math.Abs(m.Aim.To(geom.Angles{Yaw: p.yaw}).Yaw) < lookError
}

func (q *quarry) watchLook(p *hand, v *hindcast.View) {
	if _, m := q.miners.OwnedBy(v, p.who); p.reported && p.calm {
		q.check("looks", p.faces(m), func() string { return fmt.Sprint(p.who, " is shown facing ", m.Aim, " for ", p.yaw) })
	}
	p.reported = false
}

func (q *quarry) lacksTurns(p *hand, truth *hindcast.View) string {
	_, m := q.miners.OwnedBy(truth, p.who)
	_, shown := q.miners.OwnedBy(p.View(), p.who)
	if p.calm && !p.faces(m) || math.Abs(shown.Aim.To(m.Aim).Yaw) > lookError {
		return fmt.Sprint("they face ", m.Aim, " and are shown ", shown.Aim, " for ", p.yaw)
	}
	return ""
}

func (q *quarry) lacksPulls(p *hand, truth *hindcast.View) string {
	if _, m := q.miners.OwnedBy(truth, p.who); m.Lever != p.down || p.calm && p.edges != p.pulls {
		return fmt.Sprint("the lever is ", m.Lever, " for ", p.down, " after ", p.edges, " of ", p.pulls, " pulls")
	}
	return ""
}
