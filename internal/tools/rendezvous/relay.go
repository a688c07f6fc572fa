package rendezvous

import (
	"crypto/rand"
	"errors"
	"net"
	"net/netip"
	"sync"

	"github.com/pion/logging"
	"github.com/pion/stun/v4"
	"github.com/pion/turn/v5"
	"golang.org/x/time/rate"
)

// maxChannels bounds an allocation's table of channels. It has use for one to each of the other side's.
const maxChannels = 2 * maxAllocations

// A relay is a TURN server whose relayed addresses have no sockets. What one side of a pair sends is
// handed to the other in memory, and leaves by the server's one port. There is nothing with which it
// could reach any other address.
type relay struct {
	server   *turn.Server
	limits   Limits
	quota    *quota
	counters *counters
	secret   string

	mu      sync.Mutex
	sides   map[string]*side           // by username
	clients map[netip.AddrPort]*client // those with an allocation
}

// A client is the address from which an allocation was made.
type client struct {
	side     *side
	channels int
	requests *rate.Limiter
}

func newRelay(socket net.PacketConn, limits Limits, counters *counters) (r *relay, err error) {
	r = &relay{
		limits:   limits,
		quota:    newQuota(limits.Relayed, allowance{limits.RelayedPerHost, limits.RatePerHost}, allowance{limits.RelayedPerIP, limits.RatePerIP}),
		counters: counters,
		secret:   rand.Text(),
		sides:    map[string]*side{},
		clients:  map[netip.AddrPort]*client{},
	}
	r.server, err = turn.NewServer(turn.ServerConfig{
		PacketConnConfigs: []turn.PacketConnConfig{{
			PacketConn:            &door{PacketConn: socket, relay: r, strangers: newThrottle(500, 2048)},
			RelayAddressGenerator: r,
			PermissionHandler:     r.permit,
		}},
		LoggerFactory:       &logging.DefaultLoggerFactory{DefaultLogLevel: logging.LogLevelDisabled},
		Realm:               blankRealm,
		StrictAddressFamily: true,
		AuthHandler:         r.authenticate,
		EventHandler: turn.EventHandler{
			OnAllocationCreated: func(from, _ net.Addr, _, user, _ string, _ net.Addr, _ int) { r.addClient(from, user) },
			OnAllocationDeleted: func(from, _ net.Addr, _, _, _ string) { r.removeClient(from) },
			OnChannelCreated:    func(from, _ net.Addr, _, _, _ string, _, _ net.Addr, _ uint16) { r.countChannel(from) },
		},
	})
	return r, err
}

func (r *relay) close() error {
	err := r.server.Close()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.sides {
		s.pair.end()
	}
	return err
}

// authenticate returns a user's key. A credential lasts as long as its pair.
func (r *relay) authenticate(request *turn.RequestAttributes) (user string, key []byte, ok bool) {
	from := addrPort(request.SrcAddr)
	if request.Realm != r.realm(from) {
		return "", nil, false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sides[request.Username]
	if s == nil {
		return "", nil, false
	}
	switch request.Method {
	case stun.MethodAllocate, stun.MethodRefresh, stun.MethodCreatePermission:
	case stun.MethodChannelBind:
		if c := r.clients[from]; c == nil || c.channels >= maxChannels {
			return "", nil, false
		}
	default:
		return "", nil, false
	}
	return s.username, turn.GenerateAuthKey(s.username, request.Realm, s.password), true
}

// permit allows only the IP address that the pair's relayed addresses share.
func (r *relay) permit(from net.Addr, peer net.IP) bool {
	ip, _ := netip.AddrFromSlice(peer)
	r.mu.Lock()
	defer r.mu.Unlock()
	c := r.clients[addrPort(from)]
	return c != nil && c.side.pair.hostAddr.Addr() == ip.Unmap()
}

func (r *relay) addClient(from net.Addr, user string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if s := r.sides[user]; s != nil {
		r.clients[addrPort(from)] = &client{side: s, requests: rate.NewLimiter(20, 100)}
	}
}

func (r *relay) removeClient(from net.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.clients, addrPort(from))
}

func (r *relay) countChannel(from net.Addr) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if c := r.clients[addrPort(from)]; c != nil {
		c.channels++
	}
}

func (r *relay) client(from netip.AddrPort) *client {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.clients[from]
}

var errNotRelayed = errors.New("not relayed")

// AllocatePacketConn implements [turn.RelayAddressGenerator].
func (r *relay) AllocatePacketConn(c turn.AllocateListenerConfig) (net.PacketConn, net.Addr, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sides[c.UserID]
	if s == nil || c.Network != "udp4" {
		return nil, nil, errNotRelayed
	}
	a := s.allocate()
	if a == nil {
		return nil, nil, errNotRelayed
	}
	return a, a.addr, nil
}

// AllocateListener refuses TCP.
func (*relay) AllocateListener(turn.AllocateListenerConfig) (net.Listener, net.Addr, error) {
	return nil, nil, errNotRelayed
}

// AllocateConn refuses TCP.
func (*relay) AllocateConn(turn.AllocateConnConfig) (net.Conn, error) { return nil, errNotRelayed }

// Validate implements [turn.RelayAddressGenerator].
func (*relay) Validate() error { return nil }
