package main

import (
	"image/color"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/panel"
)

// panelCorner is where the netcode panel is on the screen.
var panelCorner = geom.Vec2{X: 16, Y: 16}

var panelKeys = map[ebiten.Key]panel.Key{
	ebiten.KeyArrowUp: panel.KeyUp, ebiten.KeyArrowDown: panel.KeyDown,
	ebiten.KeyArrowLeft: panel.KeyLeft, ebiten.KeyArrowRight: panel.KeyRight,
}

func panelInput(cursor geom.Vec2, down bool) panel.Input {
	at := cursor.Sub(panelCorner)
	in := panel.Input{X: at.X, Y: at.Y, Down: down}
	for key, meaning := range panelKeys {
		if inpututil.IsKeyJustPressed(key) {
			in.Key = meaning
		}
	}
	return in
}

// A panelCanvas lets the panel draw itself on the screen.
type panelCanvas struct{ screen *ebiten.Image }

func (c panelCanvas) Rect(x, y, width, height float64, shade color.NRGBA) {
	fill(c.screen, panelCorner.X+x, panelCorner.Y+y, width, height, shade)
}

func (c panelCanvas) Text(x, y float64, line string, rightAligned bool, shade color.NRGBA) {
	align := text.AlignStart
	if rightAligned {
		align = text.AlignEnd
	}
	write(c.screen, line, panelCorner.X+x, panelCorner.Y+y, 13, align, shade)
}
