// Package rules is the game of docs/rules.md and docs/messages.md, in which players race for coins.
package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/panel"
)

// Controls is what a player holds.
type Controls struct {
	Move geom.Vec2 `net:"min=-1,max=1"`
}

// A Player walks about and takes coins.
type Player struct {
	Pos   geom.Vec2
	Score int
	Name  string `net:"max=64"`
}

// A Coin lies where it was dropped.
type Coin struct {
	Pos geom.Vec2
}

// A Chime is the sound of a coin being taken.
type Chime struct {
	At geom.Vec2
}

// The definition, and the handles to its parts.
var (
	Game    = hindcast.NewGame("coins", hindcast.Version("1"))
	Input   = hindcast.NewInput[Controls](Game)
	Players = hindcast.NewKind[Player](Game)
	Coins   = hindcast.NewKind[Coin](Game, hindcast.Shared)
	Chimes  = hindcast.NewEvent[Chime](Game)
)

// Rewind is the netcode panel's switch.
var Rewind = panel.NewSwitch(Game)

func init() {
	Game.OnJoin(join)
	Players.Step(walk)
	Game.ServerStep(dropCoins)
	Game.ServerStep(runRounds)
}

func join(t *hindcast.Tick, j hindcast.Join) {
	Players.Spawn(t, Player{Name: j.Name}, hindcast.OwnedBy(j.Who))
}

func walk(t *hindcast.Tick, p *Player) {
	p.Pos = p.Pos.AddScaled(Input.Of(t).Move, 8*t.Dt())
	for id, coin := range Coins.Near(t, p.Pos.WithZ(0), 1) {
		if t.Remove(id) { // true only for the first player to reach it
			p.Score++
			Chimes.Emit(t, Chime{At: coin.Pos})
		}
	}
}

func dropCoins(t *hindcast.Tick) {
	if Coins.Len(t) < 3 {
		spots := Level.Built(t).Spots
		Coins.Spawn(t, Coin{Pos: spots[t.Rand().IntN(len(spots))]})
	}
}

// A Clock says when the round ends.
type Clock struct {
	EndsAt int64 // a tick
}

// Round is the present round.
var Round = hindcast.NewSingleton(Game, Clock{})

// A Map is all that is sent of a level.
type Map struct {
	Number int `net:"min=1,max=3"`
}

// A Layout is what each side builds from a Map.
type Layout struct {
	Spots []geom.Vec2
}

// Level is the present map.
var Level = hindcast.NewSetup(Game, Map{Number: 1}, func(m Map) *Layout {
	return &Layout{Spots: []geom.Vec2{{X: 4}, {X: -4}, {Y: 4 * float64(m.Number)}}}
})

func runRounds(t *hindcast.Tick) {
	endsAt := Round.Get(t).EndsAt
	if t.Now() < endsAt {
		return
	}
	Round.Edit(t, func(c *Clock) { c.EndsAt = t.Now() + t.Ticks(time.Minute) })
	if endsAt == 0 {
		return // the first round
	}
	Level.Change(t, Map{Number: Level.Get(t).Number%3 + 1})
	for id := range Coins.All(t) {
		t.Remove(id)
	}
}
