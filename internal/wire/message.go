package wire

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// The first byte of a message on the Control lane says what it is.
const (
	tagSettings = 1 // client: its Settings
	tagServed   = 2 // server: the offset in the Values lane up to which requests have been run
	tagBook     = 3 // server: a code book
	tagRewind   = 4 // server: one byte, 1 if rewind is off
	tagStaleMax = 5 // server: the most ticks that a change has waited to be sent
	tagViewing  = 6 // server: the player whom a spectator views as, and from which tick
	// server: the next bytes of a shipment
	tagPiece, tagLastPiece = 7, 8
)

// What a client may have sent and not yet heard to have been run.
const (
	MaxRequests     = 1024
	MaxRequestBytes = 1 << 19
)

// maxStaleTicks is over an hour at any tick rate.
const maxStaleTicks = 1 << 20

// stampBits is how much of its tick a reliable event or message carries: enough for hours either way.
const stampBits = 23

// ClientMessages takes what a client says reliably. The bytes are valid until the call returns, and a
// method that reports false refuses the packet.
type ClientMessages interface {
	Settings(Settings)
	// Request is given the bytes for Buffers.ReadRequest, and the offset of their end.
	Request(value []byte, end int64)
	Bulk(message []byte) bool
}

// ServerMessages takes what a server says besides its entities, on the same terms.
type ServerMessages interface {
	Book(book []byte) bool
	Shipment(piece []byte, last bool) bool
	RewindOff(off bool)
	Served(offset int64)
	StaleMax(ticks int64)
	ViewingAs(who state.Player, tick int64)
	Event(*Event) bool
	Message(v Value, tick int64) bool
	Bulk(message []byte) bool
}

func (b *Buffers) begin() *bits.Writer {
	b.writer.Reset()
	return &b.writer
}

// send queues what the writer holds, and returns the offset of its end.
func (p *Peer) send(lane Lane) int64 {
	body := p.buffers.bodies.New(&p.buffers.writer)
	defer body.Release()
	return p.Streams[lane].Out.Send(nil, body)
}

func (p *Peer) control(tag uint64) *bits.Writer {
	w := p.buffers.begin()
	w.Write(tag, 8)
	return w
}

// SendSettings asks the server for other settings.
func (p *Peer) SendSettings(s Settings) {
	w := p.control(tagSettings)
	w.Uint(uint64(s.SnapshotRate), 6)
	w.Uint(uint64(s.CommandRate), 6)
	w.Uint(uint64(s.Delay.Milliseconds()), 6)
	if s.InputDelay > 0 || s.NoRelay { // or else the message ends here
		w.Bool(true)
		w.Uint(uint64(min(s.InputDelay+time.Millisecond-1, MaxDelay).Milliseconds()), 6)
		w.Bool(s.NoRelay)
	}
	p.send(Control)
}

// SendServed tells a client how far its requests have been run.
func (p *Peer) SendServed(offset int64) {
	p.control(tagServed).Uint(uint64(offset), 10)
	p.send(Control)
}

// SendBook sends a code book, and returns the offset of its end.
func (p *Peer) SendBook(book []byte) int64 {
	p.control(tagBook).Bytes(book)
	return p.send(Control)
}

// SendRewind tells a client the state of the server's switch.
func (p *Peer) SendRewind(off bool) {
	p.control(tagRewind).Bool(off)
	p.send(Control)
}

// SendStaleMax tells a client the longest that a change has waited, and returns the offset of its end.
func (p *Peer) SendStaleMax(ticks int64) int64 {
	p.control(tagStaleMax).Uint(uint64(min(ticks, maxStaleTicks)), 4)
	return p.send(Control)
}

// SendViewingAs tells a spectator whose interest they have from a tick on, or 0 for their own.
func (p *Peer) SendViewingAs(who state.Player, tick int64) {
	w := p.control(tagViewing)
	w.Uint(uint64(who), 3)
	w.Low(uint64(tick), stampBits)
	p.send(Control)
}

// SendRequest sends one of a game's requests, and returns the offset of its end.
func (p *Peer) SendRequest(index int, row []int64) int64 {
	writeValue(p.buffers.begin(), p.game.Requests, index, row)
	return p.send(Values)
}

// Message returns one of a game's messages from its packed row, for the Values lane of any number of
// players. The caller releases it.
func (b *Buffers) Message(game *schema.Game, e *state.Event, tick int64) *channel.Body {
	w := b.begin()
	w.Low(uint64(tick), stampBits)
	b.row = game.Messages[e.Type].Unpack(b.row, e.Row)
	writeValue(w, game.Messages, e.Type, b.row)
	return b.bodies.New(w)
}

func (p *Peer) readClientMessage(lane Lane, message []byte, to ClientMessages) bool {
	switch {
	case lane == Values:
		to.Request(message, p.Streams[Values].In.Delivered())
		return true
	case lane == Bulk:
		return to.Bulk(message)
	case lane == Control && message[0] == tagSettings:
		r := &p.buffers.nested
		r.Reset(message[1:])
		asked := Settings{SnapshotRate: r.Count(6, int(clock.MaxRate)), CommandRate: r.Count(6, int(clock.MaxRate)), Delay: readMillis(r, MaxDelay)}
		if r.Left() > 0 && r.Bool() {
			asked.InputDelay = readMillis(r, MaxDelay)
			asked.NoRelay = r.Bool()
		}
		to.Settings(asked)
		return !r.Failed()
	}
	return false
}

func (p *Peer) readServerMessage(lane Lane, message []byte, tick int64, to ServerMessages) bool {
	r := &p.buffers.nested
	r.Reset(message)
	switch lane {
	case Events:
		e := p.readReliableEvent(r, tick)
		return !r.Failed() && to.Event(e)
	case Values:
		sentAt := min(bits.Expand(r.Read(stampBits), stampBits, tick), tick)
		v := p.buffers.readValue(r, p.game.Messages)
		return !r.Failed() && to.Message(v, sentAt)
	case Bulk:
		return to.Bulk(message)
	}
	switch r.Read(8) {
	case tagBook:
		return to.Book(message[1:])
	case tagPiece, tagLastPiece:
		return to.Shipment(message[1:], message[0] == tagLastPiece)
	case tagRewind:
		to.RewindOff(r.Bool())
	case tagServed:
		to.Served(int64(r.Uint(10)))
	case tagStaleMax:
		to.StaleMax(int64(r.Count(4, maxStaleTicks)))
	case tagViewing:
		who := state.Player(r.Uint(3))
		to.ViewingAs(who, min(bits.Expand(r.Read(stampBits), stampBits, tick), tick))
	default:
		return false
	}
	return !r.Failed()
}

// A Value is a request or a message that has been read. Its row is valid until the next is.
type Value struct {
	Type int
	Row  []int64
	// Clamped says that a field was out of its range.
	Clamped bool
}

func writeValue(w *bits.Writer, types []*schema.Layout, index int, row []int64) {
	w.Uint(uint64(index), 2)
	types[index].Write(w, row)
}

func (b *Buffers) readValue(r *bits.Reader, types []*schema.Layout) Value {
	v := Value{Type: r.Count(2, len(types)-1)}
	if !r.Failed() {
		b.row = reuse.Zeros(b.row, types[v.Type].Width())
		v.Row = b.row
		v.Clamped = !types[v.Type].Read(r, v.Row)
	}
	return v
}

// ReadRequest reads a request, and reports whether it was well formed.
func (b *Buffers) ReadRequest(game *schema.Game, data []byte) (v Value, ok bool) {
	b.nested.Reset(data)
	v = b.readValue(&b.nested, game.Requests)
	return v, !b.nested.Failed()
}
