// Backend runs the game of raid as a service: accounts in SQLite, tickets, loadouts, results that are stored
// once, and matches that survive a crash.
//
//	go run . serve -data ./data
//	go run . bot -name ann -password 'a long secret'
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	if err := run(ctx, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "backend:", err)
		os.Exit(1)
	}
}

var errUsage = errors.New("want serve or bot; add -h for its flags")

func run(ctx context.Context, args []string) error {
	if len(args) == 0 {
		return errUsage
	}
	flags := flag.NewFlagSet(args[0], flag.ExitOnError)
	switch args[0] {
	case "serve":
		var s settings
		flags.StringVar(&s.data, "data", "data", "the `folder` for the database, the saves and the server's key")
		flags.StringVar(&s.game, "listen", "127.0.0.1:7777", "the UDP `address` of the game")
		flags.StringVar(&s.public, "public-addr", "", "the `host:port` to put in invites, if players reach another")
		flags.StringVar(&s.web, "http", "127.0.0.1:8080", "the `address` of the accounts' API")
		flags.IntVar(&s.bots, "bots", 3, "team-mates in each new room")
		flags.DurationVar(&s.saveEvery, "save-every", 2*time.Second, "time between saves")
		_ = flags.Parse(args[1:]) // it exits on an error
		return serve(ctx, s, os.Stdout)
	case "bot":
		var p player
		flags.StringVar(&p.api, "api", "http://127.0.0.1:8080", "the `URL` of the accounts' API")
		flags.StringVar(&p.name, "name", "", "the account's `name`")
		flags.StringVar(&p.password, "password", "", "its `password`")
		flags.StringVar(&p.room, "room", "", "the `room` to join")
		_ = flags.Parse(args[1:]) // it exits on an error
		return p.play(ctx)
	}
	return errUsage
}
