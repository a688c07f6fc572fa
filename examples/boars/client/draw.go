package main

import (
	"fmt"
	"image/color"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hajimehoshi/ebiten/v2/vector"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/boars/rules"
	"github.com/hindcast/hindcast/geom"
)

var (
	white  = color.NRGBA{255, 255, 255, 255}
	ink    = color.NRGBA{24, 20, 16, 255}
	panel  = color.NRGBA{24, 20, 16, 190}
	red    = color.NRGBA{255, 84, 84, 255}
	green  = color.NRGBA{140, 240, 110, 255}
	blue   = color.NRGBA{90, 200, 255, 255}
	yellow = color.NRGBA{255, 230, 120, 255}
)

func (w *window) Draw(screen *ebiten.Image) {
	screen.DrawImage(w.ground, nil)
	w.drawBoars(screen)
	for _, p := range rules.Pickups.All(w.view) {
		image := w.fan
		if p.Heals {
			image = w.heart
		}
		sprite(screen, image, p.Pos.Add(geom.Vec2{Y: 0.1 * math.Sin(w.view.Now()/8)}), 1, 1, 1)
	}
	for _, t := range w.tracers {
		fading := yellow
		fading.A = uint8(255 * max(0, 1-time.Since(t.since).Seconds()/tracerTime.Seconds()))
		line(screen, t.From, t.To, 2, fading)
	}
	for id, h := range rules.Hunters.All(w.view) {
		w.drawHunter(screen, h, rules.Hunters.Owner(w.view, id) == w.view.Me())
	}
	if w.ghosts {
		w.drawGhosts(screen)
	}
	w.drawStatus(screen)
}

func (w *window) drawBoars(screen *ebiten.Image) {
	for _, c := range w.corpses {
		sprite(screen, w.boar[0], c.at, 1, -1, 0.6*max(0, 1-time.Since(c.since).Seconds()/corpseTime.Seconds()))
	}
	for id, b := range rules.Boars.All(w.view) {
		if _, dead := w.corpses[id]; dead {
			continue
		}
		frames := w.boar
		stride := 14.0
		facing := 1.0
		if b.Charging {
			frames, stride = w.angryBoar, 5
		}
		if b.Leftward {
			facing = -1
		}
		sprite(screen, frames[(uint64(w.view.RenderTime()/stride)+uint64(id))%2], b.Pos, facing, 1, 1)
	}
}

func (w *window) drawHunter(screen *ebiten.Image, h rules.Hunter, mine bool) {
	image, upright := w.friend, 1.0
	if mine {
		image = w.hunter
	}
	if h.Health == 0 {
		upright = -1
	}
	aim := h.Aim.Forward().XY()
	sprite(screen, image, h.Pos, math.Copysign(1, aim.X), upright, 1)
	line(screen, h.Pos.AddScaled(aim, 0.2), h.Pos.AddScaled(aim, 1), 4, ink)
	x, y := pixels(h.Pos)
	vector.FillRect(screen, x-16, y-25, 32, 5, ink, false)
	vector.FillRect(screen, x-15, y-24, 30*float32(h.Health)/rules.MaxHealth, 3, green, false)
	w.write(screen, h.Name, x, y-41, 12, text.AlignCenter, white)
}

// drawGhosts marks where the server last put everything, and the player's three positions.
func (w *window) drawGhosts(screen *ebiten.Image) {
	newest := w.client.Newest()
	for _, b := range rules.Boars.All(newest) {
		x, y := pixels(b.Pos)
		vector.FillRect(screen, x-2, y-2, 4, 4, red, false)
	}
	const left, top = screenWidth/2 - 270, screenHeight - 60
	vector.FillRect(screen, left, top, 540, 50, panel, false)
	for i, ghost := range []struct {
		name   string
		view   *hindcast.View
		colour color.Color
	}{{"server", newest, red}, {"predicted", w.client.Predicted(), blue}, {"drawn", w.view, white}} {
		_, me := rules.Hunters.OwnedBy(ghost.view, w.view.Me())
		x, y := pixels(me.Pos)
		vector.StrokeCircle(screen, x, y, float32(24-4*i), 2, ghost.colour, false)
		label := fmt.Sprintf("%s\n%.2f, %.2f", ghost.name, me.Pos.X, me.Pos.Y)
		w.write(screen, label, float32(left+90+180*i), top+5, 16, text.AlignCenter, ghost.colour)
	}
}

func (w *window) drawStatus(screen *ebiten.Image) {
	round, stats := rules.Rounds.Get(w.view), w.client.Stats()
	vector.FillRect(screen, 0, 0, screenWidth, 32, panel, false)
	w.write(screen, fmt.Sprintf("Round %d    %d boars", round.Number, rules.Boars.Len(w.view)), 12, 5, 18, text.AlignStart, yellow)
	w.write(screen, "WASD moves    the mouse aims and fires    G shows positions", screenWidth/2, 8, 14, text.AlignCenter, white)
	w.write(screen, fmt.Sprintf("ping %d ms    loss %.0f%%    %.0f KB/s", stats.RoundTrip.Milliseconds(),
		100*stats.LossDown, stats.DownRate/1000), screenWidth-12, 8, 14, text.AlignEnd, white)
	if banner := w.banner(round); banner != "" {
		vector.FillRect(screen, 0, 190, screenWidth, 56, panel, false)
		w.write(screen, banner, screenWidth/2, 200, 28, text.AlignCenter, white)
	}
}

func (w *window) banner(round rules.Round) string {
	_, me := rules.Hunters.OwnedBy(w.view, w.view.Me())
	wait := max(0, math.Ceil((float64(round.StartsAt)-w.view.Now())*w.view.Dt()))
	switch err := w.client.Err(); {
	case err != nil:
		return fmt.Sprintf("%v (%v)", err, w.client.State())
	case w.client.State() == hindcast.StateConnecting:
		return "Connecting"
	case round.StartsAt != 0 && round.Overrun:
		return fmt.Sprintf("Overrun! A new horde comes in %.0f", wait)
	case round.StartsAt != 0:
		return fmt.Sprintf("Round %d starts in %.0f", round.Number, wait)
	case me.Health == 0:
		return "You are down until the next round"
	}
	return ""
}

func (w *window) write(screen *ebiten.Image, s string, x, y float32, size float64, align text.Align, c color.Color) {
	var options text.DrawOptions
	options.GeoM.Translate(float64(x), float64(y))
	options.ColorScale.ScaleWithColor(c)
	options.PrimaryAlign, options.LineSpacing = align, 1.25*size
	text.Draw(screen, s, &text.GoTextFace{Source: w.font, Size: size}, &options)
}

// sprite draws an image at a place, with two pixels for each of its own. A sign of -1 mirrors it.
func sprite(screen, image *ebiten.Image, at geom.Vec2, signX, signY, opacity float64) {
	var options ebiten.DrawImageOptions
	size := image.Bounds().Size()
	options.GeoM.Translate(-float64(size.X)/2, -float64(size.Y)/2)
	options.GeoM.Scale(2*signX, 2*signY)
	options.GeoM.Translate(math.Round(at.X*pixelsPerMetre), math.Round(at.Y*pixelsPerMetre))
	options.ColorScale.ScaleAlpha(float32(opacity))
	screen.DrawImage(image, &options)
}

func line(screen *ebiten.Image, from, to geom.Vec2, width float32, c color.Color) {
	x0, y0 := pixels(from)
	x1, y1 := pixels(to)
	vector.StrokeLine(screen, x0, y0, x1, y1, width, c, false)
}

func pixels(p geom.Vec2) (x, y float32) {
	return float32(p.X * pixelsPerMetre), float32(p.Y * pixelsPerMetre)
}
