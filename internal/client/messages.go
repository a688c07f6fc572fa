package client

import (
	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/view"
)

// Bounds on the messages that wait for a frame.
const (
	maxMessages      = 1 << 14
	maxMessageValues = 1 << 21
)

// A messageQueue holds the game's messages until the next frame.
type messageQueue struct {
	list   []view.Message
	values int
}

// swap returns the messages, and keeps an empty list for the next.
func (q *messageQueue) swap(empty []view.Message) []view.Message {
	list := q.list
	*q = messageQueue{list: empty}
	return list
}

// inbound is the wire.ServerMessages of one session.
type inbound struct {
	client  *Client
	session *session
}

func (in inbound) Book(book []byte) bool { return in.session.mirror.AddBook(book) == nil }

func (in inbound) RewindOff(off bool) { in.session.sim.SetRewindOff(off) }

func (in inbound) Message(value []byte) bool {
	c, q := in.client, &in.client.messages
	m := reuse.Next(&q.list)
	v, ok := c.buffers.ReadValue(value, c.config.Game.Messages, m.Row)
	*m = view.Message{Type: v.Type, Row: v.Row}
	q.values += len(v.Row)
	full := len(q.list) > maxMessages || q.values > maxMessageValues
	if ok && full {
		c.abort(admit.TooSlow, "too many messages were waiting for a frame")
	}
	if !ok || full {
		q.list = q.list[:len(q.list)-1]
	}
	return ok && !full
}
