package main

import (
	"image/color"
	"slices"
	"time"

	"github.com/hindcast/hindcast/examples/cars/rules"
	"github.com/hindcast/hindcast/geom"
)

var (
	night  = color.NRGBA{16, 20, 28, 255}
	chalk  = color.NRGBA{240, 244, 240, 255}
	wood   = color.NRGBA{196, 150, 88, 255}
	flame  = color.NRGBA{255, 214, 90, 255}
	shade  = color.NRGBA{0, 0, 0, 70}
	grass  = [2]color.NRGBA{{44, 110, 62, 255}, {50, 120, 68, 255}}
	strips = [2]color.NRGBA{{255, 132, 48, 255}, {72, 158, 255, 255}} // by team
)

func (w *window) drawPitch() {
	const length, width, stripe = rules.HalfLength, rules.HalfWidth, 4.0
	w.screen.Fill(night)
	for n := range int(2 * length / stripe) {
		x := stripe*float64(n) - length
		w.area(xy(x, -width), xy(x+stripe, width), grass[n%2])
	}
	w.dot(geom.Vec2{}, 6, chalk)
	w.dot(geom.Vec2{}, 5.85, grass[1])
	w.area(xy(-0.07, -width), xy(0.07, width), chalk)
	for team, strip := range strips {
		own := -rules.Attack(team)
		w.area(xy(own*length, -rules.HalfGoal), xy(own*(length+rules.GoalDepth), rules.HalfGoal), faded(strip, 0.45))
		for _, side := range [...]float64{-1, 1} {
			corner := rules.Body{Pos: xy(own*length, side*width), Heading: 45}
			w.part(w.square, corner, geom.Vec2{}, xy(1.46*rules.Corner, 1.46*rules.Corner), night)
		}
	}
	outline := rules.Outline()
	for i, from := range outline {
		w.line(from, outline[(i+1)%len(outline)], 0.25, chalk)
	}
}

func (w *window) drawBodies() {
	v, nothing := w.view, geom.Vec2{}
	if w.ghosts { // where the newest snapshot has them, a round trip ago
		newest := w.client.Newest()
		for _, c := range rules.Cars.All(newest) {
			w.part(w.square, c.Body, nothing, xy(rules.CarLength, rules.CarWidth), faded(chalk, 0.25))
		}
		w.dot(rules.TheBall(newest).Body.Pos, rules.BallRadius, faded(chalk, 0.25))
	}
	for _, c := range rules.Crates.All(v) {
		w.part(w.square, c.Body, nothing, xy(rules.CrateSize, rules.CrateSize), wood)
		w.part(w.square, c.Body, nothing, xy(rules.CrateSize-0.35, rules.CrateSize-0.35), shade)
	}
	for id, c := range rules.Cars.All(v) {
		w.drawCar(c, rules.Cars.Owner(v, id) == v.Me())
	}
	for _, b := range rules.Balls.All(v) {
		w.dot(b.Body.Pos.Add(xy(0.2, -0.3)), rules.BallRadius, shade)
		w.dot(b.Body.Pos, rules.BallRadius, chalk)
		w.dot(b.Body.Pos, 0.3, night)
		for n := range 5 {
			w.part(w.disc, b.Body, xy(0.85, 0).Rotate(72*float64(n)), xy(0.45, 0.45), night)
		}
	}
}

func (w *window) drawCar(c rules.Car, mine bool) {
	const length, width = rules.CarLength, rules.CarWidth
	if mine {
		w.dot(c.Body.Pos, 2.3, faded(chalk, 0.22))
	}
	if c.Boosting {
		w.part(w.disc, c.Body, xy(-length/2-0.6, 0), xy(2.6, 0.9), flame)
	}
	for _, axle := range [...]float64{-0.9, 0.9} {
		w.part(w.square, c.Body, xy(axle, 0), xy(0.7, width+0.25), night)
	}
	w.part(w.square, c.Body, geom.Vec2{}, xy(length, width-0.1), strips[c.Team])
	w.part(w.square, c.Body, xy(-0.25, 0), xy(1.4, width-0.45), shade)
	w.part(w.square, c.Body, xy(0.45, 0), xy(0.35, width-0.45), night)
	w.part(w.square, c.Body, xy(length/2-0.12, 0), xy(0.16, width-0.4), chalk)
}

// A flash marks a dash or a hard kick.
type flash struct {
	at    geom.Vec2
	since time.Time
}

const flashTime = 250 * time.Millisecond

func (w *window) takeEvents() {
	w.flashes = slices.DeleteFunc(w.flashes, func(f flash) bool { return w.now.Sub(f.since) > flashTime })
	for kick := range rules.Kicks.All(w.view) {
		w.flashes = append(w.flashes, flash{kick.Value.At, w.now})
	}
	for dash := range rules.Dashes.All(w.view) {
		if c, ok := rules.Cars.Get(w.view, dash.Value.Car); ok {
			w.flashes = append(w.flashes, flash{c.Body.Pos.AddScaled(c.Body.Forward(), -rules.CarLength/2), w.now})
		}
	}
	for goal := range rules.Goals.All(w.view) {
		w.scorer, w.goalAt = goal.Value.Team, w.now
	}
}

func (w *window) drawFlashes() {
	for _, f := range w.flashes {
		age := float64(w.now.Sub(f.since)) / float64(flashTime)
		w.dot(f.at, 0.5+1.5*age, faded(flame, 0.8*(1-age)))
	}
}
