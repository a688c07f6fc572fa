package rules

import (
	"cmp"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/level"
)

const (
	defaultRoundTime = 3 * time.Minute
	intermission     = 6 * time.Second
)

// Stage says which map is being played.
type Stage struct {
	Map int `net:"min=0,max=15"`
}

// Round is the state of the round.
type Round struct {
	// Number counts from 1.
	Number int
	// EndsAt is when the round ends or, once it is Over, when the next begins. Zero is never.
	EndsAt int64
	Over   bool
	// Winner had the highest score when it ended, and is zero if that was shared.
	Winner hindcast.PlayerID
	// CoverLimit is [Options.CoverLimit], kept here so that a recording has it.
	CoverLimit time.Duration `net:"server"`
}

func (a *Arena) stepRound(t *hindcast.Tick) {
	switch round := a.Round.Get(t); {
	case round.EndsAt == 0 || t.Now() < round.EndsAt:
	case round.Over:
		a.Level.Change(t, Stage{level.Wrap(a.Level.Get(t).Map + 1)})
		a.beginRound(t)
	default:
		round.Over = true
		round.Winner = a.leader(t)
		round.EndsAt = t.Now() + t.Ticks(intermission)
		a.Round.Edit(t, func(r *Round) { *r = round })
		a.cue(t, RoundEnded, 0, geom.Vec3{})
	}
}

func (a *Arena) leader(t *hindcast.Tick) (who hindcast.PlayerID) {
	best := 0
	for _, p := range a.Profiles.All(t) {
		if p.Score > best {
			who, best = p.Who, p.Score
		} else if p.Score == best {
			who = 0
		}
	}
	return who
}

// beginRound clears away the last round and spawns the map's entities.
func (a *Arena) beginRound(t *hindcast.Tick) {
	a.Round.Edit(t, func(r *Round) {
		*r = Round{Number: r.Number + 1, CoverLimit: a.options.CoverLimit}
		if length := cmp.Or(a.options.RoundTime, defaultRoundTime); length > 0 {
			r.EndsAt = t.Now() + t.Ticks(length)
		}
	})
	removeAll(t, a.Rockets)
	removeAll(t, a.Grenades)
	removeAll(t, a.Monsters)
	removeAll(t, a.Pickups)
	removeAll(t, a.Doors)

	a.Monsters.Spawn(t, a.newMonster(t))
	a.Doors.Spawn(t, Door{})
	for spot := range a.Level.Built(t).Pickups {
		a.Pickups.Spawn(t, Pickup{Spot: spot})
	}
	a.Players.Each(t, func(id hindcast.ID, p *Player) { a.respawn(t, id, p) })
	a.Profiles.Each(t, func(_ hindcast.ID, p *Profile) { p.Score, p.Deaths = 0, 0 })
	a.cue(t, RoundBegan, 0, geom.Vec3{})
}

func removeAll[T any](t *hindcast.Tick, kind *hindcast.Kind[T]) {
	for id := range kind.All(t) {
		t.Remove(id)
	}
}
