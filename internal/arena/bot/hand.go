package bot

import (
	"math"
	"time"

	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

const maxTurn = 720 // degrees a second

// Mouse reports the mouse's motion since its last report, and returns it.
func (b *Bot) Mouse(now time.Time) (turn geom.Angles) {
	h := &b.Hand
	dt := min(seconds(now.Sub(b.moved)), b.dt)
	b.moved = now
	if h.Speed == (rules.Turn{}) {
		return turn
	}
	turn = geom.Angles{Yaw: geom.Mul(h.Speed.Yaw, dt), Pitch: geom.Mul(h.Speed.Pitch, dt)}
	b.arena.Input.Report(b.client, now, func(in *rules.Input) { in.Look.Turn(turn.Yaw, turn.Pitch) })
	return turn
}

// look turns toward a direction, closing the gap in about lag seconds and keeping up with its
// steady motion. It returns the gap in degrees.
func (b *Bot) look(along geom.Vec3, lag float64) float64 {
	h, mark := &b.Hand, geom.Toward(along)
	gap, drift := b.me.Aim.To(mark), h.Mark.To(mark)
	speed := func(gap, drift float64) float64 {
		drift /= b.dt
		if math.Abs(drift) > maxTurn/4 {
			drift = 0 // a new mark, not a moving one
		}
		return geom.Clamp(gap/max(lag, b.dt)+drift, -maxTurn, maxTurn)
	}
	h.Mark = mark
	h.Speed = rules.Turn{Yaw: speed(gap.Yaw, drift.Yaw), Pitch: speed(gap.Pitch, drift.Pitch)}
	return geom.Vec2{X: gap.Yaw, Y: gap.Pitch}.Len()
}
