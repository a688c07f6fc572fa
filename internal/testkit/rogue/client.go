// Package rogue has peers that speak the match protocol and lie, for tests to set against servers and
// clients of their own.
package rogue

import (
	"math/rand/v2"
	"reflect"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/transport"
)

// Definition returns the untyped half of a game, which the public API keeps to itself.
func Definition(g *hindcast.Game) *schema.Game {
	if _, err := hindcast.NewClient(g, hindcast.ClientConfig{Endpoint: transport.NewMemory()}); err != nil { // completes it
		panic(err)
	}
	def := reflect.ValueOf(g).Elem().FieldByName("def")
	if def.Type() != reflect.TypeFor[schema.Game]() {
		panic("rogue: Game.def is not a schema.Game")
	}
	return (*schema.Game)(def.Addr().UnsafePointer())
}

// Entropy returns the stream of bytes with that number.
func Entropy(n byte) *rand.ChaCha8 { return rand.NewChaCha8([32]byte{n}) }

// A Client joins honestly, and then sends whatever it is told to. It draws and predicts nothing.
type Client struct {
	Dial *dial.Client
	// Log is nil until the client is welcomed. What is put in it is sent as it is.
	Log *input.Log
	// Held is the row of input that the log's next command takes.
	Held []int64
	// Peer has the link and the reliable channel.
	Peer *wire.Peer
	// Receipt is that of the newest snapshot.
	Receipt wire.Receipt
	// Deaf discards the server's packets unread, so that none is acknowledged.
	Deaf bool
	// Tap, if set, is shown each payload that is read, or sent and not lost.
	Tap func(up bool, payload []byte)

	game     *schema.Game
	endpoint lossy
	buffers  wire.Buffers
	streams  wire.Streams
	mirror   *predict.Mirror
	rate     clock.Rate
	received wire.Received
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
func NewClient(game *schema.Game, endpoint transport.Endpoint, name string) *Client {
	c := &Client{game: game, endpoint: lossy{Endpoint: endpoint}, Held: game.Input.Zero()}
	c.Peer = wire.NewPeer(game, &c.streams, &c.buffers, nil)
	var seed [32]byte
	copy(seed[1:], name)
	c.Dial = dial.New(dial.Config{Endpoint: &c.endpoint, Rand: rand.NewChaCha8(seed), Game: wire.Identity(game), Name: name})
	return c
}

// A listener takes a server's messages, and keeps only the code books.
type listener struct{ mirror *predict.Mirror }

func (l listener) StaleMax(int64)                        {}
func (l listener) Book(book []byte) bool                 { return l.mirror.AddBook(book) == nil }
func (l listener) Shipment(piece []byte, last bool) bool { return l.mirror.AddShipment(piece, last) }
func (listener) ViewingAs(state.Player, int64)           {}
func (listener) RewindOff(bool)                          {}
func (listener) Served(int64)                            {}
func (listener) Event(*wire.Event) bool                  { return true }
func (listener) Message(wire.Value, int64) bool          { return true }
func (listener) Bulk([]byte) bool                        { return true }

// Update reads the server's packets.
func (c *Client) Update(now time.Time) {
	c.Dial.Update(now)
	if welcome, ok := wire.ParseWelcome(c.Dial.Welcome()); ok && c.Log == nil {
		c.mirror = predict.NewMirror(c.game, welcome.World, new(schema.Pages))
		c.rate = welcome.World.Rate
		c.Log = input.NewLog(c.game.Input, c.rate, c.Held, welcome.Applied.Look, welcome.Applied.Press)
		c.Receipt = wire.Receipt{Tick: welcome.Tick}
		c.received = wire.Received{Receipt: c.Receipt, Entities: c.mirror, Messages: listener{c.mirror}}
	}
	for packet, ok := c.Dial.Receive(now); ok; packet, ok = c.Dial.Receive(now) {
		if c.Deaf || c.Peer.ReadSnapshot(packet, &c.received) != wire.Taken {
			continue
		}
		if c.Tap != nil {
			c.Tap(false, packet.Data)
		}
		c.mirror.Drain(func(*predict.Replica) {})
		c.Receipt = c.received.Receipt
		c.Log.Acknowledge(c.Receipt.Press)
	}
}

// Request queues a request with any row, however many are waiting.
func (c *Client) Request(index int, row ...int64) { c.Peer.SendRequest(index, row) }

// ViewTime is what an honest client would see, back ticks before its newest snapshot, while the command
// after the log's last is open.
func (c *Client) ViewTime(back int64) input.ViewTime {
	return input.ViewTime{Own: clock.At(c.Log.Last) - 1, Render: clock.At(c.Receipt.Tick - back), Newest: c.Receipt.Tick}
}

// Flush sends a well-formed burst of what Log and Peer hold.
func (c *Client) Flush(now time.Time) {
	in := wire.Input{Log: c.Log, Sent: c.sent, Oldest: max(c.Receipt.Tick+1, c.sent+1-c.rate.Ticks(clock.MaxMargin)),
		RepeatBytes: wire.MaxBytes, LaneBits: c.Peer.Prepare()}
	c.sent = c.Log.Last
	for index, last := 0, false; !last; index++ {
		var payload []byte
		payload, _, last = c.Peer.WriteInput(&in, wire.Part{Seq: c.Dial.NextSeq(), Index: index, Now: now})
		c.Send(now, payload, false)
	}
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
