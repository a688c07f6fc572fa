// Client is the game's window. The tool compiles it for browsers, and it also runs natively:
//
//	go run ./client [-name NAME] [-link LINK] [ADDRESS | INVITE]
package main

import (
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli/connect"
	"github.com/hindcast/hindcast/panel"

	"example.com/starter/rules"
)

const (
	pixelsPerMetre            = 40
	screenWidth, screenHeight = rules.Width * pixelsPerMetre, rules.Height * pixelsPerMetre
)

// A window is the ebiten.Game. It reports the devices to the client, and draws the client's frames.
type window struct {
	client  *hindcast.Client
	view    *hindcast.View
	panel   *panel.Panel
	effects effects
}

func main() {
	log.SetFlags(0)
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	client, link, err := connect.Join(rules.Game, hindcast.ClientConfig{})
	if err != nil {
		return err
	}
	defer client.Close()
	ebiten.SetWindowTitle("starter")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	ebiten.SetTPS(ebiten.SyncWithFPS) // the client has a tick rate of its own
	return ebiten.RunGame(&window{
		client: client,
		view:   client.Frame(time.Now()),
		panel:  panel.New(panel.Config{Client: client, Link: link, Rewind: rules.Rewind}),
	})
}

func (w *window) Layout(_, _ int) (width, height int) { return screenWidth, screenHeight }

func (w *window) Update() error {
	now := time.Now()
	w.readInput(now)
	w.view = w.client.Frame(now)
	w.effects.update(w.view, now)
	return nil
}
