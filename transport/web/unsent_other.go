//go:build !linux && !darwin

package web

import "net"

func limitUnsent(*net.TCPConn) (ready func() error) { return nil }
