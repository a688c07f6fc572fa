//go:build unix

package main

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/arena/bot"
	"github.com/hindcast/hindcast/transport"
)

const (
	step        = time.Millisecond
	framePeriod = time.Second / 30
)

// A tape is a server's endpoint that first records what arrives at a live one, and then plays it back.
type tape struct {
	live     transport.Endpoint // nil in playback
	arrivals []transport.Datagram
	next     int
}

func (t *tape) Receive(now time.Time) (transport.Datagram, bool) {
	if t.live != nil {
		d, ok := t.live.Receive(now)
		if ok {
			t.arrivals = append(t.arrivals, transport.Datagram{Addr: d.Addr, Data: bytes.Clone(d.Data), At: d.At})
		}
		return d, ok
	}
	if t.next == len(t.arrivals) || t.arrivals[t.next].At.After(now) {
		return transport.Datagram{}, false
	}
	t.next++
	return t.arrivals[t.next-1], true
}

func (t *tape) Send(now time.Time, batch []transport.Datagram) {
	if t.live != nil {
		t.live.Send(now, batch)
	}
}

func (t *tape) Close() error { return nil }

// A take is one run in virtual time. With the same seed, a second server does exactly the same.
type take struct {
	tape                 tape
	start, measured, end time.Time
	bytesDown            int64
	ticks                []int64 // how many had been run before each step
}

func (s scenario) hostTape(t *tape) (*hindcast.Rooms, error) {
	return s.host(hindcast.ServerConfig{Endpoints: []transport.Endpoint{t}, Rand: rand.NewChaCha8([32]byte{1})})
}

func (s scenario) record() (*take, error) {
	memory := transport.NewMemory()
	t := &take{tape: tape{live: memory}, start: time.Unix(1e9, 0), ticks: []int64{0}}
	rooms, err := s.hostTape(&t.tape)
	if err != nil {
		return nil, err
	}
	clients, err := s.clients(func() (hindcast.ClientConfig, error) { return hindcast.ClientConfig{Endpoint: memory.Dial()}, nil })
	if err != nil {
		return nil, err
	}
	players := make([]player, len(clients))
	for i, c := range clients {
		players[i] = player{Bot: bot.New(s.arena, c, s.style, uint64(i)), client: c,
			frameAt: t.start.Add(framePeriod * time.Duration(i) / time.Duration(len(clients)))}
	}
	for now := t.start; t.end.IsZero() || now.Before(t.end); now = now.Add(step) {
		for i := range players {
			players[i].step(now)
		}
		rooms.Update(now)
		vitals := rooms.Vitals()
		t.ticks = append(t.ticks, vitals.Ticks)
		if t.end.IsZero() && vitals.Players == len(players) {
			t.measured = now.Add(s.warmUp)
			t.end = t.measured.Add(s.duration)
		} else if t.end.IsZero() && now.Sub(t.start) > joinLimit {
			return nil, fmt.Errorf("only %d bots joined", rooms.Vitals().Players)
		}
	}
	t.tape.live = nil
	t.bytesDown = rooms.Vitals().BytesDown
	return t, nil
}

type player struct {
	*bot.Bot
	client            *hindcast.Client
	updateAt, frameAt time.Time
}

func (p *player) step(now time.Time) {
	if !now.Before(p.updateAt) {
		p.Mouse(now)
		p.updateAt = p.client.Update(now)
	}
	if !now.Before(p.frameAt) {
		p.frameAt = p.frameAt.Add(framePeriod)
		p.Frame(now, p.client.Frame(now))
	}
}

// A lane is one core's share of the rooms. Update runs its rooms one after another, which is what
// makes them repeatable, so each lane has a Rooms and a take of its own.
type lane struct {
	*take
	rooms    *hindcast.Rooms
	overruns int64
}

// play holds each step of the measured time until its real time, and never skips one, so a server
// that is too slow takes longer and runs fewer of the ticks that the clock made due.
func (l *lane) play(began time.Time) {
	for now := l.measured; now.Before(l.end); now = now.Add(step) {
		at := began.Add(now.Sub(l.measured))
		time.Sleep(time.Until(at))
		// A tick run at this step was due up to a step earlier.
		l.rooms.Update(now)
		if time.Since(at) > time.Second/tickRate-step {
			i := now.Sub(l.start) / step
			l.overruns += l.ticks[i+1] - l.ticks[i]
		}
	}
}

func (s scenario) replay() (r result, err error) {
	lanes := make([]lane, min(runtime.GOMAXPROCS(0), s.rooms))
	var all []*hindcast.Rooms
	for i := range lanes {
		l, share := &lanes[i], s
		share.rooms = (s.rooms + i) / len(lanes)
		l.take, err = share.record()
		if err != nil {
			return r, err
		}
		l.rooms, err = share.hostTape(&l.tape)
		if err != nil {
			return r, err
		}
		all = append(all, l.rooms)
	}
	idle := liveHeapBytes()
	for _, l := range lanes {
		for now := l.start; now.Before(l.measured); now = now.Add(step) {
			l.rooms.Update(now)
		}
	}
	runtime.GC()
	from := read(all...)
	var playing sync.WaitGroup
	for i := range lanes {
		playing.Go(func() { lanes[i].play(from.at) })
	}
	playing.Wait()
	to := read(all...)
	heapBytes := liveHeapBytes() - idle
	for _, l := range lanes {
		to.Overruns += l.overruns
		if sent := l.rooms.Vitals().BytesDown; sent != l.bytesDown {
			err = fmt.Errorf("the replay sent %d bytes and the recorded run %d, so it was not the same match", sent, l.bytesDown)
		}
		err = errors.Join(err, l.rooms.Close())
	}
	return s.compare(from, to, heapBytes), err
}
