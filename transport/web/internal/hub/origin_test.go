package hub

import (
	"net/url"
	"strings"
	"testing"
)

func FuzzAllows(f *testing.F) {
	for _, origin := range []string{"https://own", "https://own@other", "https://other#@own", "https://own/x", "null", "%"} {
		f.Add(origin)
	}
	h := New(Config{})
	f.Fuzz(func(t *testing.T, origin string) {
		own := origin == "" || strings.EqualFold(origin, "https://own") || strings.EqualFold(origin, "http://own")
		if h.Allows(origin, func(u *url.URL) bool { return u.Host == "own" }) && !own {
			t.Errorf("%q was let in", origin)
		}
	})
}
