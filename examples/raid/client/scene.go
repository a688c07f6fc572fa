package main

import (
	"image/color"
	"math"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/geom"
)

const (
	screenWidth, screenHeight = 1152, 648
	pixelsPerMetre            = 2 * tileDots
)

// A scene draws the world of a series of views: the client's frames, or a killcam's.
type scene struct {
	*pen
	view *hindcast.View
	now  time.Time
	// corner is the top left of the screen, in whole pixels from the map's.
	corner geom.Vec2
	site   rules.Site
	marks  []mark
}

// A mark is what an event leaves on the screen for a while.
type mark struct {
	since time.Time
	lasts time.Duration
	draw  func(age float64) // from 0 to 1
}

// show takes the next view, with the camera over a place.
func (s *scene) show(v *hindcast.View, now time.Time, over geom.Vec2) {
	s.view = v
	s.now = now
	s.corner = xy(
		math.Round(geom.Clamp(over.X*pixelsPerMetre-screenWidth/2, 0, rules.Width*pixelsPerMetre-screenWidth)),
		math.Round(geom.Clamp(over.Y*pixelsPerMetre-screenHeight/2, 0, rules.Height*pixelsPerMetre-screenHeight)))
	site := rules.Sites.Get(v)
	s.marks = slices.DeleteFunc(s.marks, func(m mark) bool { return site != s.site || now.Sub(m.since) >= m.lasts })
	s.site = site
	s.takeEvents()
}

func (s *scene) toScreen(p geom.Vec2) geom.Vec2 { return p.Scale(pixelsPerMetre).Sub(s.corner) }

func (s *scene) toWorld(p geom.Vec2) geom.Vec2 { return p.Add(s.corner).Scale(1.0 / pixelsPerMetre) }

func (s *scene) takeEvents() {
	for e := range rules.Shots.All(s.view) {
		s.mark(160*time.Millisecond, func(age float64) { s.drawTracer(e.Value, age) })
	}
	for e := range rules.Hits.All(s.view) {
		s.burst(e.Value.At, white)
	}
	for e := range rules.Chips.All(s.view) {
		s.burst(e.Value.At.Middle(), tileColours[rules.Bedrock])
	}
	for e := range rules.Kills.All(s.view) {
		s.burst(e.Value.At, red)
		s.mark(5*time.Second, func(age float64) {
			s.stamp(s.guard, s.toScreen(e.Value.At), 100*e.Value.At.X, 2.4, faded(dust, 0.5*(1-age)))
		})
	}
}

func (s *scene) mark(lasts time.Duration, draw func(age float64)) {
	s.marks = append(s.marks, mark{since: s.now, lasts: lasts, draw: draw})
}

func (s *scene) burst(at geom.Vec2, c color.NRGBA) {
	s.mark(350*time.Millisecond, func(age float64) {
		for i := range 10 {
			out := rules.Along(137*float64(i) + 90*at.X).Scale(math.Sqrt(age) * float64(12+2*i))
			s.box(s.toScreen(at).Add(out), xy(4, 4), faded(c, 1-age))
		}
	})
}

func (s *scene) drawTracer(shot rules.Shot, age float64) {
	glow := gold
	if shot.Hostile {
		glow = red
	}
	tail, tip := s.toScreen(shot.From.Lerp(shot.To, 0.1+0.7*age)), s.toScreen(shot.To)
	s.line(tail, tip, 5, faded(glow, 0.7*(1-age)))
	s.line(tail, tip, 2, faded(white, 1-age))
}

func (s *scene) draw() {
	s.drawTiles()
	s.drawPad()
	for _, c := range rules.Chests.All(s.view.Borrowed()) {
		s.drawChest(c)
	}
	for _, j := range rules.Jeeps.All(s.view) {
		s.figure(s.jeep, s.toScreen(j.Pos), float64(j.Heading))
		if gunner, _ := rules.Seated.Get(s.view, rules.Gunner); gunner == 0 {
			s.figure(s.gun, s.toScreen(j.Pos.Add(rules.Gunner.Offset().Rotate(float64(j.Heading)))), float64(j.Heading))
		}
	}
	for _, m := range s.marks {
		m.draw(float64(s.now.Sub(m.since)) / float64(m.lasts))
	}
	for _, g := range rules.Guards.All(s.view) {
		s.drawGuard(g)
	}
	for _, r := range rules.Raiders.All(s.view.Borrowed()) {
		s.drawRaider(r)
	}
	if gunner, r := rules.Seated.Get(s.view, rules.Gunner); gunner != 0 {
		s.figure(s.gun, s.toScreen(r.Pos), r.Aim.Yaw)
	}
}

func (s *scene) drawTiles() {
	first, last := rules.CellAt(s.toWorld(xy(0, 0))), rules.CellAt(s.toWorld(xy(screenWidth, screenHeight)))
	wall := func(x, y int) bool { return rules.Tiles.Get(s.view, x, y).Wall() }
	for y := first.Y; y <= last.Y; y++ {
		for x := first.X; x <= last.X; x++ {
			tile := rules.Tiles.Get(s.view, x, y)
			variant := (x*x*31 + y*y*17 + x*y*7) % 61 % tileVariants
			at := s.toScreen(xy(float64(x), float64(y)))
			s.tile(s.tiles[tile][variant], at)
			if !tile.Wall() {
				if wall(x, y-1) {
					s.box(at, xy(pixelsPerMetre, 12), faded(ink, 0.22))
				}
				continue
			}
			rim := shade(tileColours[tile], 1.22)
			if !wall(x, y-1) {
				s.box(at, xy(pixelsPerMetre, 3), rim)
			}
			if !wall(x-1, y) {
				s.box(at, xy(3, pixelsPerMetre), rim)
			}
			if !wall(x+1, y) {
				s.box(at.Add(xy(pixelsPerMetre-3, 0)), xy(3, pixelsPerMetre), shade(tileColours[tile], 0.7))
			}
			if !wall(x, y+1) {
				s.tile(s.faces[tile][variant], at.Add(xy(0, pixelsPerMetre-14)))
			}
		}
	}
}

func (s *scene) drawPad() {
	const radius = rules.ExitRadius * pixelsPerMetre
	at, paint := s.toScreen(rules.Sites.Built(s.view).Exit), rgb(0x2f9e58)
	spin := s.view.Now() / 6
	s.arc(at, radius, spin, spin+360, paint)
	s.arc(at, radius-10, -spin, 360-spin, paint)
	s.box(at.Add(xy(-44, -54)), xy(18, 108), paint)
	s.box(at.Add(xy(26, -54)), xy(18, 108), paint)
	s.box(at.Add(xy(-26, -9)), xy(52, 18), paint)
}

func (s *scene) drawChest(c rules.Chest) {
	picture, at := s.chest, s.toScreen(c.Pos)
	if c.Dropped {
		picture = s.sack
	}
	if len(c.Items) == 0 {
		s.stamp(picture, at, 0, 2.4, faded(dust, 0.6))
		return
	}
	s.figure(picture, at, 0)
	s.stamp(s.wares[c.Items[0].Ware], at.Add(xy(0, 3*math.Sin(s.view.Now()/12)-26)), 0, 2, color.White)
}

func (s *scene) drawGuard(g rules.Guard) {
	at := s.toScreen(g.Pos)
	if g.Aiming {
		aim := rules.Along(float64(g.Aim))
		reach := rules.Clearance(s.view, g.Pos, aim, rules.GuardRange)
		s.line(at, s.toScreen(g.Pos.AddScaled(aim, reach)), 2, faded(red, 0.5))
	}
	s.figure(s.guard, at, float64(g.Aim))
	if g.Health < rules.GuardHealth {
		s.bar(at.Add(xy(-14, -26)), xy(28, 3), float64(g.Health)/rules.GuardHealth, red)
	}
}

func (s *scene) drawRaider(r rules.Raider) {
	picture, at := s.raiders[r.Colour], s.toScreen(r.Pos)
	switch {
	case r.Health == 0:
		s.stamp(picture, at, r.Aim.Yaw, 2.4, faded(dust, 0.6))
	case r.Seat != rules.OnFoot:
		s.stamp(picture, at, r.Aim.Yaw, 1.8, color.White)
	default:
		s.figure(picture, at, r.Aim.Yaw)
		s.say(r.Name, at.Add(xy(0, -34)), 12, text.AlignCenter, coats[r.Colour])
	}
}
