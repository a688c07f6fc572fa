package cli

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/ticket"
)

// startBots plays a room's bots until stop is called.
func (s *service) startBots(room hindcast.Room) (stop func()) {
	if s.bots == 0 || s.AddBots != nil && room.Server.Restored() { // the rules' own bots are in the save
		return func() {}
	}
	connect := func(config hindcast.ClientConfig) (*hindcast.Client, error) {
		config.Password = cmp.Or(s.password, s.Server.Password)
		if s.tickets != nil {
			identity := fmt.Sprintf("bot-%016x", rand.Uint64()) // an identity has one seat
			config.Ticket = func(context.Context) (string, error) {
				return ticket.Issue(s.botKey, ticket.Claims{Identity: identity, Audience: s.audience, Expires: time.Now().Add(time.Minute)})
			}
		}
		return room.Server.Connect(config)
	}
	ctx, cancel := context.WithCancel(context.Background())
	var playing sync.WaitGroup
	playing.Go(func() {
		defer func() { // bots run the rules too
			if cause := recover(); cause != nil {
				s.log.Error("bots panicked", "room", room.Name, "panic", fmt.Sprint(cause), "stack", string(debug.Stack()))
			}
		}()
		if err := s.fill(ctx, room.Server, s.bots, connect); err != nil {
			s.log.Error("bots failed", "room", room.Name, "error", err.Error())
		}
	})
	return func() {
		cancel()
		playing.Wait()
	}
}
