// Package transport says what carries a match's datagrams, and has an in-memory carrier for a
// host who also plays. Encryption and admission lie above it and are the same on every transport.
package transport

import (
	"net/netip"
	"time"
)

// MaxDatagram is the most bytes that Hindcast puts in one datagram. Endpoints drop longer ones.
const MaxDatagram = 1200

// An Addr names a peer of one endpoint. A client's endpoint has a single peer, the server, and
// ignores the address that it is given.
type Addr struct {
	// IP is the peer's network address, or zero for a peer in the same process.
	IP netip.AddrPort
	// Conn tells apart peers that IP does not, such as in-memory ones. It is zero for UDP.
	Conn uint64
}

// A Datagram is one packet, with its sender if received or its destination if sent.
type Datagram struct {
	Addr Addr
	Data []byte
	// At is when a received datagram arrived. Send ignores it.
	At time.Time
}

// An Endpoint moves datagrams. It never blocks, and it may drop, repeat and reorder.
type Endpoint interface {
	// Receive returns the next datagram that had arrived by now, if there is one. Its bytes
	// are the caller's to read and change until the next call. One goroutine calls it at a time.
	Receive(now time.Time) (Datagram, bool)
	// Send sends the datagrams and keeps none of their bytes. It is safe for concurrent use.
	Send(now time.Time, batch []Datagram)
	// Close releases the endpoint. Later calls to Receive and Send do nothing.
	Close() error
}

// A Waker is an endpoint that holds datagrams back and moves them only when it is called.
// Servers and clients include its deadline in their own.
type Waker interface {
	// Wake returns when Receive must next be called, or the zero time if nothing is waiting.
	Wake() time.Time
}

// A Verifier is a client's endpoint that can vouch for the server, as TLS with a checked
// certificate does. A client shows its ticket only to a pinned key or over such an endpoint.
type Verifier interface {
	// Verified reports whether the endpoint has authenticated the server.
	Verified() bool
}
