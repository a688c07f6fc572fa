package rendezvous

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/conn/secure"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
)

const (
	registerLimit = 10 * time.Second
	// A host is pinged this often, which also keeps its NAT and any proxy from forgetting the connection.
	pingEvery, pingLimit = 25 * time.Second, 15 * time.Second
	hostMessagesPerSec   = 500
)

// A host is a registered connection.
type host struct {
	id        string
	ip        netip.Addr
	conn      meetsocket.Conn
	relayOnly bool
	hasPage   bool
	gone      <-chan struct{}

	mu        sync.Mutex
	lastGuest uint64
	guests    map[uint64]chan meet.Message
}

func (s *Service) serveHost(w http.ResponseWriter, r *http.Request) {
	conn, ok := s.accept(w, r)
	if !ok {
		return
	}
	defer conn.Close()
	ip := s.source(r)
	slot := s.hostSlots.take("", ip)
	if slot == nil {
		s.refuse(conn, meet.Busy)
		return
	}
	defer slot.release()
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	registration := s.challenge(ctx, conn)
	if registration == nil {
		s.refuse(conn, meet.BadProof)
		return
	}
	h := &host{
		id:        meet.HostID([32]byte(registration.Key)),
		ip:        ip,
		conn:      conn,
		relayOnly: registration.RelayOnly,
		hasPage:   registration.HasPage,
		gone:      ctx.Done(),
		guests:    map[uint64]chan meet.Message{},
	}
	// No introduction may overtake the word that the host is registered.
	h.mu.Lock()
	s.register(h)
	defer s.unregister(h)
	conn.Write(meet.Message{Registered: true})
	h.mu.Unlock()
	go h.ping(ctx)
	h.read(ctx)
}

// challenge returns the host's registration, or nil unless it proves its key.
func (s *Service) challenge(ctx context.Context, conn meetsocket.Conn) *meet.Registration {
	ctx, cancel := context.WithTimeout(ctx, registerLimit)
	defer cancel()
	challenge, err := secure.NewChallenge()
	if err != nil {
		return nil
	}
	conn.Write(meet.Message{Challenge: challenge.Bytes()})
	m, err := conn.Read(ctx)
	r := m.Registration
	if err != nil || r == nil || !challenge.Check(r.Key, r.Service, r.Proof) {
		return nil
	}
	if s.config.PublicAddr != "" && r.Service != s.config.PublicAddr {
		return nil
	}
	return r
}

// register puts a host in the place of any other with its key, which is most often the same host on
// a connection that has died unnoticed.
func (s *Service) register(h *host) {
	s.mu.Lock()
	old := s.hosts[h.id]
	s.hosts[h.id] = h
	s.mu.Unlock()
	s.log.Debug("host registered", "ip", h.ip)
	if old != nil {
		go func() {
			old.conn.Write(meet.Message{Failure: meet.Replaced})
			old.conn.Close()
		}()
	}
}

func (s *Service) unregister(h *host) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.hosts[h.id] == h {
		delete(s.hosts, h.id)
	}
	s.log.Debug("host left", "ip", h.ip)
}

func (h *host) ping(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(pingEvery):
			h.conn.Probe(ctx, pingLimit)
		}
	}
}

// read passes the host's messages to its guests, and never waits for one of them.
func (h *host) read(ctx context.Context) {
	limiter := rate.NewLimiter(hostMessagesPerSec, maxMeetingsPerHost*meet.MaxMessages)
	for limiter.Wait(ctx) == nil {
		m, err := h.conn.Read(ctx)
		if err != nil {
			return
		}
		h.mu.Lock()
		guest := h.guests[m.Guest]
		h.mu.Unlock()
		select {
		case guest <- meet.Message{Credentials: m.Credentials, Candidate: m.Candidate, Failure: m.Failure}:
		default:
		}
	}
}

// addGuest returns a new guest's number, and the host's messages to them.
func (h *host) addGuest() (uint64, <-chan meet.Message) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.lastGuest++
	h.guests[h.lastGuest] = make(chan meet.Message, meet.MaxMessages)
	return h.lastGuest, h.guests[h.lastGuest]
}

func (h *host) removeGuest(number uint64) {
	h.mu.Lock()
	delete(h.guests, number)
	h.mu.Unlock()
	h.conn.Write(meet.Message{Guest: number, Gone: true})
}
