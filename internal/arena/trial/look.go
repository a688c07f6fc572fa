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

	last      rules.Player
	lastStats hindcast.Stats
	// placedAt is the tick at which the rules last set the aim, and heard the last frame's heardTick.
	placedAt, heard int64
	// kickedAt is the tick of the last recoil, which is drawn all through it, and drawnAt that of the last frame.
	kickedAt, drawnAt int64
}

func (l *lookMeter) report(yaw float64) { l.turned = (l.turned + geom.Angle(yaw)).Wrap() }

// frame takes the player as drawn in a tick, and returns how many frames old the drawn aim is.
func (l *lookMeter) frame(me rules.Player, tick int64, stats hindcast.Stats) int {
	l.frames++
	l.history[l.frames%len(l.history)] = l.turned

	drawn := geom.Angle(me.Aim.Yaw)
	placed := me.Who != l.last.Who || me.DiedAt != l.last.DiedAt || me.Pos.Dist(l.last.Pos) > 1
	if placed {
		l.placedAt = tick + 1
	}
	if me.ReadyAt != l.last.ReadyAt {
		l.kickedAt = tick
	}
	if placed || l.turnedByRules(me, stats) {
		l.offset = drawn - l.turned
		l.behind = 0
	}
	l.last = me
	l.drawnAt = tick
	l.lastStats = stats
	l.heard = tick - int64(stats.Ahead)

	l.behind = min(l.behind+1, len(l.history))
	for age := range l.behind {
		if math.Abs((l.history[(l.frames-age)%len(l.history)] + l.offset).To(drawn)) <= lookTolerance {
			l.behind = age
			break
		}
	}
	return l.behind
}

// turnedByRules reports whether recoil or a snapshot may have turned the view without the mouse.
//
// A respawn or the teleporter sets the aim, and so discards the turns before it. If the server ran that
// tick without its command, those turns count after it instead. The tick itself was predicted rightly, so
// the snapshot that says so turns the view and is no correction.
func (l *lookMeter) turnedByRules(me rules.Player, stats hindcast.Stats) bool {
	was := &l.lastStats
	if me.Who == 0 || stats.TickRate == 0 || stats.Disconnects != was.Disconnects {
		return true
	}
	confirmsPlacing := stats.Snapshots != was.Snapshots && l.heard < l.placedAt
	return l.drawnAt <= l.kickedAt || stats.Corrections != was.Corrections || confirmsPlacing
}
