package zoo

import (
	"math"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// A Specimen has a field of every type.
type Specimen struct {
	Flag     bool
	I8       int8
	I16      int16
	I32      int32
	I64      int64
	Count    int
	U8       uint8
	U16      uint16
	U32      uint32
	U64      uint64
	Size     uint
	F32      float32
	F64      float64
	Stepped  float64 `net:"step=1/4,min=-8,max=8"`
	Label    string  `net:"max=32"`
	Mood     Mood
	Wait     time.Duration
	Target   hindcast.ID
	Who      hindcast.PlayerID
	Flat     geom.Vec2
	Solid    geom.Vec3
	Heading  geom.Angle
	Gaze     geom.Angles
	Turn     geom.Quat
	Matrix   [2][3]int16
	Names    [2]string `net:"max=8"`
	Never    [0]int
	Nothing  struct{}
	Inner    struct{ Depth uint8 }
	Bytes    []byte     `net:"max=8"`
	Floats   []float32  `net:"max=4"`
	Flags    []bool     `net:"max=4"`
	Triples  [][3]uint8 `net:"max=2"`
	Shelves  []Shelf    `net:"max=3"`
	Pair     Pair[int8, hindcast.ID]
	Keywords Keywords
	Client
}

// A Mood is a named number.
type Mood uint8

// A Shelf is a list's element that holds a list.
type Shelf struct {
	Row   uint8
	Items []Item `net:"max=3"`
}

// An Item has a text.
type Item struct {
	Name   string `net:"max=8"`
	Amount int    `net:"min=0,max=99"`
}

// A Pair has type arguments.
type Pair[A, B any] struct {
	First  A
	Second B
}

// Keywords has names that mean something in one language or another, or that differ only in case.
type Keywords struct {
	Class, Int, Default, Function, New, Struct, This, Namespace, Errno, Linux, Constructor uint8
	Equals, ToString, GetType, Finalize, Keywords, URL, Url, Größe                         uint8 //nolint:revive // Url is there to collide
}

// Client has the name of a type of the bindings.
type Client struct{ Text Text }

// Text has too.
type Text struct{ Bool bool }

// Sample returns the specimen that each front end's test knows by heart.
func Sample() Specimen {
	s := Specimen{
		Flag: true, I8: math.MinInt8, I16: math.MinInt16, I32: math.MinInt32, I64: math.MinInt64 + 1, Count: -5_000_000_000,
		U8: math.MaxUint8, U16: math.MaxUint16, U32: math.MaxUint32, U64: math.MaxUint64 - 1, Size: 5_000_000_000,
		F32: 1.5, F64: -2.25, Stepped: 7.75, Label: "Zoë 🦓", Mood: 3, Wait: 3 * time.Second, Target: 1<<63 + 1, Who: 7,
		Flat: geom.Vec2{X: 1, Y: 2}, Solid: geom.Vec3{X: 3, Y: 4, Z: 5}, Heading: 90, Gaze: geom.Angles{Yaw: 180, Pitch: -45}, Turn: geom.Quat{W: 1},
		Matrix: [2][3]int16{{1, 2, 3}, {4, 5, -6}}, Names: [2]string{"", "8 bytes!"},
		Bytes: []byte{0, 255, 7}, Floats: []float32{0.5, -8}, Flags: []bool{false, true}, Triples: [][3]uint8{{1, 2, 3}, {4, 5, 6}},
		Shelves:  []Shelf{{Row: 1}, {Row: 2, Items: []Item{{"hay", 9}, {"fish", 99}}}},
		Pair:     Pair[int8, hindcast.ID]{-1, 1<<53 + 1},
		Keywords: Keywords{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19},
		Client:   Client{Text{true}},
	}
	s.Inner.Depth = 4
	return s
}
