// Package rendezvous is the service that introduces guests to hosts. It passes on their ICE messages,
// answers STUN, relays between the two sides of an introduction, and lends a host's page an address.
// All that it knows is in memory, and hosts tell it again after a restart.
package rendezvous

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/hindcast/hindcast/internal/base/forwarded"
	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
)

// Limits are what a service allows. An address is an IPv4 address or an IPv6 /64.
type Limits struct {
	Hosts, HostsPerIP int
	// These count relayed guests. One counts against both their own address and their host's.
	Relayed, RelayedPerHost, RelayedPerIP int
	// These are bytes a second through the relay. A guest's is for each direction. Pages have an
	// allowance of their own, of the same size for a host and for an address.
	Rate, RatePerHost, RatePerIP int
}

// DefaultLimits suit a small machine.
var DefaultLimits = Limits{
	Hosts: 10_000, HostsPerIP: 64,
	Relayed: 1024, RelayedPerHost: 128, RelayedPerIP: 256,
	Rate: 256 << 10, RatePerHost: 4 << 20, RatePerIP: 8 << 20,
}

// These bound the introductions that are under way, and the files being fetched.
const (
	maxMeetings, maxMeetingsPerHost, maxMeetingsPerIP = 4096, 512, 256
	maxFetches, maxFetchesPerHost, maxFetchesPerIP    = 512, 64, 32
)

// Config describes a service. It needs Limits, and either UDP or Outside.
type Config struct {
	Limits Limits
	// UDP is the socket for STUN and the relay, which the service closes.
	UDP net.PacketConn
	// PublicUDP, if set, is where clients are told that socket is. The default is the name by which
	// they reached the service, and the socket's port.
	PublicUDP HostPort
	// Outside, if set, is a server to name for STUN and TURN instead.
	Outside *Outside
	// PublicAddr, if set, is the host:port of the service's URL. A proof made for another is refused,
	// so that another service cannot pass one on.
	PublicAddr string
	// TrustedProxies are those whose X-Forwarded-For is believed.
	TrustedProxies forwarded.Proxies
	// NoPages refuses to pass on hosts' pages.
	NoPages bool
	Logger  *slog.Logger
}

// A HostPort is a name or an IP address, and a port.
type HostPort struct {
	Host string
	Port uint16
}

// A Service is the [http.Handler] for hosts, guests and their pages.
type Service struct {
	config   Config
	log      *slog.Logger
	mux      *http.ServeMux
	ctx      context.Context
	stop     context.CancelFunc
	secret   string
	counters *counters
	relay    *relay // nil with an outside server
	requests *throttle

	hostSlots, meetings, fetches *quota

	mu    sync.Mutex
	hosts map[string]*host
	calls map[string]chan net.Conn
}

// New starts a service.
func New(c Config) (s *Service, err error) {
	s = &Service{
		config:    c,
		log:       cmp.Or(c.Logger, slog.New(slog.DiscardHandler)),
		mux:       http.NewServeMux(),
		secret:    rand.Text(),
		requests:  newThrottle(100, 1024),
		hostSlots: newQuota(c.Limits.Hosts, allowance{count: c.Limits.Hosts}, allowance{count: c.Limits.HostsPerIP}),
		meetings:  newQuota(maxMeetings, allowance{count: maxMeetingsPerHost}, allowance{count: maxMeetingsPerIP}),
		fetches:   newQuota(maxFetches, allowance{maxFetchesPerHost, c.Limits.RatePerHost}, allowance{maxFetchesPerIP, c.Limits.RatePerIP}),
		hosts:     map[string]*host{},
		calls:     map[string]chan net.Conn{},
	}
	s.counters = newCounters(s)
	if c.Outside == nil {
		s.relay, err = newRelay(c.UDP, c.Limits, s.counters)
		if err != nil {
			return nil, err
		}
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	s.mux.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, "This is a Hindcast rendezvous service. To host through it, give its URL to --rendezvous.\n")
	})
	s.mux.HandleFunc("GET /healthz", s.serveHealth)
	s.mux.HandleFunc("GET "+meet.HostPath, s.serveHost)
	s.mux.HandleFunc("GET "+meet.InvitePath+"{id}/"+meet.ConnectName, s.serveGuest)
	s.mux.HandleFunc("GET "+meet.InvitePath+"{id}/{file...}", s.servePage)
	s.mux.HandleFunc("GET "+meet.CallPath+"{token}", s.serveCall)
	return s, nil
}

func (s *Service) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !s.requests.allow(s.source(r), time.Now()) {
		s.counters.refuse(meet.Busy)
		http.Error(w, meet.Busy.Error(), http.StatusTooManyRequests)
		return
	}
	s.mux.ServeHTTP(w, r)
}

// Close drops every host, guest and relayed path.
func (s *Service) Close() error {
	s.stop()
	if s.relay == nil {
		return nil
	}
	return s.relay.close()
}

// source returns the address against which a request counts.
func (s *Service) source(r *http.Request) netip.Addr {
	client, _ := s.config.TrustedProxies.Client(r.RemoteAddr, r.Header.Values("X-Forwarded-For"))
	return inbox.Host(client.Addr().Unmap().WithZone(""))
}

// upgrade makes a WebSocket of a request. Pages of any origin may ask, as no cookie gives them more
// than a stranger has.
func upgrade(w http.ResponseWriter, r *http.Request) (*websocket.Conn, error) {
	return websocket.Accept(w, r, &websocket.AcceptOptions{Subprotocols: []string{meet.Protocol}, InsecureSkipVerify: true})
}

func (s *Service) accept(w http.ResponseWriter, r *http.Request) (conn meetsocket.Conn, ok bool) {
	socket, err := upgrade(w, r)
	if err != nil {
		return conn, false
	}
	conn = meetsocket.New(socket)
	if socket.Subprotocol() != meet.Protocol {
		s.refuse(conn, meet.Version)
		conn.Close()
		return conn, false
	}
	return conn, true
}

func (s *Service) refuse(conn meetsocket.Conn, why meet.Failure) {
	s.counters.refuse(why)
	conn.Write(meet.Message{Failure: why})
}

func (s *Service) find(id string) *host {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.hosts[id]
}

// standIn returns a private /64 that is the same for one guest's address at one host, and tells
// nothing of that address.
func (s *Service) standIn(hostID string, guest netip.Addr) netip.Addr {
	ip := [16]byte{0: 0xfd, 15: 1}
	copy(ip[1:8], mac(s.secret, hostID+guest.String()))
	return netip.AddrFrom16(ip)
}

func mac(secret, text string) []byte {
	h := hmac.New(sha256.New, []byte(secret))
	h.Write([]byte(text))
	return h.Sum(nil)
}
