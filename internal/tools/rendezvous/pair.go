package rendezvous

import (
	"crypto/rand"
	"net"
	"net/netip"
	"os"
	"slices"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

const (
	// idleLimit ends a pair of which one side has sent nothing. ICE is never quiet for that long.
	idleLimit = 20 * time.Second
	// maxAllocations allows a browser one for each of its networks.
	maxAllocations = 4
	// queueLength holds the largest snapshot's burst.
	queueLength = 128
	// headerBytes is charged for each datagram, so that tiny ones are not free.
	headerBytes = 64
)

// A pair is the relay's part in one introduction. The relay's lock guards it.
type pair struct {
	relay       *relay
	slot        *slot
	hostAddr    netip.AddrPort
	host, guest side
	idle        *time.Timer
	used, ended bool
}

// A side is one credential of a pair.
type side struct {
	pair               *pair
	other              *side
	username, password string
	bytes              *rate.Limiter
	sentAt             time.Time
	allocations        []*allocation
	made               int
}

// open returns a new pair, or nil if a quota has no room for it.
func (r *relay) open(h *host, guest netip.Addr, hostAddr netip.AddrPort) *pair {
	slot := r.quota.take(h.id, h.ip, guest)
	if slot == nil {
		return nil
	}
	p := &pair{relay: r, slot: slot, hostAddr: hostAddr}
	r.mu.Lock()
	defer r.mu.Unlock()
	for s, other := range map[*side]*side{&p.host: &p.guest, &p.guest: &p.host} {
		*s = side{pair: p, other: other, username: rand.Text(), password: rand.Text(), bytes: byteLimiter(r.limits.Rate), sentAt: time.Now()}
		r.sides[s.username] = s
	}
	p.idle = time.AfterFunc(idleLimit, p.endIfIdle)
	return p
}

func (p *pair) grant(host, guest *meet.Introduction) {
	host.Username, host.Password = p.host.username, p.host.password
	guest.Username, guest.Password = p.guest.username, p.guest.password
}

func (p *pair) endIfIdle() {
	p.relay.mu.Lock()
	defer p.relay.mu.Unlock()
	left := idleLimit - max(time.Since(p.host.sentAt), time.Since(p.guest.sentAt))
	if left <= 0 {
		p.end()
	} else if !p.ended {
		p.idle.Reset(left)
	}
}

func (p *pair) endIfUnused() {
	p.relay.mu.Lock()
	defer p.relay.mu.Unlock()
	if !p.used {
		p.end()
	}
}

// end voids both credentials and closes their allocations. The caller holds the lock.
func (p *pair) end() {
	if p.ended {
		return
	}
	p.ended = true
	p.idle.Stop()
	p.slot.release()
	for _, s := range []*side{&p.host, &p.guest} {
		delete(p.relay.sides, s.username)
		for _, a := range s.allocations {
			close(a.queue)
		}
		s.allocations = nil
	}
}

// allocate returns a relayed address, or nil if the side has had its share. The host has one. A guest's
// differ from it and from each other in the port.
func (s *side) allocate() *allocation {
	addr := s.pair.hostAddr
	most := 1
	if s == &s.pair.guest {
		addr = netip.AddrPortFrom(addr.Addr(), (addr.Port()|1024)^uint16(1+s.made))
		most = maxAllocations
	}
	if s.made == most {
		return nil
	}
	s.made++
	a := &allocation{side: s, addr: net.UDPAddrFromAddrPort(addr), queue: make(chan relayed, queueLength)}
	s.allocations = append(s.allocations, a)
	return a
}

type relayed struct {
	from *net.UDPAddr
	data []byte
}

// An allocation is a relayed address, and what the TURN server takes for its socket.
type allocation struct {
	side  *side
	addr  *net.UDPAddr
	queue chan relayed
}

// WriteTo hands a datagram to the other side, or drops it.
func (a *allocation) WriteTo(data []byte, to net.Addr) (int, error) {
	s := a.side
	r := s.pair.relay
	now := time.Now()
	cost := len(data) + headerBytes
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(s.other.allocations, func(b *allocation) bool { return b.addr.AddrPort() == addrPort(to) })
	if i < 0 {
		r.counters.misaddressed.Inc()
		return len(data), nil
	}
	s.sentAt = now
	s.pair.used = true
	if !s.bytes.AllowN(now, cost) || !s.pair.slot.allow(now, cost) {
		r.counters.overQuota.Inc()
		return len(data), nil
	}
	select {
	case s.other.allocations[i].queue <- relayed{a.addr, slices.Clone(data)}:
		r.counters.relayedBytes.Add(float64(len(data)))
		r.counters.relayedDatagrams.Inc()
	default:
		r.counters.overflowed.Inc()
	}
	return len(data), nil
}

// ReadFrom gives what was queued before the end too, so that a goodbye arrives.
func (a *allocation) ReadFrom(buf []byte) (int, net.Addr, error) {
	d, ok := <-a.queue
	if !ok {
		return 0, nil, net.ErrClosed
	}
	return copy(buf, d.data), d.from, nil
}

// Close ends the pair too, if this was its side's last allocation.
func (a *allocation) Close() error {
	s := a.side
	s.pair.relay.mu.Lock()
	defer s.pair.relay.mu.Unlock()
	if i := slices.Index(s.allocations, a); i >= 0 {
		s.allocations = slices.Delete(s.allocations, i, i+1)
		close(a.queue)
	}
	if len(s.allocations) == 0 {
		s.pair.end()
	}
	return nil
}

func (a *allocation) LocalAddr() net.Addr            { return a.addr }
func (*allocation) SetDeadline(time.Time) error      { return os.ErrNoDeadline }
func (*allocation) SetReadDeadline(time.Time) error  { return os.ErrNoDeadline }
func (*allocation) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }
