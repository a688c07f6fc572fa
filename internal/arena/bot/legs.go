package bot

import (
	"math"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/arena/body"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/nav"
)

// legs hold where the bot is going.
type legs struct {
	route   nav.Route
	goal    int
	routed  bool
	heading geom.Vec2

	side                             float64 // of the strafe
	turnAt, jumpAt, dashAt, crouchAt float64
}

// walk moves one frame toward a node, and reports whether it is there.
func (b *Bot) walk(v *hindcast.View, goal int) (arrived bool) {
	l := &b.legs
	if !l.routed || l.goal != goal {
		l.route = b.graph.Route(goal)
		l.goal = goal
		l.routed = true
	}
	dir, arrived := l.route.Steer(b.me.Body(), b.arena.Movers(v)[0], b.dt)
	b.keys.move = body.MoveToward(dir, b.me.Aim.Yaw)
	if dir.Len() > 0.5 {
		l.heading = dir
	}
	// No frame shows the bot inside the teleporter, so it knows that place by its exit.
	arrived = arrived || goal == b.graph.Teleporter && b.me.Pos.Dist(b.level.Teleporter.Exit) < 1
	l.routed = !arrived
	return arrived
}

// roam walks from one random node to another.
func (b *Bot) roam(v *hindcast.View) {
	if b.legs.routed {
		b.walk(v, b.legs.goal)
	} else {
		b.walk(v, b.rand.IntN(len(b.graph.Nodes)))
	}
}

// strafe dodges from side to side, closing in on an enemy who is far and backing from one who is near.
func (b *Bot) strafe(dist float64) {
	l := &b.legs
	if b.due(&l.turnAt, 0.4, 1.2) {
		l.side = math.Copysign(1, -l.side)
	}
	b.keys.move.X, b.keys.move.Y = l.side, 0
	if dist > 14 {
		b.keys.move.Y = 1
	} else if dist < 5 {
		b.keys.move.Y = -1
	}
	b.keys.jump = b.due(&l.jumpAt, 1.5, 4)
	if b.style != Rifle {
		b.keys.dash = b.due(&l.dashAt, 4, 10)
		b.due(&l.crouchAt, 5, 12)
		b.keys.crouch = l.crouchAt-b.now < 0.6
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
