package predict

import "github.com/hindcast/hindcast/internal/state"

// aimedEntity returns the entity whose aim is the player's, or nil: the oldest of theirs that has one.
func (p *Predictor) aimedEntity() (aimed *state.Entity) {
	for _, e := range p.ownAims() {
		if e.ID == p.limits.aimer {
			return e
		}
		if aimed == nil || e.Born < aimed.Born {
			aimed = e
		}
	}
	if aimed != nil {
		p.limits.aimer = aimed.ID
	}
	return aimed
}

// Aim returns the player's aim, in steps, with all their turns so far.
func (p *Predictor) Aim() (yaw, pitch int64, aimed bool) {
	e := p.aimedEntity()
	if e == nil {
		return 0, 0, false
	}
	aim := e.Row[e.Kind.Layout.Aim:]
	yaw, pitch = p.log.Look().Since(p.sim.Me.Applied().Look)
	return aim[0] + yaw, int64(int16(aim[1])) + pitch, true
}
