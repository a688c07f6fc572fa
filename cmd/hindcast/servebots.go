package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/ticket"
)

// startBots plays a room's bots until stop is called.
func (a *arenaRooms) startBots(room hindcast.Room) (stop func()) {
	if a.bots == 0 {
		return func() {}
	}
	connect := func(config hindcast.ClientConfig) (*hindcast.Client, error) {
		config.Password = a.password
		if a.tickets != nil {
			identity := fmt.Sprintf("bot-%016x", rand.Uint64()) // an identity has one seat
			config.Ticket = func() (string, error) {
				return ticket.Issue(a.botKey, ticket.Claims{Identity: identity, Audience: a.audience, Expires: time.Now().Add(time.Minute)})
			}
		}
		return room.Server.Connect(config)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() {
		defer func() { // bots run the rules too
			if cause := recover(); cause != nil {
				a.log.Error("bots panicked", "room", room.Name, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			}
		}()
		if err := bot.Fill(ctx, a.arena, a.bots, connect, bot.Config{Seed: rand.Uint64()}); err != nil {
			a.log.Error("bots failed", "room", room.Name, "error", err.Error())
		}
	})
	return func() {
		cancel()
		playing.Wait()
	}
}
