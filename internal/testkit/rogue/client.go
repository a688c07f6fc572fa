// Package rogue has peers that speak the match protocol and lie, for tests to set against servers and
// clients of their own.
package rogue

import (
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
	"github.com/hindcast/hindcast/transport"
)

// Definition returns the untyped half of a game, which the public API keeps to itself.
func Definition(g *hindcast.Game) *world.Game {
	if _, err := hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: transport.NewMemory()}); err != nil { // completes it
		panic(err)
	}
	def := reflect.ValueOf(g).Elem().FieldByName("def")
	if def.Type() != reflect.TypeFor[world.Game]() {
		panic("rogue: Game.def is not a world.Game")
	}
	return (*world.Game)(def.Addr().UnsafePointer())
}

// Entropy returns the stream of bytes with that number.
func Entropy(n byte) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{n}) }

// A Client joins honestly, and then sends whatever it is told to. It draws and predicts nothing.
type Client struct {
	Dial *dial.Client
	// Log is nil until the client is welcomed. What is put in it is sent as it is.
	Log *command.Log
	// Out is the reliable channel.
	Out channel.Sender
	// Link writes each packet's header.
	Link link.Link
	// Receipt is that of the newest snapshot.
	Receipt snapshot.Receipt
	// Deaf discards the server's packets unread, so that none is acknowledged.
	Deaf bool
	// Tap, if set, is shown each payload that is read, or sent and not lost.
	Tap func(up bool, payload []byte)

	game     *world.Game
	endpoint lossy
	in       channel.Receiver
	sent     int64
}

// lossy is an endpoint that can be made to lose what it sends.
type lossy struct {
	transport.Endpoint
	lose bool
}

func (l *lossy) Send(now time.Time, batch []transport.Datagram) {
	if !l.lose {
		l.Endpoint.Send(now, batch)
	}
}

// NewClient returns a client that starts to join at its first Update.
func NewClient(game *world.Game, endpoint transport.Endpoint, name string) *Client {
	c := &Client{game: game, endpoint: lossy{Endpoint: endpoint}}
	var seed [32]byte
	copy(seed[1:], name)
	c.Dial = dial.New(dial.Config{Endpoint: &c.endpoint, Rand: rand.NewChaCha8(seed), Game: game.Identity(), Name: name})
	return c
}

// Update reads the server's packets as far as their receipts.
func (c *Client) Update(now time.Time) {
	c.Dial.Update(now)
	if welcome, ok := control.ParseWelcome(c.Dial.Welcome()); ok && c.Log == nil {
		c.Log = command.NewLog(c.game.Input, welcome.World.Rate, welcome.Applied.Look, welcome.Applied.Press)
		c.Receipt.Tick = welcome.Tick
	}
	for packet, ok := c.Dial.Receive(now); ok; packet, ok = c.Dial.Receive(now) {
		var r bits.Reader
		if r.Reset(packet.Data); c.Deaf || !c.Link.ReadHeader(&r, packet.Seq, packet.At, &c.Out) {
			continue
		}
		if c.Tap != nil {
			c.Tap(false, packet.Data)
		}
		c.in.Read(&r)
		for more := true; more; {
			_, more = c.in.Next(&r)
		}
		c.Receipt.Read(&r)
		c.Log.Acknowledge(c.Receipt.Press)
	}
}

// Sight is what an honest client would see, back ticks before its newest snapshot, while the command
// after the log's last is open.
func (c *Client) Sight(back int64) command.Sight {
	return command.Sight{Own: clock.At(c.Log.Last) - 1, Render: clock.At(c.Receipt.Tick - back), Newest: c.Receipt.Tick}
}

// Flush sends a well-formed packet of what Log and Out hold.
func (c *Client) Flush(now time.Time) {
	const roomBits = snapshot.MaxBytes * 8
	var w bits.Writer
	seq := c.Dial.NextSeq()
	c.Link.WriteHeader(&w, seq, now)
	c.Out.Write(&w, seq, roomBits/2)
	c.Log.WriteBundle(&w, c.Receipt.Tick, c.sent, roomBits)
	c.sent = c.Log.Last
	c.Send(now, w.AppendTo(nil), false)
}

// Send seals any payload. One that is lost uses up its number and goes nowhere.
func (c *Client) Send(now time.Time, payload []byte, lost bool) {
	if c.Tap != nil && !lost {
		c.Tap(true, payload)
	}
	c.endpoint.lose = lost
	c.Dial.Send(now, payload)
	c.endpoint.lose = false
}
