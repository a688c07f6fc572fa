package ice

import (
	"errors"
	"io"
	"net"
	"net/netip"
	"slices"

	"github.com/pion/stun/v4"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

// relayState is a link's dealings with the TURN server.
type relayState struct {
	// conn is nil before there is an allocation, and after it is released.
	conn     net.PacketConn
	released bool
	// peers are the other side's relayed addresses, and permitted those to which a write will not wait.
	peers, permitted []netip.AddrPort
}

// allocate gets a relayed address, and reads from it until it is released.
func (l *link) allocate() {
	conn, err := l.turn.AllocateWithContext(l.ctx)
	if err != nil {
		l.noteRefusal(err)
		return
	}
	if !l.adoptRelay(conn) {
		_ = conn.Close() // the server's timeout stands in for a release that fails
		return
	}
	addr := addrPort(conn.LocalAddr())
	if l.addLocal(meet.Candidate{Kind: meet.Relay, IP: addr.Addr(), Port: addr.Port()}, l.relayLane) != nil {
		return
	}
	l.offer(meet.Relay, addr)
	buf := make([]byte, maxPacket)
	for {
		n, from, err := conn.ReadFrom(buf)
		if err == nil {
			l.receive(buf[:n], route{addrPort(from), true}, l.relayLane)
		} else if !errors.Is(err, io.ErrShortBuffer) {
			return
		}
	}
}

func (l *link) noteRefusal(err error) {
	refusal, ok := errors.AsType[*stun.TurnError](err)
	if !ok || refusal.ErrorCodeAttr.Code != stun.CodeAllocQuotaReached && refusal.ErrorCodeAttr.Code != stun.CodeInsufficientCapacity {
		return
	}
	l.mu.Lock()
	l.evidence.RelayFull = true
	l.mu.Unlock()
	if !l.isGuest {
		l.tell(meet.Message{Failure: meet.RelayFull})
	}
}

func (l *link) adoptRelay(conn net.PacketConn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.relay.released {
		return false
	}
	l.relay.conn = conn
	for _, peer := range l.relay.peers {
		go l.permit(conn, peer)
	}
	return true
}

func (l *link) addRelayPeer(peer netip.AddrPort) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.relay.peers = append(l.relay.peers, peer)
	if l.relay.conn != nil {
		go l.permit(l.relay.conn, peer)
	}
}

// permit makes the first write to a peer, which waits for the server's permission. Neither the agent
// nor a tick may be kept waiting for that.
func (l *link) permit(conn net.PacketConn, peer netip.AddrPort) {
	nothing := stun.MustBuild(stun.TransactionID, stun.NewType(stun.MethodBinding, stun.ClassIndication), stun.Fingerprint)
	if _, err := conn.WriteTo(nothing.Raw, net.UDPAddrFromAddrPort(peer)); err != nil {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.relay.permitted = append(l.relay.permitted, peer)
}

func (l *link) writeRelayed(data []byte, to netip.AddrPort) {
	l.mu.Lock()
	conn := l.relay.conn
	permitted := slices.Contains(l.relay.permitted, to)
	l.mu.Unlock()
	if conn != nil && permitted {
		_, _ = conn.WriteTo(data, net.UDPAddrFromAddrPort(to)) // a failure is a lost datagram
	}
}

// releaseRelay gives the link's place in the relay to others.
func (l *link) releaseRelay() {
	l.mu.Lock()
	conn := l.relay.conn
	l.relay.conn = nil
	l.relay.released = true
	l.mu.Unlock()
	if conn != nil {
		_ = conn.Close() // the server's timeout stands in for a release that fails
	}
}
