package inbox

import (
	"net/netip"
	"testing"
	"time"
)

func addr(ip string, port int) Addr {
	return Addr{IP: netip.AddrPortFrom(netip.MustParseAddr(ip), uint16(port))}
}

func TestAFloodLeavesRoomForAFullServer(t *testing.T) {
	floods := map[string]func(i int) Addr{
		"one port of the players' host": func(int) Addr { return addr("192.0.2.1", 9) },
		"every port of another host":    func(i int) Addr { return addr("192.0.2.2", i) },
		"every address of a /64": func(i int) Addr {
			return Addr{IP: netip.AddrPortFrom(netip.AddrFrom16([16]byte{0x20, 1, 0xd, 0xb8, 14: byte(i >> 8), 15: byte(i)}), 9)}
		},
	}
	for name, source := range floods {
		q, junk := ForServer(), make([]byte, 1200)
		for i := range 20000 {
			q.Push(source(i), junk, time.Time{})
		}
		const commands = 256 * 6 // 100 ms at 60 a second
		for i := range commands {
			q.Push(addr("192.0.2.1", 1000+i%256), junk[:60], time.Time{})
		}
		kept, bytes := 0, 0
		for _, data, _, ok := q.Pop(time.Time{}); ok; _, data, _, ok = q.Pop(time.Time{}) {
			if bytes += len(data); len(data) == 60 {
				kept++
			}
		}
		if kept != commands || bytes > serverBytes {
			t.Errorf("%s: kept %d of %d commands, in %d bytes", name, kept, commands, bytes)
		}
	}
}

func TestEmptyDatagramsAreBoundedToo(t *testing.T) {
	q := ForClient()
	for range 100000 {
		q.Push(Addr{}, nil, time.Time{})
	}
	if n := len(q.filling.entries); n != clientBytes/entryBytes {
		t.Errorf("%d entries wait", n)
	}
}
