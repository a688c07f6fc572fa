//go:build !linux

package udp

var newSocket = newPortableSocket
