package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/level"
)

const (
	pickupReach   = 1.1 // metres
	pickupRespawn = 10 * time.Second
	boxHealth     = 50
)

// Pickup is the state of one of the map's pickups. Every client predicts it, so taking one is
// instant, and if two players reach it together the loser's gain is taken back.
type Pickup struct {
	// Spot is its index in the map's Pickups.
	Spot int `net:"min=0,max=63"`
	// BackAt is when it is there again.
	BackAt int64
}

// PickupsTaken returns a bit for each of the map's pickups, set while it is absent from a view.
func (a *Arena) PickupsTaken(v *hindcast.View) (taken uint64) {
	for _, item := range a.Pickups.All(v) {
		if v.Now() < float64(item.BackAt) {
			taken |= 1 << item.Spot
		}
	}
	return taken
}

func (a *Arena) takePickups(t *hindcast.Tick, p *Player) {
	for spot, place := range a.Level.Built(t).Pickups {
		if gap := p.Pos.Sub(place.Pos); gap.Dot(gap) > pickupReach*pickupReach {
			continue
		}
		for id, item := range a.Pickups.All(t) {
			if item.Spot != spot || t.Now() < item.BackAt {
				continue
			}
			if cue, gained := p.gain(place.Kind); gained {
				a.Pickups.Edit(t, id, func(item *Pickup) { item.BackAt = t.Now() + t.Ticks(pickupRespawn) })
				a.cue(t, cue, p.Who, place.Pos)
			}
		}
	}
}

// gain adds what a pickup holds, and reports whether the player had room for any of it.
func (p *Player) gain(kind level.PickupKind) (CueKind, bool) {
	health, ammo := p.Health, p.Ammo
	if kind == level.Health {
		p.Health = min(health+boxHealth, MaxHealth)
		return TookHealth, p.Health != health
	}
	for w := range p.Ammo {
		p.Ammo[w] = min(ammo[w]+specs[w].boxAmmo, specs[w].mostAmmo)
	}
	return TookAmmo, p.Ammo != ammo
}
