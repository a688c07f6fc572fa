package main

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"golang.org/x/term"
)

func play(client *hindcast.Client) error {
	cooked, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return fmt.Errorf("play in a terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), cooked) }()
	go readKeys(client)
	for client.State() != hindcast.StateClosed {
		fmt.Print("\x1b[H\x1b[J", client.State(), draw(client.Frame(time.Now())), "\x1b[22H")
		time.Sleep(time.Second / 60)
	}
	if err := client.Err(); !errors.Is(err, hindcast.ReasonLeft) {
		return err
	}
	return nil
}

func readKeys(client *hindcast.Client) {
	defer client.Close()
	key := make([]byte, 1)
	for {
		if _, err := os.Stdin.Read(key); err != nil || key[0] == 'q' || key[0] == 3 { // 3 is Ctrl-C
			return
		}
		input.Report(client, time.Now(), func(in *Controls) {
			switch key[0] {
			case 'a':
				in.Move = -1
			case 's':
				in.Move = 0
			case 'd':
				in.Move = 1
			case ' ':
				in.Fire.Tap()
			}
		})
	}
}

var lastHit hindcast.Occurrence[Hit]

func draw(view *hindcast.View) (screen string) {
	for hit := range hits.All(view) {
		lastHit = hit
	}
	if lastHit.Tick > 0 && view.Now()-float64(lastHit.Tick) < 60 {
		screen += at(lastHit.Value.At, "BANG")
	}
	for _, d := range ducks.All(view) {
		screen += at(d.Pos, "@>")
	}
	for _, p := range players.All(view) {
		screen += at(p.Pos, fmt.Sprint("A ", p.Score))
	}
	return screen
}

// at puts text at a place in the terminal.
func at(pos geom.Vec2, text string) string {
	return fmt.Sprintf("\x1b[%.0f;%.0fH%s", pos.Y, pos.X, text)
}
