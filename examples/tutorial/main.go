package main

import (
	"context"
	"flag"
	"log"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
	"github.com/hindcast/hindcast/transport/udp"
)

var (
	serving = flag.Bool("serve", false, "run the server")
	addr    = flag.String("addr", "127.0.0.1:7780", "the server's address")
	link    = flag.String("link", "", "a simulated link, such as rtt=200ms,loss=10%")
)

func main() {
	flag.Parse()
	run := join
	if *serving {
		run = serve
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func serve() error {
	socket, err := udp.Listen(*addr)
	if err != nil {
		return err
	}
	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{socket}})
	if err != nil {
		return err
	}
	log.Print("serving at ", socket.Addr())
	return server.Run(context.Background())
}

func join() error {
	socket, err := udp.Dial(*addr)
	if err != nil {
		return err
	}
	slow, err := degrade.Wrap(socket, *link)
	if err != nil {
		return err
	}
	client, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: slow})
	if err != nil {
		return err
	}
	defer client.Close()
	return play(client)
}
