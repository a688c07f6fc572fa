package hub

import (
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/transport"
)

const (
	// outboxSlots holds what one tick may send to one client: 18 MB a second at 60 Hz.
	outboxSlots = 256
	// staleAfter is how much older than the newest datagram another may be and still be sent.
	staleAfter = 20 * time.Millisecond
)

// An outbox holds one client's datagrams while its carrier is busy. Only a newer datagram
// displaces one, never time alone, so a handshake's lone reply waits as long as it must.
type outbox struct {
	wake chan struct{}

	mu           sync.Mutex
	slots        []slot // a ring, which grows to the most that has waited at once
	first, count int
	bytes        int
}

type slot struct {
	at   time.Time
	data []byte
}

func (o *outbox) put(now time.Time, data []byte) {
	o.mu.Lock()
	for o.count == outboxSlots || o.hasStale(now) {
		o.dropFirst()
	}
	if o.count == len(o.slots) {
		o.slots = slices.Concat(o.slots[o.first:], o.slots[:o.first], make([]slot, max(o.count, 1)))
		o.first = 0
	}
	s := &o.slots[(o.first+o.count)%len(o.slots)]
	s.at = now
	s.data = append(s.data[:0], data...)
	o.count++
	o.bytes += len(data)
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// room returns what is left of the carrier's room once the waiting datagrams have had theirs.
func (o *outbox) room(now time.Time, carrierRoom int) int {
	o.mu.Lock()
	defer o.mu.Unlock()
	left := min(carrierRoom-o.bytes, (outboxSlots-o.count)*transport.MaxDatagram)
	if o.hasStale(now) {
		// The carrier is not keeping up, whatever it says. One datagram may replace the stale ones.
		left = min(left, transport.MaxDatagram)
	}
	return max(left, 0)
}

func (o *outbox) hasStale(now time.Time) bool {
	return o.count > 0 && now.Sub(o.slots[o.first].at) > staleAfter
}

func (o *outbox) waiting() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.count > 0
}

// take moves the oldest datagram into buf. Its one caller has seen waiting return true.
func (o *outbox) take(buf []byte) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	buf = append(buf[:0], o.slots[o.first].data...)
	o.dropFirst()
	return buf
}

func (o *outbox) dropFirst() {
	o.bytes -= len(o.slots[o.first].data)
	o.first = (o.first + 1) % len(o.slots)
	o.count--
}
