//go:build !js

package connect

import (
	"flag"
	"strings"
	"testing"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/transport/udp"
)

func TestFlagsMayComeOnEitherSideOfTheInvite(t *testing.T) {
	socket, err := udp.Listen("127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer socket.Close()
	invite := hindcast.Invite{Addr: socket.Addr().String(), Room: "final"}.String()
	read := func(line string) (wish, error) {
		return readArguments(flag.NewFlagSet("", flag.ContinueOnError), strings.Fields(line))
	}
	t.Setenv("HINDCAST_PASSWORD", "sesame")
	w, err := read("-name Ann " + invite + " --link mobile")
	if err != nil || w.name != "Ann" || w.room != "final" || w.link != "mobile" || w.password != "sesame" || w.endpoint.Close() != nil {
		t.Errorf("read %+v: %v", w, err)
	}
	for _, line := range []string{invite + " " + invite, "nowhere"} {
		if _, err := read(line); err == nil {
			t.Errorf("%q was accepted", line)
		}
	}
}
