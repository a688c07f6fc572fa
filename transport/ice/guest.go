package ice

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
	"github.com/hindcast/hindcast/transport"
)

const (
	// attemptLimit is under a client's default timeout, so that the player is told which step failed.
	attemptLimit = 8 * time.Second
	// silenceLimit is how long sends may go unanswered before another path is sought.
	silenceLimit = 1500 * time.Millisecond
	watchEvery   = 250 * time.Millisecond
	// retryAfter is the longest wait between attempts.
	retryAfter = time.Second
	// maxHeld bounds the datagrams kept for the first path.
	maxHeld = 8
)

// Config adjusts [Dial]. The zero value suits most guests.
type Config struct {
	// RelayOnly tries no direct path, so the host never learns the guest's address.
	RelayOnly bool

	network network
}

// A Guest is a client's endpoint. It implements [transport.Endpoint] and [transport.Finder].
type Guest struct {
	service   service
	hostID    string
	relayOnly bool
	in        *inbox.Queue
	stop      context.CancelFunc
	stopped   chan struct{}

	mu         sync.Mutex
	link       *link
	err        error
	held       [][]byte  // the newest batch sent before there was a link
	unanswered time.Time // when the oldest send was made that nothing has followed
}

// Dial starts to look for the host of an invite that has a Rendezvous, and returns at once. Give the
// client the invite's Key too.
//
// If no path is found within eight seconds it gives up, and the client closes with the reason. Once
// there has been one it never gives up: when the host falls silent it looks for another, and keeps the
// old until that is found. So play goes on after either side changes its address.
func Dial(invite hindcast.Invite, c Config) (*Guest, error) {
	where, err := meet.ParseService(invite.Rendezvous)
	if err != nil {
		return nil, fmt.Errorf("ice: the invite's rendezvous service: %w", err)
	}
	key, err := admit.ParseKey(string(invite.Key))
	if err != nil {
		return nil, fmt.Errorf("ice: the invite's key: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	g := &Guest{
		service:   service{where, orSystem(c.network)},
		hostID:    meet.HostID(key),
		relayOnly: c.RelayOnly,
		in:        inbox.ForClient(),
		stop:      stop,
		stopped:   make(chan struct{}),
	}
	go g.run(ctx)
	return g, nil
}

// Status implements [transport.Finder]. Its error wraps one of this package's, if one fits.
func (g *Guest) Status() transport.Status {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.link == nil {
		return transport.Status{Err: g.err, Final: g.err != nil}
	}
	if g.err != nil && g.isSilent(time.Now()) {
		return transport.Status{Err: g.err}
	}
	return transport.Status{Path: g.link.path()}
}

// Receive implements [transport.Endpoint]. now must come from the real clock.
func (g *Guest) Receive(now time.Time) (transport.Datagram, bool) {
	_, data, at, ok := g.in.Pop(now)
	return transport.Datagram{Data: data, At: at}, ok
}

// Send implements [transport.Endpoint].
func (g *Guest) Send(_ time.Time, batch []transport.Datagram) {
	if g.in.Closed() || len(batch) == 0 {
		return
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.link == nil {
		g.held = g.held[:0]
	} else if g.link.lastHeard().After(g.unanswered) {
		g.unanswered = time.Now()
	}
	for _, d := range batch {
		switch {
		case len(d.Data) > transport.MaxDatagram:
		case g.link != nil:
			g.link.send(d.Data)
		case len(g.held) < maxHeld:
			g.held = append(g.held, slices.Clone(d.Data))
		}
	}
}

// Close implements [transport.Endpoint].
func (g *Guest) Close() error {
	g.in.Close()
	g.stop()
	<-g.stopped
	return nil
}

// isSilent is called with the lock held, and a link.
func (g *Guest) isSilent(now time.Time) bool {
	return !g.link.lastHeard().After(g.unanswered) && now.Sub(g.unanswered) > silenceLimit
}

func (g *Guest) needsPath() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.link == nil || g.isSilent(time.Now())
}

func (g *Guest) run(ctx context.Context) {
	defer close(g.stopped)
	var current *link
	for wait := time.Duration(0); sleep(ctx, wait); {
		wait = watchEvery
		if !g.needsPath() {
			g.setErr(nil)
			continue
		}
		found, err := g.attempt(ctx)
		switch {
		case ctx.Err() != nil && found == nil:
		case err != nil && current == nil:
			g.setErr(err)
			return
		case err != nil:
			g.setErr(err)
			wait = retryAfter/2 + rand.N(retryAfter/2)
		case found != nil:
			g.adopt(found)
			if current != nil {
				current.close()
			}
			current = found
		}
	}
	if current != nil {
		current.close()
	}
}

// sleep reports whether the time passed before the context ended.
func sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
	case <-timer.C:
	}
	return ctx.Err() == nil
}

func (g *Guest) setErr(err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.err = err
}

func (g *Guest) adopt(l *link) {
	l.deliverTo(func(data []byte) {
		if len(data) <= transport.MaxDatagram {
			g.in.Push(inbox.Addr{}, data, time.Now())
		}
	})
	if l.path() == transport.Direct {
		l.releaseRelay()
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.link = l
	g.err = nil
	for _, data := range g.held {
		l.send(data)
	}
	g.held = nil
}

// attempt asks for an introduction, and returns a link that has a route. It returns neither that nor an
// error if the old link answers first.
func (g *Guest) attempt(ctx context.Context) (*link, error) {
	ctx, cancel := context.WithTimeout(ctx, attemptLimit)
	defer cancel()
	conn, in, err := g.ask(ctx)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	l, err := openLink(ctx, linkConfig{service: g.service, in: in, isGuest: true, tell: conn.Write})
	if err != nil {
		return nil, err
	}
	failed := make(chan error, 1)
	go func() {
		for range meet.MaxMessages {
			m, err := conn.Read(ctx)
			if err != nil {
				return // the candidates that have come may be enough
			}
			if err := l.take(m); err != nil {
				failed <- err
				return
			}
		}
	}()
	for err == nil && g.needsPath() {
		select {
		case <-l.up:
			return l, nil
		case err = <-failed:
		case <-ctx.Done():
			err = l.findings().Verdict()
		case <-time.After(watchEvery):
			if in.RelayOnly && l.findings().RelayFull {
				err = meet.RelayFull
			}
		}
	}
	conn.Close() // so that nothing of the link waits to write
	l.close()
	return nil, err
}

func (g *Guest) ask(ctx context.Context) (conn meetsocket.Conn, in meet.Introduction, err error) {
	route := meet.InvitePath + g.hostID + "/" + meet.ConnectName
	if g.relayOnly {
		route += "?relay-only"
	}
	socket, err := g.service.dial(ctx, route)
	if err != nil {
		return conn, in, err
	}
	conn = meetsocket.New(socket)
	m, err := expect(ctx, conn, func(m meet.Message) bool { return m.Introduction != nil })
	if err != nil {
		conn.Close()
		return conn, in, err
	}
	in = *m.Introduction
	in.RelayOnly = in.RelayOnly || g.relayOnly
	return conn, in, nil
}

// expect reads the service's next message, which must be of one sort or a refusal.
func expect(ctx context.Context, conn meetsocket.Conn, isWanted func(meet.Message) bool) (meet.Message, error) {
	m, err := conn.Read(ctx)
	switch {
	case err != nil:
		return m, unreachable(err)
	case m.Failure != "":
		return m, m.Failure
	case !isWanted(m):
		return m, unreachable(errors.New("it does not speak as one"))
	}
	return m, nil
}
