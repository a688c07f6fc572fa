package meet_test

import (
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
)

func TestAnInviteThroughAServiceReadsBackAsItWas(t *testing.T) {
	key, err := hindcast.NewServerKey()
	if err != nil {
		t.Fatal(err)
	}
	for service, start := range map[string]string{
		"https://meet.example.com":  "hindcast://via-tls@meet.example.com:443/",
		"http://127.0.0.1:7780":     "hindcast://via@127.0.0.1:7780/",
		"https://[2001:db8::1]:444": "hindcast://via-tls@[2001:db8::1]:444/",
	} {
		invite := hindcast.Invite{Rendezvous: service, Room: "via@ a/b#c", Key: key.Public()}
		got, err := hindcast.ParseInvite(" " + invite.String() + "\n")
		if err != nil || got != invite || !strings.HasPrefix(invite.String(), start) {
			t.Errorf("%v was read as %+v, %v", invite, got, err)
		}
	}
	for _, bad := range []string{"hindcast://via@a:1", "hindcast://via@a#" + string(key.Public()), "hindcast://via@via@a:1#" + string(key.Public())} {
		if got, err := hindcast.ParseInvite(bad); err == nil {
			t.Errorf("%s was read as %+v", bad, got)
		}
	}
}
