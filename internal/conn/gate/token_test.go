package gate_test

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

var kick = admit.Ending{Reason: admit.Kicked, Detail: "idle"}

func TestASeatThatEndsDuringAnOutageSaysWhy(t *testing.T) {
	for _, endAt := range []time.Duration{time.Second, 12 * time.Second} { // either side of the timeout
		for _, password := range []string{"", "pw"} {
			w := newWorld(t, 1, gate.Config{Password: password})
			p := w.join(dial.Config{Password: password, Reconnect: time.Hour})
			w.loss = 1
			w.run(endAt)
			w.conns[0].End(w.now, kick)
			w.conns[0].Release()
			w.run(10 * time.Minute)
			equal(t, "what is held", w.gate.Stats().Seats+w.gate.Stats().Conns, 0)
			w.loss = 0
			w.refused(p, admit.Kicked)
			equal(t, "ending", p.Ending(), kick)
			equal(t, "arrivals", len(w.conns), 1)
		}
	}
}

func TestAKickCatchesAResumeThatTheHostHasYetToSee(t *testing.T) {
	w := newWorld(t, 1, gate.Config{})
	p := w.join(dial.Config{Reconnect: time.Minute})
	w.cutOff(p)
	w.arrive = func(c *gate.Conn) {
		w.conns[0].End(w.now, kick)
		c.Accept(w.now, nil)
	}
	w.refused(p, admit.Kicked)
	equal(t, "seats", w.gate.Stats().Seats, 0)
}

// Whether or not they heard it at the time, a client is told of a shutdown, and then tries afresh.
func TestAShutdownIsHeardOnce(t *testing.T) {
	for _, outage := range []bool{false, true} {
		w := newWorld(t, 1, gate.Config{})
		p := w.join(dial.Config{Reconnect: time.Minute})
		if outage {
			w.cutOff(p)
		}
		w.conns[0].End(w.now, admit.Ending{Reason: admit.Shutdown})
		w.until(time.Second, "told", func() bool { return p.Ending().Reason == admit.Shutdown })
		w.await(p, dial.Connected, 2*time.Second)
		equal(t, "seat", w.conns[1].Applicant().Seat, 2)
	}
}

func TestOnlyTheLatestEndingsAreKept(t *testing.T) {
	w := newWorld(t, 1, gate.Config{MaxSeats: 2})
	for i := range 3 {
		p := w.join(dial.Config{Reconnect: time.Hour})
		w.cutOff(p)
		p.frozen = true
		w.conns[i].End(w.now, kick)
	}
	for _, p := range w.players {
		p.frozen = false
	}
	w.await(w.players[0], dial.Connected, 3*time.Second)
	w.refused(w.players[1], admit.Kicked)
	w.refused(w.players[2], admit.Kicked)
}

// bearer returns a client that can always get another ticket for an identity.
func (w *world) bearer(identity, room string) dial.Config {
	return dial.Config{Pin: w.pin(), Room: room, Reconnect: time.Minute, Ticket: func() (string, error) {
		return fmt.Sprint(identity, "/", w.chance.Uint64()), nil
	}}
}

func identityTickets(_ context.Context, token string, _ time.Time) (gate.Claims, admit.Ending) {
	identity, _, _ := strings.Cut(token, "/")
	return gate.Claims{Identity: identity}, admit.Ending{}
}

func TestASecondJoinTakesOverItsIdentitysSeat(t *testing.T) {
	for _, first := range []string{"playing", "cut off"} {
		for closed, config := range map[admit.Reason]gate.Config{admit.Full: {MaxSeats: 1}, admit.Draining: {}} {
			config.Ticket = identityTickets
			w := newWorld(t, 1, config)
			old := w.join(w.bearer("ann", ""))
			if closed == admit.Draining {
				w.gate.Drain()
			}
			if first == "cut off" {
				w.cutOff(old)
				old.frozen = true
			}
			w.refused(w.dial(w.bearer("bob", "")), closed)
			p := w.join(w.bearer("ann", "any"))
			equal(t, "applicant", w.conns[1].Applicant(), gate.Applicant{Identity: "ann", Addr: p.addr, Seat: 1, Resumed: true})
			old.frozen = false
			w.refused(old, admit.Replaced)

			w.cutOff(p)
			w.await(p, dial.Connected, time.Second)
			equal(t, "arrivals", len(w.conns), 3)
			equal(t, "the seat that the second resumes", w.conns[2].Applicant().Seat, 1)
			equal(t, "seats", w.gate.Stats().Seats, 1)
		}
	}
}

func TestAnIdentityHasOneSeatInEachRoom(t *testing.T) {
	w := newWorld(t, 1, gate.Config{Ticket: identityTickets, Rooms: true})
	for _, room := range []string{"red", "blue", "red"} {
		w.join(w.bearer("ann", room))
	}
	w.conns[1].End(w.now, kick)
	w.join(w.bearer("ann", "blue"))
	var seats []uint64
	for _, c := range w.conns {
		seats = append(seats, c.Applicant().Seat)
	}
	equal(t, "seats", fmt.Sprint(seats), "[1 2 1 3]")
}
