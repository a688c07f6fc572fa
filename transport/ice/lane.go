package ice

import (
	"net"
	"net/netip"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/pion/transport/v5/deadline"
)

// laneLength is how many datagrams may wait for a lane's reader.
const laneLength = 128

// A lane is one protocol's share of a link's socket, in the form that Pion takes.
type lane struct {
	local    net.Addr
	write    func(data []byte, to netip.AddrPort)
	queue    chan arrival
	deadline *deadline.Deadline
	closed   chan struct{}
	closing  sync.Once
}

type arrival struct {
	from netip.AddrPort
	data []byte
}

func newLane(local net.Addr, write func([]byte, netip.AddrPort)) *lane {
	return &lane{local: local, write: write, queue: make(chan arrival, laneLength), deadline: deadline.New(), closed: make(chan struct{})}
}

// put copies a datagram for the reader, or drops it if they are behind.
func (l *lane) put(data []byte, from netip.AddrPort) {
	select {
	case l.queue <- arrival{from, slices.Clone(data)}:
	default:
	}
}

func (l *lane) ReadFrom(buf []byte) (int, net.Addr, error) {
	select {
	case a := <-l.queue:
		return copy(buf, a.data), net.UDPAddrFromAddrPort(a.from), nil
	case <-l.deadline.Done():
		return 0, nil, os.ErrDeadlineExceeded
	case <-l.closed:
		return 0, nil, net.ErrClosed
	}
}

func (l *lane) WriteTo(data []byte, to net.Addr) (int, error) {
	l.write(data, addrPort(to))
	return len(data), nil
}

func (l *lane) Close() error {
	l.closing.Do(func() { close(l.closed) })
	return nil
}

func (l *lane) SetReadDeadline(t time.Time) error {
	l.deadline.Set(t)
	return nil
}

func (l *lane) SetDeadline(t time.Time) error  { return l.SetReadDeadline(t) }
func (*lane) SetWriteDeadline(time.Time) error { return nil }
func (l *lane) LocalAddr() net.Addr            { return l.local }
