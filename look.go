package hindcast

import "github.com/hindcast/hindcast/geom"

const degreesPerStep = 360.0 / 65536

// A Look is the field of an input that says how far the player has turned. No turn is ever lost.
//
// Before each tick's steps the library turns the field tagged aim, in each entity that the player
// owns, by that tick's share. A frame shows the aim with every turn reported so far, so turning
// shows in the next frame at any ping. Rules may kick or set the aim, and later turns add to it.
type Look struct {
	turn, face       geom.Angles
	cursor           geom.Vec2
	degreesPerUnit   float64
	facing, released bool
	placed           bool
}

// Turn reports relative motion in degrees: yaw to the left and pitch upward.
func (l *Look) Turn(yaw, pitch float64) {
	l.turn.Yaw, l.turn.Pitch = l.turn.Yaw+yaw, l.turn.Pitch+pitch
}

// Face reports the turn that takes the aim to a direction, as a pointer or a stick gives it.
func (l *Look) Face(direction geom.Angles) {
	l.turn, l.face, l.facing = geom.Angles{}, direction, true
	l.released = l.released || l.placed // the cursor's motion so far is overruled too
}

// Cursor reports a grabbed cursor's unbounded position, with X to the right and Y downward. The
// first position, and the first after Release, turns nothing.
func (l *Look) Cursor(x, y, degreesPerUnit float64) {
	l.cursor, l.degreesPerUnit, l.placed = geom.Vec2{X: x, Y: y}, degreesPerUnit, true
}

// Release forgets the cursor's position. Call it on a grab, a change of focus or a resize, which may
// move the cursor without the hand.
func (l *Look) Release() { l.released, l.placed = true, false }

// Delta is how far the player turned in this tick, for rules that turn something other than an aim.
func (l Look) Delta() geom.Angles { return l.turn }

// An anchor is where a grabbed cursor was last reported.
type anchor struct {
	at  geom.Vec2
	set bool
}

// flush gives the client what a report did to the look.
func (l *Look) flush(c *Client) {
	if c.anchor.set = c.anchor.set && !l.released; l.placed {
		if c.anchor.set {
			moved := c.anchor.at.Sub(l.cursor).Scale(l.degreesPerUnit)
			l.Turn(moved.X, moved.Y)
		}
		c.anchor = anchor{l.cursor, true}
	}
	if l.facing {
		c.core.Face(l.face.Yaw, l.face.Pitch)
	}
	c.core.Turn(l.turn.Yaw, l.turn.Pitch)
	*l = Look{}
}
