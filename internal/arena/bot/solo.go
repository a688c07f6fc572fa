package bot

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/level"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

// A sight is a stop on the Solo style's tour of the map.
type sight int

const (
	theDoor sight = iota
	theTeleporter
	theMonster
	thePad
	theLift
	sights
)

// A stunt is one thing that the Solo style does on its way.
type stunt int

const (
	rocketJump stunt = iota
	rifleBurst
	shotgunBlast
	grenadeThrow // the stunts after it outlast its fuse, so that no bullet sets it off
	crouchWalk
	jumpAndDash
	stuntCount
)

var stuntWeapons = [stuntCount]rules.Weapon{rules.RocketLauncher, rules.Rifle, rules.Shotgun, rules.GrenadeLauncher,
	rules.GrenadeLauncher, rules.RocketLauncher}

// stunts is how far the Solo style has come.
type stunts struct {
	sight sight
	// waiting says that the first node of a sight has been reached, at waitedAt.
	waiting  bool
	waitedAt float64

	stunt           stunt
	beganAt, doneAt float64
}

const (
	stuntSeconds = 1.0
	lowHealth    = 45 // above what one blast and two shoves take
)

// tour plays one frame of the Solo style.
func (b *Bot) tour(v *hindcast.View) {
	f := &b.Fight
	if b.due(&f.ThinkAt, 0.2, 0.2) {
		b.pickTarget(v)
		switch {
		case b.me.Health < lowHealth+10:
			f.Errand = b.nearestPickup(v, level.Health)
		case min(b.me.Ammo[rules.RocketLauncher], b.me.Ammo[rules.GrenadeLauncher]) < 2:
			f.Errand = b.nearestPickup(v, level.Ammo)
		default:
			f.Errand = -1
		}
	}
	if f.Errand >= 0 {
		b.walk(v, f.Errand)
	} else {
		b.visit(v)
	}
	if b.track(v) {
		b.aim()
	} else {
		b.look(b.Legs.Heading.WithZ(0.1), 0.1)
	}
	b.perform(v)
}

// visit walks to the next sight.
func (b *Bot) visit(v *hindcast.View) {
	s, g := &b.stunts, b.graph
	done := false
	switch s.sight {
	case theDoor:
		done = b.walk(v, g.Door)
	case theTeleporter:
		done = b.walk(v, g.Teleporter)
	case thePad:
		done = b.walk(v, g.Pad)
	case theLift:
		if s.waiting {
			done = b.walk(v, g.Landing)
		} else {
			s.waiting = b.walk(v, g.Lift)
		}
	case theMonster:
		if !s.waiting {
			s.waiting = b.walk(v, b.lair())
			s.waitedAt = b.now
		}
		done = s.waiting && b.now > s.waitedAt+3
		for range b.arena.Cues[rules.Shoved].All(v) {
			done = true
		}
	}
	if done {
		s.sight, s.waiting = (s.sight+1)%sights, false
	}
}

// lair is the node nearest to the monster's home.
func (b *Bot) lair() (node int) {
	home, nodes := b.level.Monster.Pos, b.graph.Nodes
	for i := range nodes {
		if nodes[i].Pos.Dist(home) < nodes[node].Pos.Dist(home) {
			node = i
		}
	}
	return node
}

// perform does the current stunt once its weapon is up, and then moves on to the next.
func (b *Bot) perform(v *hindcast.View) {
	s, k := &b.stunts, &b.Keys
	k.Weapon = stuntWeapons[s.stunt]
	// A stunt that throws the bot about would make it miss the lift.
	calm := s.sight == theLift && s.waiting && b.Fight.Errand < 0
	ready := s.doneAt == 0 && b.me.Weapon == k.Weapon && v.Now() >= float64(b.me.ReadyAt)
	switch s.stunt {
	case rocketJump:
		if s.doneAt == 0 && !calm {
			steep := b.look(b.me.Aim.Forward().XY().Unit().WithZ(-12), 0.04) < 5
			k.Click = ready && steep && b.me.OnGround && b.me.Health > lowHealth
			k.Jump = k.Click
		}
	case rifleBurst:
		k.Click = ready
		k.Hold = s.doneAt != 0 && b.now < s.doneAt+0.35
	case shotgunBlast:
		k.Click = ready
	case grenadeThrow:
		k.Click = ready && !calm && b.me.Health > lowHealth
	case crouchWalk:
		k.Crouch = b.now < s.beganAt+0.5
	case jumpAndDash:
		k.Jump = s.doneAt == 0 && !calm
		k.Dash = k.Jump
	}
	if k.Click || k.Dash {
		s.doneAt = b.now
	}
	if spent := b.now - s.beganAt; spent > 2*stuntSeconds || spent > stuntSeconds && (s.doneAt != 0 || s.stunt == crouchWalk) {
		s.stunt = (s.stunt + 1) % stuntCount
		s.beganAt = b.now
		s.doneAt = 0
	}
}
