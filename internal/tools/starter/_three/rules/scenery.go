package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// Scenery is what the front end draws by, so that it repeats none of the rules' numbers.
type Scenery struct {
	Width, Height float64
	Walls         []geom.Box `net:"max=256"`
	Radius        float64
	MaxHealth     int
}

var _ = hindcast.NewSingleton(Game, Scenery{Width: Width, Height: Height, Walls: Walls, Radius: Radius, MaxHealth: MaxHealth})
