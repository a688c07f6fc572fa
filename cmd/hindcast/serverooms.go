package main

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/ticket"
)

// arenaRooms is what serve does for each room: its recording, its bots and its warning of a drain.
type arenaRooms struct {
	*serveSettings
	arena      *rules.Arena
	log        *slog.Logger
	recordings *recordings // nil without --record

	// These are zero without tickets.
	tickets  *ticket.Checker
	audience string
	botKey   ed25519.PrivateKey

	mu      sync.Mutex
	closers map[*hindcast.Server]func()
}

func newArenaRooms(s *serveSettings, log *slog.Logger) *arenaRooms {
	arena := rules.New(rules.Options{RoundTime: cmp.Or(s.roundTime, -1)})
	return &arenaRooms{serveSettings: s, arena: arena, log: log, closers: map[*hindcast.Server]func(){}}
}

func (a *arenaRooms) open(room hindcast.Room) error {
	closeFile, stopBots := a.recordings.start(room), a.startBots(room)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers[room.Server] = func() {
		closeFile()
		stopBots()
	}
	return nil
}

func (a *arenaRooms) warn(room hindcast.Room, limit time.Duration) {
	// The line is far shorter than the limit that Post checks.
	_ = a.arena.Say.Post(room.Server, rules.Say{Text: fmt.Sprintf("This server stops in %v.", limit)})
}

func (a *arenaRooms) close(room hindcast.Room, _ hindcast.Disconnect) {
	a.mu.Lock()
	closeRoom := a.closers[room.Server]
	delete(a.closers, room.Server)
	a.mu.Unlock()
	closeRoom()
}

func (a *arenaRooms) allocated(to agones.Allocation) {
	a.log.Info("allocated", "gameserver", to.Name, "address", to.Address, "ports", to.Ports, "labels", to.Labels)
}
