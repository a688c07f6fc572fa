package udp

import (
	"errors"
	"net"
	"runtime"
	"strings"
	"testing"

	"github.com/hindcast/hindcast/internal/base/inbox"
)

func TestANameIsDialledInAFamilyThatHasARoute(t *testing.T) {
	for _, c := range []struct {
		v4Routed, v6Routed, v6Named bool
		want                        string
	}{
		{true, true, true, "192.0.2.1"},
		{false, true, true, "2001:db8::1"},
		{false, true, false, "192.0.2.1"},
		{false, false, true, "192.0.2.1"},
	} {
		lookUp := func(network, _ string) (*net.UDPAddr, error) {
			if network == "udp" {
				return &net.UDPAddr{IP: net.ParseIP("192.0.2.1")}, nil
			}
			if !c.v6Named {
				return nil, errors.New("no such host")
			}
			return &net.UDPAddr{IP: net.ParseIP("2001:db8::1")}, nil
		}
		routed := func(a *net.UDPAddr) bool { return a.IP.To4() != nil && c.v4Routed || a.IP.To4() == nil && c.v6Routed }
		if got, err := resolve("game.example:7777", lookUp, routed); err != nil || got.IP.String() != c.want {
			t.Errorf("%+v gave %v, %v", c, got, err)
		}
	}
}

func TestABufferSmallerThanAskedForIsReported(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux tells")
	}
	for asked, small := range map[int]bool{1<<30 - 1: true, clientBufferBytes / 8: false} {
		e, err := (&Endpoint{in: inbox.ForServer()}).open("udp", &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}, asked, newSocket)
		if err != nil {
			t.Fatal(err)
		}
		if err := e.CheckBuffer(); (err != nil) != small || small && !strings.Contains(err.Error(), "net.core.rmem_max") {
			t.Errorf("asking for %d bytes gave %v", asked, err)
		}
		_ = e.Close()
	}
}
