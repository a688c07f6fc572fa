package bot

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
)

// walk moves one frame toward a node, and reports whether it is there.
func (b *Bot) walk(v *hindcast.View, goal int) (arrived bool) {
	l := &b.Legs
	if !l.Routed || l.Route.Goal != goal {
		l.Route = b.graph.Route(goal).Progress
		l.Routed = true
	}
	route := b.graph.Resume(l.Route)
	dir, arrived := route.Steer(b.me.Body(), b.arena.Movers(v)[0], b.dt)
	l.Route = route.Progress
	b.Keys.Move = body.MoveToward(dir, b.me.Aim.Yaw)
	if dir.Len() > 0.5 {
		l.Heading = dir
	}
	// No frame shows the bot inside the teleporter, so it knows that place by its exit.
	arrived = arrived || goal == b.graph.Teleporter && b.me.Pos.Dist(b.level.Teleporter.Exit) < 1
	l.Routed = !arrived
	return arrived
}

// roam walks from one random node to another.
func (b *Bot) roam(v *hindcast.View) {
	if b.Legs.Routed {
		b.walk(v, b.Legs.Route.Goal)
	} else {
		b.walk(v, b.rand.IntN(len(b.graph.Nodes)))
	}
}

// strafe dodges from side to side, closing in on an enemy who is far and backing from one who is near.
func (b *Bot) strafe(dist float64) {
	l := &b.Legs
	if b.due(&l.TurnAt, 0.4, 1.2) {
		l.Side = math.Copysign(1, -l.Side)
	}
	b.Keys.Move.X, b.Keys.Move.Y = l.Side, 0
	if dist > 14 {
		b.Keys.Move.Y = 1
	} else if dist < 5 {
		b.Keys.Move.Y = -1
	}
	b.Keys.Jump = b.due(&l.JumpAt, 1.5, 4)
	if b.style != Rifle {
		b.Keys.Dash = b.due(&l.DashAt, 4, 10)
		b.due(&l.CrouchAt, 5, 12)
		b.Keys.Crouch = l.CrouchAt-b.now < 0.6
	}
}

// nearestPickup returns the node of the nearest pickup of a kind that is there, or -1.
func (b *Bot) nearestPickup(v *hindcast.View, kind level.PickupKind) int {
	node := -1
	nearest := math.Inf(1)
	taken := b.arena.PickupsTaken(v)
	for i, p := range b.level.Pickups {
		// Another floor is much further than it looks.
		dist := p.Pos.Dist(b.me.Pos) + geom.Mul(5, math.Abs(p.Pos.Z-b.me.Pos.Z))
		if p.Kind == kind && taken>>i&1 == 0 && dist < nearest {
			node, nearest = b.graph.Pickups[i], dist
		}
	}
	return node
}
