package cli

import (
	"crypto/ed25519"
	"log/slog"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/agones"
	"github.com/hindcast/hindcast/ticket"
)

// A service is what serve does for each room: its recording, its bots and its warning of a drain.
type service struct {
	*serveSettings
	log        *slog.Logger
	recordings *recordings // nil without --record
	inspector  *inspector  // nil without --inspect

	// These are zero without tickets.
	tickets  *ticket.Checker
	audience string
	botKey   ed25519.PrivateKey

	mu      sync.Mutex
	closers map[*hindcast.Server]func()
}

func newService(s *serveSettings, log *slog.Logger) *service {
	return &service{serveSettings: s, log: log, closers: map[*hindcast.Server]func(){}}
}

func (s *service) open(room hindcast.Room) error {
	stopShowing, err := s.inspector.watch(room.Name, room.Server)
	if err != nil {
		return err
	}
	closeFile := s.recordings.start(room)
	stopBots := s.startBots(room)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closers[room.Server] = func() {
		stopShowing()
		closeFile()
		stopBots()
	}
	return nil
}

func (s *service) warn(room hindcast.Room, limit time.Duration) {
	if s.OnDrain != nil {
		s.OnDrain(room.Server, limit)
	}
}

func (s *service) close(room hindcast.Room, _ hindcast.Disconnect) {
	s.mu.Lock()
	closeRoom := s.closers[room.Server]
	delete(s.closers, room.Server)
	s.mu.Unlock()
	closeRoom()
}

func (s *service) allocated(to agones.Allocation) {
	s.log.Info("allocated", "gameserver", to.Name, "address", to.Address, "ports", to.Ports, "labels", to.Labels)
}
