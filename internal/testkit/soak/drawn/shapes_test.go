package drawn

import (
	"math"
	"strings"

	"github.com/hindcast/hindcast/geom"
)

// A Head starts every entity of a crowd. All the rest of its state follows from it, and is noise, so that
// the books know each value that was ever true and about how many bytes it takes.
type Head struct {
	Pos     geom.Vec2 `net:"step=1/16,min=-128,max=128"`
	Serial  uint32
	Version uint16
}

// jumpEvery is how many changes come between teleports.
const jumpEvery = 64

func headOf(serial uint32, version uint16) Head {
	step := uint64(serial%jumpEvery) + uint64(version)
	leg := mix(uint64(serial), step/jumpEvery)
	along := float64(step % jumpEvery)
	return Head{Serial: serial, Version: version, Pos: geom.Vec2{
		X: float64(leg&1023)/16 - 32 + along*(float64(leg>>20&7)-3)/16,
		Y: float64(leg>>10&1023)/16 - 32 + along*(float64(leg>>23&7)-3)/16}}
}

func (h Head) jumped() bool { return (h.Serial%jumpEvery+uint32(h.Version))%jumpEvery == 0 }

func (h Head) noise(n int) uint64 { return mix(uint64(h.Serial)<<16|uint64(h.Version), uint64(n)) }

// A shape is the struct of a crowd's kind.
type shape[T any] interface {
	comparable
	head() Head
	// of is the whole value that follows from a head.
	of(h Head) T
	// sentAs reports whether this is the true value as it is sent with an access.
	sentAs(truth T, a access) bool
	needs() access
	// bytes is at least what one update takes.
	bytes() float64
}

// A Dot is the smallest.
type Dot struct{ Head Head }

func (d Dot) head() Head                      { return d.Head }
func (Dot) of(h Head) Dot                     { return Dot{h} }
func (d Dot) sentAs(truth Dot, _ access) bool { return d == truth }
func (Dot) bytes() float64                    { return 16 }

// A Plain has floats with no step. Those who do not predict it may be sent them to the nearest 1/1024.
type Plain struct {
	Head Head
	Heat [2]float64
	Mass float32
}

func (p Plain) head() Head   { return p.Head }
func (Plain) bytes() float64 { return 48 }

func (Plain) of(h Head) Plain {
	return Plain{h, [2]float64{unit(h.noise(0)), -300 * unit(h.noise(1))}, float32(unit(h.noise(2)))}
}

func (p Plain) sentAs(truth Plain, _ access) bool {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 0.5/1024 }
	return p.Head == truth.Head && near(p.Heat[0], truth.Heat[0]) && near(p.Heat[1], truth.Heat[1]) && near(float64(p.Mass), float64(truth.Mass))
}

// A Spy has a field for each audience.
type Spy struct {
	Head   Head
	Health float64   `net:"step=1/4,min=0,max=100"`
	Orders uint16    `net:"group"`
	Purse  uint32    `net:"owner"`
	Plot   [4]uint32 `net:"server"`
}

func (s Spy) head() Head   { return s.Head }
func (Spy) bytes() float64 { return 28 }

func (Spy) of(h Head) Spy {
	n := h.noise(0)
	return Spy{h, float64(n%401) / 4, uint16(n>>16) | 1, uint32(n>>32) | 1, [4]uint32{uint32(n) | 1}}
}

func (s Spy) sentAs(truth Spy, a access) bool {
	if a&ofServer == 0 {
		truth.Plot = [4]uint32{}
	}
	if a&ofGroup == 0 {
		truth.Orders = 0
	}
	if a&ofOwner == 0 {
		truth.Purse = 0
	}
	return s == truth
}

// needs is the access that it takes to have been sent the private fields that this has.
func (s Spy) needs() (a access) {
	if s.Orders != 0 {
		a |= ofGroup
	}
	if s.Purse != 0 {
		a |= ofOwner
	}
	if s.Plot != [4]uint32{} {
		a |= ofServer
	}
	return a
}

func (Dot) needs() access   { return 0 }
func (Plain) needs() access { return 0 }
func (Crate) needs() access { return 0 }
func (Hulk) needs() access  { return 0 }

// A Crate is of middle size, and has a string.
type Crate struct {
	Head  Head
	Label string `net:"max=40"`
	Goods [16]uint32
}

func (c Crate) head() Head                        { return c.Head }
func (c Crate) sentAs(truth Crate, _ access) bool { return c == truth }
func (Crate) bytes() float64                      { return 150 }

func (Crate) of(h Head) Crate {
	c := Crate{Head: h, Label: text(mix(uint64(h.Serial), uint64(h.Version/16)), int(h.Serial%41))}
	for i := range c.Goods {
		c.Goods[i] = uint32(h.noise(i))
	}
	return c
}

// A Hulk is nearly the largest that a kind may be.
type Hulk struct {
	Head  Head
	Cargo string `net:"max=680"`
}

func (k Hulk) head() Head                       { return k.Head }
func (k Hulk) sentAs(truth Hulk, _ access) bool { return k == truth }
func (Hulk) of(h Head) Hulk                     { return Hulk{h, text(h.noise(0), 680)} }
func (Hulk) bytes() float64                     { return 720 }

const maxText = 6000

var letters = func() string {
	var b strings.Builder
	for i := range 2 * maxText {
		b.WriteByte('!' + byte(mix(uint64(i), 0)%94))
	}
	return b.String()
}()

// text is a string of some length that follows from a key.
func text(key uint64, length int) string { return letters[key%maxText:][:length] }
