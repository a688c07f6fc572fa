//go:build !linux

package web

import "syscall"

// tcpRoom cannot see the congestion window here. The hub notices when writes stop going through.
func tcpRoom(syscall.RawConn) int { return sendBufferBytes }
