// Client is the game's window. The tool compiles it for browsers, and it also runs natively:
//
//	go run ./client INVITE
package main

import (
	"bytes"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/text/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli/connect"
	"github.com/hindcast/hindcast/examples/cars/rules"
	"golang.org/x/image/font/gofont/gobold"
)

func main() {
	log.SetFlags(0)
	if err := play(); err != nil {
		log.Fatal("cars: ", err)
	}
}

func play() error {
	font, err := text.NewGoTextFaceSource(bytes.NewReader(gobold.TTF))
	if err != nil {
		return err
	}
	w := &window{pen: newPen(font)}
	w.client, _, err = connect.Join(rules.Game, hindcast.ClientConfig{Tuning: w.tuning()})
	if err != nil {
		return err
	}
	defer w.client.Close()
	w.view = w.client.Frame(time.Now())

	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowTitle("Cars")
	ebiten.SetTPS(ebiten.SyncWithFPS) // one update for each frame drawn
	return ebiten.RunGame(w)
}

// A window is the ebiten.Game.
type window struct {
	*pen
	client *hindcast.Client
	view   *hindcast.View
	now    time.Time

	// What the player has switched.
	delay           int // a place in delays
	noRelay, ghosts bool

	flashes []flash
	scorer  int
	goalAt  time.Time
}

func (w *window) Layout(_, _ int) (width, height int) { return screenWidth, screenHeight }

func (w *window) Update() error {
	w.now = time.Now()
	w.reportInput()
	w.view = w.client.Frame(w.now)
	w.takeEvents()
	return nil
}

func (w *window) Draw(screen *ebiten.Image) {
	w.screen = screen
	w.drawPitch()
	w.drawBodies()
	w.drawFlashes()
	w.drawHUD()
}
