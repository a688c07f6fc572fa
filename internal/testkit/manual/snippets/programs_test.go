package snippets

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"image/color"
	"log/slog"
	"net/http"
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/cli/connect"
	"github.com/hindcast/hindcast/geom"
	"github.com/hindcast/hindcast/internal/testkit/manual/rules"
	"github.com/hindcast/hindcast/metrics"
	"github.com/hindcast/hindcast/panel"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
	"github.com/hindcast/hindcast/transport/web"
)

// These listen on fixed ports, or run until they are stopped. They have no output, so they are compiled and not run.

func Example_server() {
	ctx := context.Background()
	key, err := hindcast.LoadServerKey("server.key") // made if it is absent
	check(err)
	native, err := udp.Listen(":7777")
	check(err)
	browsers, err := web.New(web.Config{})
	check(err)
	http.Handle("/connect", browsers)
	go func() { check(http.ListenAndServe(":7777", nil)) }()

	server, err := hindcast.NewServer(rules.Game, hindcast.ServerConfig{
		Endpoints: []transport.Endpoint{native, browsers},
		Key:       key,
		Logger:    slog.Default(),
	})
	check(err)
	fmt.Println(hindcast.Invite{Addr: "game.example.com:7777", Key: server.PublicKey()})
	check(server.Run(ctx))
}

func Example_rooms() {
	var endpoints []transport.Endpoint
	rooms, err := hindcast.NewRooms(rules.Game,
		hindcast.ServerConfig{Endpoints: endpoints, MaxPlayers: 10, Logger: slog.Default()},
		hindcast.RoomsConfig{MaxRooms: 20, OnDrain: func(r hindcast.Room, limit time.Duration) {
			_ = rules.Says.Post(r.Server, rules.Say{Text: "The server stops in " + limit.String()})
		}})
	check(err)
	go func() { check(http.ListenAndServe("127.0.0.1:9090", metrics.NewServeMux(rooms))) }()

	stop, _ := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	context.AfterFunc(stop, func() { rooms.Drain(30 * time.Second) })
	check(agones.Run(context.Background(), rooms, agones.Config{})) // or rooms.Run
}

func Example_client() {
	ctx, text := context.Background(), os.Args[1]
	invite, err := hindcast.ParseInvite(text) // an invite, or a bare host:port
	check(err)
	endpoint, err := udp.Dial(invite.Addr)
	check(err)
	client, err := hindcast.NewClient(rules.Game, hindcast.ClientConfig{
		Endpoint: endpoint,
		Key:      invite.Key,
		Room:     invite.Room,
		Name:     "player one",
	})
	check(err)
	go func() { _ = client.Run(ctx) }() // client.Err has the same error

	askForPassword := func() {}
	if errors.Is(client.Err(), hindcast.ReasonNeedPassword) {
		askForPassword()
	}
}

func Example_degrade() {
	endpoint := must(udp.Dial(os.Args[1]))
	slow, err := degrade.Wrap(endpoint, "rtt=150ms,jitter=20ms", degrade.Seed(1))
	check(err)
	// Use slow in place of endpoint. Later, from any goroutine:
	check(slow.Set("awful"))
	check(slow.SetConditions(degrade.Conditions{RoundTrip: 80 * time.Millisecond, Loss: 0.02}))
}

func Example_tool() {
	cli.Main(cli.Game{Name: "duel", Rules: rules.Game, Bot: rules.NewBot, Client: "./client"})
}

func Example_toolWithFlagsAndAPicture() {
	cli.Main(cli.Game{
		Flags: func(_ string, flags *flag.FlagSet) func(*cli.Game) error {
			number := flags.Int("map", 1, "the map to start on")
			return func(g *cli.Game) error {
				g.Server.Start = rules.Level.With(rules.Map{Number: *number})
				return g.Server.Start.Err()
			}
		},
		Picture: func(v *hindcast.View) (shapes []cli.Shape) {
			for _, spot := range rules.Level.Built(v).Spots {
				shapes = append(shapes, cli.Shape{Points: []geom.Vec2{spot}, Radius: 1, Color: color.Black})
			}
			return shapes
		},
	})
}

func Example_panel() {
	var (
		now     time.Time
		pointer panel.Input
		canvas  panel.Canvas
	)
	fire := func() {}
	client, link, err := connect.Join(rules.Game, hindcast.ClientConfig{})
	check(err)

	p := panel.New(panel.Config{Client: client, Link: link, Rewind: rules.Rewind})
	p.Open = true

	// In each frame:
	taken := p.Update(now, panel.Input{X: pointer.X, Y: pointer.Y, Down: pointer.Down})
	if pointer.Down && !taken {
		fire()
	}
	p.Draw(canvas)
}
