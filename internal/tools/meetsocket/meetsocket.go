// Package meetsocket carries the messages of package meet over a WebSocket.
package meetsocket

import (
	"context"
	"encoding/json"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

// writeLimit is how long a peer may leave a message unread before its connection is closed.
const writeLimit = 10 * time.Second

// A Conn is one end. One goroutine may read while any number write.
type Conn struct{ socket *websocket.Conn }

// New takes over a WebSocket.
func New(socket *websocket.Conn) Conn {
	socket.SetReadLimit(meet.MaxMessageBytes)
	return Conn{socket}
}

// Read waits for a message. If the context ends first, the connection is closed.
func (c Conn) Read(ctx context.Context) (m meet.Message, err error) {
	_, text, err := c.socket.Read(ctx)
	if err != nil {
		return m, err
	}
	return m, json.Unmarshal(text, &m)
}

// Write sends a message. If that fails it closes the connection, so the reader hears of it.
func (c Conn) Write(m meet.Message) {
	ctx, cancel := context.WithTimeout(context.Background(), writeLimit)
	defer cancel()
	text, err := json.Marshal(m)
	if err != nil || c.socket.Write(ctx, websocket.MessageText, text) != nil {
		c.Close()
	}
}

// Probe closes the connection unless the peer answers a ping within the limit. Someone must be reading.
func (c Conn) Probe(ctx context.Context, limit time.Duration) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	if c.socket.Ping(ctx) != nil {
		c.Close()
	}
}

// Close ends the connection at once.
func (c Conn) Close() { _ = c.socket.CloseNow() }
