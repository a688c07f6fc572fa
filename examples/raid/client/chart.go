package main

import (
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/geom"
)

// A chart is the small map. It keeps each region as the player was last sent it, so it fills in as they travel.
type chart struct {
	picture  *ebiten.Image
	site     rules.Site
	versions map[[3]int]uint64
}

func newChart() *chart {
	return &chart{picture: ebiten.NewImage(rules.Width, rules.Height), versions: map[[3]int]uint64{}}
}

func (c *chart) update(v *hindcast.View) {
	if site := rules.Sites.Get(v); site != c.site {
		c.site = site
		c.picture.Clear()
		clear(c.versions)
	}
	for region := range rules.Tiles.Regions(v) {
		if c.versions[region.From] == region.Version {
			continue
		}
		c.versions[region.From] = region.Version
		for y := region.From[1]; y < region.To[1]; y++ {
			for x := region.From[0]; x < region.To[0]; x++ {
				c.picture.Set(x, y, tileColours[rules.Tiles.Get(v, x, y)])
			}
		}
	}
}

func (c *chart) draw(p *pen, v *hindcast.View) {
	size := xy(2*rules.Width, 2*rules.Height)
	corner := xy(screenWidth-size.X-14, 14)
	p.box(corner.Sub(xy(4, 4)), size.Add(xy(8, 8)), panel)
	p.tile(c.picture, corner)
	spot := func(at geom.Vec2, side float64) geom.Vec2 { return corner.AddScaled(at, 2).Sub(xy(side/2, side/2)) }
	p.bar(spot(rules.Sites.Built(v).Exit, 10), xy(10, 10), 1, green)
	for _, chest := range rules.Chests.All(v.Borrowed()) {
		if len(chest.Items) > 0 {
			p.bar(spot(chest.Pos, 4), xy(4, 4), 1, gold)
		}
	}
	for _, j := range rules.Jeeps.All(v) {
		p.bar(spot(j.Pos, 7), xy(7, 7), 1, colour['o'])
	}
	for _, r := range rules.Raiders.All(v.Borrowed()) {
		p.bar(spot(r.Pos, 3), xy(3, 3), 1, coats[r.Colour])
	}
}
