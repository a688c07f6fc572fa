// Package wire lays out a match's packets. There are two, a part of a snapshot going down and input
// going up, and both are in this file. Each of their sections has a file with its writer beside its
// reader, and space.go adds up the room. What goes into a section is decided elsewhere.
package wire

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/cache"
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
	row            []int64
	event          Event
	bundle         bundleReader
	bodies         channel.Pool
}

// A Peer is one end of a match's connection.
type Peer struct {
	Streams *Streams

	game    *schema.Game
	buffers *Buffers
	sent    link.Sender
	// A client uses only the first, and a server the second.
	written, read anchors
	backlog       backlog

	Link link.Link // last, as it is large
}

// WarmHead fetches what every packet reads of the peer, and reads nothing itself.
func (p *Peer) WarmHead() {
	cache.Warm(&p.Streams)
	cache.Warm(&p.read)
	p.Link.WarmHead()
}

// WarmToRead follows WarmHead, before input is read.
func (p *Peer) WarmToRead() {
	p.Link.WarmToRead()
	p.read.warm(p.Link.Newest() + 1)
}

// Use has the peer work in other buffers.
func (p *Peer) Use(b *Buffers) { p.buffers = b }

// NewPeer returns a peer that has heard nothing. If sent is not nil it is told each packet's fate.
func NewPeer(game *schema.Game, streams *Streams, buffers *Buffers, sent link.Sender) *Peer {
	return &Peer{game: game, Streams: streams, buffers: buffers, sent: sent}
}

// Settle implements link.Sender.
func (p *Peer) Settle(seq int64, fate link.Fate) {
	for lane := range p.Streams {
		p.Streams[lane].Out.Settle(seq, fate)
	}
	p.backlog.settle(seq, fate)
	if fate == link.Taken {
		p.written.acknowledge(seq)
	}
	if p.sent != nil {
		p.sent.Settle(seq, fate)
	}
}

// Result is what became of a packet that was read.
type Result uint8

// The results.
const (
	Taken     Result = iota
	Overtaken        // one of a later burst had come, so it was ignored
	Malformed
)

// A Part names a packet that is about to be sent.
type Part struct {
	Seq   int64
	Index int // in its burst
	Now   time.Time
}

func (p *Peer) writeHead(part Part) *bits.Writer {
	w := &p.buffers.writer
	w.Reset()
	p.Link.WriteHeader(w, part.Seq, part.Index, part.Now)
	return w
}

func (p *Peer) readHead(packet admit.Packet) (r *bits.Reader, part int, result Result) {
	r = &p.buffers.reader
	r.Reset(packet.Data)
	part, taken := p.Link.ReadHeader(r, packet.Seq, packet.At, p)
	if !taken && !r.Failed() {
		return r, part, Overtaken
	}
	return r, part, resultOf(r)
}

// written returns what the writer holds, valid until the next packet.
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

// A Snapshot is what the server has yet to say of one tick. Each part that is written takes from it.
type Snapshot struct {
	Receipt  Receipt
	Effects  []state.Pending
	Relays   []input.Relay
	Entities *Plan
	Events   EventSource
	// The bits that unreliable events, and each reliable lane, may still take.
	EventBits int
	LaneBits  [Lanes]int
	Status    Status
}

// WriteSnapshot returns the next part of a snapshot, and whether it is the last. Each part can be read
// without the others. The entities come first, and what can be cut anywhere fills the room that they leave.
func (p *Peer) WriteSnapshot(s *Snapshot, part Part) (payload []byte, last bool) {
	w, end := p.writeHead(part), p.Link.Size.Payload()*8-tailBits
	s.Receipt.Write(w)
	if len(p.game.Effects) > 0 && part.Index == 0 {
		WriteEffects(w, p.game, s.Effects, s.Receipt.Tick, max(end/2, headEnd/2+labelBits+MaxValueBits))
	}
	if p.game.Relays && part.Index == 0 {
		writeRelays(w, p.game, s.Relays, s.Receipt.Tick, min(w.Len()+end/2, end*3/4))
	}
	if len(p.game.Events) > 0 {
		p.Streams[Events].Out.WriteEnd(w)
	}
	s.Entities.Write(w, end)
	if len(p.game.Events) > 0 {
		before := w.Len()
		more := s.EventBits > 0 && s.Events.WriteEvents(w, part.Seq, s.EventBits, end)
		s.EventBits -= w.Len() - before
		if !more {
			s.EventBits = 0
		}
		EndEvents(w)
	}
	more := p.writeSegments(w, part.Seq, &s.LaneBits, end) || !s.Entities.Done() || s.EventBits > 0
	last = !more || part.Index == maxSnapshotParts-1
	status := s.Status
	if !s.Entities.Done() {
		status = Status{Known: status.Known, StaleTicks: status.StaleTicks}
	}
	status.Write(w, s.Receipt.Tick, last)
	return p.buffers.written(), last
}

// WriteProbe returns a part that says nothing but is so many bytes long. It follows a snapshot's last.
func (p *Peer) WriteProbe(s *Snapshot, part Part, size int) []byte {
	*s = Snapshot{Receipt: s.Receipt, Entities: s.Entities}
	w := p.writeHead(part)
	s.Receipt.Write(w)
	if len(p.game.Events) > 0 {
		p.Streams[Events].Out.WriteEnd(w)
	}
	w.Write(0, 1) // no entities
	if len(p.game.Events) > 0 {
		EndEvents(w)
	}
	p.writeSegments(w, part.Seq, &s.LaneBits, 0)
	s.Status.Write(w, s.Receipt.Tick, false)
	for w.Len() < size*8 {
		w.Bool(false)
	}
	return p.buffers.written()
}

// Received is where a client keeps what snapshots say.
type Received struct {
	// Receipt is that of the newest part, and Effects those of the snapshot of EffectsTick.
	Receipt     Receipt
	Effects     []state.Pending
	EffectsTick int64
	// Relays has the players whose input the last first part had.
	Relays []input.Relay
	// EventsEnd is the offset that the lane of events must reach, to have all those up to the receipt's tick.
	EventsEnd int64
	Progress  Progress
	Entities  EntitySink
	Messages  ServerMessages

	seen seenEvents
}

// ReadSnapshot undoes WriteSnapshot.
func (p *Peer) ReadSnapshot(packet admit.Packet, to *Received) Result {
	r, part, result := p.readHead(packet)
	if result != Taken {
		return result
	}
	to.Receipt.Read(r)
	tick := to.Receipt.Tick
	if len(p.game.Effects) > 0 && part == 0 {
		readEffects(r, p.game, tick, &to.Effects)
		to.EffectsTick = tick
	}
	if p.game.Relays && part == 0 {
		readRelays(r, p.game, tick, &to.Relays)
	}
	if len(p.game.Events) > 0 {
		to.EventsEnd = p.Streams[Events].In.ReadEnd(r)
	}
	ReadEntities(r, p.game, tick, part, to.Entities)
	if len(p.game.Events) > 0 {
		p.readEvents(r, tick, &to.seen, to.Messages)
	}
	p.readSegments(r, func(lane Lane, message []byte) bool { return p.readServerMessage(lane, message, tick, to.Messages) })
	to.Progress.read(r, tick, packet.Seq, part)
	return resultOf(r)
}

// An Input is what a client has yet to say at one time.
type Input struct {
	// Log is nil once its commands are written.
	Log *input.Log
	// The commands after Sent have never been in a packet. Those from Oldest are repeated, while the
	// packet is under RepeatBytes. Presses take more packets while the burst is under that.
	Sent, Oldest int64
	RepeatBytes  int
	LaneBits     [Lanes]int

	burst burst
	press int // with which the next bundle starts
}

// WriteInput returns the next packet of some input, how many commands it has, and whether it is the
// last. It aims at a size that passes every path, as there is little to gain from finding out more.
func (p *Peer) WriteInput(in *Input, part Part) (payload []byte, commands int, last bool) {
	w := p.writeHead(part)
	if in.Log == nil {
		w.Bool(false)
	} else {
		commands = p.writeNextBundle(w, in, part.Seq)
	}
	more := p.writeSegments(w, part.Seq, &in.LaneBits, inputEnd) || in.Log != nil
	return p.buffers.written(), commands, !more || part.Index == link.MaxParts-1
}

// writeNextBundle returns how many commands the bundle has, if it is the burst's first with the newest.
func (p *Peer) writeNextBundle(w *bits.Writer, in *Input, seq int64) (commands int) {
	u, presses := &in.burst, in.Log.ClosedPresses()
	if u.bundles == 0 {
		p.backlog.follow(presses)
		u.first = seq
		in.press = p.backlog.head()
	}
	fitted, bundled := writeBundle(w, p.game, in, presses[in.press:], &p.written, seq)
	p.backlog.carry(seq, in.press, in.press+fitted)
	u.bundles++
	u.bytes += w.Len()/8 + link.OverheadBytes
	if in.press+fitted == len(presses) && u.commands == 0 {
		u.commands = bundled
		commands = bundled
	}
	var more bool
	in.press, more = p.backlog.next(u, in.RepeatBytes)
	if !more || bundled == 0 || p.Link.Crowded() {
		in.Log = nil
	}
	return commands
}

// ReadInput undoes WriteInput. The server's tick and the last press received expand the short numbers.
// The bundle is valid until the next.
func (p *Peer) ReadInput(packet admit.Packet, tick, lastPress int64, to ClientMessages) (*input.Bundle, Result) {
	r, _, result := p.readHead(packet)
	if result != Taken {
		return nil, result
	}
	bundle := p.buffers.bundle.read(r, p.game, &p.read, packet.Seq, tick, lastPress)
	p.readSegments(r, func(lane Lane, message []byte) bool { return p.readClientMessage(lane, message, to) })
	return bundle, resultOf(r)
}
