package gate_test

import (
	"testing"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// FuzzDatagram gives both sides a datagram at each stage of a join.
func FuzzDatagram(f *testing.F) {
	w := newWorld(f, 2, gate.Config{})
	w.join(dial.Config{})
	for i, d := range append(w.up, w.down...) {
		f.Add(d.Data, byte(3*i))
	}
	f.Fuzz(func(t *testing.T, data []byte, steps byte) {
		w := newWorld(t, 1, gate.Config{})
		p, stranger := w.dial(dial.Config{}), address("203.0.113.1:1")
		for range steps % 16 {
			w.step()
		}
		w.inject(stranger, data)
		p.queue = append(p.queue, transport.Datagram{Data: append([]byte(nil), data...)})
		w.await(p, dial.Connected, 100*step)
		equal(t, "the answer is no larger", w.sentTo(stranger) <= len(data), true)
	})
}

// handshake returns the session of a client that may then send anything.
func (w *world) handshake(from transport.Addr) *secure.Session {
	i, _ := secure.NewInitiator(w.seed)
	exchange := func() []byte {
		w.inject(from, i.Append(nil))
		_, body, _ := i.ParseAnswer(w.down[len(w.down)-1].Data)
		return body
	}
	i.Cookie = [secure.CookieSize]byte(exchange())
	session, _, _ := i.Finish(exchange(), &w.audit)
	return session
}

// FuzzControl sends well-encrypted messages from a client that follows no rules.
func FuzzControl(f *testing.F) {
	hello := admit.Hello{Game: admit.Game{}.Digest(), Name: "a"}
	f.Add(hello.Append(nil), []byte{admit.MsgEnd, 4, 0}, false)
	f.Add(admit.PasswordRequest{Body: make([]byte, secure.RequestSize)}.Append(nil), hello.Append(nil), true)
	f.Add([]byte{admit.MsgPing}, []byte{admit.MsgResponse}, true)
	f.Fuzz(func(t *testing.T, first, second []byte, move bool) {
		var config gate.Config
		if len(first) > 0 && first[0] == admit.MsgPasswordRequest {
			config.Password = "pw"
		}
		w, from := newWorld(t, 1, config), address("192.0.2.1:1")
		session := w.handshake(from)
		w.inject(from, session.Seal(nil, secure.Control, first))
		if move {
			from = address("192.0.2.2:1")
		}
		w.inject(from, session.Seal(nil, secure.Control, second))
		w.inject(from, session.Seal(nil, secure.Match, second))
		equal(t, "at most one arrival", len(w.conns) <= 1, true)
		equal(t, "moves", w.gate.Stats().Moves, 0)
		for _, c := range w.conns {
			equal(t, "names", admit.CheckNames(c.Applicant().Name, c.Applicant().Room), admit.Ending{})
		}
	})
}

func TestLawlessHellos(t *testing.T) {
	w, game := newWorld(t, 1, gate.Config{}), admit.Game{}.Digest()
	for reason, hello := range map[admit.Reason][]byte{
		admit.Violation: {admit.MsgHello},
		admit.BadName:   (&admit.Hello{Game: game, Name: "\xff"}).Append(nil),
		admit.NoRoom:    (&admit.Hello{Game: game, Room: "\x1b[2J"}).Append(nil),
	} {
		from := address("192.0.2.1:1")
		w.inject(from, w.handshake(from).Seal(nil, secure.Control, hello))
		equal(t, reason.Label(), w.gate.Stats().Refusals[reason], 1)
	}
	equal(t, "arrivals", len(w.conns), 0)
}
