package rendezvous

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/hindcast/hindcast/internal/base/forwarded"
)

// Otherwise all the guests behind such a proxy would share one address's limits.
func TestAForwardedAddressMayHaveAPort(t *testing.T) {
	s := Service{config: Config{TrustedProxies: forwarded.Proxies{netip.MustParsePrefix("10.0.0.0/8")}}}
	got := s.source(&http.Request{RemoteAddr: "10.0.0.1:5", Header: http.Header{"X-Forwarded-For": {"203.0.113.9:4711"}}})
	if got.String() != "203.0.113.9" {
		t.Errorf("it counts against %v", got)
	}
}
