package listen

import (
	"net"
	"os"
	"strconv"
	"strings"
)

// defaultRouteAddrs returns the addresses of the interface that has the default route.
func defaultRouteAddrs() []net.Addr {
	table, _ := os.ReadFile("/proc/net/route") // without it there is no default
	found, err := net.InterfaceByName(defaultInterface(string(table)))
	if err != nil {
		return nil
	}
	addrs, _ := found.Addrs()
	return addrs
}

// defaultInterface names the interface of the cheapest default route in the kernel's table.
func defaultInterface(table string) (name string) {
	const destination, metric, mask = 1, 6, 7
	cheapest := -1
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) <= mask || fields[destination] != "00000000" || fields[mask] != "00000000" {
			continue
		}
		if cost, err := strconv.Atoi(fields[metric]); err == nil && (cheapest < 0 || cost < cheapest) {
			name, cheapest = fields[0], cost
		}
	}
	return name
}
