package client

import (
	"errors"
	"slices"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/predict"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxMessageValues bounds the messages that wait for a frame, at eight bytes each.
const (
	maxMessageValues = 1 << 22
	messageValues    = 8
)

// A mailbox holds what outlasts a connection, for as long as the client has its seat.
type mailbox struct {
	streams  wire.Streams
	requests []sentRequest // that the server is not known to have run
	messages []message     // that wait for a frame
	values   int
	ledger   *predict.Ledger
	resumes  int64
	bulk     bulkLane // nil if the game has no transfers
}

type sentRequest struct{ from, end int64 }

type message struct {
	view.Message
	tick int64
}

// open takes up a new connection, given the welcome of the last, or nil.
func (b *mailbox) open(game *schema.Game, welcome, last *wire.Welcome) {
	sameMatch := last != nil && last.World.Seed == welcome.World.Seed
	sameSeat := sameMatch && last.Player == welcome.Player
	requestsKept := sameSeat
	restored := last != nil && !sameMatch && welcome.Restored && last.Player == welcome.Player
	if sameSeat || restored {
		b.resumes++
	}
	if restored {
		requestsKept = b.streams.FollowRestored(welcome.Streams)
	} else {
		b.streams.Follow(welcome.Streams, sameSeat)
	}
	if !requestsKept {
		b.requests = b.requests[:0]
	}
	if !sameSeat && b.bulk != nil {
		b.bulk.TakeSeat(welcome.Streams[wire.Bulk].Down, welcome.Streams[wire.Bulk].Up)
	}
	switch {
	case last == nil:
		b.ledger = predict.NewLedger(game, welcome.World.Rate)
	case sameMatch:
		b.ledger.Resume()
	default:
		b.ledger = b.ledger.Successor(welcome.World.Rate)
		for i := range b.messages {
			b.messages[i].tick = 0
		}
	}
}

// Resumes counts the times that a client has got its own seat back.
func Resumes(c *Client) int64 { return c.mail.resumes }

// deliver appends to out the messages of the ticks up to one.
func (b *mailbox) deliver(shown int64, out *[]view.Message) {
	reuse.Keep(&b.messages, func(m *message) bool {
		if m.tick <= shown {
			to := reuse.Next(out)
			*to = view.Message{Type: m.Type, Row: append(to.Row[:0], m.Row...)}
			b.values -= len(m.Row) + messageValues
		}
		return m.tick > shown
	})
}

// The answers to a request that is not sent.
var (
	ErrNotConnected = errors.New("not connected")
	ErrQueueFull    = errors.New("too much is waiting to be sent")
)

// Request queues one of the game's requests.
func (c *Client) Request(index int, row []int64) error {
	if !c.connected() {
		return ErrNotConnected
	}
	b := &c.mail
	from := b.streams[wire.Values].Out.End()
	if len(b.requests) >= wire.MaxRequests || len(b.requests) > 0 && from-b.requests[0].from >= wire.MaxRequestBytes {
		return ErrQueueFull
	}
	b.requests = append(b.requests, sentRequest{from, c.session.peer.SendRequest(index, row)})
	return nil
}

// inbound is the wire.ServerMessages of one session.
type inbound struct {
	client  *Client
	session *session
}

func (in inbound) Book(book []byte) bool { return in.session.mirror.AddBook(book) == nil }

func (in inbound) RewindOff(off bool) { in.session.sim.SetRewindOff(off) }

func (in inbound) StaleMax(ticks int64) {
	n := &in.client.Counters
	n.StaleMax = max(n.StaleMax, in.session.welcome.World.Rate.Duration(ticks))
}

func (in inbound) Served(offset int64) {
	b := &in.client.mail
	b.requests = slices.DeleteFunc(b.requests, func(r sentRequest) bool { return r.end <= offset })
}

func (in inbound) Event(e *wire.Event) bool { return in.hold(in.client.mail.ledger.Take(e)) }

func (in inbound) Message(v wire.Value, tick int64) bool {
	b := &in.client.mail
	m := reuse.Next(&b.messages)
	*m = message{view.Message{Type: v.Type, Row: in.client.config.Game.Messages[v.Type].Pack(m.Row[:0], v.Row)}, tick}
	b.values += len(m.Row) + messageValues
	return in.hold(b.values <= maxMessageValues)
}

// hold ends the connection unless there was room.
func (in inbound) hold(room bool) bool {
	if !room {
		in.client.abort(admit.TooSlow, "32 MB of reliable data was waiting for a frame")
	}
	return room
}
