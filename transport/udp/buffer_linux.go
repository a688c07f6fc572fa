package udp

import (
	"net"

	"golang.org/x/sys/unix"
)

// readBufferBytes returns the size that the kernel granted, or 0.
func readBufferBytes(conn *net.UDPConn) (size int) {
	raw, err := conn.SyscallConn()
	if err != nil {
		return 0
	}
	_ = raw.Control(func(fd uintptr) { size, _ = unix.GetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_RCVBUF) })
	return max(size/2, 0) // it reports double, for its own bookkeeping
}
