// Package wire lays out a match's packets. There are two, a snapshot going down and input going up,
// and both are in this file. Each of their sections has a file with its writer beside its reader,
// and space.go shares out the room. What goes into a section is decided elsewhere.
package wire

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// Buffers is scratch memory, which the peers of one goroutine share.
type Buffers struct {
	writer         bits.Writer
	reader, nested bits.Reader
	bytes          []byte
	bundle         bundleReader
}

// A Peer is one end of a match's connection. Every packet starts with its acknowledgements and its
// reliable messages.
type Peer struct {
	Link link.Link

	game    *schema.Game
	buffers *Buffers
	out     channel.Sender
	in      channel.Receiver
	sent    link.Sender
}

// NewPeer returns a peer that has heard nothing. If sent is not nil it is told each packet's fate.
func NewPeer(game *schema.Game, buffers *Buffers, sent link.Sender) *Peer {
	return &Peer{game: game, buffers: buffers, sent: sent}
}

// Settle implements link.Sender.
func (p *Peer) Settle(seq int64, fate link.Fate) {
	p.out.Settle(seq, fate)
	if p.sent != nil {
		p.sent.Settle(seq, fate)
	}
}

// Result is what became of a packet that was read.
type Result uint8

// The results.
const (
	Taken     Result = iota
	Overtaken        // a newer one had come, so it was ignored
	Malformed
)

func (p *Peer) writeHead(seq int64, now time.Time, reliableBits int) *bits.Writer {
	w := &p.buffers.writer
	w.Reset()
	p.Link.WriteHeader(w, seq, now)
	p.out.Write(w, seq, reliableBits)
	return w
}

// readHead passes each whole reliable message to handle, which reports whether it was well formed.
func (p *Peer) readHead(packet admit.Packet, handle func(message []byte) bool) (*bits.Reader, Result) {
	r := &p.buffers.reader
	r.Reset(packet.Data)
	if !p.Link.ReadHeader(r, packet.Seq, packet.At, p) {
		if r.Failed() {
			return nil, Malformed
		}
		return nil, Overtaken
	}
	p.in.Read(r)
	for message, ok := p.in.Next(r); ok; message, ok = p.in.Next(r) {
		if !handle(message) {
			return nil, Malformed
		}
	}
	return r, Taken
}

// written returns what the writer holds, valid until the next packet or message.
func (b *Buffers) written() []byte {
	b.bytes = b.writer.AppendTo(b.bytes[:0])
	return b.bytes
}

func resultOf(r *bits.Reader) Result {
	if r.Failed() {
		return Malformed
	}
	return Taken
}

// A Snapshot is what the server has to say in one packet.
type Snapshot struct {
	Receipt  Receipt
	Effects  []state.Pending
	Events   EventSource
	Entities EntitySource
}

// WriteSnapshot returns packet seq, of about targetBytes, and whether it has every entity.
func (p *Peer) WriteSnapshot(s *Snapshot, seq int64, targetBytes int, now time.Time) (payload []byte, complete bool) {
	space := snapshotSpace(targetBytes)
	w := p.writeHead(seq, now, space.reliable)
	s.Receipt.Write(w)
	if len(p.game.Effects) > 0 {
		WriteEffects(w, p.game, s.Effects, s.Receipt.Tick, effectsEnd)
	}
	if len(p.game.Events) > 0 {
		s.Events.WriteEvents(w, seq, w.Len()+space.events, eventsEnd)
	}
	complete = s.Entities.WriteEntities(w, seq, space.target, packetEnd)
	return p.buffers.written(), complete
}

// Received is where a client keeps what snapshots say.
type Received struct {
	// Receipt and Effects are those of the newest snapshot.
	Receipt  Receipt
	Effects  []state.Pending
	Events   Inbox
	Entities EntitySink
	Messages ServerMessages
}

// ReadSnapshot undoes WriteSnapshot.
func (p *Peer) ReadSnapshot(packet admit.Packet, to *Received) Result {
	r, result := p.readHead(packet, func(message []byte) bool { return p.readServerMessage(message, to.Messages) })
	if result != Taken {
		return result
	}
	to.Receipt.Read(r)
	tick := to.Receipt.Tick
	if len(p.game.Effects) > 0 {
		readEffects(r, p.game, tick, &to.Effects)
	}
	if len(p.game.Events) > 0 {
		to.Events.read(r, p.game, tick)
	}
	ReadEntities(r, p.game, tick, to.Entities)
	return resultOf(r)
}

// WriteInput returns packet seq, and how many commands it has. It repeats those after acked; those
// up to sent have been in a packet before.
func (p *Peer) WriteInput(log *input.Log, rate clock.Rate, acked, sent, seq int64, now time.Time) (payload []byte, commands int) {
	w := p.writeHead(seq, now, inputReliable)
	// A command that no margin could bring in on time is not worth repeating.
	oldest := max(acked+1, sent+1-rate.Ticks(clock.MaxMargin))
	commands = writeBundle(w, p.game.Input, log, oldest, packetEnd)
	return p.buffers.written(), commands
}

// ReadInput undoes WriteInput. The server's tick and the last press received expand the short numbers.
// The bundle is valid until the next.
func (p *Peer) ReadInput(packet admit.Packet, tick, lastPress int64, to ClientMessages) (*input.Bundle, Result) {
	r, result := p.readHead(packet, func(message []byte) bool { return p.readClientMessage(message, to) })
	if result != Taken {
		return nil, result
	}
	bundle := p.buffers.bundle.read(r, p.game.Input, tick, lastPress)
	return bundle, resultOf(r)
}
