package gate_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// cutOff silences the link until p has noticed.
func (w *world) cutOff(p *player) {
	w.Helper()
	w.loss = 1
	w.await(p, dial.Reconnecting, 11*time.Second)
	w.loss = 0
}

func TestResumeReplacesTheOldConnection(t *testing.T) {
	banned, asked := false, 0
	w := newWorld(t, 1, gate.Config{Timeout: time.Hour, Ticket: tickets{}.check, Admit: func(context.Context, gate.Applicant) (_ string, e admit.Ending) {
		if banned {
			e.Reason = admit.Banned
		}
		return "", e
	}})
	w.playing = true
	p := w.join(dial.Config{Pin: w.pin(), Reconnect: time.Minute, Ticket: func() (string, error) { asked++; return "a", nil }})
	w.gate.Drain()
	w.cutOff(p)
	old := w.up
	p.addr, p.got = address("198.51.100.1:1"), nil
	w.await(p, dial.Connected, time.Second)
	for _, d := range old {
		w.inject(d.Addr, d.Data)
	}
	w.run(time.Second)
	equal(t, "arrivals", len(w.conns), 2)
	equal(t, "applicant", w.conns[1].Applicant(), gate.Applicant{Identity: "id-a", Name: "Ticketed", Room: "final", Addr: p.addr, Seat: 1, Resumed: true})
	equal(t, "old ending", w.ending(0).Reason, admit.Replaced)
	equal(t, "new ending", w.ending(1).Reason, admit.None)
	equal(t, "session", p.Session(), 2)
	equal(t, "first number", p.got[0], 1)
	equal(t, "tickets asked for", asked, 1)
	w.conns[0].Release()
	equal(t, "seats after a stale release", w.gate.Stats().Seats, 1)

	banned = true
	w.cutOff(p)
	w.refused(p, admit.Banned)
}

func TestReleasedSeatJoinsAfresh(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{Reconnect: time.Minute})
	w.cutOff(p)
	w.conns[0].Release()
	w.await(p, dial.Connected, time.Second)
	equal(t, "applicant", w.conns[1].Applicant(), gate.Applicant{Addr: p.addr, Seat: 2})
}

// A first reconnection's hellos are held back until a second has succeeded.
func TestDelayedHelloReplacesNothing(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{Reconnect: time.Minute})
	w.cutOff(p)
	var held []byte
	w.drop = func(up bool, d transport.Datagram) bool {
		if up && d.Data[0] != secure.TypeInit && w.gate.Stats().Handshakes == 2 {
			held = d.Data
			return true
		}
		return false
	}
	w.await(p, dial.Connected, 15*time.Second)
	w.inject(p.addr, held)
	equal(t, "refusals", w.gate.Stats().Refusals[admit.Replaced], 1)
	equal(t, "ending", w.ending(1).Reason, admit.None)
}

func TestLostWelcomesBurnNoTicket(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Ticket: tickets{}.check})
	asked := 0
	p := w.join(dial.Config{Pin: w.pin(), Reconnect: time.Minute, Ticket: func() (string, error) { asked++; return fmt.Sprint(asked), nil }})
	w.cutOff(p)
	w.conns[0].Release()
	w.until(2*time.Second, "asked", func() bool { return asked == 2 })
	w.drop = func(up bool, d transport.Datagram) bool { return !up && d.Data[0] > secure.TypeReply }
	w.run(15 * time.Second) // a whole attempt is admitted, hears nothing and times out
	w.drop = nil
	w.await(p, dial.Connected, 2*time.Second)
	equal(t, "tickets asked for", asked, 2)
	equal(t, "seats", w.gate.Stats().Seats, 1)
	equal(t, "seat", w.conns[len(w.conns)-1].Applicant().Seat, 2)
}

func TestRestart(t *testing.T) {
	key, _ := secure.GenerateKey(nil)
	for _, down := range []time.Duration{0, 11 * time.Second, 40 * time.Second} {
		for _, ticketed := range []bool{false, true} {
			var server gate.Config
			if ticketed {
				server = gate.Config{Key: key, Ticket: tickets{}.check}
			}
			w := newWorld(t, 3, server)
			calls := 0
			for range 8 {
				client := dial.Config{Reconnect: time.Minute}
				if ticketed {
					client.Pin, client.Ticket = w.pin(), func() (string, error) {
						if calls++; calls%3 != 0 {
							return "", dial.ErrNotYet
						}
						return fmt.Sprint(calls), nil
					}
				}
				w.join(client)
			}
			w.playing, w.gate = true, nil
			w.run(down)
			equal(t, "tickets fetched while the server is down", calls/3 <= 8, true)
			w.restart()
			took := w.until(max(10*time.Second-down, 0)+3*time.Second, "back", func() bool { return len(w.conns) == 8 })
			t.Logf("down %v, tickets %v: back %v after the server", down, ticketed, took)
			w.run(time.Second)
			for _, p := range w.players {
				equal(t, "session", p.Session(), 2)
			}
			equal(t, "audited", w.audit.Seals() > 1000, true)
		}
	}
}

func TestReconnectionEnds(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	pinned, never := w.join(dial.Config{Pin: w.pin(), Reconnect: time.Minute}), w.join(dial.Config{})
	brief := w.join(dial.Config{Reconnect: 20 * time.Second})
	w.gate, w.up = nil, nil
	w.refused(never, admit.Timeout)
	w.await(brief, dial.Closed, 21*time.Second)
	equal(t, "ending", brief.Ending().Reason, admit.Timeout)
	if len(w.up) > 110 { // 60 are pings
		t.Errorf("%d datagrams to a dead server: no back-off", len(w.up))
	}
	w.restart()
	w.refused(pinned, admit.WrongKey)
}

func TestFrozenClient(t *testing.T) {
	for timeout, session := range map[time.Duration]int{10 * time.Second: 2, time.Hour: 1} {
		for _, kept := range []int{64, 6000} { // by the client's endpoint, the oldest first
			w := newWorld(t, 1, gate.Config{Timeout: timeout})
			p := w.join(dial.Config{Reconnect: time.Minute})
			w.playing, p.frozen = true, true
			w.run(time.Minute)
			p.queue, p.frozen = p.queue[:min(kept, len(p.queue))], false
			w.run(500 * time.Millisecond)
			equal(t, "state", p.State(), dial.Connected)
			equal(t, "session", p.Session(), session)
			equal(t, "seat", w.conns[session-1].Applicant().Seat, 1)
			equal(t, "packets kept are bounded", len(p.got) < 2*admit.InboxSize+60, true)
		}
	}
}

func TestATicketSpentOnARefusedAttemptIsNotGivenAsTheReason(t *testing.T) {
	var answer admit.Ending
	w := newWorld(t, 1, gate.Config{Ticket: tickets{}.check, Admit: func(context.Context, gate.Applicant) (string, admit.Ending) { return "", answer }})
	asked := 0
	p := w.join(dial.Config{Pin: w.pin(), Reconnect: time.Minute, Ticket: func() (string, error) { asked++; return fmt.Sprint(asked), nil }})
	w.cutOff(p)
	w.conns[0].Release()
	answer.Reason = admit.Unavailable
	w.until(5*time.Second, "refused", func() bool { return p.Ending().Reason == admit.Unavailable })
	w.until(20*time.Second, "asked again", func() bool {
		equal(t, "the reason", p.Ending().Reason, admit.Unavailable)
		return asked == 5
	})
	answer = admit.Ending{}
	w.await(p, dial.Connected, 5*time.Second)
}

func TestATicketThatComesSpentIsGivenAsTheReason(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Ticket: tickets{}.check})
	p := w.join(dial.Config{Pin: w.pin(), Reconnect: 20 * time.Second, Ticket: fixed("a")})
	w.cutOff(p)
	w.conns[0].Release()
	w.refused(p, admit.UsedTicket)
}
