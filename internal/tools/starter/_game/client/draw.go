package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"

	"example.com/starter/rules"
)

func (w *window) Draw(screen *ebiten.Image) {
	screen.DrawImage(floor, nil)
	w.effects.draw(screen)
	for id, p := range rules.Players.All(w.view) {
		if p.Health > 0 {
			w.drawShip(screen, rules.Players.Owner(w.view, id), p)
		}
	}
	w.drawScores(screen)
	w.drawStatus(screen)
	w.panel.Draw(panelCanvas{screen})
}

func (w *window) drawShip(screen *ebiten.Image, owner hindcast.PlayerID, p rules.Player) {
	at, shade := pixels(p.Pos), colourOf(w.view, owner)
	sprite(screen, glow, at, 130, 0, fade(shade, 0.45))
	sprite(screen, hull, at, 64, p.Aim.Yaw, shade)
	if owner == w.view.Me() {
		sprite(screen, ring, at, 66, 0, fade(white, 0.5))
	}
	fill(screen, at.X-20, at.Y+36, 40, 3, fade(white, 0.15))
	fill(screen, at.X-20, at.Y+36, 40*float64(p.Health)/rules.MaxHealth, 3, shade)
	write(screen, shorten(p.Name), at.X, at.Y-50, 13, text.AlignCenter, fade(white, 0.8))
}

func (w *window) drawScores(screen *ebiten.Image) {
	type row struct {
		rules.Player
		owner hindcast.PlayerID
	}
	var rows []row
	for id, p := range rules.Players.All(w.view) {
		rows = append(rows, row{p, rules.Players.Owner(w.view, id)})
	}
	slices.SortStableFunc(rows, func(a, b row) int { return cmp.Compare(b.Score, a.Score) })
	for i, r := range rows[:min(len(rows), 8)] {
		y, shade := 18+22*float64(i), colourOf(w.view, r.owner)
		write(screen, shorten(r.Name), screenWidth-60, y, 16, text.AlignEnd, shade)
		write(screen, fmt.Sprint(r.Score), screenWidth-22, y, 16, text.AlignEnd, white)
	}
}

func (w *window) drawStatus(screen *ebiten.Image) {
	help := fmt.Sprintf("WASD flies   ·   the mouse aims and fires   ·   N opens the netcode panel   ·   %d ms", w.client.Stats().RoundTrip.Milliseconds())
	write(screen, help, screenWidth/2, screenHeight-32, 14, text.AlignCenter, fade(white, 0.6))
	if banner := w.banner(); banner != "" {
		fill(screen, 0, 170, screenWidth, 60, fade(night, 0.8))
		write(screen, banner, screenWidth/2, 186, 24, text.AlignCenter, white)
	}
}

func (w *window) banner() string {
	self, me := rules.Players.OwnedBy(w.view, w.view.Me())
	switch err := w.client.Err(); {
	case errors.Is(err, hindcast.ReasonNeedPassword):
		return "This match needs its password: add ?password=… to the address, or use -password"
	case err != nil:
		return fmt.Sprintf("%v (%v)", err, w.client.State())
	case self == 0:
		return "Connecting"
	case me.Health == 0:
		return "Shot down"
	}
	return ""
}

func shorten(name string) string { return fmt.Sprintf("%.16s", name) }
