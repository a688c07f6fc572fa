// Package swarm is a game whose snapshots are always full, and an endpoint that times them.
package swarm

import (
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport"
)

const flies = 500

type fly struct {
	X, Y int `net:"min=0,max=65535"`
}

// NewGame returns a game of entities that move at random, which no coder can predict.
func NewGame() *hindcast.Game {
	game := hindcast.NewGame("swarm")
	kind := hindcast.NewKind[fly](game)
	game.OnJoin(func(t *hindcast.Tick, _ hindcast.Join) {
		for range flies {
			kind.Spawn(t, fly{})
		}
	})
	chance := rand.New(rand.NewPCG(1, 1))
	kind.Step(func(_ *hindcast.Tick, f *fly) {
		f.X = chance.IntN(1 << 16)
		f.Y = chance.IntN(1 << 16)
	})
	return game
}

// A Passage is when a datagram was sent or arrived, by the wall clock, and its size.
type Passage struct {
	AtMs  int64
	Bytes int
}

// A Timer is an endpoint that notes each datagram by its checksum.
type Timer struct {
	transport.Endpoint

	mu             sync.Mutex
	sent, received map[uint32]Passage
}

// NewTimer wraps e.
func NewTimer(e transport.Endpoint) *Timer {
	return &Timer{Endpoint: e, sent: map[uint32]Passage{}, received: map[uint32]Passage{}}
}

// Room implements transport.Limiter.
func (t *Timer) Room(now time.Time, to transport.Addr) int {
	return transport.Room(t.Endpoint, now, to)
}

// Send implements transport.Endpoint.
func (t *Timer) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		t.note(t.sent, time.Now(), d.Data)
	}
	t.Endpoint.Send(now, batch)
}

// Receive implements transport.Endpoint.
func (t *Timer) Receive(now time.Time) (transport.Datagram, bool) {
	d, ok := t.Endpoint.Receive(now)
	if ok {
		t.note(t.received, d.At, d.Data)
	}
	return d, ok
}

// Passages returns what has been noted so far.
func (t *Timer) Passages() (sent, received map[uint32]Passage) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return maps.Clone(t.sent), maps.Clone(t.received)
}

func (t *Timer) note(in map[uint32]Passage, at time.Time, data []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	in[crc32.ChecksumIEEE(data)] = Passage{at.UnixMilli(), len(data)}
}
