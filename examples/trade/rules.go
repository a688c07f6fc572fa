// Package trade is a duel in which two blows of one tick both land. docs/events.md explains it.
package trade

import "github.com/hindcast/hindcast"

// Controls are what a player holds and presses.
type Controls struct {
	Block bool
	Punch hindcast.Button
}

// A Fighter is a player.
type Fighter struct {
	Wounds, Stun int
	Blocking     bool
}

// A Blow is what a punch does to the fighter whom it meets.
type Blow struct{ Stun int }

// A Contact is the sound and spark of a punch.
type Contact struct {
	On      hindcast.ID
	Blocked bool
}

// The game and its parts.
var (
	Game     = hindcast.NewGame("trade")
	Input    = hindcast.NewInput[Controls](Game)
	Fighters = hindcast.NewKind[Fighter](Game)
	Contacts = hindcast.NewEvent[Contact](Game)
)

var blows = hindcast.NewEffect(Fighters, func(_ *hindcast.Tick, f *Fighter, b Blow) {
	f.Wounds++
	f.Stun = b.Stun
}, hindcast.AfterSteps)

func init() {
	Game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) { Fighters.Spawn(t, Fighter{}, hindcast.OwnedBy(j.Who)) })
	Fighters.Step(guard)
	Fighters.Step(punch)
}

func guard(t *hindcast.Tick, f *Fighter) {
	f.Stun = max(f.Stun-1, 0)
	f.Blocking = f.Stun == 0 && Input.Of(t).Block
}

func punch(t *hindcast.Tick, f *Fighter) {
	if f.Stun > 0 || f.Blocking || !pressed(t) {
		return
	}
	for id, other := range Fighters.All(t) {
		if id == t.Self() {
			continue
		}
		Contacts.Emit(t, Contact{On: id, Blocked: other.Blocking})
		if !other.Blocking {
			blows.Send(t, id, Blow{Stun: 6})
		}
	}
}

func pressed(t *hindcast.Tick) bool {
	for range Input.Of(t).Punch.Presses() {
		return true
	}
	return false
}
