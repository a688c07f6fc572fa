package main

import (
	"bytes"
	"cmp"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"golang.org/x/image/font/gofont/gobold"
)

// A window is the ebiten.Game.
type window struct {
	*pen
	client *hindcast.Client
	live   scene
	chart  *chart
	// killcam is nil unless one is playing.
	killcam *killcam

	view *hindcast.View
	// me is the player's raider, and watched the one that the camera follows.
	me, watched rules.Raider
	digsAt      time.Time
}

func newWindow(client *hindcast.Client) (*window, error) {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	if err != nil {
		return nil, err
	}
	p := &pen{art: newArt(), font: font}
	w := &window{pen: p, client: client, live: scene{pen: p}, chart: newChart()}
	w.takeFrame(time.Now())
	return w, nil
}

func (w *window) Layout(_, _ int) (width, height int) { return screenWidth, screenHeight }

func (w *window) Update() error {
	now := time.Now()
	w.reportInput(now)
	w.takeFrame(now)
	return nil
}

func (w *window) takeFrame(now time.Time) {
	w.view = w.client.Frame(now)
	_, w.me = rules.Raiders.OwnedBy(w.view, w.view.Me())
	_, w.watched = rules.Raiders.OwnedBy(w.view, cmp.Or(w.view.ViewingAs(), w.view.Me()))
	w.live.show(w.view, now, w.watched.Pos)
	w.chart.update(w.view)
	w.takeKillcam(now)
}

func (w *window) Draw(screen *ebiten.Image) {
	w.screen = screen
	if w.killcam != nil {
		w.killcam.draw()
		return
	}
	w.live.draw()
	w.drawAids()
	w.drawHUD()
}
