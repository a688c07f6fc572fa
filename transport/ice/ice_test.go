package ice

import (
	"context"
	"errors"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/testkit/nat"
	"github.com/hindcast/hindcast/internal/tools/rendezvous"
	"github.com/hindcast/hindcast/transport"
)

const ms = time.Millisecond

// bestPath is what ICE can do: a symmetric NAT's new port gets past no filter on ports.
func bestPath(a, b nat.Kind) transport.Path {
	filtersPorts := func(k nat.Kind) bool { return k == nat.Symmetric || k == nat.PortRestricted }
	if filtersPorts(a) && filtersPorts(b) && (a == nat.Symmetric || b == nat.Symmetric) {
		return transport.Relayed
	}
	return transport.Direct
}

func TestEveryPairingOfNATsPlaysWithinThreeSeconds(t *testing.T) {
	for _, hostKind := range nat.Kinds {
		inWorld(t, 100*ms, func(w *world) {
			home := w.Add(hostKind)
			g := w.host(home, HostConfig{})
			for _, guestKind := range nat.Kinds {
				away := w.Add(guestKind)
				p := w.dial(away, g.invite, Config{})
				took := w.await("the guest to play", 3*time.Second, p.playing)
				t.Logf("%s host, %s guest: %s in %v", hostKind, guestKind, p.Stats().Path, took)
				want := bestPath(hostKind, guestKind)
				if p.Stats().Path != want || away.Heard(home.Public()) != (want == transport.Direct) {
					t.Errorf("%s host, %s guest: the path is %s, want %s", hostKind, guestKind, p.Stats().Path, want)
				}
				w.check(p.Close())
			}
			time.Sleep(idleLimit + 2*time.Second)
			if sockets, relayed := home.Sockets(), w.metric("relayed"); sockets != 0 || relayed != 0 {
				t.Errorf("with its guests gone, the host has %d sockets and the relay %v places", sockets, relayed)
			}
		})
	}
}

func TestLossSeldomDecidesThePath(t *testing.T) {
	inWorld(t, 150*ms, func(w *world) {
		w.SetLoss(0.05)
		g := w.host(w.Add(nat.PortRestricted), HostConfig{})
		var players []*player
		for range 20 {
			players = append(players, w.dial(w.Add(nat.PortRestricted), g.invite, Config{}))
		}
		direct := 0
		for _, p := range players {
			w.await("the guest to play", 8*time.Second, p.playing)
			if p.Stats().Path == transport.Direct {
				direct++
			}
		}
		if t.Logf("%d of 20 are direct", direct); direct < 17 {
			t.Fail()
		}
	})
}

// plain is UDP between open machines, to compare with.
type plain struct {
	socket *nat.Socket
	server netip.AddrPort
	in     *inbox.Queue
}

func newPlain(socket *nat.Socket, server netip.AddrPort) *plain {
	e := &plain{socket, server, inbox.ForServer()}
	go func() {
		for buf := make([]byte, maxPacket); ; {
			n, from, err := socket.ReadFromUDPAddrPort(buf)
			if err != nil {
				return
			}
			e.in.Push(inbox.Addr{IP: from}, buf[:n], time.Now())
		}
	}()
	return e
}

func (e *plain) Receive(now time.Time) (transport.Datagram, bool) {
	from, data, at, ok := e.in.Pop(now)
	return transport.Datagram{Addr: transport.Addr(from), Data: data, At: at}, ok
}

func (e *plain) Send(_ time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		if e.server.IsValid() {
			d.Addr.IP = e.server
		}
		_, _ = e.socket.WriteToUDPAddrPort(d.Data, d.Addr.IP)
	}
}

func (e *plain) Close() error { return e.socket.Close() }

func TestThrowsAreJudgedAsDrawnOnEveryPath(t *testing.T) {
	if testing.Short() {
		t.Skip("plays for minutes of virtual time")
	}
	for _, c := range []struct {
		name  string
		legs  int // each of which has its share of the round trip and the loss
		start func(w *world) (*gallery, *player)
	}{
		{"plain UDP", 1, func(w *world) (*gallery, *player) {
			home, key := w.Add(nat.Open), w.newKey()
			g := w.serve(key, newPlain(home.Bind(7777), netip.AddrPort{}))
			return g, w.play(newPlain(w.Add(nat.Open).Bind(0), netip.AddrPortFrom(home.Public(), 7777)), key.Public(), "plain")
		}},
		{"direct", 1, func(w *world) (*gallery, *player) {
			g := w.host(w.Add(nat.PortRestricted), HostConfig{})
			return g, w.join(w.Add(nat.PortRestricted), g, Config{}, transport.Direct)
		}},
		{"relayed", 2, func(w *world) (*gallery, *player) {
			g := w.host(w.Add(nat.Symmetric), HostConfig{})
			return g, w.join(w.Add(nat.Symmetric), g, Config{}, transport.Relayed)
		}},
	} {
		inWorld(t, 150*ms/time.Duration(c.legs), func(w *world) {
			g, p := c.start(w)
			w.SetLoss(0.05 / float64(c.legs))
			time.Sleep(3 * time.Second)
			p.setThrowing(true)
			time.Sleep(time.Minute)
			p.setThrowing(false)
			stats := p.Stats()
			time.Sleep(2 * time.Second)
			g.mu.Lock()
			defer g.mu.Unlock()
			t.Logf("%s: %d throws, %d judged, at a round trip of %v with %.1f%% lost", c.name, len(p.drawn), len(g.judged[p.name]), stats.RoundTrip, 100*stats.LossDown)
			if len(p.drawn) < 300 || !slices.Equal(p.drawn, g.judged[p.name]) || stats.RoundTrip > 160*ms || stats.Disconnects > 0 {
				t.Errorf("%s: the server did not see what was drawn, or the path was worse than its link", c.name)
			}
		})
	}
}

func TestPlayOutlastsTheService(t *testing.T) {
	for _, outage := range []time.Duration{3 * time.Second, 30 * time.Second} {
		inWorld(t, 100*ms, func(w *world) {
			g := w.host(w.Add(nat.PortRestricted), HostConfig{})
			direct := w.join(w.Add(nat.PortRestricted), g, Config{}, transport.Direct)
			relayed := w.join(w.Add(nat.Symmetric), g, Config{}, transport.Relayed)
			w.kill()
			time.Sleep(outage)
			if status := transport.StatusOf(relayed.endpoint); relayed.fresh() || !errors.Is(status.Err, ErrUnreachable) || status.Final {
				t.Errorf("without the service, the relayed player has %+v", status)
			}
			if err := relayed.Err(); outage > 10*time.Second && !strings.Contains(err.Error(), "unreachable") {
				t.Errorf("the client says %v", err)
			}
			w.start()
			t.Logf("after %v, the relayed player resumed in %v", outage, w.await("the relayed player", 10*time.Second, relayed.fresh))
			w.join(w.Add(nat.FullCone), g, Config{}, transport.Direct)
			if seats := len(g.joined()); seats != 3 {
				t.Errorf("%d seats were given to 3 players", seats)
			}
			if direct.longestFreeze() > 100*ms || direct.Stats().Disconnects != 0 {
				t.Errorf("the direct player's picture froze for %v", direct.longestFreeze())
			}
		})
	}
}

func TestPlayOutlastsAChangeOfAddress(t *testing.T) {
	for _, kind := range []nat.Kind{nat.PortRestricted, nat.Symmetric} {
		for _, mover := range []string{"guest", "host"} {
			inWorld(t, 100*ms, func(w *world) {
				machines := map[string]*nat.Machine{"host": w.Add(kind), "guest": w.Add(kind)}
				g := w.host(machines["host"], HostConfig{})
				p := w.join(machines["guest"], g, Config{}, bestPath(kind, kind))
				time.Sleep(5 * time.Second)
				machines[mover].Move()
				time.Sleep(time.Second)
				took := time.Second + w.await("fresh state", 9*time.Second, p.fresh)
				t.Logf("the %s moved behind a %s NAT: %v", mover, kind, took)
				if stats := p.Stats(); stats.Disconnects != 0 || stats.Path != bestPath(kind, kind) || len(g.joined()) != 1 {
					t.Errorf("%d disconnects, and the path is %s", stats.Disconnects, stats.Path)
				}
			})
		}
	}
}

func TestAnOutageKeepsTheOldPath(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		g := w.host(w.Add(nat.PortRestricted), HostConfig{})
		away := w.Add(nat.PortRestricted)
		p := w.join(away, g, Config{}, transport.Direct)
		away.BlockUDP(true)
		time.Sleep(4 * time.Second)
		away.BlockUDP(false)
		w.await("fresh state", 500*ms, p.fresh)
		time.Sleep(5 * time.Second)
		if away.Sockets() != 1 || p.Stats().Path != transport.Direct {
			t.Errorf("%d sockets, and the path is %q", away.Sockets(), p.Stats().Path)
		}
	})
}

func TestALongRelayedMatchNeedsNoSecondIntroduction(t *testing.T) {
	if testing.Short() {
		t.Skip("plays for over an hour of virtual time")
	}
	inWorld(t, 100*ms, func(w *world) {
		h, err := w.listen(w.Add(nat.Symmetric), w.newKey(), HostConfig{})
		w.check(err)
		guest, err := Dial(h.Invite(), Config{network: machine{w.Add(nat.Symmetric)}})
		w.check(err)
		defer guest.Close()
		time.Sleep(75 * time.Minute) // past the life of a permission, a channel, an allocation and a nonce
		guest.Send(time.Now(), []transport.Datagram{{Data: []byte("still here")}})
		time.Sleep(time.Second)
		if d, _ := h.Receive(time.Now()); string(d.Data) != "still here" || w.metric("introductions_total") != 1 {
			t.Errorf("got %q", d.Data)
		}
	})
}

func TestRelayOnlyKeepsEachSidesAddressFromTheOther(t *testing.T) {
	for _, byHost := range []bool{true, false} {
		inWorld(t, 100*ms, func(w *world) {
			home, away := w.Add(nat.Open), w.Add(nat.Open)
			g := w.host(home, HostConfig{RelayOnly: byHost})
			w.join(away, g, Config{RelayOnly: !byHost}, transport.Relayed)
			w.join(away, g, Config{RelayOnly: !byHost}, transport.Relayed)
			w.join(w.Add(nat.Open), g, Config{RelayOnly: !byHost}, transport.Relayed)
			addrs := g.joined()
			if away.Heard(home.Public()) || home.Heard(away.Public()) || !addrs[0].Addr().IsPrivate() || addrs[0] != addrs[1] || addrs[1] == addrs[2] {
				t.Errorf("the host knows its guests as %v", addrs)
			}
		})
	}
	// A guest that asks for a direct path, and offers one, is told of nothing but the relay.
	inWorld(t, 100*ms, func(w *world) {
		home, away := w.Add(nat.Open), w.Add(nat.Open)
		conn, _ := w.introduce(away, w.host(home, HostConfig{RelayOnly: true}))
		bait := away.Bind(5000)
		conn.Write(meet.Message{Credentials: &meet.Credentials{Ufrag: "abcd", Password: strings.Repeat("p", 22)}})
		conn.Write(meet.Message{Candidate: &meet.Candidate{Kind: meet.Local, IP: away.Public(), Port: 5000}})
		ctx, cancel := context.WithTimeout(w.Context(), 5*time.Second)
		defer cancel()
		var told []meet.Candidate
		for m, err := conn.Read(ctx); err == nil; m, err = conn.Read(ctx) {
			if m.Candidate != nil {
				told = append(told, *m.Candidate)
			}
		}
		if len(told) != 1 || told[0].IP != w.machine.Public() || bait.Waiting() != 0 {
			t.Errorf("the guest was told of %v, and sent %d datagrams", told, bait.Waiting())
		}
	})
}

func TestAFailureNamesItsStep(t *testing.T) {
	type scene struct {
		*world
		home, away *nat.Machine
		gallery    *gallery
		config     Config
	}
	fillRelay := func(s *scene) { s.join(s.Add(nat.Symmetric), s.gallery, Config{}, transport.Relayed) }
	for name, c := range map[string]struct {
		spoil  func(*scene)
		want   error
		within time.Duration
	}{
		"the host has stopped":       {func(s *scene) { s.check(s.gallery.host.Close()) }, ErrNoSuchHost, time.Second},
		"another key":                {func(s *scene) { s.gallery.invite.Key = s.newKey().Public() }, ErrNoSuchHost, time.Second},
		"the service is down":        {func(s *scene) { s.kill() }, ErrUnreachable, time.Second},
		"the guest has no UDP":       {func(s *scene) { s.away.BlockUDP(true) }, ErrUDPBlocked, 9 * time.Second},
		"the host has no UDP":        {func(s *scene) { s.home.BlockUDP(true) }, ErrHostUDPBlocked, 9 * time.Second},
		"the host has just vanished": {func(s *scene) { s.home.Move() }, meet.HostSilent, 9 * time.Second},
		"the relay is full":          {fillRelay, ErrRelayFull, 9 * time.Second},
		"and is all that is wanted":  {func(s *scene) { fillRelay(s); s.config.RelayOnly = true }, ErrRelayFull, time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, 100*ms, func(w *world) {
				s := &scene{world: w, home: w.Add(nat.Symmetric), away: w.Add(nat.Symmetric)}
				s.gallery = w.host(s.home, HostConfig{})
				c.spoil(s)
				p := w.dial(s.away, s.gallery.invite, s.config)
				w.await("the client to close", c.within, func() bool { return p.State() == hindcast.StateClosed })
				if cause := transport.StatusOf(p.endpoint).Err; !errors.Is(cause, c.want) || !strings.Contains(p.Err().Error(), c.want.Error()) {
					t.Errorf("the endpoint says %q and the client %q, want %q", cause, p.Err(), c.want)
				}
				if s.away.Sockets() != 0 {
					t.Error("a socket is left open")
				}
			}, func(c *rendezvous.Config) { c.Limits.Relayed = 1 })
		})
	}
}

func TestAHostBoundsItsGuests(t *testing.T) {
	inWorld(t, 100*ms, func(w *world) {
		g := w.host(w.Add(nat.Open), HostConfig{MaxGuests: 8})
		crowded := w.Add(nat.Open)
		w.join(crowded, g, Config{}, transport.Direct)
		w.join(crowded, g, Config{}, transport.Direct)
		third := w.dial(crowded, g.invite, Config{})
		w.await("a refusal", time.Second, func() bool { return errors.Is(transport.StatusOf(third.endpoint).Err, meet.HostBusy) })
		w.join(w.Add(nat.Open), g, Config{}, transport.Direct)
	})
}

func TestChecksGoOnlyWhereAPeerCouldBe(t *testing.T) {
	public := &link{server: netip.MustParseAddrPort("198.51.100.1:7780")}
	local := &link{server: netip.MustParseAddrPort("127.0.0.1:7780")}
	for text, want := range map[string][2]bool{
		"192.168.1.5:5000": {true, false}, "[2001:db8::1]:5000": {true, false}, "127.0.0.1:5000": {false, true},
		"192.168.1.5:53": {}, "169.254.1.1:5000": {}, "224.0.0.251:5353": {}, "0.0.0.0:5000": {}, "255.255.255.255:5000": {}, "[fe80::1%eth0]:5000": {},
	} {
		addr := netip.MustParseAddrPort(text)
		c := meet.Candidate{Kind: meet.Local, IP: addr.Addr(), Port: addr.Port()}
		if got := [2]bool{public.mayTry(c), local.mayTry(c)}; got != want {
			t.Errorf("%s: %v, want %v", text, got, want)
		}
	}
}
