package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// A wound is damage and a push, from a player or, if By is zero, from the monster.
type wound struct {
	By     hindcast.PlayerID
	Weapon Weapon    `net:"max=4"`
	Part   body.Part `net:"max=2"`
	Damage int       `net:"min=0,max=127"`
	Push   geom.Vec3 `net:"step=1/16,min=-16,max=16"`
}

func (a *Arena) suffer(t *hindcast.Tick, p *Player, w wound) {
	if !p.Alive() {
		return
	}
	if w.Push != (geom.Vec3{}) {
		p.setBody(p.Body().Push(w.Push))
	}
	p.Health -= w.Damage
	if p.Health <= 0 {
		p.DiedAt = t.Now()
	}
	a.reportWound(t, p.Who, w, !p.Alive())
}

// reportWound tells everyone of a wound, and scores it if it was fatal.
func (a *Arena) reportWound(t *hindcast.Tick, victim hindcast.PlayerID, w wound, fatal bool) {
	a.Hits.Emit(t, Hit{By: w.By, Victim: victim, Weapon: w.Weapon, Part: w.Part, Damage: w.Damage})
	if !fatal {
		return
	}
	a.Kills.Emit(t, Kill{By: w.By, Victim: victim, Weapon: w.Weapon, Head: w.Part == body.Head})
	if a.Round.Get(t).Over {
		return
	}
	points := 1
	if w.By == victim {
		points = -1
	}
	a.editProfile(t, w.By, func(p *Profile) { p.Score += points })
	a.editProfile(t, victim, func(p *Profile) { p.Deaths++ })
}
