package format1_test

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Between them these types have every sort of field and every tag.

type Controls struct {
	Move       geom.Vec2 `net:"min=-1,max=1,step=1/8"`
	Lean       float64
	Weapon     int `net:"min=0,max=5,keep"`
	Beam       bool
	Look       hindcast.Look
	Fire, Toss hindcast.Button
}

type Pawn struct {
	Vel    geom.Vec3   `net:"step=1/64,min=-50,max=50"`
	Pos    geom.Vec3   `net:"position"`
	Aim    geom.Angles `net:"aim"`
	Health int         `net:"min=0,max=100,blend"`
	Ammo   uint8       `net:"owner"`
	Plan   int16       `net:"group"`
	Luck   uint32      `net:"server"`
	Lean   float32     `net:"snap"`
	Name   string      `net:"max=12"`
	Last   hindcast.ID
}

type Drone struct {
	Pos     geom.Vec3
	Heading geom.Angle
	Spin    geom.Quat
	Rotors  [2]Rotor `net:"step=1/4"`
	Awake   bool
	Chasing hindcast.PlayerID
}

type Rotor struct {
	Speed float64
	Wear  float32
}

type Rocket struct {
	Pos, Vel geom.Vec3 `net:"step=1/32"`
	Age      int
	Stuck    bool
}

// A Prop is the state of the kinds that differ only in their options.
type Prop struct {
	Pos  geom.Vec2
	Life int
}

type (
	Ball   Prop
	Clock  Prop
	Letter Prop
	Banner Prop
	Ghost  Prop
	Coin   Prop
)

// A Tally is where the rules put whatever they are told, so that a re-run that is told something
// else ends in another state.
type Tally struct {
	Sum   uint32
	Notes int64
}

type Map struct {
	Name string  `net:"max=8"`
	Size float64 `net:"min=1,max=100"`
}

type Shove struct{ From geom.Vec3 }

type Bang struct {
	At geom.Vec3
	To string `net:"max=10"`
}

type Cheer struct{ Volume float64 }

type Verdict struct{ Hit hindcast.ID }

type Order struct {
	Verb string `net:"max=10"`
	Who  hindcast.PlayerID
}

type Chat struct {
	To   string `net:"max=10"`
	Text string `net:"max=2000"`
}
