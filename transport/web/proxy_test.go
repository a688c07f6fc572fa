package web

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
)

func TestOnlyTrustedProxiesAreBelieved(t *testing.T) {
	e := start(t, Config{TrustedProxies: []netip.Prefix{netip.MustParsePrefix("10.0.0.0/8")}})
	for _, c := range []struct {
		peer      string
		forwarded []string
		want      string
		host      string
	}{
		{"10.0.0.1:5", []string{"203.0.113.9"}, "203.0.113.9", "game.example"},
		{"[::ffff:10.0.0.1]:5", []string{"[2001:db8::1]:443"}, "2001:db8::1", "game.example"},
		{"10.0.0.1:5", []string{"198.51.100.1, 203.0.113.9, 10.0.0.2"}, "203.0.113.9", "game.example"},
		{"10.0.0.1:5", []string{"198.51.100.1", "203.0.113.9"}, "203.0.113.9", "game.example"},
		{"10.0.0.1:5", []string{"198.51.100.1, unknown"}, "10.0.0.1", "game.example"},
		{"10.0.0.1:5", nil, "10.0.0.1", "game.example"},
		{"203.0.113.9:5", []string{"10.0.0.2"}, "203.0.113.9", "upstream"},
	} {
		r := httptest.NewRequest(http.MethodGet, "http://upstream/", nil)
		r.RemoteAddr = c.peer
		r.Header = http.Header{"X-Forwarded-For": c.forwarded, "X-Forwarded-Host": {"game.example"}}
		if remote, host := e.sender(r); remote.Addr().String() != c.want || host != c.host {
			t.Errorf("%+v came from %v for %s", c, remote, host)
		}
	}
}

func TestOriginsMatchAsBrowsersWriteThem(t *testing.T) {
	e := start(t, Config{Origins: []string{"https://a.example:443", "HTTP://B.example:80", "https://bücher.example", "https://[::1]:443", "https://c.example:80"}})
	for origin, allowed := range map[string]bool{
		"https://a.example": true, "http://b.example": true, "https://xn--bcher-kva.example": true, "https://[::1]": true,
		"https://c.example:80": true, "https://own.example": true,
		"https://c.example": false, "http://a.example": false, "https://a.example:8443": false, "https://own.example:8443": false,
	} {
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "https://own.example:443/", nil)
		r.Header.Set("Origin", origin)
		if e.ServeHTTP(w, r); (w.Code == http.StatusOK) != allowed {
			t.Errorf("%s got %d", origin, w.Code)
		}
	}
}
