// Boars is a top-down co-op game on Ebitengine. One player hosts, and friends join with the invite
// that the host prints.
//
//	boars                                      host, on this machine only
//	boars -listen 192.168.1.5:7779             host for friends, at this machine's address
//	boars -join INVITE                         join
//	boars -link rtt=200ms,loss=40% -bots 2     play over a bad link, with company
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/examples/boars/rules"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
)

var (
	listen = flag.String("listen", "127.0.0.1:7779", "the `address` to host at")
	join   = flag.String("join", "", "join the match of this `invite` instead of hosting")
	name   = flag.String("name", "Hunter", "your `name`")
	bots   = flag.Int("bots", 0, "how many bots the host adds")
	link   = flag.String("link", "", "a simulated `link` for this player, such as rtt=200ms,loss=40%")
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := run(); err != nil {
		log.Fatal("boars: ", err)
	}
}

func run() error {
	config := hindcast.ClientConfig{Name: *name}
	if *join != "" {
		invite, err := hindcast.ParseInvite(*join)
		if err != nil {
			return err
		}
		config.Key = invite.Key
		config.Endpoint, err = udp.Dial(invite.Addr)
		if err != nil {
			return err
		}
		return play(config)
	}

	socket, err := udp.Listen(*listen)
	if err != nil {
		return err
	}
	local := transport.NewMemory() // in place of Server.Connect, so that -link applies to the host too
	server, err := hindcast.NewServer(rules.Game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{socket, local}})
	if err != nil {
		return err
	}
	defer server.Close()
	go server.Run(context.Background()) //nolint:errcheck // the client is told why the match ended
	fmt.Println("Friends join with: boars -join", hindcast.Invite{Addr: socket.Addr().String(), Key: server.PublicKey()})
	if err := addBots(server); err != nil {
		return err
	}
	config.Endpoint = local.Dial()
	return play(config)
}

func addBots(server *hindcast.Server) error {
	for i := range *bots {
		client, err := server.Connect(hindcast.ClientConfig{Name: fmt.Sprint("Bot ", i+1)})
		if err != nil {
			return err
		}
		go func() {
			for ; client.State() != hindcast.StateClosed; time.Sleep(time.Second / 30) {
				rules.Bot(client, client.Frame(time.Now()), time.Now())
			}
		}()
	}
	return nil
}

func play(config hindcast.ClientConfig) (err error) {
	config.Endpoint, err = degrade.Wrap(config.Endpoint, *link)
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
	ebiten.SetWindowTitle("Boars")
	ebiten.SetWindowSize(screenWidth, screenHeight)
	ebiten.SetWindowResizingMode(ebiten.WindowResizingModeEnabled)
	ebiten.SetCursorShape(ebiten.CursorShapeCrosshair)
	ebiten.SetTPS(ebiten.SyncWithFPS) // the client has a tick rate of its own
	return ebiten.RunGame(w)
}
