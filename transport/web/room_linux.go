package web

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/web/internal/hub"
)

// tcpRoom returns how many bytes the kernel would send at once, going by its congestion window.
func tcpRoom(raw syscall.RawConn) int {
	room := sendBufferBytes
	_ = raw.Control(func(fd uintptr) { // it fails only once the connection is closed
		if info, err := unix.GetsockoptTCPInfo(int(fd), unix.IPPROTO_TCP, unix.TCP_INFO); err == nil {
			room = roomFromInfo(info)
		}
	})
	return room
}

func roomFromInfo(info *unix.TCPInfo) int {
	if info.Notsent_bytes >= frameBytes {
		return 0 // held back by either side's window
	}
	// The window counts segments, and each datagram is written by itself and may take one.
	segmentBytes := min(int(info.Snd_mss), transport.MaxDatagram)
	inFlight := int(info.Unacked) - int(info.Sacked) - int(info.Lost) + int(info.Retrans)
	used := inFlight*segmentBytes + int(info.Notsent_bytes)
	return hub.WindowRoom(int(info.Snd_cwnd)*segmentBytes, used, time.Duration(info.Rtt)*time.Microsecond)
}
