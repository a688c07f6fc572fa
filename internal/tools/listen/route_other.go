//go:build !linux

package listen

import "net"

// defaultRouteAddrs returns the address from which the system would reach the internet. Connecting a UDP socket
// only looks the route up: nothing is sent, and the address is one kept for documentation.
func defaultRouteAddrs() []net.Addr {
	conn, err := net.DialUDP("udp4", nil, &net.UDPAddr{IP: net.IPv4(192, 0, 2, 1), Port: 9})
	if err != nil {
		return nil
	}
	defer conn.Close()
	local, ok := conn.LocalAddr().(*net.UDPAddr)
	if !ok {
		return nil
	}
	return []net.Addr{&net.IPNet{IP: local.IP}}
}
