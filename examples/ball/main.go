// Ball is football in a terminal. Every client predicts the ball and both teams, with one physics
// step for the whole world.
//
//	ball play --bots 3                  host a match, and play in it
//	ball play --link rtt=150ms,loss=5%  the same, over a bad link
//	ball join 127.0.0.1:7777            join it from another terminal
//	ball lab --link rtt=150ms           measure it
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/geom"
	"golang.org/x/term"
)

const frameTime = time.Second / 60

func main() {
	cli.Main(cli.Game{Name: "ball", Rules: game, Bot: newBot, Terminal: playInTerminal})
}

func newBot(c *hindcast.Client, _ uint64) func(*hindcast.View, time.Time) {
	return func(v *hindcast.View, now time.Time) { bot(c, v, now) }
}

func playInTerminal(client *hindcast.Client) error {
	stdin := int(os.Stdin.Fd())
	cooked, err := term.MakeRaw(stdin)
	if err != nil {
		return fmt.Errorf("standard input must be a terminal: %w", err)
	}
	defer term.Restore(stdin, cooked) //nolint:errcheck // the program is ending
	fmt.Print("\x1b[?1049h\x1b[?25l") // a screen of its own, with no cursor
	defer fmt.Print("\x1b[?25h\x1b[?1049l")

	go readKeys(client)
	for ; client.State() != hindcast.StateClosed; time.Sleep(frameTime) {
		fmt.Print(draw(client, client.Frame(time.Now())))
	}
	return nil
}

// readKeys reports keys until Ctrl-C. A terminal does not tell when a key is let go, so a player
// runs on until the next.
func readKeys(client *hindcast.Client) {
	defer client.Close()
	const ctrlC = 3
	moves := map[byte]geom.Vec2{
		'q': {X: -1, Y: -1}, 'w': {Y: -1}, 'e': {X: 1, Y: -1},
		'a': {X: -1}, 'x': {}, 'd': {X: 1},
		'z': {X: -1, Y: 1}, 's': {Y: 1}, 'c': {X: 1, Y: 1},
	}
	for key := []byte{0}; ; {
		if _, err := os.Stdin.Read(key); err != nil || key[0] == ctrlC {
			return
		}
		input.Report(client, time.Now(), func(in *controls) {
			if move, ok := moves[key[0]]; ok {
				in.Move = move
			}
			if key[0] == ' ' {
				in.Kick.Tap()
			}
		})
	}
}
