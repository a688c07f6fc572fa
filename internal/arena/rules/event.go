package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
)

// Stamp is the moment of a shot on its shooter's screen, in 64ths of a second, wrapping. It
// tells one player's shots apart without the library's keys, so that the lab can check those.
type Stamp uint16

// StampPeriod is the time after which stamps repeat.
const StampPeriod = 16 * time.Second

func (j *Judgement) stamp(t *hindcast.Tick) Stamp {
	tick := j.Seen.Now()
	if j.Held {
		tick = float64(t.Now())
	}
	return Stamp(int64(geom.Mul(tick, 64*t.Dt())) & 1023)
}

// Shot is one pellet of a hitscan shot, or the launch of a missile. It starts at the shooter's muzzle
// as drawn. A shot's sound belongs to pellet 0.
type Shot struct {
	Who    hindcast.PlayerID
	Weapon Weapon `net:"max=3"`
	Pellet int    `net:"min=0,max=7"`
	Stamp  Stamp  `net:"max=1023"`
	// To is where the pellet ended, or where the missile began.
	To      geom.Vec3 `net:"step=1/32,min=-127,max=127"`
	Surface Surface   `net:"max=4"`
	// Part is set for a player or the monster, and Normal, roughly, for a wall.
	Part   body.Part `net:"max=2"`
	Normal geom.Vec3 `net:"step=1,min=-1,max=1"`
}

// Explosion is the end of a missile. Its radius is BlastRadius.
type Explosion struct {
	Who    hindcast.PlayerID
	Weapon Weapon    `net:"max=3"`
	Stamp  Stamp     `net:"max=1023"`
	At     geom.Vec3 `net:"step=1/16,min=-127,max=127"`
}

// Hit is damage done. A zero player is the monster.
type Hit struct {
	By, Victim hindcast.PlayerID
	Weapon     Weapon    `net:"max=4"`
	Part       body.Part `net:"max=2"`
	Damage     int       `net:"min=0,max=127"`
}

// Kill is a line of the kill feed. A zero player is the monster.
type Kill struct {
	By, Victim hindcast.PlayerID
	Weapon     Weapon `net:"max=4"`
	Head       bool
}

// Cue is a cosmetic event: it is only seen and heard. Who is zero for the monster and for rounds.
type Cue struct {
	Who hindcast.PlayerID
	At  geom.Vec3 `net:"step=1/8,min=-127,max=127"`
}

// CueKind is an index into [Arena.Cues].
type CueKind int

// The cues. Unless one says otherwise it is at a player's feet.
const (
	Jumped CueKind = iota
	Landed
	Dashed
	Spawned
	Bounced    // at a grenade
	Launched   // by the jump pad
	Teleported // one at each end
	TookAmmo   // at the pickup
	TookHealth // at the pickup
	DoorOpened // at the door
	RocketJumped
	DryFired   // sent to the player alone
	Shoved     // at the monster, as it winds up
	RoundBegan // nowhere
	RoundEnded // nowhere
	CueKinds
)

// cueNames tell the cues apart in recordings. Older ones go by their order, so a new cue comes last.
var cueNames = [CueKinds]string{
	Jumped: "Jumped", Landed: "Landed", Dashed: "Dashed", Spawned: "Spawned", Bounced: "Bounced",
	Launched: "Launched", Teleported: "Teleported", TookAmmo: "TookAmmo", TookHealth: "TookHealth", DoorOpened: "DoorOpened",
	RocketJumped: "RocketJumped", DryFired: "DryFired", Shoved: "Shoved", RoundBegan: "RoundBegan", RoundEnded: "RoundEnded",
}

func (a *Arena) cue(t *hindcast.Tick, kind CueKind, who hindcast.PlayerID, at geom.Vec3) {
	a.Cues[kind].EmitTo(t, hindcast.Everyone, Cue{who, at}) // a spectator who returns is spawned by their bench, which nobody sees
}
