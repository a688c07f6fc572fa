package udp

import (
	"encoding/binary"
	"errors"
	"net"
	"net/netip"
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hindcast/hindcast/transport"
)

const (
	serverBatch = 64
	clientBatch = 4
	maxSenders  = 16
	// maxDrain bounds the datagrams read in one go, so that a flood cannot hold the caller.
	maxDrain = 4096
)

// A linuxSocket stays out of Go's network poller, which would wake a thread for every datagram.
// The kernel stamps arrivals, and Receive fetches them in batches when they are wanted. A client
// has no goroutine. A server has one, its guard.
type linuxSocket struct {
	fd      int
	e       *Endpoint
	sources *sources // nil unless a server is bound to a wildcard
	guard   *guard   // nil on a client

	collectedAt time.Time // used only by the goroutine that calls Receive

	readMu      sync.Mutex
	reads       *messages
	lastArrival time.Time

	sendMu sync.RWMutex   // shared by senders, and held by close
	sends  chan *messages // the free ones, so that several matches can be in the kernel at once
}

func newSocket(conn *net.UDPConn, e *Endpoint) (socket, error) {
	fd, err := detach(conn)
	if err != nil {
		return nil, err
	}
	s := &linuxSocket{fd: fd, e: e, lastArrival: time.Now()}
	// Without kernel stamps a datagram is stamped when it is read.
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)
	if e.isClient() {
		s.reads, s.sends = newMessages(clientBatch), newSends(1, clientBatch)
		s.filterStrangers()
		return s, nil
	}
	s.reads, s.sends = newMessages(serverBatch), newSends(min(runtime.GOMAXPROCS(0), maxSenders), serverBatch)
	if ip := e.local.Addr(); ip.IsUnspecified() {
		level, option := unix.IPPROTO_IP, unix.IP_PKTINFO
		if ip.Is6() {
			level, option = unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO
		}
		if unix.SetsockoptInt(fd, level, option, 1) == nil {
			s.sources = newSources()
		}
	}
	bufferBytes, _ := unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF)
	s.guard = newGuard(bufferBytes)
	s.guard.running.Go(func() { s.guard.watch(s) })
	return s, nil
}

func newSends(senders, batch int) chan *messages {
	free := make(chan *messages, senders)
	for range senders {
		free <- newMessages(batch)
	}
	return free
}

// detach closes conn and returns a descriptor of its non-blocking socket.
func detach(conn *net.UDPConn) (fd int, err error) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0, err
	}
	controlErr := raw.Control(func(old uintptr) { fd, err = unix.FcntlInt(old, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, err, conn.Close())
}

// filterStrangers has the kernel drop what lacks the server's port and the last four bytes of its
// address, so that junk takes no room in a client's buffer. Endpoint.deliver makes the exact check.
func (s *linuxSocket) filterStrangers() {
	const ipHeader = 1<<32 - 0x100000 // SKF_NET_OFF
	ip := s.e.server.Addr().As16()
	sourceTail := uint32(ipHeader + 12)
	if s.e.server.Addr().Is6() {
		sourceTail = ipHeader + 20
	}
	program := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_H | unix.BPF_ABS}, // the UDP source port
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: uint32(s.e.server.Port()), Jf: 3},
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: sourceTail},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: binary.BigEndian.Uint32(ip[12:]), Jf: 1},
		{Code: unix.BPF_RET, K: 1<<32 - 1},
		{Code: unix.BPF_RET},
	}
	_ = unix.SetsockoptSockFprog(s.fd, unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]})
}

func (s *linuxSocket) collect(now time.Time) {
	if now.Before(s.collectedAt) {
		return
	}
	s.collectedAt = time.Now()
	if drained := s.drain(); s.guard != nil {
		s.guard.serverRead(drained)
	}
}

func (s *linuxSocket) drain() (total int) {
	for total < maxDrain {
		n := s.readBatch()
		total += n
		if n < len(s.reads.headers) {
			break
		}
	}
	return total
}

func (s *linuxSocket) readBatch() int {
	s.readMu.Lock()
	defer s.readMu.Unlock()
	if s.e.in.Closed() {
		return 0
	}
	n := s.reads.receive(s.fd)
	if n == 0 {
		return 0
	}
	now := time.Now()
	for i := range n {
		from, data := s.reads.datagram(i)
		stampNs, local := s.reads.ancillary(i)
		// The stamp is wall time. Its age carries it over to the monotonic clock, and the
		// bounds absorb a step of the wall clock.
		at := now
		if stampNs != 0 {
			at = now.Add(-time.Duration(max(now.UnixNano()-stampNs, 0)))
		}
		if at.After(s.lastArrival) {
			s.lastArrival = at
		}
		if s.sources != nil {
			s.sources.remember(from, local)
		}
		s.e.deliver(from, data, s.lastArrival)
	}
	return n
}

func (s *linuxSocket) send(batch []transport.Datagram) {
	s.sendMu.RLock()
	defer s.sendMu.RUnlock()
	if s.e.in.Closed() {
		return
	}
	out := <-s.sends
	defer func() { s.sends <- out }()
	ipv6, n := s.e.local.Addr().Is6(), 0
	for i := range batch {
		to, ok := s.e.destination(&batch[i])
		if !ok || to.Addr().Is6() && !ipv6 {
			continue
		}
		var source netip.Addr
		if s.sources != nil {
			source = s.sources.lookup(to)
		}
		out.set(n, ipv6, source, to, batch[i].Data)
		n++
		if n == len(out.headers) {
			out.send(s.fd, n)
			n = 0
		}
	}
	out.send(s.fd, n)
}

func (s *linuxSocket) close() error {
	_ = unix.Shutdown(s.fd, unix.SHUT_RD) // reports ENOTCONN, yet wakes the guard
	if s.guard != nil {
		s.guard.rouse()
		s.guard.running.Wait()
	}
	s.readMu.Lock()
	defer s.readMu.Unlock()
	s.sendMu.Lock()
	defer s.sendMu.Unlock()
	return unix.Close(s.fd)
}
