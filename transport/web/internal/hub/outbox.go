package hub

import (
	"sync"
	"time"
)

const (
	// outboxSlots holds what one tick may send to one client, message fragments included.
	outboxSlots = 32
	// staleAfter is how much older than the newest datagram another may be and still be sent.
	staleAfter = 20 * time.Millisecond
)

// An outbox holds one client's datagrams while its carrier is busy. Only a newer datagram
// displaces one, never time alone, so a handshake's lone reply waits as long as it must.
type outbox struct {
	wake chan struct{}

	mu           sync.Mutex
	first, count int
	slots        [outboxSlots]struct {
		at   time.Time
		data []byte
	}
}

func (o *outbox) put(now time.Time, data []byte) {
	o.mu.Lock()
	for o.count == outboxSlots || o.count > 0 && now.Sub(o.slots[o.first].at) > staleAfter {
		o.dropFirst()
	}
	slot := &o.slots[(o.first+o.count)%outboxSlots]
	slot.at = now
	slot.data = append(slot.data[:0], data...)
	o.count++
	o.mu.Unlock()
	select {
	case o.wake <- struct{}{}:
	default:
	}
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
	o.first = (o.first + 1) % outboxSlots
	o.count--
	if o.count == 0 {
		o.first = 0 // a client that keeps up uses one slot's memory
	}
}
