package tool

import (
	"context"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/cli"
	"github.com/hindcast/hindcast/internal/arena/rules"
	"github.com/hindcast/hindcast/transport/udp"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestMatchHasBotsAndLetsAPlayerSwitchRewind(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	m, err := cli.Host(ctx, Arena(), cli.HostConfig{Addr: "127.0.0.1:0", Bots: 2, Password: "sesame"})
	must(t, err)
	ended := make(chan error, 1)
	go func() { ended <- m.Run(ctx) }()

	arena := rules.New(rules.Options{})
	line, err := udp.Dial(m.Invite.Addr)
	must(t, err)
	c, err := hindcast.NewClient(arena.Game, hindcast.ClientConfig{Endpoint: line, Key: m.Invite.Key, Password: "sesame", Reconnect: -1})
	must(t, err)
	defer c.Close()
	until := func(what string, done func(*hindcast.View) bool) {
		t.Helper()
		for deadline := time.Now().Add(30 * time.Second); !done(c.Frame(time.Now())); time.Sleep(5 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("waiting for %s: %v, %v", what, c.State(), c.Err())
			}
		}
	}
	until("three players", func(v *hindcast.View) bool {
		n := 0
		for range arena.Players.All(v) {
			n++
		}
		return n == 3
	})
	for _, on := range []bool{false, true} {
		must(t, arena.SetRewind.Send(c, rules.Switch{On: on}))
		until("the switch", func(*hindcast.View) bool { return c.Stats().Rewind == on })
	}
	stop()
	must(t, <-ended)
}
