package gate_test

import (
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/transport"
	"github.com/hindcast/hindcast/transport/degrade"
)

// A narrow endpoint has a different room for each peer.
type narrow struct{ transport.Endpoint }

func (narrow) Room(_ time.Time, to transport.Addr) int { return 500 + int(to.Conn) }

func TestRoomIsTheEndpoints(t *testing.T) {
	for name, c := range map[string]struct {
		wrap     func(transport.Endpoint) transport.Endpoint
		down, up int
	}{
		"plain": {func(e transport.Endpoint) transport.Endpoint { return e }, transport.Unlimited, transport.Unlimited},
		"narrow and degraded": {func(e transport.Endpoint) transport.Endpoint {
			slow, _ := degrade.Wrap(narrow{e}, "rtt=20ms")
			return slow
		}, 501, 500},
	} {
		memory := transport.NewMemory()
		g, err := gate.New(gate.Config{Endpoints: []transport.Endpoint{transport.NewMemory(), c.wrap(memory)}})
		if err != nil {
			t.Fatal(err)
		}
		client := dial.New(dial.Config{Endpoint: c.wrap(memory.Dial())})
		down, now := 0, epoch
		for range 100 {
			now = now.Add(step)
			client.Update(now)
			g.Poll(now, func(conn *gate.Conn) { down = conn.Room(now) })
		}
		if up := client.Room(now); down != c.down || up != c.up {
			t.Errorf("%s: the room is %d down and %d up", name, down, up)
		}
	}
}
