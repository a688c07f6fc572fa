package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A plan is what a bot makes of one view. Bots have no memory, and find no paths: they dig.
type plan struct {
	move, aim geom.Vec2
	fire      bool

	action action
	dig    Dig
	take   Move
	sit    Sit
}

// An action says which of a plan's actions is meant.
type action int

const (
	digging action = iota + 1
	taking
	sitting
)

// follow plans for a team-mate, who goes where the leader goes and carries the scrap.
func follow(v *hindcast.View, me Raider, leaderID hindcast.ID) (p plan) {
	leader, led := Raiders.Get(v, leaderID)
	switch {
	case me.Health == 0:
		return p
	case !led:
	case leader.Seat != OnFoot:
		p.travel(v, me)
	case me.Seat != OnFoot:
		p.takeSeat(OnFoot)
	default:
		if flank := leader.Pos.AddScaled(Along(float64(90*me.Colour)), 2.4); inSight(v, leader.Pos, flank) {
			p.walk(v, me, flank)
		} else if leader.Pos.Dist(me.Pos) > 1+float64(me.Colour) {
			p.walk(v, me, leader.Pos) // in single file
		}
		p.loot(v, me, Scrap)
	}
	p.fight(v, me)
	return p
}

// lead plans for a bot that stands in for a person.
func lead(v *hindcast.View, me Raider) (p plan) {
	const enough = 3
	if me.Health == 0 {
		return p
	}
	var goal *geom.Vec2
	for _, c := range Chests.All(v) {
		if len(c.Items) > 0 && (goal == nil || c.Pos.Dist(me.Pos) < goal.Dist(me.Pos)) {
			goal = &c.Pos
		}
	}
	if goal != nil && me.Seat == OnFoot && len(me.Bag) < enough {
		p.walk(v, me, *goal)
		p.loot(v, me, Gem)
	} else {
		p.travel(v, me)
	}
	p.fight(v, me)
	return p
}

// walk heads straight for a place, through any wall.
func (p *plan) walk(v *hindcast.View, me Raider, to geom.Vec2) {
	if to.Dist(me.Pos) < 1 {
		return
	}
	p.move = to.Sub(me.Pos).Unit()
	p.aim = p.move
	for c := range cellsIn(me.Pos.AddScaled(p.move, 0.2), geom.Vec2{X: bodyHalf, Y: bodyHalf}) {
		if c.Tile(v).Diggable() {
			p.action = digging
			p.dig = Dig{At: c}
		}
	}
}

// loot takes from a chest in reach, but no ware that is finer than the given one.
func (p *plan) loot(v *hindcast.View, me Raider, finest Ware) {
	id, chest := ChestInReach(v, me)
	for _, item := range chest.Items {
		if item.Ware <= finest && len(me.Bag) < BagSize {
			p.action = taking
			p.take = Move{Chest: id, Serial: item.Serial}
		}
	}
}

func (p *plan) takeSeat(s Seat) {
	p.action = sitting
	p.sit = Sit{Seat: s}
}

// travel boards the jeep and, at the wheel, follows the road to the exit. It waits for everyone to get in,
// and for the gunner to clear the way.
func (p *plan) travel(v *hindcast.View, me Raider) {
	_, jeep := TheJeep(v)
	route := Sites.Built(v)
	free := FreeSeat(v)
	switch {
	case me.Seat == OnFoot && free == OnFoot:
		p.walk(v, me, route.Exit)
	case me.Seat == OnFoot && me.Pos.Dist(jeep.Pos) > BoardReach-0.5:
		p.walk(v, me, jeep.Pos)
	case me.Seat == OnFoot, free == Driver:
		p.takeSeat(free)
	case me.Seat != Driver, jeep.Pos.Dist(route.Exit) < 3:
	case free != OnFoot && anyoneWalking(v), guardAhead(v, jeep):
	default:
		p.move = route.At(min(jeep.Pos.X+5, route.Exit.X)).Sub(jeep.Pos).Unit()
	}
}

func anyoneWalking(v *hindcast.View) bool {
	for _, r := range Seated.All(v, OnFoot) {
		if r.Health > 0 {
			return true
		}
	}
	return false
}

func guardAhead(v *hindcast.View, j Jeep) bool {
	if gunner, _ := Seated.Get(v, Gunner); gunner == 0 {
		return false
	}
	ahead := j.Pos.AddScaled(Along(float64(j.Heading)), 6)
	for _, g := range Guards.Near(v, ahead.WithZ(0), 5) {
		if inSight(v, j.Pos, g.Pos) {
			return true
		}
	}
	return false
}

// fight shoots at the nearest guard in sight.
func (p *plan) fight(v *hindcast.View, me Raider) {
	for _, g := range Guards.Near(v, me.Pos.WithZ(0), GuardRange) {
		toward := g.Pos.Sub(me.Pos)
		if (!p.fire || toward.Len() < p.aim.Len()) && inSight(v, me.Pos, g.Pos) {
			p.aim = toward
			p.fire = true
		}
	}
}
