package rules

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

const (
	breakTime  = 4 * time.Second
	elbowRoom  = 1.1 // metres between boars
	tuskReach  = 0.9
	prowlSpeed = 1.5 // metres a second
)

// runRounds sends a horde after each break, and starts a break when either side is beaten.
func runRounds(t *hindcast.Tick) {
	round := Rounds.Get(t)
	survivor, _ := nearestHunter(t, centre)
	switch {
	case Hunters.Len(t) == 0:
	case round.StartsAt != 0:
		if t.Now() >= round.StartsAt {
			Rounds.Edit(t, func(r *Round) { r.StartsAt = 0 })
			sendHorde(t, round.Number)
		}
	case survivor == 0:
		startBreak(t, Round{Number: 1, Overrun: true})
	case Boars.Len(t) == 0:
		startBreak(t, Round{Number: round.Number + 1})
	}
}

func startBreak(t *hindcast.Tick, next Round) {
	next.StartsAt = t.Now() + t.Ticks(breakTime)
	Rounds.Edit(t, func(r *Round) { *r = next })
	Boars.Each(t, func(id hindcast.ID, _ *Boar) { t.Remove(id) })
	Hunters.Each(t, func(_ hindcast.ID, h *Hunter) { h.Health = MaxHealth })
}

// sendHorde rings the plains with boars, which charge sooner in each round.
func sendHorde(t *hindcast.Tick, round int) {
	patience := t.Ticks(3 * time.Minute / time.Duration(round+2))
	for range HordeSize {
		out := geom.Vec2{X: 1 + 0.3*t.Secret().Float64()}.Rotate(360 * t.Secret().Float64())
		Boars.Spawn(t, Boar{
			Pos:       centre.Add(geom.Vec2{X: out.X * Width / 2, Y: out.Y * Height / 2}),
			ChargesAt: t.Now() + t.Secret().Int64N(patience+1),
		})
	}
}

// driveHorde moves every boar: round the plains until it charges, and then at the nearest hunter.
func driveHorde(t *hindcast.Tick) {
	herd := make([]geom.Vec2, 0, HordeSize)
	for _, b := range Boars.All(t) {
		herd = append(herd, b.Pos)
	}
	slices.SortFunc(herd, func(a, b geom.Vec2) int { return cmp.Compare(a.X, b.X) })
	chargeSpeed := min(3.5+0.5*float64(Rounds.Get(t).Number), walkSpeed)

	Boars.Each(t, func(_ hindcast.ID, b *Boar) {
		prey, at := nearestHunter(t, b.Pos)
		b.Charging = prey != 0 && t.Now() >= b.ChargesAt
		want := prowl(b.Pos)
		if b.Charging {
			heading := at.Sub(b.Pos).Unit()
			want = heading.Scale(chargeSpeed)
			if at.Dist(b.Pos) < tuskReach {
				// The hunter sees this boar a round trip late, which is just when an announced effect lands.
				gores.Announce(t, prey, gore{Heading: heading})
				b.Vel = heading.Scale(-chargeSpeed)
				b.ChargesAt = t.Now() + t.Ticks(time.Second)
			}
		}
		b.Vel = b.Vel.Lerp(want.AddScaled(jostle(herd, b.Pos), 6), 4*t.Dt())
		b.Pos = b.Pos.AddScaled(b.Vel, t.Dt())
		if math.Abs(b.Vel.X) > 0.3 {
			b.Leftward = b.Vel.X < 0
		}
	})
}

// prowl is the velocity that takes a boar round the edge of the plains.
func prowl(p geom.Vec2) geom.Vec2 {
	out := geom.Vec2{X: (p.X - centre.X) / (Width / 2), Y: (p.Y - centre.Y) / (Height / 2)}
	along := geom.Vec2{X: -out.Y * Width, Y: out.X * Height}.Unit()
	return along.AddScaled(out.Unit(), 3*(0.85-out.Len())).Scale(prowlSpeed)
}

// jostle is the push on a boar from its neighbours in a herd that is sorted by X.
func jostle(herd []geom.Vec2, p geom.Vec2) (push geom.Vec2) {
	i, _ := slices.BinarySearchFunc(herd, p.X-elbowRoom, func(q geom.Vec2, x float64) int { return cmp.Compare(q.X, x) })
	for ; i < len(herd) && herd[i].X < p.X+elbowRoom; i++ {
		if away := p.Sub(herd[i]); away.Len() < elbowRoom {
			push = push.AddScaled(away.Unit(), elbowRoom-away.Len())
		}
	}
	return push
}

// nearestHunter returns the nearest hunter who is standing, or a zero ID.
func nearestHunter(t *hindcast.Tick, to geom.Vec2) (nearest hindcast.ID, at geom.Vec2) {
	for id, h := range Hunters.All(t) {
		if h.Health > 0 && (nearest == 0 || h.Pos.Dist(to) < at.Dist(to)) {
			nearest, at = id, h.Pos
		}
	}
	return nearest, at
}
