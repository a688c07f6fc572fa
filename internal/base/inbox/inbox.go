// Package inbox is the bounded queue in which datagrams wait between a transport and its consumer.
package inbox

import (
	"net/netip"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// serverBytes holds 100 ms of 256 players who each send 256 command bundles a second.
	serverBytes = 2 << 20
	// clientBytes holds 100 ms of full snapshots at 256 a second six times over.
	clientBytes = 192 << 10
	// entryBytes is what a datagram costs beyond its own bytes.
	entryBytes = 80
)

// An Addr has the fields of transport.Addr, to which it converts.
type Addr struct {
	IP   netip.AddrPort
	Conn uint64
}

// Host returns what one subscriber is taken to own: an IPv4 address or an IPv6 /64.
func Host(ip netip.Addr) netip.Addr {
	ip = ip.Unmap()
	if ip.Is6() {
		return netip.PrefixFrom(ip, 64).Masked().Addr()
	}
	return ip
}

type entry struct {
	from       Addr
	at         time.Time
	start, end int32
}

type page struct {
	entries []entry
	bytes   []byte
}

// A Queue is first in, first out, with many producers and one consumer. Producers fill one page
// while the consumer reads the other. Each page grows on demand, up to the limit, and is reused.
type Queue struct {
	limitBytes int
	closed     atomic.Bool

	mu      sync.Mutex
	filling page
	byPeer  map[Addr]int // bytes charged in this page; nil for a client
	byHost  map[netip.Addr]int

	reading page
	next    int
}

// ForClient returns a small queue for an endpoint with one peer.
func ForClient() *Queue { return &Queue{limitBytes: clientBytes} }

// ForServer returns a large queue that no single peer or host can fill.
func ForServer() *Queue {
	return &Queue{limitBytes: serverBytes, byPeer: map[Addr]int{}, byHost: map[netip.Addr]int{}}
}

// Push copies a datagram into the queue, or drops it if its sender has no room.
func (q *Queue) Push(from Addr, data []byte, at time.Time) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed.Load() || !q.admit(from, len(data)+entryBytes) {
		return
	}
	p := &q.filling
	start := len(p.bytes)
	p.bytes = append(p.bytes, data...)
	p.entries = append(p.entries, entry{from, at, int32(start), int32(len(p.bytes))})
}

// admit reports whether a sender has room for a datagram, and charges them for it. Nobody is
// charged until the page is a sixteenth full, so that a quiet server never touches the maps. After
// that a sender's quota is proportional to the space still free. It shrinks as the page fills, so a
// flood is cut off while room remains for those who have sent less.
func (q *Queue) admit(from Addr, cost int) bool {
	used := len(q.filling.bytes) + entryBytes*len(q.filling.entries)
	free := q.limitBytes - used - cost
	if free < 0 {
		return false
	}
	if q.byPeer == nil || used < q.limitBytes/16 {
		return true
	}
	host := Host(from.IP.Addr())
	if q.byPeer[from] > free/16 || q.byHost[host] > free*4 {
		return false
	}
	q.byPeer[from] += cost
	q.byHost[host] += cost
	return true
}

// Pop returns the oldest datagram, if it had arrived by now. Its bytes last until the next call.
func (q *Queue) Pop(now time.Time) (from Addr, data []byte, at time.Time, ok bool) {
	if q.next == len(q.reading.entries) {
		q.turnPage()
	}
	if q.closed.Load() || q.next == len(q.reading.entries) || q.reading.entries[q.next].at.After(now) {
		return Addr{}, nil, time.Time{}, false
	}
	e := &q.reading.entries[q.next]
	q.next++
	return e.from, q.reading.bytes[e.start:e.end:e.end], e.at, true
}

func (q *Queue) turnPage() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.reading, q.filling = q.filling, page{q.reading.entries[:0], q.reading.bytes[:0]}
	q.next = 0
	clear(q.byPeer)
	clear(q.byHost)
}

// Close makes Push and Pop do nothing. It reports whether the queue was open until now.
func (q *Queue) Close() bool { return !q.closed.Swap(true) }

// Closed reports whether Close has been called.
func (q *Queue) Closed() bool { return q.closed.Load() }
