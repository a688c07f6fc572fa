package rules

import (
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	doorSlide = 400 * time.Millisecond
	doorHold  = 3 * time.Second
)

// Door is the map's door. It is a function of the tick, so it stops a missile where its shooter saw.
type Door struct {
	// OpenedAt is when it began to open, and ShutAt when it will be shut again.
	OpenedAt, ShutAt int64
}

func (d Door) openness(tick, dt float64) float64 {
	ticks := min(tick-float64(d.OpenedAt), float64(d.ShutAt)-tick)
	return geom.Clamp(geom.Mul(ticks, dt)/doorSlide.Seconds(), 0, 1)
}

// Mechanisms returns the arguments of [level.Map.Movers] for a view: the lift's time, and how far
// the door is open.
func (a *Arena) Mechanisms(v *hindcast.View) (seconds, doorOpenness float64) {
	return a.mechanisms(v, v.Now(), v.Dt())
}

// Movers returns the boxes of the lift and the door in a view.
func (a *Arena) Movers(v *hindcast.View) [2]geom.Box { return a.movers(v, v.Now(), v.Dt()) }

func (a *Arena) mechanisms(s hindcast.Source, tick, dt float64) (seconds, doorOpenness float64) {
	for _, d := range a.Doors.All(s) {
		doorOpenness = d.openness(tick, dt)
	}
	return geom.Mul(tick, dt), doorOpenness
}

func (a *Arena) movers(s hindcast.Source, tick, dt float64) [2]geom.Box {
	return a.Level.Built(s).Movers(a.mechanisms(s, tick, dt))
}

// useMechanisms sets off the jump pad, the teleporter and the door. The lift needs no rule.
func (a *Arena) useMechanisms(t *hindcast.Tick, p *Player) {
	switch m, hull := a.Level.Built(t), p.Body().Hull(); {
	case hull.Overlaps(m.Pad.Trigger) && p.Vel.Z < m.Pad.Velocity.Z/2:
		p.setBody(p.Body().Launch(m.Pad.Velocity))
		a.cue(t, Launched, p.Who, p.Pos)
	case hull.Overlaps(m.Teleporter.Trigger):
		a.cue(t, Teleported, p.Who, p.Pos)
		p.Pos, p.Aim.Yaw = m.Teleporter.Exit, m.Teleporter.ExitYaw
		p.Vel = geom.Vec2{X: p.Vel.XY().Len()}.Rotate(p.Aim.Yaw).WithZ(0)
		t.Teleport(t.Self())
		a.cue(t, Teleported, p.Who, p.Pos)
	case hull.Overlaps(m.Door.Trigger):
		for id := range a.Doors.All(t) {
			a.Doors.Edit(t, id, func(d *Door) { a.holdOpen(t, d, p.Who) })
		}
	}
}

func (a *Arena) holdOpen(t *hindcast.Tick, d *Door, who hindcast.PlayerID) {
	left := max(d.ShutAt-t.Now(), 0)
	if left < t.Ticks(doorSlide) {
		d.OpenedAt = t.Now() - left // it turns back from where it is
		a.cue(t, DoorOpened, who, a.Level.Built(t).Door.Closed.Center())
	}
	if left < t.Ticks(doorHold/2) {
		d.ShutAt = t.Now() + t.Ticks(doorHold)
	}
}
