package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// SquadSize is how many raiders fit in the jeep.
const SquadSize = 4

const downTime = 12 * time.Second

// join gives a newcomer a raider: a bot's, if the squad is full.
func join(t *hindcast.Tick, j hindcast.Join) {
	name := cmp.Or(j.Name, "Raider")
	for who := range t.Players() {
		if Raiders.Len(t) >= SquadSize && t.IsBot(who) {
			id, _ := Raiders.OwnedBy(t, who)
			Raiders.Edit(t, id, func(r *Raider) { r.Name = name })
			t.HandOver(who, j.Who)
			return
		}
	}
	colour := freeColour(t)
	Raiders.Spawn(t, Raider{Pos: landing(t, colour), Health: MaxHealth, Name: name, Colour: colour}, hindcast.OwnedBy(j.Who))
}

func freeColour(t *hindcast.Tick) int {
	var worn [SquadSize]int
	for _, r := range Raiders.All(t.Borrowed()) {
		worn[r.Colour]++
	}
	return slices.Index(worn[:], slices.Min(worn[:]))
}

func landing(t *hindcast.Tick, colour int) geom.Vec2 {
	return Sites.Built(t).Landing.AddScaled(Along(float64(45+90*colour)), 2.5)
}

// leave keeps the jeep and the loot in the match, as whatever a player still owns goes with them.
func leave(t *hindcast.Tick, l hindcast.Leave) {
	if jeep, _ := Jeeps.OwnedBy(t, l.Who); jeep != 0 {
		t.Give(jeep, 0)
	}
	id, _ := Raiders.OwnedBy(t, l.Who)
	Raiders.Edit(t, id, func(r *Raider) { dropBag(t, id, r) })
}

func dropBag(t *hindcast.Tick, id hindcast.ID, r *Raider) {
	getOut(t, id, r) // first, so that the position is in the world's frame
	if len(r.Bag) > 0 {
		Chests.Spawn(t, Chest{Pos: r.Pos, Items: r.Bag, Dropped: true}, hindcast.OwnedBy(0))
	}
	r.Bag = nil
}

// A Fall says what a killcam shows.
type Fall struct{ Victim, Killer hindcast.ID }

// fallAndReturn has a raider with no health drop their bag, see how they fell, watch a team-mate for a while,
// and then come back beside them.
func fallAndReturn(t *hindcast.Tick, r *Raider) {
	if r.Health > 0 {
		return
	}
	if r.BackAt == 0 {
		r.BackAt = t.Now() + t.Ticks(downTime)
		dropBag(t, t.Self(), r)
		// A player whose link is too far behind to take a killcam does without.
		_, _ = Killcams.Send(t, hindcast.Only(t.Who()), Fall{Victim: t.Self(), Killer: r.HurtBy}, r.HurtBy)
	}
	who := t.Who()
	mate, watched := Raiders.OwnedBy(t, t.ViewingAs(who))
	switch {
	case mate == 0 || watched.Health == 0 || clicked(t):
		t.ViewAs(who, nextStanding(t, t.ViewingAs(who)), hindcast.WithPrivate)
	case t.Now() >= r.BackAt:
		revive(t, t.Self(), r, watched.Pos)
	}
}

func clicked(t *hindcast.Tick) bool {
	for range Input.Of(t).Fire.Presses() {
		return true
	}
	return false
}

// nextStanding returns the next player round the squad whose raider is standing, or zero.
func nextStanding(t *hindcast.Tick, after hindcast.PlayerID) (first hindcast.PlayerID) {
	passed := false
	for who := range t.Players() {
		if _, r := Raiders.OwnedBy(t.Borrowed(), who); r.Health > 0 {
			if passed {
				return who
			}
			first = cmp.Or(first, who)
		}
		passed = passed || who == after
	}
	return first
}

func revive(t *hindcast.Tick, id hindcast.ID, r *Raider, at geom.Vec2) {
	getOut(t, id, r)
	r.Pos = at
	r.Health = MaxHealth
	r.BackAt = 0
	t.Teleport(id)
	t.ViewAs(Raiders.Owner(t, id), 0)
}
