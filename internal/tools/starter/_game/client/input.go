package main

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hindcast/hindcast/geom"

	"example.com/starter/rules"
)

// readInput reports the keys and the mouse. The player acted on the frame that is still on the screen.
func (w *window) readInput(now time.Time) {
	if inpututil.IsKeyJustPressed(ebiten.KeyN) {
		w.panel.Open = !w.panel.Open
	}
	x, y := ebiten.CursorPosition()
	cursor := geom.Vec2{X: float64(x), Y: float64(y)}
	down := ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft)
	onPanel := w.panel.Update(now, panelInput(cursor, down))

	_, me := rules.Players.OwnedBy(w.view, w.view.Me())
	rules.Input.Report(w.client, now, func(in *rules.Controls) {
		in.Move = geom.Vec2{X: held(ebiten.KeyD) - held(ebiten.KeyA), Y: held(ebiten.KeyS) - held(ebiten.KeyW)}
		in.Look.Face(geom.Toward(cursor.Sub(pixels(me.Pos)).WithZ(0)))
		in.Fire.Set(down && !onPanel)
	})
}

func held(key ebiten.Key) float64 {
	if ebiten.IsKeyPressed(key) {
		return 1
	}
	return 0
}
