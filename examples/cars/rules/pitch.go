package rules

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// The pitch, whose middle is the origin, and what is on it. Team 0 attacks toward +X.
const (
	HalfLength = 32.0
	HalfWidth  = 19.0
	HalfGoal   = 6.0
	GoalDepth  = 4.0
	Corner     = 5.0 // how much of each is cut off
	BallRadius = 1.2
	CrateSize  = 1.2
	CrateCount = 30
	MaxCars    = 8
	// Winning is the goals that win a match.
	Winning = 5

	celebration = 2500 * time.Millisecond
	countdown   = 1500 * time.Millisecond
)

// A Ball keeps the clock of the play too. So every client predicts a kick-off, and by then the goal is confirmed.
type Ball struct {
	Body Body
	// ResetAt is the tick at which all goes back to its place, or 0 while the ball is in play. Cars
	// wait until KickOffAt.
	ResetAt, KickOffAt int64
}

// A Crate is in the way.
type Crate struct {
	Body   Body
	Number int `net:"min=0,max=29"`
}

// Score is by team.
type Score struct{ Goals [2]int }

// A Goal is one for a team.
type Goal struct {
	Team int `net:"min=0,max=1"`
}

// Attack is the direction along X in which a team plays.
func Attack(team int) float64 { return float64(1 - 2*team) }

// Outline returns the walls' corners, in order.
func Outline() []geom.Vec2 {
	half := []geom.Vec2{{X: HalfLength - Corner, Y: -HalfWidth}, {X: HalfLength, Y: Corner - HalfWidth},
		{X: HalfLength, Y: -HalfGoal}, {X: HalfLength + GoalDepth, Y: -HalfGoal}, {X: HalfLength + GoalDepth, Y: HalfGoal},
		{X: HalfLength, Y: HalfGoal}, {X: HalfLength, Y: HalfWidth - Corner}, {X: HalfLength - Corner, Y: HalfWidth}}
	for _, p := range half {
		half = append(half, p.Scale(-1))
	}
	return half
}

// TheBall returns the ball.
func TheBall(from hindcast.Source) Ball {
	for _, b := range Balls.All(from) {
		return b
	}
	return Ball{}
}

// home is where a crate starts: in one of two heaps of five by three, on the half-way line.
func (c Crate) home() Body {
	const pitch = CrateSize + 0.1
	column, row := c.Number%5-2, c.Number/5%3-1
	side := Attack(c.Number / 15)
	return Body{Pos: geom.Vec2{X: geom.Mul(float64(column), pitch), Y: geom.Mul(side, 12) + geom.Mul(float64(row), pitch)}}
}

func (c Car) home() Body {
	at := [MaxCars / 2]geom.Vec2{{X: -18}, {X: -22, Y: 8}, {X: -22, Y: -8}, {X: -29}}[c.Place]
	return Body{Pos: at.Scale(Attack(c.Team)), Heading: geom.Angle(180 * c.Team)}
}

func setUp(t *hindcast.Tick) {
	Balls.Spawn(t, Ball{})
	for n := range CrateCount {
		c := Crate{Number: n}
		c.Body = c.home()
		Crates.Spawn(t, c)
	}
}

// join gives a player the first free place in the smaller team. On a full pitch they take over from a bot.
func join(t *hindcast.Tick, j hindcast.Join) {
	var taken [MaxCars]bool
	for _, c := range Cars.All(t) {
		taken[2*c.Place+c.Team] = true
	}
	for n := range taken {
		if !taken[n] {
			c := Car{Team: n % 2, Place: n / 2, Tank: FullTank}
			c.Body = c.home()
			Cars.Spawn(t, c, hindcast.OwnedBy(j.Who))
			return
		}
	}
	for who := range t.Players() {
		if t.IsBot(who) {
			t.HandOver(who, j.Who)
			return
		}
	}
}

// referee notices a goal, and sets up the next kick-off.
func referee(t *hindcast.Tick) {
	Balls.Each(t, func(id hindcast.ID, b *Ball) {
		switch x := b.Body.Pos.X; {
		case b.ResetAt == 0 && math.Abs(x) > HalfLength+BallRadius:
			b.ResetAt = t.Now() + t.Ticks(celebration)
			goal := Goal{Team: 0}
			if x < 0 {
				goal.Team = 1
			}
			Scores.Edit(t, func(s *Score) { s.Goals[goal.Team]++ })
			Goals.Emit(t, goal)
		case b.ResetAt == t.Now():
			*b = Ball{KickOffAt: t.Now() + t.Ticks(countdown)}
			t.Teleport(id)
		}
	})
	if TheBall(t).KickOffAt == t.Now()+t.Ticks(countdown) {
		reset(t)
	}
}

func reset(t *hindcast.Tick) {
	Cars.Each(t, func(id hindcast.ID, c *Car) {
		c.Body = c.home()
		c.Tank = FullTank
		t.Teleport(id)
	})
	Crates.Each(t, func(id hindcast.ID, c *Crate) {
		c.Body = c.home()
		t.Teleport(id)
	})
	Scores.Edit(t, func(s *Score) {
		if max(s.Goals[0], s.Goals[1]) >= Winning {
			*s = Score{}
		}
	})
}
