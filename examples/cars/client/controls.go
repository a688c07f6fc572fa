package main

import (
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/cars/rules"
)

// delays are the bounds up to which the input delay follows the round trip. The first is the default.
var delays = [...]time.Duration{50 * time.Millisecond, 400 * time.Millisecond, 0}

func (w *window) tuning() hindcast.Tuning {
	return hindcast.Tuning{MaxInputDelay: delays[w.delay], NoRelay: w.noRelay}
}

func held(keys ...ebiten.Key) float64 {
	if slices.ContainsFunc(keys, ebiten.IsKeyPressed) {
		return 1
	}
	return 0
}

func (w *window) reportInput() {
	throttle := held(ebiten.KeyW, ebiten.KeyUp) - held(ebiten.KeyS, ebiten.KeyDown)
	steer := held(ebiten.KeyA, ebiten.KeyLeft) - held(ebiten.KeyD, ebiten.KeyRight)
	rules.Input.Report(w.client, w.now, func(in *rules.Controls) {
		in.Throttle, in.Steer = throttle, steer
		in.Boost.Set(held(ebiten.KeyShiftLeft, ebiten.KeyShiftRight) > 0)
		in.Dash.Set(held(ebiten.KeySpace) > 0)
	})
	switch {
	case inpututil.IsKeyJustPressed(ebiten.KeyR):
		w.noRelay = !w.noRelay
		w.client.Tune(w.tuning())
	case inpututil.IsKeyJustPressed(ebiten.KeyT):
		w.delay = (w.delay + 1) % len(delays)
		w.client.Tune(w.tuning())
	case inpututil.IsKeyJustPressed(ebiten.KeyG):
		w.ghosts = !w.ghosts
	}
}
