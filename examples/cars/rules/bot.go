package rules

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Mind is what a bot remembers, in ticks: when it last got anywhere, and until when it is backing out.
type Mind struct{ MovedAt, BackUntil int64 }

// A recruitment asks for bots in the rules.
type recruitment struct{ Count int }

// AddBots adds bots to a match, as far as the pitch has room.
func AddBots(server *hindcast.Server, n int) error { return recruits.Post(server, recruitment{n}) }

func recruit(t *hindcast.Tick, from hindcast.PlayerID, r recruitment) {
	if from != 0 {
		return // only the server's own process may ask
	}
	for range min(r.Count, MaxCars-Cars.Len(t)) {
		t.AddBot("Bot")
	}
}

// driveBots plays for the bots, and for people whose connection has dropped.
func driveBots(t *hindcast.Tick) {
	Cars.Each(t, func(id hindcast.ID, c *Car) {
		Input.Drive(t, Cars.Owner(t, id), func(in *Controls) { c.Mind.play(in, t, *c, t.Now()) })
	})
}

// NewBot returns a player for a client, as the lab needs.
func NewBot(c *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
	var mind Mind
	return func(v *hindcast.View, now time.Time) {
		if id, me := Cars.OwnedBy(v, v.Me()); id != 0 {
			Input.Report(c, now, func(in *Controls) { mind.play(in, v, me, int64(v.Now())) })
		}
	}
}

// Bearing is how far a body must turn to the left to face a place, in degrees.
func (b Body) Bearing(place geom.Vec2) float64 {
	way := place.Sub(b.Pos)
	return b.Heading.To(geom.Angle(geom.Atan2(way.Y, way.X)))
}

func (m *Mind) play(in *Controls, world hindcast.Source, me Car, now int64) {
	const patience, backing = 40, 35 // ticks
	ball := TheBall(world)
	if me.Body.Vel.Len() > 2 || now < ball.KickOffAt || m.MovedAt == 0 {
		m.MovedAt = now
	} else if now-m.MovedAt > patience {
		*m = Mind{MovedAt: now, BackUntil: now + backing}
	}
	target, striking := aimFor(world, me, ball.Body)
	bearing, distance := me.Body.Bearing(target), target.Dist(me.Body.Pos)
	in.Steer = geom.Clamp(bearing/25, -1, 1)
	in.Throttle = geom.Clamp(0.5+distance/12-math.Abs(bearing)/150, 0.35, 0.9)
	if now < m.BackUntil {
		in.Throttle = -1
		in.Steer = -math.Copysign(1, bearing)
	}
	straight := math.Abs(bearing) < 12 && now >= m.BackUntil
	in.Boost.Set(straight && distance > 14 && me.Tank > FullTank/3)
	in.Dash.Set(straight && striking && distance < 4 && now >= me.DashAt)
}

// aimFor returns where a car should go: through the ball toward the goal, round to behind it, or, if a team-mate
// is nearer, back to cover.
func aimFor(world hindcast.Source, me Car, ball Body) (target geom.Vec2, striking bool) {
	distance, attack := ball.Pos.Dist(me.Body.Pos), Attack(me.Team)
	for _, mate := range Cars.All(world) {
		if mate.Team == me.Team && mate.Place != me.Place && mate.Body.Vel.Len() > 1 && mate.Body.Pos.Dist(ball.Pos) < distance-2 {
			return geom.Vec2{X: geom.Clamp(ball.Pos.X-attack*16, 5-HalfLength, HalfLength-5), Y: float64(me.Place%2*8 - 4)}, false
		}
	}
	at := ball.Pos.AddScaled(ball.Vel, min(distance/20, 0.7))
	toGoal := geom.Vec2{X: attack * (HalfLength + 2)}.Sub(at).Unit()
	linedUp := at.Sub(me.Body.Pos).Unit().Dot(toGoal)
	target = at.AddScaled(toGoal, -geom.Clamp(geom.Mul(1.05-linedUp, 7), 0, 7)-BallRadius/2)
	if linedUp < -0.3 { // go round the ball, and not through it
		side := geom.Vec2{X: -toGoal.Y, Y: toGoal.X}
		target = target.AddScaled(side, math.Copysign(3.5, side.Dot(me.Body.Pos.Sub(at))))
	}
	if math.Abs(target.X) > HalfLength-1 || math.Abs(target.Y) > HalfWidth-1 {
		return at, true // there is no room behind it
	}
	return target, linedUp > 0.85
}
