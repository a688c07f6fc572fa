package forwarded

import (
	"net/netip"
	"testing"
)

func TestAProxyIsARangeOrAnAddress(t *testing.T) {
	for text, want := range map[string]string{" 10.0.0.0/8": "10.0.0.0/8", "::1": "::1/128", "::ffff:10.0.0.1": "10.0.0.1/32", "nginx": "invalid Prefix"} {
		if got, err := ParseProxy(text); got.String() != want || got.IsValid() != (err == nil) {
			t.Errorf("%q is %v, %v", text, got, err)
		}
	}
}

// FuzzClient has a client send any header, to which a proxy adds the client's real address.
func FuzzClient(f *testing.F) {
	for _, header := range []string{"", "10.0.0.2", "198.51.100.1, unknown", "[2001:db8::1]:443,", "fe80::1%eth0,::ffff:10.0.0.2"} {
		f.Add(header)
	}
	const stranger, proxy = "203.0.113.9:5", "10.0.0.1:5"
	proxies := Proxies{netip.MustParsePrefix("10.0.0.0/8")}
	f.Fuzz(func(t *testing.T, header string) {
		if got, proxied := proxies.Client(stranger, []string{header}); got.String() != stranger || proxied {
			t.Errorf("with no proxy it came from %v", got)
		}
		for _, headers := range [][]string{{header + ", " + stranger}, {header, stranger, "10.0.0.2"}} {
			if got, proxied := proxies.Client(proxy, headers); got.String() != stranger || !proxied {
				t.Errorf("%q came from %v", headers, got)
			}
		}
		if got, _ := proxies.Client(proxy, []string{header}); !got.Addr().IsValid() {
			t.Error("it came from nowhere")
		}
	})
}
