// Client is raid's window. The tool compiles it for browsers, and it also runs natively:
//
//	go run ./client INVITE
package main

import (
	"context"
	"log"
	"os"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/raid/rules"
	"github.com/hindcast/hindcast/transport/degrade"
)

func main() {
	log.SetFlags(0)
	if err := play(); err != nil {
		log.Fatal("raid: ", err)
	}
}

func play() error {
	config, err := dial()
	if err != nil {
		return err
	}
	config.Endpoint, err = degrade.Wrap(config.Endpoint, os.Getenv("HINDCAST_LINK"))
	if err != nil {
		return err
	}
	client, err := hindcast.NewClient(rules.Game, config)
	if err != nil {
		return err
	}
	defer client.Close()
	go client.Run(context.Background()) //nolint:errcheck // the window shows Client.Err

	w, err := newWindow(client)
	if err != nil {
		return err
	}
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetWindowTitle("Raid")
	ebiten.SetTPS(ebiten.SyncWithFPS) // one update for each frame drawn
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	return ebiten.RunGame(w)
}
