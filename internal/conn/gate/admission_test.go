package gate_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// Each case fails its own check and all later ones, so the order of the checks is tested too.
func TestHelloChecksInOrder(t *testing.T) {
	var got []string
	for _, want := range []admit.Reason{
		admit.WrongGame, admit.NeedPassword, admit.Draining, admit.Full,
		admit.NeedTicket, admit.BadTicket, admit.ExpiredTicket, admit.UsedTicket, admit.Banned,
	} {
		got = append(got, want.Label())
		t.Run(want.Label(), func(t *testing.T) {
			server := gate.Config{Password: "pw", Ticket: tickets{}.check, Admit: func(_ context.Context, a gate.Applicant) (_ string, e admit.Ending) {
				if a.Identity != "id-first" {
					e.Reason = admit.Banned
				}
				return "", e
			}}
			if len(got) <= 4 {
				server.MaxSeats = 1
			}
			w := newWorld(t, 1, server)
			w.join(dial.Config{Password: "pw", Pin: w.pin(), Ticket: fixed("first")})
			client := dial.Config{Pin: w.pin(), Password: "pw"}
			switch want {
			case admit.WrongGame:
				client.Game.Name = "other"
				fallthrough
			case admit.NeedPassword:
				client.Password = ""
				fallthrough
			case admit.Draining:
				w.gate.Drain()
			case admit.Full, admit.NeedTicket:
			default:
				client.Ticket = fixed(map[admit.Reason]string{admit.BadTicket: "bad", admit.ExpiredTicket: "old", admit.UsedTicket: "first", admit.Banned: "second"}[want])
			}
			w.refused(w.dial(client), want)
			equal(t, "refusals", w.gate.Stats().Refusals[want], 1)
			equal(t, "seats", w.gate.Stats().Seats, 1)
		})
	}
	doc := section(t, "### A hello")
	for _, label := range got {
		var found bool
		if _, doc, found = strings.Cut(doc, "`"+label+"`"); !found {
			t.Fatalf("docs/protocol.md lacks %s, or has it out of order", label)
		}
	}
}

func TestClientRefusals(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Ticket: tickets{}.check})
	w.refused(w.dial(dial.Config{Pin: &[32]byte{1}, Ticket: fixed("a")}), admit.WrongKey)
	w.refused(w.dial(dial.Config{Ticket: fixed("a")}), admit.UnsafeTicket)
	w.refused(w.dial(dial.Config{Name: "a\nb"}), admit.BadName)
	w.refused(w.dial(dial.Config{Room: strings.Repeat("r", 65)}), admit.NoRoom)
	w.refused(w.dial(dial.Config{Ticket: fixed(strings.Repeat("t", 801))}), admit.BadTicket)
	w.refused(w.dial(dial.Config{Ticket: func() (string, error) { return "", errors.New("down") }}), admit.NeedTicket)
	w.refused(w.dial(dial.Config{Ticket: func() (string, error) { return "", dial.ErrNotYet }}), admit.NeedTicket)
	for _, d := range w.up {
		equal(t, "the type of all that was sent", d.Data[0], secure.TypeInit)
	}
	w.refused(w.dial(dial.Config{Pin: w.pin(), Ticket: fixed("bell")}), admit.BadTicket)

	p := w.dial(dial.Config{Ticket: fixed("a"), Name: "Own", Room: "own"})
	p.verified = true
	w.await(p, dial.Connected, time.Second)
	equal(t, "applicant", w.conns[0].Applicant(), gate.Applicant{Identity: "id-a", Name: "Ticketed", Room: "final", Addr: p.addr, Seat: 1})

	w.gate = nil
	w.refused(w.dial(dial.Config{Reconnect: time.Hour}), admit.NoAnswer)
}

func TestWrongProtocol(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	w.drop = func(_ bool, d transport.Datagram) bool {
		d.Data[9]++ // the version, both ways
		return false
	}
	w.refused(w.dial(dial.Config{}), admit.WrongProtocol)
	equal(t, "handshakes", w.gate.Stats().Handshakes, 0)
}

func TestLargestHelloFits(t *testing.T) {
	long := strings.Repeat("x", 2000)
	game := admit.Game{Name: long, Version: long, Parts: make([]admit.Part, 5000)}
	w := newWorld(t, 1, gate.Config{Game: game, Password: long})
	w.join(dial.Config{Game: game, Pin: w.pin(), Name: long[:admit.MaxName], Room: long[:admit.MaxRoom], Password: long, Ticket: fixed(long[:admit.MaxTicket])})
}

func TestEveryEndingReachesTheClient(t *testing.T) {
	for r := admit.Reason(1); r <= admit.Reasons; r++ {
		w := newWorld(t, 1, gate.Config{})
		p := w.join(dial.Config{Reconnect: time.Minute})
		w.conns[0].End(w.now, admit.Ending{Reason: r, Detail: "why\n" + strings.Repeat("é", 999)})
		w.until(time.Second, "ended", func() bool { return p.State() != dial.Connected })
		equal(t, "ending", p.Ending(), admit.Ending{Reason: r, Detail: "why " + strings.Repeat("é", 125)})
		equal(t, r.Label()+" reconnects", p.State() == dial.Reconnecting, r == admit.Restarting || r == admit.Timeout || r == admit.Shutdown || r == admit.TooSlow)
		equal(t, r.Label()+" keeps its seat", w.gate.Stats().Seats == 1, r == admit.Restarting || r == admit.Timeout || r == admit.TooSlow || r == admit.Replaced)
	}
}

func TestEndingOutlastsAnOutage(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{Reconnect: time.Minute})
	w.loss = 1
	w.conns[0].End(w.now, admit.Ending{Reason: admit.Kicked})
	w.run(5 * time.Second)
	w.loss, p.addr = 0, address("198.51.100.1:1")
	w.refused(p, admit.Kicked)
	w.run(30 * time.Second)
	equal(t, "connections", w.gate.Stats().Conns, 0)
	equal(t, "wake", w.gate.Wake(), time.Time{})
}

func TestLeavingAndTimingOut(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	left, aborted, gone, idle := w.join(dial.Config{}), w.join(dial.Config{}), w.join(dial.Config{}), w.join(dial.Config{})
	left.Client.Close(w.now)
	aborted.Abort(w.now, admit.Ending{Reason: admit.Violation, Detail: "bad snapshot"})
	gone.frozen = true
	w.run(9 * time.Second)
	equal(t, "ending before the timeout", w.ending(2), admit.Ending{})
	w.run(30 * time.Second)
	equal(t, "ending", w.ending(0), admit.Ending{Reason: admit.Left})
	equal(t, "ending", w.ending(1), admit.Ending{Reason: admit.Left, Detail: "protocol violation: bad snapshot"})
	equal(t, "ending", w.ending(2), admit.Ending{Reason: admit.Timeout})
	equal(t, "idle client", idle.State(), dial.Connected)
	equal(t, "its next number after many pings", idle.NextSeq(), 1)
	w.gate.Close(w.now)
	w.refused(idle, admit.Shutdown)
	equal(t, "what is held", w.gate.Stats().Seats+w.gate.Stats().Conns, 0)
}

func TestRefusalByTheMatchFreesTheSeat(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	w.arrive = func(c *gate.Conn) { c.End(w.now, admit.Ending{Reason: admit.NoRoom}) }
	w.refused(w.dial(dial.Config{}), admit.NoRoom)
	w.arrive = func(c *gate.Conn) { c.Accept(w.now, make([]byte, admit.MaxWelcome+1)) }
	w.refused(w.dial(dial.Config{}), admit.Internal)
	equal(t, "seats", w.gate.Stats().Seats, 0)
	equal(t, "refusals", w.gate.Stats().Refusals[admit.NoRoom], 1)
}

func TestPasswordGuessesAreLimited(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	from := func(addr, password string) *player {
		p := w.dial(dial.Config{Password: password})
		p.addr = address(addr)
		return p
	}
	for i := range 10 {
		w.refused(from(fmt.Sprintf("[2001:db8::%d]:1", i), "guess"), admit.WrongPassword)
	}
	w.refused(from("[2001:db8::ff]:1", "pw"), admit.TooManyGuesses)
	w.await(from("[2001:db8:0:1::1]:1", "pw"), dial.Connected, time.Second)
	w.run(2 * time.Second)
	w.await(from("[2001:db8::fe]:1", "pw"), dial.Connected, time.Second)
}

func TestJoinsOnBadLinks(t *testing.T) {
	for _, delay := range []time.Duration{50 * time.Millisecond, 3 * time.Second} {
		w := newWorld(t, 2, gate.Config{Ticket: tickets{}.check})
		w.loss, w.delay = 0.4, delay
		for i := range 100 {
			w.dial(dial.Config{Pin: w.pin(), Ticket: fixed(fmt.Sprint(i))})
		}
		for _, p := range w.players {
			w.await(p, dial.Connected, 6*delay+10*time.Second)
			equal(t, "welcome", string(p.Welcome()), "hi")
		}
		t.Logf("one way %v: all joined in %v", delay, w.now.Sub(epoch))
		equal(t, "arrivals", len(w.conns), 100)
		equal(t, "handshakes", w.gate.Stats().Handshakes, 100)
	}
}

func TestManyBotsOnOneAddress(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	for range 256 {
		w.dial(dial.Config{Password: "pw"})
	}
	took := w.until(3*time.Second, "all in", func() bool { return len(w.conns) == 256 })
	t.Logf("256 joined in %v", took)
	if took < time.Second || w.gate.Stats().Limited == 0 {
		t.Errorf("no limit applied: %v", took)
	}
}
