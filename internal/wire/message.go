package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/schema"
)

// The first byte of a reliable message says what it is.
const (
	TagSettings = 1 // client: its Settings
	TagValue    = 2 // client: a request; server: a message
	TagBook     = 3 // server: a code book
	TagRewind   = 4 // server: one byte, 1 if rewind is off
)

// ClientMessages takes what a client says reliably.
type ClientMessages interface {
	Settings(Settings)
	// Request is given the bytes for Buffers.ReadValue, valid until it returns.
	Request(value []byte)
}

// ServerMessages takes what a server says reliably. A method that reports false refuses the packet.
type ServerMessages interface {
	Book(book []byte) bool
	RewindOff(off bool)
	// Message is given the bytes for Buffers.ReadValue, valid until it returns.
	Message(value []byte) bool
}

// Send queues any reliable message, and returns a mark to ask Delivered about.
func (p *Peer) Send(message []byte) (mark int64, err error) { return p.out.Send(message) }

// Delivered reports whether the message with that mark has arrived.
func (p *Peer) Delivered(mark int64) bool { return p.out.Delivered(mark) }

func (b *Buffers) beginMessage(tag uint64) *bits.Writer {
	b.writer.Reset()
	b.writer.Write(tag, 8)
	return &b.writer
}

// SettingsMessage returns a message for Send, valid like the three below until the next is made.
func (b *Buffers) SettingsMessage(s Settings) []byte {
	w := b.beginMessage(TagSettings)
	w.Uint(uint64(s.SnapshotRate), 6)
	w.Uint(uint64(s.CommandRate), 6)
	w.Uint(uint64(s.Delay.Milliseconds()), 6)
	return b.written()
}

// ValueMessage returns one of a game's requests or messages.
func (b *Buffers) ValueMessage(types []*schema.Layout, index int, row []int64) []byte {
	w := b.beginMessage(TagValue)
	w.Uint(uint64(index), 2)
	types[index].Write(w, row)
	return b.written()
}

// BookMessage returns a code book.
func (b *Buffers) BookMessage(book []byte) []byte {
	b.beginMessage(TagBook).Bytes(book)
	return b.written()
}

// RewindMessage returns the state of the server's switch.
func (b *Buffers) RewindMessage(off bool) []byte {
	b.beginMessage(TagRewind).Bool(off)
	return b.written()
}

func (p *Peer) readClientMessage(message []byte, to ClientMessages) bool {
	switch body := message[1:]; message[0] {
	case TagSettings:
		r := &p.buffers.nested
		r.Reset(body)
		to.Settings(Settings{r.Count(6, int(clock.MaxRate)), r.Count(6, int(clock.MaxRate)), readMillis(r, MaxDelay)})
		return !r.Failed()
	case TagValue:
		to.Request(body)
		return true
	}
	return false
}

func (p *Peer) readServerMessage(message []byte, to ServerMessages) bool {
	switch body := message[1:]; message[0] {
	case TagValue:
		return to.Message(body)
	case TagBook:
		return to.Book(body)
	case TagRewind:
		to.RewindOff(len(body) == 1 && body[0] == 1)
		return len(body) == 1
	}
	return false
}

// A Value is a request or a message that has been read.
type Value struct {
	Type int
	Row  []int64
	// Clamped says that a field was out of its range.
	Clamped bool
}

// ReadValue reads a request or a message into the memory of row, and reports whether it was well formed.
func (b *Buffers) ReadValue(data []byte, types []*schema.Layout, row []int64) (v Value, ok bool) {
	r := &b.nested
	r.Reset(data)
	v = Value{Type: r.Count(2, len(types)-1), Row: row}
	if r.Failed() {
		return v, false
	}
	v.Row = reuse.Zeros(row, types[v.Type].Width())
	v.Clamped = !types[v.Type].Read(r, v.Row)
	return v, !r.Failed()
}
