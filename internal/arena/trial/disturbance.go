package trial

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/hindcast/hindcast"
)

const (
	defaultSmoothing = 50 * time.Millisecond
	// settleHalvings takes what smoothing has left of two metres to a quarter of a millimetre.
	settleHalvings = 13
)

// A correction is a snapshot that moved or turned a player on their own screen.
type correction struct {
	at time.Time
	// after is a tick that the client had heard of before it. The error arose later.
	after int64
}

// A correctionLog says whether a player's screen showed them somewhere that the server did not have
// them. It goes by the corrections that their client made, and never by the pose that a shot was
// judged from: that is what is being checked.
type correctionLog struct {
	settle  time.Duration // how long a correction stays on screen
	entries []correction

	// As of the last frame.
	body      hindcast.ID
	heard     int64
	snapshots int64

	// Since then the body was mispredicted: in its pose, or in a field that may or may not move it.
	moved, touched bool
}

func newCorrectionLog(tuning hindcast.Tuning) correctionLog {
	if tuning.NoSmoothing {
		return correctionLog{}
	}
	return correctionLog{settle: settleHalvings * max(cmp.Or(tuning.Smoothing, defaultSmoothing), 0)}
}

// heardTick is a tick whose snapshot, or a later one, a frame's client has had.
func heardTick(v *hindcast.View, stats hindcast.Stats) int64 {
	return int64(v.Now()) - int64(stats.Ahead)
}

func (l *correctionLog) mispredicted(m hindcast.Misprediction) {
	if m.Entity != l.body {
		return
	}
	l.touched = true
	field, _, _ := strings.Cut(m.Field, ".")
	l.moved = l.moved || slices.Contains([]string{"", "Pos", "Aim", "Crouch"}, field)
}

func (l *correctionLog) frame(now time.Time, body hindcast.ID, heard int64, stats hindcast.Stats) {
	// PredictionDelta is the latest snapshot's, so it cannot clear one before that.
	maybeMoved := stats.PredictionDelta > 0 || stats.Snapshots > l.snapshots+1
	if l.moved || l.touched && maybeMoved {
		l.entries = slices.DeleteFunc(l.entries, func(c correction) bool { return now.Sub(c.at) > 4*drainLimit+l.settle })
		l.entries = append(l.entries, correction{now, l.heard})
	}
	l.moved = false
	l.touched = false
	l.body = body
	l.heard = heard
	l.snapshots = stats.Snapshots
}

// disturbed reports whether a shot, fired at a time and run by the server at a tick, came from a pose
// that was wrong: one that was yet to be corrected, or was still being smoothed.
func (l *correctionLog) disturbed(fired time.Time, tick int64) bool {
	return slices.ContainsFunc(l.entries, func(c correction) bool { return c.after < tick && fired.Sub(c.at) <= l.settle })
}
