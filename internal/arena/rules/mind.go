package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/nav"
)

// A Mind is all that a bot remembers. It is state, so that a recording re-runs without the bot's input. Its
// times are in seconds.
type Mind struct {
	// Map is the one that its route is on.
	Map   int
	Keys  Keys
	Hand  Hand
	Legs  Legs
	Fight Fight
}

// Keys is what a bot does in one frame. Click, Jump and Dash are taps.
type Keys struct {
	Move               geom.Vec2 `net:"step=1/16"`
	Weapon             Weapon
	Click, Hold        bool
	Jump, Dash, Crouch bool
}

// A Hand moves the mouse at a speed that each frame sets.
type Hand struct {
	Speed Turn `net:"step=1/16"`
	// Mark is where the last frame wanted to look.
	Mark geom.Angles `net:"step=360/65536"`
}

// A Turn is in degrees a second. It is not a geom.Angles, which would wrap.
type Turn struct{ Yaw, Pitch float64 }

// Legs hold where a bot is going.
type Legs struct {
	Route   nav.Progress
	Routed  bool
	Heading geom.Vec2 `net:"step=1/256"`
	// Side is that of the strafe.
	Side                             float64 `net:"step=1"`
	TurnAt, JumpAt, DashAt, CrouchAt float64 `net:"step=1/256"`
}

// A Fight is whom a bot is shooting at, and when.
type Fight struct {
	Target hindcast.ID
	// At is the target's chest in the last frame, Vel its velocity, and Miss this shot's error.
	At, Vel, Miss geom.Vec3 `net:"step=1/256"`
	// Errand is the node of a pickup that the bot needs, or -1.
	Errand int

	ThinkAt, FireAt, HoldUntil, SwapAt float64 `net:"step=1/256"`
}

func (a *Arena) addBot(t *hindcast.Tick, from hindcast.PlayerID, s Style) {
	if from != 0 {
		return
	}
	if bot := t.AddBot(Printable(s.Name, MaxName)); bot != 0 {
		a.minds.Spawn(t, Mind{}, hindcast.OwnedBy(bot))
	}
}

func (a *Arena) stepMind(t *hindcast.Tick, m *Mind) {
	if a.options.Think != nil {
		a.options.Think(a, t, m)
	}
}
