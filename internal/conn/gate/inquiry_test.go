package gate_test

import (
	"context"
	"testing"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/dial"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/transport"
)

// A backend holds the calls that a gate has started, for the test to make.
type backend struct {
	calls    []func()
	contexts []context.Context
}

func (b *backend) config() gate.Config {
	return gate.Config{
		Admit: func(context.Context, gate.Applicant) (string, admit.Ending) { return "", admit.Ending{} },
		Start: func(ctx context.Context, _ time.Duration, call func(context.Context)) {
			b.contexts = append(b.contexts, ctx)
			b.calls = append(b.calls, func() { call(ctx) })
		},
	}
}

func TestCallsThatHangCountUntilTheyReturn(t *testing.T) {
	var b backend
	w := newWorld(t, 1, b.config())
	const most = gate.MaxInquiries / 4 // from one address
	for range most {
		w.dial(dial.Config{})
	}
	w.until(20*time.Second, "all refused", func() bool { return w.gate.Stats().Refusals[admit.Unavailable] == most })
	equal(t, "calls", len(b.calls), most)
	equal(t, "context", b.contexts[0].Err(), context.Canceled)
	if took := w.await(w.dial(dial.Config{}), dial.Closed, time.Second); len(b.calls) != most {
		t.Fatalf("one more was refused after %v, and there were %d calls", took, len(b.calls))
	}
	b.calls[0]()
	p := w.dial(dial.Config{})
	w.until(time.Second, "asked", func() bool { return len(b.calls) > most })
	b.calls[most]()
	w.await(p, dial.Connected, time.Second)
	equal(t, "admitted", len(w.conns), 1)
}

func TestWhatChangesDuringACallIsSeen(t *testing.T) {
	var b backend
	w := newWorld(t, 1, b.config())
	leaver, late := w.dial(dial.Config{}), w.dial(dial.Config{})
	w.until(time.Second, "asked", func() bool { return len(b.calls) == 2 })
	leaver.Client.Close(w.now)
	w.run(100 * time.Millisecond)
	equal(t, "the leaver's context", b.contexts[0].Err(), context.Canceled)
	w.gate.Drain()
	b.calls[0]()
	b.calls[1]()
	w.refused(late, admit.Draining)
	equal(t, "seats", w.gate.Stats().Seats, 0)
}

func TestAClientOfAKilledServerComesBackWithoutATimeout(t *testing.T) {
	key, _ := secure.GenerateKey(nil)
	w := newWorld(t, 1, gate.Config{Key: key, Password: "pw"})
	w.playing = true
	p := w.join(dial.Config{Password: "pw", Reconnect: time.Minute})
	w.run(time.Second)
	id, _ := secure.ConnectionID(w.up[len(w.up)-1].Data)
	w.later(false, p, transport.Datagram{Data: secure.AppendUnknown(nil, id)})
	w.run(time.Second)
	equal(t, "sessions after a forgery", p.Session(), 1)

	seatKey := w.conns[0].SeatKey()
	w.restart()
	w.gate.Restore(seatKey, gate.Applicant{Name: "saved"})
	w.until(1500*time.Millisecond, "back", func() bool { return p.Session() == 2 })
	equal(t, "applicant", w.conns[0].Applicant(), gate.Applicant{Name: "saved", Addr: p.addr, Seat: 1, Resumed: true})
}
