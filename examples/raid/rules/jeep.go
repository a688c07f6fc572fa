package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// BoardReach is how near the jeep a raider must be to get in. GunArc is how far, in degrees, its gun
// turns to either side of straight ahead.
const (
	BoardReach = 3.0
	GunArc     = 120.0
)

const (
	jeepHalf     = 1.0
	topSpeed     = 11.0 // metres a second
	acceleration = 12.0
	turnRate     = 170.0 // degrees a second
)

// The Jeep belongs to whoever drives it, so their client predicts it. Everyone aboard is attached to it.
type Jeep struct {
	Pos     geom.Vec2
	Heading geom.Angle `net:"facing"`
	Speed   float64
}

// A Seat is a raider's place in the jeep.
type Seat uint8

// The seats.
const (
	OnFoot Seat = iota
	Driver
	Gunner
	Beside
	Behind
)

// Offset is where the seat is, in the jeep's frame.
func (s Seat) Offset() geom.Vec2 {
	return [...]geom.Vec2{Driver: {X: 0.35, Y: -0.4}, Beside: {X: 0.35, Y: 0.4}, Gunner: {X: -0.4, Y: -0.2}, Behind: {X: -0.85, Y: 0.4}}[s]
}

// A Sit takes a seat, or with OnFoot gets out.
type Sit struct {
	Seat Seat `net:"max=4"`
}

// TheJeep returns the squad's one jeep.
func TheJeep(s hindcast.Source) (hindcast.ID, Jeep) {
	for id, j := range Jeeps.All(s) {
		return id, j
	}
	return 0, Jeep{}
}

// FreeSeat returns the first seat that nobody has, or OnFoot.
func FreeSeat(s hindcast.Source) Seat {
	for seat := Driver; seat <= Behind; seat++ {
		if id, _ := Seated.Get(s, seat); id == 0 {
			return seat
		}
	}
	return OnFoot
}

// drive turns the jeep toward the direction that its owner holds.
func drive(t *hindcast.Tick, j *Jeep) {
	wanted := 0.0
	if toward := Input.Of(t).Move; toward != (geom.Vec2{}) {
		turn := j.Heading.To(geom.Angle(Heading(toward)))
		most := geom.Mul(turnRate, t.Dt())
		j.Heading = (j.Heading + geom.Angle(geom.Clamp(turn, -most, most))).Wrap()
		wanted = geom.Mul(topSpeed, max(0.2, geom.Cos(turn)))
	}
	most := geom.Mul(acceleration, t.Dt())
	j.Speed += geom.Clamp(wanted-j.Speed, -2*most, most)
	if j.Speed == 0 {
		return
	}

	by := Along(float64(j.Heading)).Scale(j.Speed).Scale(t.Dt())
	for c := range cellsIn(j.Pos.Add(by), geom.Vec2{X: jeepHalf, Y: jeepHalf}) {
		if c.Tile(t) == Cracked {
			chip(t, c)
		}
	}
	to := slide(t, j.Pos, by, jeepHalf)
	if to.Dist(j.Pos) < by.Len()/2 {
		j.Speed = min(j.Speed, 2)
	}
	j.Pos = to
}

// followDriver gives the jeep to whoever is in the driver's seat, or to nobody.
func followDriver(t *hindcast.Tick, _ *Jeep) {
	driver, _ := Seated.Get(t, Driver)
	if who := Raiders.Owner(t, driver); who != Jeeps.Owner(t, t.Self()) {
		t.Give(t.Self(), who)
	}
}

func sit(t *hindcast.Tick, r *Raider, s Sit) {
	if s.Seat == OnFoot {
		getOut(t, t.Self(), r)
		return
	}
	if taken, _ := Seated.Get(t, s.Seat); taken != 0 {
		return
	}
	// A jeep that is moving is in reach if it was on the player's screen.
	seen := t.Seen(t.Moment())
	me, _ := Raiders.Get(seen, t.Self())
	id, jeep := TheJeep(seen)
	if me.Pos.Dist(jeep.Pos) <= BoardReach && t.Attach(t.Self(), id) {
		r.Seat = s.Seat
	}
}

func getOut(t *hindcast.Tick, id hindcast.ID, r *Raider) {
	r.Seat = OnFoot
	t.Detach(id)
}

// ride climbs toward the seat, and keeps the gun within its arc. Position and aim are in the jeep's
// frame here, so a passenger predicts them exactly, however the driver swerves.
func ride(t *hindcast.Tick, r *Raider) {
	left := r.Seat.Offset().Sub(r.Pos)
	if stride := geom.Mul(walkSpeed, t.Dt()); left.Len() > stride {
		r.Pos = r.Pos.AddScaled(left.Unit(), stride)
	} else {
		r.Pos = r.Seat.Offset()
	}
	if r.Seat == Gunner {
		swing := geom.Angle(0).To(geom.Angle(r.Aim.Yaw))
		r.Aim.Yaw = float64(geom.Angle(geom.Clamp(swing, -GunArc, GunArc)).Wrap())
	}
}
