// Package channel delivers messages once and in order over a link, in chunks that ride along in
// the packets that are sent anyway.
package channel

import (
	"errors"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/link"
)

// Limits of a channel.
const (
	MaxMessageBytes = 1<<16 + 1<<12
	// MaxChunks bounds what may wait to be acknowledged: 4,096 small messages, or 512 KB.
	MaxChunks = 4096

	chunkBytes = 128
	chunkBits  = 1 + idBits + 1 + 8 // before its bytes
	idBits     = 12
	window     = 256 // chunks in flight, and so the most that a receiver holds out of order
)

// ErrFull says that too much is waiting to be acknowledged.
var ErrFull = errors.New("too many messages are waiting to be sent")

type chunk struct {
	data   [chunkBytes]byte
	size   uint8
	last   bool  // it ends a message
	done   bool  // acknowledged, or at the receiver, present
	sentIn int64 // the packet that carries it, or 0 if it is to be sent
}

// A Sender is the sending end. The zero value is ready.
type Sender struct {
	chunks []chunk
	first  int64 // number of chunks[0]
}

// Send queues a message of 1 to MaxMessageBytes, and returns a mark to ask Delivered about.
func (s *Sender) Send(message []byte) (mark int64, err error) {
	if len(s.chunks)+(len(message)+chunkBytes-1)/chunkBytes > MaxChunks {
		return 0, ErrFull
	}
	for part := range slices.Chunk(message, chunkBytes) {
		c := chunk{size: uint8(len(part))}
		copy(c.data[:], part)
		s.chunks = append(s.chunks, c)
	}
	s.chunks[len(s.chunks)-1].last = true
	return s.first + int64(len(s.chunks)), nil
}

// Delivered reports whether the message with that mark, and all before it, have arrived.
func (s *Sender) Delivered(mark int64) bool { return s.first >= mark }

// Write adds to packet seq the chunks that are due and fit in about roomBits: at least one.
func (s *Sender) Write(w *bits.Writer, seq int64, roomBits int) {
	end := w.Len() + roomBits
	for i, wrote := 0, false; i < min(len(s.chunks), window); i++ {
		c := &s.chunks[i]
		if c.done || c.sentIn != 0 {
			continue
		}
		if wrote && w.Len()+chunkBits+8*int(c.size) > end {
			break
		}
		w.Bool(true)
		w.Low(uint64(s.first+int64(i)), idBits)
		w.Bool(c.last)
		w.Write(uint64(c.size), 8)
		w.Bytes(c.data[:c.size])
		c.sentIn = seq
		wrote = true
	}
	w.Bool(false)
}

// Settle marks the chunks of packet seq as arrived, or as due again.
func (s *Sender) Settle(seq int64, fate link.Fate) {
	for i := range s.chunks[:min(len(s.chunks), window)] {
		if c := &s.chunks[i]; c.sentIn == seq {
			c.done = fate == link.Taken
			c.sentIn = 0
		}
	}
	n := 0
	for n < len(s.chunks) && s.chunks[n].done {
		n++
	}
	s.chunks = slices.Delete(s.chunks, 0, n)
	s.first += int64(n)
}

// A Receiver is the receiving end. The zero value is ready.
type Receiver struct {
	held    []chunk // a ring of window chunks, made when first needed
	next    int64
	message []byte
	whole   bool // message has been handed over
}

// Read takes a packet's chunks. Call Next until it has no more before the next Read.
func (c *Receiver) Read(r *bits.Reader) {
	for r.Bool() {
		id := bits.Expand(r.Read(idBits), idBits, c.next)
		part := chunk{done: true, last: r.Bool(), size: uint8(r.Read(8))}
		if part.size > chunkBytes || id >= c.next+window {
			r.Fail()
			return
		}
		r.Bytes(part.data[:part.size])
		if r.Failed() {
			return
		}
		if c.held == nil {
			c.held = make([]chunk, window)
		}
		if id >= c.next {
			c.held[id%window] = part
		}
	}
}

// Next returns the next whole message, valid until the next call. One that is empty or too long
// fails the reader.
func (c *Receiver) Next(r *bits.Reader) ([]byte, bool) {
	if c.whole {
		c.message, c.whole = c.message[:0], false
	}
	for c.held != nil && c.held[c.next%window].done {
		part := &c.held[c.next%window]
		if part.size == 0 || len(c.message)+int(part.size) > MaxMessageBytes {
			r.Fail()
			break
		}
		c.message = append(c.message, part.data[:part.size]...)
		part.done = false
		c.next++
		if part.last {
			c.whole = true
			return c.message, true
		}
	}
	return nil, false
}
