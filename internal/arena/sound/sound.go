// Package sound synthesises the arena's effects and plays them through
// WebAudio. Outside a browser it is silent.
package sound

import "github.com/hindcast/hindcast/geom"

// Effect names a sound.
type Effect uint8

// The effects.
const (
	Rifle Effect = iota
	Shotgun
	Rocket
	Grenade
	Bounce
	Explosion
	HitMarker
	Hurt
	Death
	Jump
	Land
	Pad
	Teleport
	Pickup
	Dash
	Door
	Chat
	Round
	effectCount
)

const (
	fullVolumeMetres = 5    // nearer than this a sound gets no louder
	inaudible        = 0.01 // gain below which nothing is played
)

// Player plays effects. Browsers keep it silent until the first click or key.
type Player struct {
	// Volume is from 0 to 1.
	Volume float64

	out        *output
	ear, right geom.Vec3
}

// New returns a player at a moderate volume.
func New() *Player { return &Player{Volume: 0.6, out: newOutput()} }

// Listen places the listener. Call it each frame.
func (p *Player) Listen(at geom.Vec3, facing geom.Angles) { p.ear, p.right = at, facing.Right() }

// Play plays an effect that has no place: the player's own, or the interface's.
func (p *Player) Play(e Effect) { p.play(e, 1, 0) }

// PlayAt plays an effect from a place in the world.
func (p *Player) PlayAt(e Effect, at geom.Vec3) {
	gain, pan := p.locate(at)
	p.play(e, gain, pan)
}

// locate gives the gain of a place and its pan, from -1 on the left to 1.
func (p *Player) locate(at geom.Vec3) (gain, pan float64) {
	to := at.Sub(p.ear)
	metres := to.Len()
	return fullVolumeMetres / max(metres, fullVolumeMetres), 0.85 * to.Dot(p.right) / max(metres, 1.5)
}

func (p *Player) play(e Effect, gain, pan float64) {
	// A NaN fails these comparisons; WebAudio would throw on it.
	if volume := min(p.Volume, 1); e < effectCount && gain*volume > inaudible && pan >= -1 && pan <= 1 {
		p.out.play(e, gain*volume, pan, gain)
	}
}
