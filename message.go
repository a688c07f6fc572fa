package hindcast

import (
	"cmp"
	"iter"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/host"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/wire"
)

// The errors of sending a request, an action, a message or a transfer, beside [ErrTooLong] and [ErrOutOfRange]. Nothing has been sent.
var (
	// ErrQueueFull says that too much is already waiting, so try again later. A client may have waiting 1,024
	// requests or 512 KB of them, 16 MB of uploads, and 256 presses and actions, of which it may make 300 a second.
	// The rules are refused when every player in the audience has 1 MB of messages, or 16 MB of transfers, waiting.
	// [Request.Post] takes 16 MB for one tick.
	ErrQueueFull = client.ErrQueueFull
	// ErrNotConnected says that the client has no connection at present.
	ErrNotConnected = client.ErrNotConnected
)

// A Request goes from a client to the rules, such as a line of chat or a purchase. Once accepted,
// requests arrive once and in order while the player's seat lasts, across a resume too. The server
// runs up to 60 a second from each player, after a burst of 16, and the rest wait. One may be 68 KB long.
type Request[T any] struct {
	part  *part
	index int
}

// NewRequest adds a type of request to a game. The server runs handle at the start of a tick.
func NewRequest[T any](g *Game, handle func(t *Tick, from PlayerID, v T)) *Request[T] {
	p := newPart[T](g, "request", schema.Value)
	p.limit("request", p.layout.MaxBits(), wire.MaxMessageBits)
	add(g, &g.requests, func(t *Tick, from PlayerID, row []int64) { handle(t, from, *poolOf[T](t.pools, p).read(row)) })
	return &Request[T]{p, add(g, &g.def.Requests, p.layout)}
}

// Send queues a request to the server. A value that its fields cannot hold is an error, and so are
// [ErrQueueFull] and [ErrNotConnected].
func (r *Request[T]) Send(c *Client, v T) (err error) {
	c.locked(func() {
		var row []int64
		row, err = wholeRow(c.requests, r.part, &v)
		if err == nil {
			err = c.core.Request(r.index, row)
		}
	})
	return err
}

// Post gives the rules a request from the server's own process, such as an operator's command. It
// runs at the next tick, from player zero. If the match is over the error is a [Disconnect], and if too
// much has been posted for that tick, [ErrQueueFull].
func (r *Request[T]) Post(s *Server, v T) (err error) {
	s.host.Pause(func(p host.Paused) {
		if p.Ending.Reason != admit.None {
			err = disconnect(p.Ending)
			return
		}
		var row []int64
		row, err = wholeRow(s.tick.pools, r.part, &v)
		if err == nil && !p.Match.Post(r.index, row) {
			err = ErrQueueFull
		}
	})
	return err
}

// wholeRow returns a value's row, or an error if its fields cannot hold it.
func wholeRow[T any](s *pools, of *part, v *T) ([]int64, error) {
	row, fault := poolOf[T](s, of).write(v)
	return row, faultError(of.layout, fault)
}

// A Message goes from the rules to clients. Once accepted, messages arrive once and in order while the
// player's seat lasts, across a resume too, with the frame that shows their tick. If that tick's state is
// held back they wait up to 250 ms for it. One may be 68 KB long. A player who joins later misses it, so
// keep what must last in state.
type Message[T any] struct {
	part  *part
	index int
}

// NewMessage adds a type of message to a game.
func NewMessage[T any](g *Game) *Message[T] {
	p := newPart[T](g, "message", schema.Value)
	p.limit("message", p.layout.MaxBits(), wire.MaxMessageBits)
	return &Message[T]{p, add(g, &g.def.Messages, p.layout)}
}

// Send sends a message from the server. On a client it sends nothing. A value that its fields cannot
// hold is an error, and so are [ErrQueueFull] and [Others] from an entity that nobody can be sent.
func (m *Message[T]) Send(t *Tick, to Audience, v T) error {
	row, err := wholeRow(t.pools, m.part, &v)
	err = cmp.Or(to.check(t.writable("Message.Send"), m.part), err)
	if err != nil {
		return err
	}
	if queued := t.sim.Output.Send(m.index, to.audience, row); !queued {
		return ErrQueueFull
	}
	return nil
}

// All ranges over the messages that are new in a frame.
func (m *Message[T]) All(v *View) iter.Seq[T] {
	return func(yield func(T) bool) {
		for _, got := range v.frame.Messages {
			if got.Type != m.index {
				continue
			}
			v.unpacked = m.part.layout.Unpack(v.unpacked, got.Row)
			if !yield(*poolOf[T](v.pools, m.part).read(v.unpacked)) {
				return
			}
		}
	}
}
