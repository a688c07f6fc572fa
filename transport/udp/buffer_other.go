//go:build !linux

package udp

import "net"

func readBufferBytes(*net.UDPConn) int { return 0 }
