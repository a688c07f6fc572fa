package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// ExitRadius is the size of the pad from which the squad is lifted.
const ExitRadius = 4.5

const (
	liftTime  = 4 * time.Second
	breakTime = 6 * time.Second
)

// A Raid is how the squad is doing on the present map.
type Raid struct {
	// LiftAt is the tick at which the squad is lifted, and zero unless they are waiting on the pad.
	LiftAt int64
	// NextAt is the tick of the next map, and zero until this raid is over.
	NextAt int64
	// Lost says that it ended with everyone down. Otherwise Haul is what they got out with.
	Lost bool
	Haul int
	// Banked is the haul of all raids.
	Banked int

	LastSerial uint32 `net:"server"`
}

func runRaid(t *hindcast.Tick) {
	raid := Raids.Get(t)
	switch {
	case raid.NextAt != 0:
		if t.Now() >= raid.NextAt {
			startRaid(t)
		}
	case Raiders.Len(t) == 0:
	case nextStanding(t, 0) == 0:
		report(t)
		endRaid(t, 0, true)
	case !readyToLift(t):
		Raids.Edit(t, func(r *Raid) { r.LiftAt = 0 })
	case raid.LiftAt == 0:
		Raids.Edit(t, func(r *Raid) { r.LiftAt = t.Now() + t.Ticks(liftTime) })
	case t.Now() >= raid.LiftAt:
		report(t)
		endRaid(t, unload(t), false)
	}
}

func onPad(s hindcast.Source, r Raider) bool {
	return r.Health > 0 && r.Pos.Dist(Sites.Built(s).Exit) <= ExitRadius
}

// readyToLift reports whether someone is on the pad, with no person left standing elsewhere. Nobody waits for a bot.
func readyToLift(t *hindcast.Tick) (ready bool) {
	for id, r := range Raiders.All(t.Borrowed()) {
		if onPad(t, r) {
			ready = true
		} else if r.Health > 0 && !automatic(t, Raiders.Owner(t, id)) {
			return false
		}
	}
	return ready
}

// unload empties the bags of those on the pad, and returns their worth.
func unload(t *hindcast.Tick) (haul int) {
	for id, r := range Raiders.All(t) {
		if onPad(t, r) {
			haul += Worth(r.Bag...)
			Raiders.Edit(t, id, func(r *Raider) { r.Bag = nil })
		}
	}
	return haul
}

func endRaid(t *hindcast.Tick, haul int, lost bool) {
	Raids.Edit(t, func(r *Raid) {
		r.LiftAt = 0
		r.NextAt = t.Now() + t.Ticks(breakTime)
		r.Lost = lost
		r.Haul = haul
		r.Banked += haul
	})
}

// startRaid replaces the map and all that is on it in one tick, which every screen shows as one cut.
func startRaid(t *hindcast.Tick) {
	Sites.Change(t, Site{Number: Sites.Get(t).Number + 1, Bend: t.Rand().IntN(360)})
	Raids.Edit(t, func(r *Raid) { *r = Raid{Banked: r.Banked, LastSerial: r.LastSerial} })
	Raiders.Each(t, func(id hindcast.ID, r *Raider) {
		revive(t, id, r, landing(t, r.Colour))
		r.Bag = nil
	})
	Jeeps.Each(t, func(id hindcast.ID, _ *Jeep) { t.Remove(id) })
	Guards.Each(t, func(id hindcast.ID, _ *Guard) { t.Remove(id) })
	Chests.Each(t, func(id hindcast.ID, _ *Chest) { t.Remove(id) })
	Tiles.Clear(t)

	buildCanyon(t)
	route := Sites.Built(t)
	ahead := route.At(route.Landing.X + 1).Sub(route.Landing)
	Jeeps.Spawn(t, Jeep{Pos: route.Landing, Heading: geom.Angle(Heading(ahead))})
}
