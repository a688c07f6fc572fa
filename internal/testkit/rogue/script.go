package rogue

import (
	"encoding/binary"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/testkit/soak/yard"
	"github.com/hindcast/hindcast/transport"
)

// Epoch is when every scripted match starts.
var Epoch = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// Tick is the length of a scripted match's tick, rounded up.
const Tick = time.Second/60 + 1

// A Script is one side's packets, in a form in which any bytes are valid: for each, a byte of flags,
// two of length, and the payload. The low three bits of the flags choose how long to wait first, and
// the top bit says that the packet is lost.
type Script []byte

const (
	lostFlag       = 0x80
	maxScriptTicks = 400
	afterTicks     = 8 // played after the last packet
)

var waits = [8]int{0, 1, 2, 3, 4, 16, 70, 200}

// Run sends each packet at its time, and calls step for each tick.
func (s Script) Run(step func(now time.Time, n int), send func(now time.Time, payload []byte, lost bool)) {
	now, n := Epoch, 0
	wait := func(ticks int) {
		for range ticks {
			now, n = now.Add(Tick), n+1
			step(now, n)
		}
	}
	for len(s) >= 3 && n < maxScriptTicks {
		end := min(3+int(binary.BigEndian.Uint16(s[1:])), len(s))
		wait(waits[s[0]&7])
		send(now, s[3:end], s[0]&lostFlag != 0)
		s = s[end:]
	}
	wait(afterTicks)
}

// A recorder writes a script.
type recorder struct {
	script        Script
	last, packets int
}

func (r *recorder) add(n int, payload []byte) (lost bool) {
	flags := byte(min(n-r.last, 4))
	r.last, r.packets = n, r.packets+1
	if r.packets%7 == 0 {
		flags, lost = flags|lostFlag, true
	}
	r.script = append(binary.BigEndian.AppendUint16(append(r.script, flags), uint16(len(payload))), payload...)
	return lost
}

// Shake runs a handshake between two ends that share memory, in no time.
func Shake(client, server func(time.Time)) {
	for range 4 {
		client(Epoch)
		server(Epoch)
	}
}

// Host starts a real server, and joins a rogue client to it.
func Host(game *hindcast.Game) (*hindcast.Server, *Client) {
	memory := transport.NewMemory()
	server, err := hindcast.NewServer(game, hindcast.ServerConfig{Endpoints: []transport.Endpoint{memory}, Rand: Entropy(2)})
	if err != nil {
		panic(err)
	}
	c := NewClient(Definition(game), memory.Dial(), "rogue")
	Shake(c.Update, func(now time.Time) { server.Update(now) })
	return server, c
}

// Lure starts a rogue server, and joins a real client to it.
func Lure(game *hindcast.Game, welcome []byte, tuning hindcast.Tuning) (*Server, *hindcast.Client) {
	s := NewServer(Definition(game), welcome)
	c, err := hindcast.NewClient(game, hindcast.ClientConfig{Endpoint: s.Dial(), Rand: Entropy(3), Tuning: tuning,
		OnMisprediction: func(hindcast.Misprediction) {}})
	if err != nil {
		panic(err)
	}
	Shake(func(now time.Time) { c.Update(now) }, s.Update)
	return s, c
}

// Record plays the yard's routine between a real client and a real server, losing one packet in seven,
// and returns what each sent.
func Record(g *yard.Game, ticks int) (welcome []byte, up, down Script) {
	server, front := Host(g.Game)
	welcome = front.Dial.Welcome()
	back, client := Lure(g.Game, welcome, hindcast.Tuning{})
	var ups, downs recorder
	for n, now := 1, Epoch.Add(Tick); n <= ticks; n, now = n+1, now.Add(Tick) {
		server.Update(now)
		g.Play(client, now, n)
		back.Update(now)
		front.Dial.Update(now)
		for p, ok := back.Conn.Receive(); ok; p, ok = back.Conn.Receive() {
			front.Send(now, p.Data, ups.add(n, p.Data))
		}
		for p, ok := front.Dial.Receive(now); ok; p, ok = front.Dial.Receive(now) {
			back.Send(now, p.Data, downs.add(n, p.Data))
		}
	}
	return welcome, ups.script, downs.script
}
