// Minimal is a whole game: predicted movement, interpolated others and a rewound shot.
// Run it once as "minimal serve", and as "minimal" in a terminal for each player.
package main

import (
	"context"
	"fmt"
	"log"
	"math"
	"os"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/udp"
	"golang.org/x/term"
)

type controls struct {
	Move geom.Vec2 `net:"min=-1,max=1"`
	Fire hindcast.Button
}

type player struct {
	Pos    geom.Vec2 `net:"min=2,max=22"`
	Wounds int
}

var (
	game    = hindcast.NewGame("minimal")
	input   = hindcast.NewInput[controls](game)
	players = hindcast.NewKind[player](game, hindcast.Rewound)
)

func init() {
	game.OnJoin(func(t *hindcast.Tick, j hindcast.Join) {
		players.Spawn(t, player{Pos: geom.Vec2{X: 12, Y: 12}}, hindcast.OwnedBy(j.Who))
	})
	players.Step(func(t *hindcast.Tick, p *player) { // the server runs it, and the owner predicts it
		in := input.Of(t)
		p.Pos = p.Pos.AddScaled(in.Move, 8*t.Dt())
		for press := range in.Fire.Presses() {
			seen := t.Seen(press) // the shooter's screen at the press
			me, _ := players.Get(seen, t.Self())
			for id, other := range players.All(seen) {
				if id != t.Self() && math.Round(other.Pos.Y) == math.Round(me.Pos.Y) {
					players.Edit(t, id, func(hit *player) { hit.Wounds++ })
				}
			}
		}
	})
}

func main() {
	const addr = "127.0.0.1:7777"
	if len(os.Args) > 1 && os.Args[1] == "serve" {
		config := hindcast.ServerConfig{Endpoints: []transport.Endpoint{must(udp.Listen(addr))}}
		log.Fatal(must(hindcast.NewServer(game, config)).Run(context.Background()))
	}
	client := must(hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: must(udp.Dial(addr))}))
	defer func() { fmt.Println("\x1b[23H", client.Err()) }()
	stdin := int(os.Stdin.Fd())
	defer term.Restore(stdin, must(term.MakeRaw(stdin))) //nolint:errcheck // the program is ending
	go readKeys(client)
	for ; client.State() != hindcast.StateClosed; time.Sleep(time.Second / 60) {
		screen := "\x1b[H\x1b[Jwasd steers, space shoots along your row, q quits: " + client.State().String()
		for _, p := range players.All(client.Frame(time.Now())) {
			screen += fmt.Sprintf("\x1b[%.0f;%.0fH@%d", p.Pos.Y, 2*p.Pos.X, p.Wounds)
		}
		fmt.Print(screen)
	}
}

func readKeys(client *hindcast.Client) {
	defer client.Close()
	moves := map[byte]geom.Vec2{'w': {Y: -1}, 'a': {X: -1}, 's': {Y: 1}, 'd': {X: 1}}
	for key := []byte{0}; key[0] != 'q' && key[0] != 3; must(os.Stdin.Read(key)) { // 3 is Ctrl-C
		input.Report(client, time.Now(), func(in *controls) {
			if key[0] == ' ' {
				in.Fire.Tap()
			} else {
				in.Move = moves[key[0]]
			}
		})
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
