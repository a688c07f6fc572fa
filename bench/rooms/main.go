//go:build unix

// Command rooms measures one process that hosts many arena matches, each full of bots that strafe,
// jump and shoot through real clients. It prints a line of JSON.
//
//	go run ./bench/rooms -mode replay -rooms 50
//	go run ./bench/rooms -mode memory -rooms 50
//	go run ./bench/rooms -mode udp -rooms 12
//
// The modes are:
//
//	replay  no sockets and no clients: what bots sent in virtual time is fed in real time to a Rooms.Update on each core
//	memory  no sockets: Rooms.Run and the bots share the process, so its CPU and memory are of both
//	udp     loopback sockets: Rooms.Run, with the bots in a second process
package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/internal/arena/rules"
)

const (
	tickRate = 60
	// joinLimit is how long the bots get to join.
	joinLimit = time.Minute
)

type scenario struct {
	rooms, players   int
	warmUp, duration time.Duration
	style            bot.Style
	arena            *rules.Arena
}

func main() {
	s := scenario{arena: rules.New(rules.Options{})}
	mode := flag.String("mode", "udp", "replay, memory or udp")
	style := flag.String("style", "rifle", "how the bots play: rifle or brawl")
	server := flag.String("bots-for", "", "only play the bots of mode udp, against this loopback `port`")
	flag.IntVar(&s.rooms, "rooms", 12, "matches")
	flag.IntVar(&s.players, "players", 10, "players in each")
	flag.DurationVar(&s.warmUp, "warm-up", 5*time.Second, "time left out once all have joined")
	flag.DurationVar(&s.duration, "duration", 20*time.Second, "time measured")
	flag.Parse()
	if err := s.run(*mode, *style, *server); err != nil {
		fmt.Fprintln(os.Stderr, "rooms:", err)
		os.Exit(1)
	}
}

func (s scenario) run(mode, style, server string) (err error) {
	s.style, err = bot.ParseStyle(style)
	if err != nil {
		return err
	}
	if s.rooms < 1 || s.players < 1 || s.rooms > 4096/s.players || s.warmUp < 0 || s.duration <= 0 || s.warmUp+s.duration > 10*time.Minute {
		return errors.New("give 1 to 4,096 players in all, and at most 10 minutes")
	}
	ctx, cancel := context.WithTimeout(context.Background(), joinLimit+s.warmUp+s.duration+5*time.Second)
	defer cancel()
	var r result
	switch {
	case server != "":
		return s.playOverUDP(ctx, server)
	case mode == "replay":
		r, err = s.replay()
	case mode == "memory":
		r, err = s.inMemory(ctx)
	case mode == "udp":
		r, err = s.overUDP(ctx)
	default:
		err = fmt.Errorf("-mode is %q, and must be replay, memory or udp", mode)
	}
	if err != nil {
		return err
	}
	r.Mode = mode
	return json.NewEncoder(os.Stdout).Encode(r)
}

func (s scenario) host(config hindcast.ServerConfig) (*hindcast.Rooms, error) {
	config.TickRate, config.MaxPlayers = tickRate, s.players
	return hindcast.NewRooms(s.arena.Game, config, hindcast.RoomsConfig{MaxRooms: s.rooms})
}

// clients makes every bot's client, from a config that lacks only names.
func (s scenario) clients(config func() (hindcast.ClientConfig, error)) (all []*hindcast.Client, err error) {
	for i := range s.rooms * s.players {
		c, err := config()
		if err != nil {
			return nil, err
		}
		c.Name, c.Room = bot.Name(i/s.rooms), strconv.Itoa(i%s.rooms)
		client, err := hindcast.NewClient(s.arena.Game, c)
		if err != nil {
			return nil, err
		}
		all = append(all, client)
	}
	return all, nil
}
