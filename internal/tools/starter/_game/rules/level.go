package rules

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
)

// The level runs from the origin to Width and Height.
const (
	Width  = 32.0
	Height = 18.0
)

// Walls stop ships and beams.
var Walls = []geom.Box{
	wall(15, 7.5, 2, 3),
	wall(6, 4, 4, 1), wall(22, 13, 4, 1),
	wall(24, 3.5, 1, 4), wall(7, 10.5, 1, 4),
	wall(14, 2.5, 5, 0.75), wall(13, 14.75, 5, 0.75),
}

var spawnPoints = []geom.Vec2{
	{X: 3, Y: 3}, {X: 29, Y: 7}, {X: 3, Y: 15}, {X: 29, Y: 15}, {X: 11, Y: 8}, {X: 21, Y: 10}, {X: 21, Y: 2}, {X: 11, Y: 16},
}

func wall(x, y, width, height float64) geom.Box {
	return geom.Box{Min: geom.Vec3{X: x, Y: y, Z: -1}, Max: geom.Vec3{X: x + width, Y: y + height, Z: 1}}
}

func spawnPoint(t *hindcast.Tick) geom.Vec2 { return spawnPoints[t.Rand().IntN(len(spawnPoints))] }

// keepClear moves a ship out of the walls, and back inside the level.
func keepClear(pos geom.Vec2) geom.Vec2 {
	for _, w := range Walls {
		nearest := w.Nearest(pos.WithZ(0)).XY()
		if pos.Dist(nearest) < Radius {
			pos = nearest.AddScaled(pos.Sub(nearest).Unit(), Radius)
		}
	}
	return geom.Vec2{X: geom.Clamp(pos.X, Radius, Width-Radius), Y: geom.Clamp(pos.Y, Radius, Height-Radius)}
}

// distanceToWall is how far a ray goes. With no wall in its way, that is out of the level.
func distanceToWall(ray geom.Ray) float64 {
	nearest := Width + Height
	for _, w := range Walls {
		if dist, hit := w.Hit(ray); hit {
			nearest = min(nearest, dist)
		}
	}
	return nearest
}
