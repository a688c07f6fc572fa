// Client is the window of boars, in a browser or natively.
package main

import (
	"log"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli/connect"
	"github.com/hindcast/hindcast/examples/boars/rules"
)

func main() {
	log.SetFlags(0)
	if err := play(); err != nil {
		log.Fatal("boars: ", err)
	}
}

func play() error {
	client, _, err := connect.Join(rules.Game, hindcast.ClientConfig{Name: "Hunter"})
	if err != nil {
		return err
	}
	defer client.Close()
	w, err := newWindow(client)
	if err != nil {
		return err
	}
	ebiten.SetWindowTitle("Boars")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	ebiten.SetTPS(ebiten.SyncWithFPS) // the client has a tick rate of its own
	return ebiten.RunGame(w)
}
