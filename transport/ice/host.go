package ice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/transport"
)

const defaultMaxGuests = 1024

// HostConfig adjusts [Listen]. Every field may be left zero.
type HostConfig struct {
	// RelayOnly offers and tries no direct path, so that no guest learns the host's address.
	RelayOnly bool
	// Page, if set, serves the game's files to browsers that open [Host.PageURL]. Anyone with the
	// invite can ask it for any path.
	Page http.Handler
	// MaxGuests bounds those who have a path or are looking for one, 1,024 by default. A quarter of
	// them may be at one address. Each has a UDP socket.
	MaxGuests int
	// Logger is told when the service is lost and regained, and of guests who found no path. The
	// default is [slog.Default].
	Logger *slog.Logger

	network network
}

// A Host is a server's endpoint for the guests that a rendezvous service introduces. It implements
// [transport.Endpoint] and [transport.Limiter].
//
// A guest's address is their own if their path is direct. If it is relayed, the address is a stand-in
// within fd00::/8, which is the same for each real one until the service restarts.
type Host struct {
	config      HostConfig
	service     service
	key         hindcast.ServerKey
	public      [32]byte
	certificate certificate
	in          *inbox.Queue
	ctx         context.Context
	stop        context.CancelFunc
	workers     sync.WaitGroup
	warnings    rate.Sometimes
	// doubt asks for the connection to the service to be tested.
	doubt chan struct{}
	calls chan struct{} // has an entry for each page call

	mu       sync.RWMutex
	carriers map[transport.Addr]carrier
	lastConn uint64
	guests   map[netip.Addr]int // by stand-in
	total    int
}

// A carrier takes datagrams to one guest.
type carrier interface {
	send(data []byte)
	room() int
}

func (*link) room() int { return transport.Unlimited }

// Listen registers a key at the rendezvous service with that URL, and returns once guests can be
// introduced. The server must have the same key. The context bounds only this call.
//
// If the service is lost later, guests with a direct path play on, and the host registers again as
// soon as it can.
func Listen(ctx context.Context, url string, key hindcast.ServerKey, c HostConfig) (*Host, error) {
	where, err := meet.ParseService(url)
	if err != nil {
		return nil, err
	}
	if key == (hindcast.ServerKey{}) {
		return nil, errors.New("ice: the host needs its server's key, from hindcast.NewServerKey or LoadServerKey")
	}
	if c.MaxGuests < 0 {
		return nil, fmt.Errorf("ice: MaxGuests is %d", c.MaxGuests)
	}
	c.MaxGuests = cmp.Or(c.MaxGuests, defaultMaxGuests)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	h := &Host{
		config:   c,
		service:  service{where, orSystem(c.network)},
		key:      key,
		in:       inbox.ForServer(),
		warnings: rate.Sometimes{First: 10, Interval: 10 * time.Second},
		doubt:    make(chan struct{}, 1),
		calls:    make(chan struct{}, maxCalls),
		carriers: map[transport.Addr]carrier{},
		guests:   map[netip.Addr]int{},
	}
	h.public, _ = admit.ParseKey(string(key.Public())) // it was only just written
	h.certificate, err = newCertificate()
	if err != nil {
		return nil, err
	}
	conn, err := h.register(ctx, attemptLimit)
	if err != nil {
		return nil, err
	}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.workers.Go(func() { h.stayRegistered(conn) })
	return h, nil
}

// Invite returns what leads guests here.
func (h *Host) Invite() hindcast.Invite {
	return hindcast.Invite{Rendezvous: h.service.String(), Key: h.key.Public()}
}

// PageURL returns the link that leads browsers here, or "" if the host has no Page.
func (h *Host) PageURL() string {
	if h.config.Page == nil {
		return ""
	}
	return h.service.String() + meet.InvitePath + meet.HostID(h.public) + "/#" + string(h.key.Public())
}

// Receive implements [transport.Endpoint]. now must come from the real clock.
func (h *Host) Receive(now time.Time) (transport.Datagram, bool) {
	from, data, at, ok := h.in.Pop(now)
	return transport.Datagram{Addr: transport.Addr(from), Data: data, At: at}, ok
}

// Send implements [transport.Endpoint].
func (h *Host) Send(_ time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		if c := h.carrier(d.Addr); c != nil && len(d.Data) <= transport.MaxDatagram {
			c.send(d.Data)
		}
	}
}

// Room implements [transport.Limiter]. Only a browser's is limited.
func (h *Host) Room(_ time.Time, to transport.Addr) (bytes int) {
	if c := h.carrier(to); c != nil {
		return c.room()
	}
	return transport.Unlimited
}

// Close implements [transport.Endpoint].
func (h *Host) Close() error {
	h.in.Close()
	h.stop()
	h.workers.Wait()
	return nil
}

// warn logs a guest's failure, but not so often that guests could fill the log.
func (h *Host) warn(what string, cause error) {
	h.warnings.Do(func() { h.config.Logger.Warn(what, "cause", cause.Error()) })
}

func (h *Host) carrier(addr transport.Addr) carrier {
	h.mu.RLock()
	defer h.mu.RUnlock()
	return h.carriers[addr]
}

// attach gives a guest an address. It returns what queues their datagrams, and what undoes it.
func (h *Host) attach(ip netip.AddrPort, c carrier) (deliver func([]byte), detach func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastConn++
	addr := transport.Addr{IP: ip, Conn: h.lastConn}
	h.carriers[addr] = c
	deliver = func(data []byte) {
		if len(data) <= transport.MaxDatagram {
			h.in.Push(inbox.Addr(addr), data, time.Now())
		}
	}
	return deliver, func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		delete(h.carriers, addr)
	}
}

// reserve counts a guest against the limits, if there is room.
func (h *Host) reserve(standIn netip.Addr) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.total >= h.config.MaxGuests || h.guests[standIn] >= max(h.config.MaxGuests/4, 2) {
		return false
	}
	h.total++
	h.guests[standIn]++
	return true
}

func (h *Host) release(standIn netip.Addr) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.total--
	h.guests[standIn]--
	if h.guests[standIn] == 0 {
		delete(h.guests, standIn)
	}
}
