package main

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// The pitch is centred on the origin. Team 0 attacks toward +X, and team 1 toward -X.
const (
	halfLength, halfWidth, halfGoal = 18.0, 9.0, 4.0 // metres
	playerRadius, ballRadius        = 0.6, 0.5
	kickReach                       = 2.0

	runSpeed, kickSpeed = 7.0, 18.0 // metres a second
	grip, ballDrag      = 8.0, 0.7  // shares of a speed that are gained or lost in a second
	bounciness          = 0.6

	kickOffWait = 1500 * time.Millisecond
)

type controls struct {
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Kick hindcast.Button
}

// A body is a disc that the physics step moves.
type body struct{ Pos, Vel geom.Vec2 }

type player struct {
	Body body
	// Move is the owner's latest input. It is state so that other clients can carry the player on.
	Move geom.Vec2 `net:"step=1/64,min=-1,max=1"`
	Team int       `net:"min=0,max=1"`
}

type ball struct{ Body body }

type scoreboard struct {
	Goals   [2]int
	KickOff int64 // the tick until which nothing moves
}

// Both kinds are Shared, so each client predicts the whole pitch. A ball in the present would
// bounce off thin air if the players around it were drawn in the past.
var (
	game    = hindcast.NewGame("ball")
	input   = hindcast.NewInput[controls](game)
	players = hindcast.NewKind[player](game, hindcast.Shared)
	balls   = hindcast.NewKind[ball](game, hindcast.Shared)
	score   = hindcast.NewSingleton(game, scoreboard{})
)

func init() {
	game.OnStart(func(t *hindcast.Tick) { balls.Spawn(t, ball{}) })
	game.OnJoin(join)
	game.Step(play)
	game.ServerStep(referee)
}

// attack is the sign of X at the goal that a team attacks.
func attack(team int) float64 { return float64(1 - 2*team) }

func startingPlace(t *hindcast.Tick, team int) body {
	return body{Pos: geom.Vec2{X: -attack(team) * (4 + 6*t.Rand().Float64()), Y: 12*t.Rand().Float64() - 6}}
}

// join puts a player in the smaller team.
func join(t *hindcast.Tick, j hindcast.Join) {
	var sizes [2]int
	for _, p := range players.All(t) {
		sizes[p.Team]++
	}
	team := 0
	if sizes[1] < sizes[0] {
		team = 1
	}
	players.Spawn(t, player{Body: startingPlace(t, team), Team: team}, hindcast.OwnedBy(j.Who))
}

// play is the one step of the whole world: it applies input, hands every body to the physics, and
// takes the results back in the same order.
func play(t *hindcast.Tick) {
	if t.Now() < score.Get(t).KickOff {
		return
	}
	var discs []disc
	players.Each(t, func(_ hindcast.ID, p *player) {
		steer(t, p)
		discs = append(discs, disc{p.Body, playerRadius, 4})
	})
	balls.Each(t, func(_ hindcast.ID, b *ball) {
		b.Body.Vel = b.Body.Vel.AddScaled(b.Body.Vel, -ballDrag*t.Dt())
		discs = append(discs, disc{b.Body, ballRadius, 1})
	})
	simulate(discs, t.Dt())
	players.Each(t, func(_ hindcast.ID, p *player) { p.Body, discs = discs[0].body, discs[1:] })
	balls.Each(t, func(_ hindcast.ID, b *ball) { b.Body, discs = discs[0].body, discs[1:] })
}

func steer(t *hindcast.Tick, p *player) {
	in := input.Of(t)
	if input.Known(t) { // otherwise this is someone else, who presumably runs on as before
		p.Move = in.Move
	}
	p.Body.Vel = p.Body.Vel.Lerp(p.Move.Unit().Scale(runSpeed), grip*t.Dt())
	for range in.Kick.Presses() {
		for id, b := range balls.All(t) {
			if away := b.Body.Pos.Sub(p.Body.Pos); away.Len() < kickReach {
				balls.Edit(t, id, func(b *ball) { b.Body.Vel = away.Unit().Scale(kickSpeed) })
			}
		}
	}
}

// referee counts a goal and sets up the kick-off. Clients do not predict it, so no goal is ever
// taken back.
func referee(t *hindcast.Tick) {
	for _, b := range balls.All(t) {
		if math.Abs(b.Body.Pos.X) < halfLength+ballRadius {
			continue
		}
		score.Edit(t, func(s *scoreboard) {
			if b.Body.Pos.X > 0 {
				s.Goals[0]++
			} else {
				s.Goals[1]++
			}
			s.KickOff = t.Now() + t.Ticks(kickOffWait)
		})
		balls.Each(t, func(id hindcast.ID, b *ball) {
			*b = ball{}
			t.Teleport(id)
		})
		players.Each(t, func(id hindcast.ID, p *player) {
			p.Body = startingPlace(t, p.Team)
			t.Teleport(id)
		})
	}
}
