package main

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/bench/internal/measure"
	"github.com/hindcast/hindcast/transport"
)

const (
	joinsATick = 8
	joinTicks  = 20 * tickRate // how long the last client may take
)

// A match is a server and its clients, which take turns on one thread.
type match struct {
	*field
	server  *hindcast.Server
	network *network
	clients []*hindcast.Client
	random  *rand.Rand
	epoch   time.Time
	tick    int64
}

// newMatch returns a match that every client has joined.
func newMatch(c config) (m *match, err error) {
	seed := rand.NewChaCha8([32]byte{})
	m = &match{field: newField(c), network: &network{}, random: rand.New(seed), epoch: time.Unix(1e9, 0)}
	m.server, err = hindcast.NewServer(m.game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{m.network},
		TickRate: tickRate, MaxPlayers: c.clients, Workers: c.workers, Rand: seed})
	if err != nil {
		return nil, err
	}
	for i := range c.clients {
		// Unequal round trips give clients unequal baselines, so they cannot all share one coding.
		roundTrip := time.Duration(float64(c.roundTrip) * (0.5 + m.random.Float64()))
		client, err := hindcast.NewClient(m.game, hindcast.ClientConfig{Endpoint: m.network.dial(roundTrip), Rand: seed})
		if err != nil {
			return nil, err
		}
		m.clients = append(m.clients, client)
		if i%joinsATick == 0 {
			m.step()
		}
	}
	for waited := 0; ; waited++ {
		i := slices.IndexFunc(m.clients, func(c *hindcast.Client) bool { return c.State() != hindcast.StatePlaying })
		if i < 0 {
			return m, nil
		}
		if waited == joinTicks {
			return nil, fmt.Errorf("client %d is still %v: %w", i, m.clients[i].State(), m.clients[i].Err())
		}
		m.step()
	}
}

// A cost is what one Update took.
type cost struct {
	wall, cpu time.Duration
	allocs    uint64
}

// step runs one tick of the server, which it measures, and half a tick later every client.
func (m *match) step() (c cost) {
	now := m.epoch.Add(time.Duration(m.tick) * time.Second / tickRate)
	if m.tick > 0 {
		now = now.Add(time.Microsecond) // past any rounding of when the tick is due
	}
	m.tick++

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	start, startCPU := time.Now(), measure.OwnCPU()
	m.server.Update(now)
	c.cpu, c.wall = measure.OwnCPU()-startCPU, time.Since(start)
	runtime.ReadMemStats(&after)
	c.allocs = after.Mallocs - before.Mallocs

	now = now.Add(time.Second / tickRate / 2)
	for _, client := range m.clients {
		m.input.Report(client, now, m.play)
		client.Update(now)
	}
	return c
}

// play walks in rough circles some ten metres across.
func (m *match) play(in *Controls) {
	in.Move.X = 1
	in.Look.Turn(0.5+m.random.Float64(), 0.2*(m.random.Float64()-0.5))
}

type totals struct{ ticks, disconnects, snapshots, down, up int64 }

func (m *match) totals() totals {
	t := totals{ticks: m.server.Stats().Ticks}
	for _, c := range m.clients {
		s := c.Stats()
		t = totals{t.ticks, t.disconnects + s.Disconnects, t.snapshots + s.Snapshots, t.down + s.BytesDown, t.up + s.BytesUp}
	}
	return t
}

// inInterest is the mean number of entities that a client has.
func (m *match) inInterest() float64 {
	n := 0
	for _, c := range m.clients {
		for range m.walkers.All(c.Newest()) {
			n++
		}
	}
	return float64(n) / float64(len(m.clients))
}
