// Package degrade puts a bad network in front of a client's or a server's endpoint, to show how a
// game plays over one.
//
//	slow, err := degrade.Wrap(endpoint, "rtt=150ms,jitter=20ms,loss=5%")
//
// A link is a list like that one, a profile such as "mobile", or (outside the browser) a trace
// file; docs/links.md has the syntax. It applies to both directions, so wrap one end only.
package degrade

import (
	"math/rand/v2"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/conn/netsim"
	"github.com/hindcast/hindcast/transport"
)

const (
	maxIntake = 4096 // datagrams that one Receive takes from the inner endpoint
	maxBatch  = 64   // datagrams in one Send to the inner endpoint
)

// An Endpoint delays, loses, repeats and reorders another endpoint's datagrams. Each peer has a
// link of its own. It has no goroutine: held datagrams move during Send and Receive, so call
// Receive by the time that Wake gives. It is safe for concurrent use.
type Endpoint struct {
	inner transport.Endpoint

	mu      sync.Mutex
	link    netsim.Link
	seeds   rand.PCG
	in, out netsim.Queue[transport.Addr]
	peers   map[transport.Addr]*peer
	crowd   *peer // shared by the peers that do not fit in the map
	swept   time.Time
	latest  time.Time // the latest time that any call has given
	closed  bool

	batch      []transport.Datagram
	batchBytes []byte
}

// An Option changes how Wrap makes an endpoint.
type Option func(*Endpoint)

// Seed makes the link's random draws repeat from run to run. Without it they differ.
func Seed(seed uint64) Option {
	return func(e *Endpoint) { e.seeds.Seed(seed, 0) }
}

// Wrap puts link in front of ep, which the result then owns. The empty string is a perfect link,
// which passes datagrams straight through.
func Wrap(ep transport.Endpoint, link string, options ...Option) (*Endpoint, error) {
	e := &Endpoint{inner: ep, peers: map[transport.Addr]*peer{}}
	e.seeds.Seed(rand.Uint64(), 0)
	for _, option := range options {
		option(e)
	}
	if err := e.Set(link); err != nil {
		return nil, err
	}
	return e, nil
}

// Receive sends what is due to leave, and returns the next datagram that is due to arrive.
func (e *Endpoint) Receive(now time.Time) (transport.Datagram, bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return transport.Datagram{}, false
	}
	e.advance(now)
	e.flush(now, now)
	if e.in.Len() == 0 && e.link.Perfect() {
		return e.inner.Receive(now)
	}
	for range maxIntake {
		d, ok := e.inner.Receive(now)
		if !ok {
			break
		}
		// Delay runs from the real arrival, so a caller that polls slowly adds none.
		if d.At.IsZero() {
			d.At = now
		}
		e.peer(d.At, d.Addr).in.Send(d.At, d.Addr, d.Data)
	}
	p, ok := e.in.Pop(now)
	return transport.Datagram{Addr: p.Label, Data: p.Data, At: p.At}, ok
}

// Send puts the datagrams on their peers' links.
func (e *Endpoint) Send(now time.Time, batch []transport.Datagram) {
	if !e.hold(now, batch) {
		e.inner.Send(now, batch) // outside the lock, so that senders run side by side
	}
}

// hold puts the batch on the simulated links and reports true, unless the link is perfect.
func (e *Endpoint) hold(now time.Time, batch []transport.Datagram) bool {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return true
	}
	e.advance(now)
	held := !e.link.Perfect()
	if held {
		for _, d := range batch {
			if len(d.Data) <= transport.MaxDatagram {
				e.peer(now, d.Addr).out.Send(now, d.Addr, d.Data)
			}
		}
	}
	e.flush(now, now)
	return held
}

// flush gives the inner endpoint the outgoing datagrams that are due by until.
func (e *Endpoint) flush(now, until time.Time) {
	for e.out.Len() > 0 {
		e.batch, e.batchBytes = e.batch[:0], e.batchBytes[:0]
		for len(e.batch) < maxBatch {
			p, ok := e.out.Pop(until)
			if !ok {
				break
			}
			start := len(e.batchBytes)
			e.batchBytes = append(e.batchBytes, p.Data...)
			e.batch = append(e.batch, transport.Datagram{Addr: p.Label, Data: e.batchBytes[start:]})
		}
		if len(e.batch) == 0 {
			return
		}
		e.inner.Send(now, e.batch)
	}
}

// Wake returns when Receive must next be called, or the zero time if nothing is waiting here or
// in the inner endpoint. Send can bring it forward.
func (e *Endpoint) Wake() time.Time {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return time.Time{}
	}
	wake := earlier(e.in.Next(), e.out.Next())
	if inner, ok := e.inner.(transport.Waker); ok {
		wake = earlier(wake, inner.Wake())
	}
	return wake
}

// earlier treats the zero time as never.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || (!b.IsZero() && b.Before(a)) {
		return b
	}
	return a
}

// Verified reports whether the inner endpoint has authenticated the server.
func (e *Endpoint) Verified() bool {
	inner, ok := e.inner.(transport.Verifier)
	return ok && inner.Verified()
}

// Close sends at once the datagrams still waiting to leave, so that a goodbye is not lost with
// them, and closes the inner endpoint.
func (e *Endpoint) Close() error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil
	}
	e.closed = true
	for e.out.Len() > 0 {
		e.flush(e.latest, e.out.Next())
	}
	return e.inner.Close()
}
