package ice_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/ice"
)

var game = hindcast.NewGame("duel")

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleListen() {
	ctx := context.Background()
	key, err := hindcast.NewServerKey()
	check(err)
	host, err := ice.Listen(ctx, "https://meet.example.com", key, ice.HostConfig{})
	check(err)
	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Key: key, Endpoints: []transport.Endpoint{host}})
	check(err)
	fmt.Println(host.Invite())
	check(server.Run(ctx))
}

func ExampleDial() {
	text := os.Args[1]
	invite, err := hindcast.ParseInvite(text)
	check(err)
	endpoint, err := ice.Dial(invite, ice.Config{})
	check(err)
	client, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: endpoint, Key: invite.Key})
	check(err)
	check(client.Run(context.Background()))
}
