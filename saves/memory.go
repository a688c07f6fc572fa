// Package saves has places for a server to keep its matches: [Files], and for tests [Memory].
//
//	store, err := saves.Open("/var/lib/game/world.save")
//	defer store.Close()
//	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Key: key, Saves: store})
package saves

import (
	"bytes"
	"context"
	"maps"
	"sync"
)

// Memory is a hindcast.SaveStore that lasts as long as the process, for a lab match that is restarted. The zero value
// is empty, and its methods are safe for concurrent use.
type Memory struct {
	mu    sync.Mutex
	saves map[string][]byte
}

// Load returns every room's save.
func (m *Memory) Load(context.Context) (map[string][]byte, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.saves), nil
}

// Store replaces a room's save.
func (m *Memory) Store(_ context.Context, room string, save []byte) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.saves == nil {
		m.saves = map[string][]byte{}
	}
	m.saves[room] = bytes.Clone(save)
	return nil
}

// Delete removes a room's save.
func (m *Memory) Delete(_ context.Context, room string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.saves, room)
	return nil
}

// Keep does nothing.
func (m *Memory) Keep(context.Context, string, string) error { return nil }
