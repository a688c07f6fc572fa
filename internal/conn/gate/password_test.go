package gate_test

import (
	"bytes"
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// An impostor answers in the place of a world's gate. It completes the handshake with a key of its
// own, keeps all that it is told, and says what answer returns.
type impostor struct {
	session *secure.Session
	heard   [][]byte
}

func (w *world) impersonate(p *player, answer func(s *secure.Session, message []byte) []byte) *impostor {
	i := &impostor{}
	key, _ := secure.GenerateKey(w.seed)
	w.drop = func(up bool, d transport.Datagram) bool {
		var reply []byte
		if first, ok := secure.ParseInit(d.Data); up && ok {
			i.session, reply, _ = secure.Respond(first, key, 1, w.seed, &w.audit)
		} else if up && i.session != nil {
			opened, _ := i.session.Open(d.Data)
			i.heard = append(i.heard, opened.Payload)
			reply = i.session.Seal(nil, secure.Control, answer(i.session, opened.Payload))
		}
		p.queue = append(p.queue, transport.Datagram{Data: reply, At: w.now.Add(w.delay)})
		return true
	}
	return i
}

// guessing answers as a server would whose password is the guess, and welcomes any hello.
func (w *world) guessing(guess string) func(*secure.Session, []byte) []byte {
	v, _ := secure.NewVerifier(guess, w.seed)
	return func(s *secure.Session, message []byte) []byte {
		request, ok := admit.ParsePasswordRequest(message)
		if !ok {
			return []byte{admit.MsgWelcome}
		}
		response, _, _ := v.Respond(s, request.Body, w.seed)
		return append([]byte{admit.MsgPasswordResponse}, response...)
	}
}

// relaying passes a request on to the real gate, in a session of its own, and the response back.
func (w *world) relaying() func(*secure.Session, []byte) []byte {
	from := address("203.0.113.1:1")
	session := w.handshake(from)
	return func(_ *secure.Session, message []byte) []byte {
		return w.say(from, session, message)
	}
}

// say sends the gate a control message, and returns its answer or nil.
func (w *world) say(from transport.Addr, s *secure.Session, message []byte) []byte {
	before := len(w.down)
	w.inject(from, s.Seal(nil, secure.Control, message))
	for _, d := range w.down[before:] {
		if opened, ok := s.Open(bytes.Clone(d.Data)); ok {
			return opened.Payload
		}
	}
	return nil
}

func (w *world) passwordRequest(s *secure.Session, password string) []byte {
	_, body, _ := secure.NewProver(s, password, w.seed)
	return admit.PasswordRequest{Body: body}.Append(nil)
}

func TestAnImpostorIsRefusedAndToldNothing(t *testing.T) {
	type answer = func(*secure.Session, []byte) []byte
	saying := func(message ...byte) func(*world) answer {
		return func(*world) answer { return func(*secure.Session, []byte) []byte { return message } }
	}
	for name, pose := range map[string]func(*world) answer{
		"guesses":            func(w *world) answer { return w.guessing("guess") },
		"relays":             (*world).relaying,
		"welcomes at once":   saying(admit.MsgWelcome),
		"responds with junk": saying(admit.MsgPasswordResponse, 1, 2, 3),
	} {
		for _, reconnecting := range []bool{false, true} {
			t.Run(fmt.Sprint(name, " ", reconnecting), func(t *testing.T) {
				w := newWorld(t, 1, gate.Config{Password: "pw"})
				p := w.dial(dial.Config{Password: "pw", Ticket: fixed("the ticket"), Reconnect: time.Minute})
				p.verified = true
				if reconnecting {
					w.await(p, dial.Connected, time.Second)
					w.cutOff(p)
				}
				sessions := p.Session()
				i := w.impersonate(p, pose(w))
				w.refused(p, admit.WrongPassword)
				equal(t, "sessions", p.Session(), sessions)
				// One blinded request is all that depends on the password. It is never made again.
				equal(t, "the first message", i.heard[0][0], admit.MsgPasswordRequest)
				equal(t, "its size", len(i.heard[0]), 1+32+secure.RequestSize)
				for _, message := range i.heard[1:] {
					equal(t, "a later message", string(message[:2]), string([]byte{admit.MsgEnd, byte(admit.WrongPassword)}))
				}
			})
		}
	}
}

// This is the control for the test above: only the password sets the impostor apart.
func TestAnImpostorWithThePasswordIsBelieved(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	p := w.dial(dial.Config{Password: "pw"})
	w.impersonate(p, w.guessing("pw"))
	w.await(p, dial.Connected, time.Second)
}

func TestAServerWithNoPasswordIsRefused(t *testing.T) {
	key, _ := secure.GenerateKey(nil)
	w := newWorld(t, 1, gate.Config{Key: key, Password: "pw"})
	back := w.join(dial.Config{Password: "pw", Pin: w.pin(), Reconnect: time.Minute})
	w.config.Password = ""
	w.restart()
	for _, p := range []*player{w.dial(dial.Config{Password: "pw"}), back} {
		w.refused(p, admit.WrongPassword)
		equal(t, "detail", p.Ending().Detail, "the server has no password")
	}
	equal(t, "arrivals", len(w.conns), 0)
}

func TestAHelloNeedsItsOwnProof(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	from := address("192.0.2.1:1")
	first, second, third := w.handshake(from), w.handshake(from), w.handshake(from)
	prover, body, _ := secure.NewProver(first, "pw", w.seed)
	request := admit.PasswordRequest{Body: body}.Append(nil)
	response := w.say(from, first, request)
	equal(t, "the response to a repeat", string(w.say(from, first, request)), string(response))
	equal(t, "exchanges", w.gate.Stats().Exchanges, 1)
	proof, _ := prover.Finish(response[1:])
	hello := (&admit.Hello{Game: admit.Game{}.Digest(), Proof: proof}).Append(nil)

	equal(t, "with no exchange", admit.Reason(w.say(from, second, hello)[1]), admit.NeedPassword)
	w.say(from, third, request)
	equal(t, "in another exchange", admit.Reason(w.say(from, third, hello)[1]), admit.WrongPassword)
	equal(t, "in its own", w.say(from, first, hello)[0], admit.MsgWelcome)
	equal(t, "a bad request", admit.Reason(w.say(from, w.handshake(from), request[:50])[1]), admit.Violation)
}

func TestAGuessCountsOnceItIsAnswered(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	from := address("192.0.2.1:1")
	for range 40 { // four a second, and never a word after the request
		s := w.handshake(from)
		w.say(from, s, w.passwordRequest(s, "guess"))
		w.run(250 * time.Millisecond)
	}
	equal(t, "guesses answered in 10 s", w.gate.Stats().Exchanges, 10+4)
	w.run(30 * time.Second)
	equal(t, "refusals", w.gate.Stats().Refusals[admit.WrongPassword], 14)
	equal(t, "connections", w.gate.Stats().Conns, 0)
}

func TestANeighboursGuessesKeepNobodyFromTheirSeat(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	p := w.join(dial.Config{Password: "pw", Reconnect: time.Minute})
	w.cutOff(p)
	p.frozen = true
	for range 10 {
		w.refused(w.dial(dial.Config{Password: "guess"}), admit.WrongPassword)
	}
	p.frozen = false
	w.refused(w.dial(dial.Config{Password: "pw"}), admit.TooManyGuesses)
	w.await(p, dial.Connected, 300*time.Millisecond)
	equal(t, "resumed", w.conns[1].Applicant().Resumed, true)
	equal(t, "wrong passwords", w.gate.Stats().Refusals[admit.WrongPassword], 10)
}

func TestAPartyJoinsFromOneAddressOverABadLink(t *testing.T) {
	play := func() *world {
		w := newWorld(t, 2, gate.Config{Password: "pw"})
		w.loss = 0.3
		w.drop = func(up bool, d transport.Datagram) bool { // a copy comes too, behind later datagrams
			for _, p := range w.players {
				if p.addr == d.Addr && w.chance.IntN(2) == 0 {
					w.later(up, p, d)
				}
			}
			return false
		}
		for range 64 {
			w.dial(dial.Config{Password: "pw"})
		}
		for _, p := range w.players {
			w.await(p, dial.Connected, 10*time.Second)
		}
		return w
	}
	w := play()
	t.Logf("all joined in %v", w.now.Sub(epoch))
	equal(t, "arrivals", len(w.conns), 64)
	equal(t, "exchanges", w.gate.Stats().Exchanges, 64)
	equal(t, "refusals", w.gate.Stats().Refusals, [admit.Reasons]int64{})
	again := play()
	equal(t, "the same seed sends the same bytes", reflect.DeepEqual(w.up, again.up) && reflect.DeepEqual(w.down, again.down), true)
}

func TestSavedUpExchangesCannotStallAPoll(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Password: "pw"})
	var flood []transport.Datagram
	for i := range 200 {
		from := address(fmt.Sprintf("203.0.113.%d:1", i))
		s := w.handshake(from)
		flood = append(flood, transport.Datagram{Addr: from, Data: s.Seal(nil, secure.Control, w.passwordRequest(s, "guess"))})
		w.step()
	}
	w.server.queue = flood
	w.poll()
	equal(t, "exchanges in one poll", w.gate.Stats().Exchanges, 3)
	for len(w.server.queue) > 0 {
		w.poll()
	}
	equal(t, "exchanges at once", w.gate.Stats().Exchanges, 64)
}
