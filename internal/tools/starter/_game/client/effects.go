package main

import (
	"image/color"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"

	"example.com/starter/rules"
)

// effects are what is only for show. They come from events, each of which reaches a screen once
// however often its tick is replayed, so they may use the clock and chance as they like.
type effects struct {
	now   time.Time
	marks []mark
}

// A mark is drawn with its age, which goes from 0 to 1.
type mark struct {
	born time.Time
	life time.Duration
	draw func(screen *ebiten.Image, age float64)
}

func (e *effects) update(v *hindcast.View, now time.Time) {
	e.now = now
	e.marks = slices.DeleteFunc(e.marks, func(m mark) bool { return now.Sub(m.born) >= m.life })
	for shot := range rules.Shots.All(v) {
		e.beam(pixels(shot.Value.From), pixels(shot.Value.To), colourOf(v, shot.Value.By))
	}
	for hit := range rules.Hits.All(v) {
		e.sparks(pixels(hit.Value.At), 12, 60, white)
	}
	for blast := range rules.Blasts.All(v) {
		at, shade := pixels(blast.Value.At), colourOf(v, blast.Value.Of)
		e.sparks(at, 50, 170, shade)
		e.add(500*time.Millisecond, func(screen *ebiten.Image, age float64) {
			sprite(screen, ring, at, 50+220*age, 0, fade(shade, 1-age))
			sprite(screen, glow, at, 320, 0, fade(shade, 1-age))
		})
	}
}

func (e *effects) add(life time.Duration, draw func(*ebiten.Image, float64)) {
	e.marks = append(e.marks, mark{e.now, life, draw})
}

func (e *effects) beam(from, to geom.Vec2, shade color.NRGBA) {
	e.add(250*time.Millisecond, func(screen *ebiten.Image, age float64) {
		line(screen, from, to, 22, fade(shade, 0.7*(1-age)))
		line(screen, from, to, 5, fade(white, 1-age))
	})
	e.sparks(to, 5, 35, shade)
}

func (e *effects) sparks(at geom.Vec2, count int, reach float64, shade color.NRGBA) {
	for range count {
		flight := geom.Vec2{X: reach * rand.Float64()}.Rotate(360 * rand.Float64())
		e.add(300*time.Millisecond+rand.N(400*time.Millisecond), func(screen *ebiten.Image, age float64) {
			sprite(screen, glow, at.AddScaled(flight, age*(2-age)), 16, 0, fade(shade, 1-age*age))
		})
	}
}

func (e *effects) draw(screen *ebiten.Image) {
	for _, m := range e.marks {
		m.draw(screen, float64(e.now.Sub(m.born))/float64(m.life))
	}
}
