package rogue

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/wire"
	"github.com/hindcast/hindcast/transport"
)

// A Server admits one client of its own process, and then sends whatever it is told to.
type Server struct {
	// Conn is nil until the client has arrived.
	Conn *gate.Conn

	gate    *gate.Gate
	memory  *transport.Memory
	welcome []byte
}

// NewServer returns a server that gives its client that welcome.
func NewServer(game *schema.Game, welcome []byte) *Server {
	s := &Server{memory: transport.NewMemory(), welcome: welcome}
	var err error
	s.gate, err = gate.New(gate.Config{Endpoints: []transport.Endpoint{s.memory}, Rand: Entropy(1), Game: wire.Identity(game)})
	if err != nil {
		panic(err)
	}
	return s
}

// Dial returns the client's endpoint.
func (s *Server) Dial() transport.Endpoint { return s.memory.Dial() }

// Update answers the client's handshake and queues its packets on Conn.
func (s *Server) Update(now time.Time) {
	s.gate.Poll(now, func(c *gate.Conn) {
		s.Conn = c
		c.Accept(now, s.welcome)
	})
}

// Send is [Client.Send] toward the client.
func (s *Server) Send(now time.Time, payload []byte, lost bool) {
	var batch gate.Batch
	s.Conn.Send(&batch, payload)
	if !lost {
		batch.Flush(now)
	}
}
