package trial

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// lookTolerance is two steps of an angle, in degrees: the library carries less than one over.
const lookTolerance = 2 * 360.0 / 65536

// A lookMeter counts the frames by which the drawn yaw trails the mouse. While the rules leave the
// aim alone, the two differ by a constant if every report shows in the next frame.
type lookMeter struct {
	// turned is the sum of all reports, and history that sum at recent frames.
	turned  geom.Angle
	history [64]geom.Angle
	frames  int

	offset geom.Angle
	behind int // frames in a row that have not shown every report

	last  rules.Player
	state [2]int64
}

func (l *lookMeter) report(yaw float64) { l.turned = (l.turned + geom.Angle(yaw)).Wrap() }

// frame takes the player as drawn, and returns how many frames old the drawn aim is.
func (l *lookMeter) frame(me rules.Player, stats hindcast.Stats) int {
	l.frames++
	l.history[l.frames%len(l.history)] = l.turned

	// Recoil, a respawn, the teleporter and a correction all turn the view without the mouse.
	state := [2]int64{stats.Corrections, stats.Disconnects}
	drawn := geom.Angle(me.Aim.Yaw)
	if me.Who == 0 || stats.TickRate == 0 || state != l.state || me.ReadyAt != l.last.ReadyAt || me.DiedAt != l.last.DiedAt ||
		me.Who != l.last.Who || me.Pos.Dist(l.last.Pos) > 1 {
		l.offset, l.behind = drawn-l.turned, 0
	}
	l.last, l.state = me, state

	l.behind = min(l.behind+1, len(l.history))
	for age := range l.behind {
		if math.Abs((l.history[(l.frames-age)%len(l.history)] + l.offset).To(drawn)) <= lookTolerance {
			l.behind = age
			break
		}
	}
	return l.behind
}
