package meet_test

import (
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/conn/meet"
)

// FuzzInvite reads any text as an invite, and as a service's URL. What is accepted must read back the same.
func FuzzInvite(f *testing.F) {
	key := "#" + strings.Repeat("A", 43)
	for _, text := range []string{
		"hindcast://via-tls@meet.example.com:443/a%20b" + key, "via@[2001:db8::1]:80" + key, "hindcast://192.0.2.1:7777/room" + key,
		"https://Meet.example.com/", "http://[::1]:7780",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if invite, err := hindcast.ParseInvite(text); err == nil {
			again, err := hindcast.ParseInvite(invite.String()) // which writes a service's name in lower case
			if err != nil || again.String() != invite.String() || again.Room != invite.Room || again.Key != invite.Key {
				t.Errorf("the invite %#v became %#v: %v", invite, again, err)
			}
		}
		if service, err := meet.ParseService(text); err == nil {
			if again, err := meet.ParseService(service.String()); err != nil || again != service {
				t.Errorf("the service %#v became %#v: %v", service, again, err)
			}
		}
	})
}
