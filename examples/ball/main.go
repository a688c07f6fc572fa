// Ball is football in a terminal. Every client predicts the ball and both teams, with one physics
// step for the whole world.
//
//	ball                           host a match, with three bots
//	ball -link rtt=150ms,loss=5%   the same, over a bad link
//	ball -join 127.0.0.1:7778      join it from another terminal
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
	"golang.org/x/term"
)

const frameTime = time.Second / 60

var (
	listen   = flag.String("listen", "127.0.0.1:7778", "the `address` to host at")
	joinAddr = flag.String("join", "", "join the match at this `address` instead of hosting")
	bots     = flag.Int("bots", 3, "how many bots the host adds")
	link     = flag.String("link", "", "a simulated `link` for this player, such as rtt=150ms,loss=5%")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("ball: ", err)
	}
}

func run() error {
	addr := *joinAddr
	if addr == "" {
		socket, err := udp.Listen(*listen)
		if err != nil {
			return err
		}
		server, err := hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{socket}})
		if err != nil {
			return err
		}
		defer server.Close()
		go server.Run(context.Background()) //nolint:errcheck // the client is told why the match ended
		if err := addBots(server); err != nil {
			return err
		}
		addr = fmt.Sprint("127.0.0.1:", socket.Addr().Port())
		if !socket.Addr().Addr().IsUnspecified() {
			addr = socket.Addr().String()
		}
	}
	socket, err := udp.Dial(addr) // the host too, so that -link applies
	if err != nil {
		return err
	}
	endpoint, err := degrade.Wrap(socket, *link)
	if err != nil {
		return err
	}
	client, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: endpoint})
	if err != nil {
		return err
	}
	defer client.Close()
	return playInTerminal(client)
}

func addBots(server *hindcast.Server) error {
	for range *bots {
		client, err := server.Connect(hindcast.ClientConfig{})
		if err != nil {
			return err
		}
		go func() {
			for ; client.State() != hindcast.StateClosed; time.Sleep(frameTime) {
				bot(client, client.Frame(time.Now()), time.Now())
			}
		}()
	}
	return nil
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
	if err := client.Err(); !errors.Is(err, hindcast.ReasonLeft) {
		return err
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
