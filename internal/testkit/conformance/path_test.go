package conformance

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/lab"
)

// These tests play on paths that are long silent, slow, or too narrow for a full datagram.

func TestAnOutageShorterThanALongTimeoutEndsNothing(t *testing.T) {
	d := newDuel(t)
	circling[Mote](d, 3)
	d.startWith(lab.Config{Link: "rtt=80ms", Seed: 1, Server: hindcast.ServerConfig{Timeout: 2 * time.Minute}})
	p := d.join(lab.PlayerConfig{FrameRate: 20, Client: hindcast.ClientConfig{Timeout: 2 * time.Minute}})
	p.Outage(70 * second)
	d.Run(72 * second)
	d.move(p, 1, 0)
	d.Run(second)
	equal(t, "disconnects", p.Client.Stats().Disconnects, 0)
	between(t, "how far the player has walked since", d.real(p).Pos.X, 40*d.speed, 60*d.speed)
}

func TestASlowLinkKeepsItsQueueShort(t *testing.T) {
	d := newDuel(t)
	d.startWith(lab.Config{Link: "rtt=60ms,rate=48kbit", Seed: 1, Server: hindcast.ServerConfig{TickRate: 128}})
	turns := 0.0
	p := d.join(lab.PlayerConfig{Mouse: func(p *lab.Player) {
		turns++
		d.turn(p, math.Sin(turns/70)/3, math.Sin(turns/130)/50)
		d.move(p, math.Sin(turns/90), math.Cos(turns/50))
	}})
	d.Run(15 * second)
	between(t, "the mean round trip in ms", d.Report().RoundTripMs, 60, 160)
	equal(t, "disconnects", p.Client.Stats().Disconnects, 0)
}

func TestAPathThatDropsLargeDatagramsPlaysOrSaysWhyNot(t *testing.T) {
	type Mural struct{ Paint [88]uint64 }
	s := newSiege(t)
	motes, murals := circling[Mote](s.duel, 300), hindcast.NewKind[Mural](s.game)
	s.serve(hindcast.ServerConfig{})
	c, conn := s.honest(hindcast.ClientConfig{})
	conn.Intercept(func(_ bool, datagram []byte) int {
		if len(datagram) > 548 {
			return 0
		}
		return 1
	})
	s.play(5 * second)
	before := c.Stats().Snapshots
	s.play(second)
	between(t, "snapshots in a second", c.Stats().Snapshots-before, 50, 61)
	equal(t, "motes", motes.Len(c.Newest()), 300)
	between(t, "ticks by which a mote is stale", stalest(motes, c.Newest()), 0, 6)

	s.orders = append(s.orders, func(tk *hindcast.Tick) {
		var m Mural
		for i := range m.Paint {
			m.Paint[i] = tk.Rand().Uint64()
		}
		murals.Spawn(tk, m)
	})
	s.play(10 * second)
	if err := c.Err(); err == nil || !strings.Contains(err.Error(), "the path drops datagrams") {
		t.Errorf("with an entity that cannot pass, the client is %v, with %v", c.State(), err)
	}
}
