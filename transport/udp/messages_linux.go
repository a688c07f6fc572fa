package udp

import (
	"encoding/binary"
	"net"
	"net/netip"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/hindcast/hindcast/transport"
)

// messages is the argument of recvmmsg or sendmmsg with the memory that it points to. The batch
// calls of x/net allocate an address for each datagram and need the network poller.
type messages struct {
	headers []mmsghdr
	slots   []slot
	dirty   int // how many headers the kernel has overwritten since they were made ready to receive
}

type mmsghdr struct {
	unix.Msghdr
	length uint32
}

type slot struct {
	iov     unix.Iovec
	control [96]byte              // a time stamp and a packet info, aligned by following iov
	name    unix.RawSockaddrInet6 // or the shorter IPv4 form
	data    [transport.MaxDatagram + 1]byte
}

func newMessages(n int) *messages {
	m := &messages{headers: make([]mmsghdr, n), slots: make([]slot, n), dirty: n}
	for i := range n {
		h, s := &m.headers[i], &m.slots[i]
		s.iov.Base = &s.data[0]
		s.iov.SetLen(len(s.data))
		h.Name = (*byte)(unsafe.Pointer(&s.name))
		h.Iov = &s.iov
		h.Control = &s.control[0]
		h.SetIovlen(1)
	}
	return m
}

// receive reads what is waiting, without blocking, and returns how many messages it filled.
func (m *messages) receive(fd int) int {
	for i := range m.dirty {
		m.headers[i].Namelen = unix.SizeofSockaddrInet6
		m.headers[i].SetControllen(len(m.slots[i].control))
	}
	n, _, errno := unix.RawSyscall6(unix.SYS_RECVMMSG, uintptr(fd), uintptr(unsafe.Pointer(&m.headers[0])), uintptr(len(m.headers)), unix.MSG_DONTWAIT, 0, 0)
	if errno != 0 {
		n = 0
	}
	m.dirty = int(n)
	return m.dirty
}

// send writes the first count messages. One that the kernel refuses does not stop the rest. The call
// never blocks, so the scheduler is not told of it: it would wake another thread to take this one's place.
func (m *messages) send(fd, count int) {
	for i := 0; i < count; {
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDMMSG, uintptr(fd), uintptr(unsafe.Pointer(&m.headers[i])), uintptr(count-i), unix.MSG_DONTWAIT, 0, 0)
		if errno != 0 || n == 0 {
			n = 1
		}
		i += int(n)
	}
}

func (s *slot) name4() *unix.RawSockaddrInet4 {
	return (*unix.RawSockaddrInet4)(unsafe.Pointer(&s.name))
}

// port is at the same place in both forms of address, in network order.
func (s *slot) port() []byte { return (*[2]byte)(unsafe.Pointer(&s.name.Port))[:] }

func (m *messages) datagram(i int) (from netip.AddrPort, data []byte) {
	s := &m.slots[i]
	ip := netip.AddrFrom4(s.name4().Addr)
	if s.name.Family == unix.AF_INET6 {
		ip = netip.AddrFrom16(s.name.Addr).Unmap()
		if s.name.Scope_id != 0 {
			ip = ip.WithZone(strconv.Itoa(int(s.name.Scope_id)))
		}
	}
	return netip.AddrPortFrom(ip, binary.BigEndian.Uint16(s.port())), s.data[:m.headers[i].length]
}

// ancillary returns when message i arrived, in Unix time, and at which address. Either may be zero.
func (m *messages) ancillary(i int) (stampNs int64, local netip.Addr) {
	rest := m.slots[i].control[:m.headers[i].Controllen]
	for len(rest) > unix.CmsgLen(0) {
		h, body, next, err := unix.ParseOneSocketControlMessage(rest)
		if err != nil || len(body) == 0 {
			break
		}
		switch p := unsafe.Pointer(&body[0]); {
		case h.Level == unix.SOL_SOCKET && h.Type == unix.SCM_TIMESTAMPNS:
			stampNs = (*unix.Timespec)(p).Nano()
		case h.Level == unix.IPPROTO_IP && h.Type == unix.IP_PKTINFO:
			local = netip.AddrFrom4((*unix.Inet4Pktinfo)(p).Spec_dst)
		case h.Level == unix.IPPROTO_IPV6 && h.Type == unix.IPV6_PKTINFO:
			local = netip.AddrFrom16((*unix.Inet6Pktinfo)(p).Addr)
		}
		rest = next
	}
	return stampNs, local
}

// set makes message i ready to send. Without a source the kernel picks one.
func (m *messages) set(i int, ipv6 bool, source netip.Addr, to netip.AddrPort, data []byte) {
	h, s := &m.headers[i], &m.slots[i]
	s.iov.SetLen(copy(s.data[:], data))
	if ipv6 {
		s.name = unix.RawSockaddrInet6{Family: unix.AF_INET6, Addr: to.Addr().As16(), Scope_id: scope(to.Addr().Zone())}
		h.Namelen = unix.SizeofSockaddrInet6
	} else {
		*s.name4() = unix.RawSockaddrInet4{Family: unix.AF_INET, Addr: to.Addr().As4()}
		h.Namelen = unix.SizeofSockaddrInet4
	}
	binary.BigEndian.PutUint16(s.port(), to.Port())

	switch {
	case !source.IsValid():
		h.SetControllen(0)
	case ipv6:
		setControl(h, s, unix.IPPROTO_IPV6, unix.IPV6_PKTINFO, unix.Inet6Pktinfo{Addr: source.As16()})
	default:
		setControl(h, s, unix.IPPROTO_IP, unix.IP_PKTINFO, unix.Inet4Pktinfo{Spec_dst: source.As4()})
	}
}

func setControl[T unix.Inet4Pktinfo | unix.Inet6Pktinfo](h *mmsghdr, s *slot, level, kind int32, body T) {
	size := int(unsafe.Sizeof(body))
	c := (*unix.Cmsghdr)(unsafe.Pointer(&s.control))
	c.Level, c.Type = level, kind
	c.SetLen(unix.CmsgLen(size))
	*(*T)(unsafe.Pointer(&s.control[unix.CmsgLen(0)])) = body
	h.SetControllen(unix.CmsgSpace(size))
}

// scope returns the interface index of a link-local address's zone.
func scope(zone string) uint32 {
	if zone == "" {
		return 0
	}
	if index, err := strconv.Atoi(zone); err == nil {
		return uint32(index)
	}
	if device, err := net.InterfaceByName(zone); err == nil {
		return uint32(device.Index)
	}
	return 0
}
