//go:build linux || darwin

package web

import (
	"net"

	"golang.org/x/sys/unix"
)

// limitUnsent returns a function that waits until the kernel has sent nearly all that it was
// given, or nil if the system cannot tell. Bytes in flight do not count, so a long link stays full.
func limitUnsent(tcp *net.TCPConn) (ready func() error) {
	raw, err := tcp.SyscallConn()
	if err != nil {
		return nil
	}
	if raw.Control(func(fd uintptr) {
		err = unix.SetsockoptInt(int(fd), unix.IPPROTO_TCP, unix.TCP_NOTSENT_LOWAT, 2*frameBytes)
	}) != nil || err != nil {
		return nil
	}
	// Wait in poll, which respects the limit on unsent bytes. A write would go on filling the last
	// segment far past it.
	writable := func(fd uintptr) bool {
		fds := [1]unix.PollFd{{Fd: int32(fd), Events: unix.POLLOUT}}
		n, err := unix.Poll(fds[:], 0)
		return n > 0 || err != nil
	}
	return func() error { return raw.Write(writable) }
}
