package rendezvous

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/internal/conn/meet"
	"github.com/hindcast/hindcast/internal/tools/meetsocket"
)

// meetingLimit is how long an introduction may take. Clients give up sooner.
const meetingLimit = 30 * time.Second

func (s *Service) serveGuest(w http.ResponseWriter, r *http.Request) {
	conn, ok := s.accept(w, r)
	if !ok {
		return
	}
	defer conn.Close()
	h := s.find(r.PathValue("id"))
	if h == nil {
		s.refuse(conn, meet.NoSuchHost)
		return
	}
	ip := s.source(r)
	slot := s.meetings.take(h.id, ip)
	if slot == nil {
		s.refuse(conn, meet.Busy)
		return
	}
	defer slot.release()

	forGuest := s.servers()
	forGuest.RelayOnly = h.relayOnly || r.URL.Query().Has("relay-only")
	forHost := forGuest
	forHost.StandIn = s.standIn(h.id, ip)
	if outside := s.config.Outside; outside != nil {
		outside.grant(h.id, &forHost, &forGuest)
	} else if p := s.relay.open(h, ip, s.relayAddr(r)); p != nil {
		defer p.endIfUnused()
		p.grant(&forHost, &forGuest)
	} else if forGuest.RelayOnly {
		s.refuse(conn, meet.RelayFull)
		return
	} else {
		s.counters.refuse(meet.RelayFull)
	}
	s.counters.introductions.Inc()
	s.introduce(h, conn, &forHost, &forGuest)
}

// introduce passes messages between a host and a guest until either has gone.
func (s *Service) introduce(h *host, conn meetsocket.Conn, forHost, forGuest *meet.Introduction) {
	ctx, cancel := context.WithTimeout(s.ctx, meetingLimit)
	defer cancel()
	number, fromHost := h.addGuest()
	defer h.removeGuest(number)
	conn.Write(meet.Message{Introduction: forGuest})
	h.conn.Write(meet.Message{Guest: number, Introduction: forHost})
	go func() {
		for answered := false; ; answered = true {
			select {
			case m := <-fromHost:
				conn.Write(m)
			case <-h.gone:
				if !answered { // most often it is back on another connection, so the guest should ask again
					conn.Write(meet.Message{Failure: meet.HostSilent})
				}
				return
			case <-ctx.Done():
				return
			}
		}
	}()
	for range meet.MaxMessages {
		m, err := conn.Read(ctx)
		if err != nil {
			return
		}
		m = meet.Message{Guest: number, Credentials: m.Credentials, Candidate: m.Candidate}
		// Writing a message again can lengthen it, and one that is too long would cost the host its connection.
		if text, err := json.Marshal(m); err != nil || len(text) > meet.MaxMessageBytes {
			return
		}
		h.conn.Write(m)
	}
}

// servers says where STUN and TURN are.
func (s *Service) servers() meet.Introduction {
	where := s.config.PublicUDP
	if s.config.Outside != nil {
		where = s.config.Outside.Addr
	} else if where.Port == 0 {
		where.Port = addrPort(s.config.UDP.LocalAddr()).Port()
	}
	return meet.Introduction{Host: where.Host, Port: where.Port}
}

// relayAddr returns the relayed address to give a host. No socket stands behind a relayed address, so
// any would do. But a browser sends checks to it, so it is the service's own where that is known, and
// else one that is kept for documentation and leads nowhere.
func (s *Service) relayAddr(r *http.Request) netip.AddrPort {
	public, _ := netip.ParseAddr(s.config.PublicUDP.Host)
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	guest := s.source(r)
	isLocal := guest.IsLoopback() || guest.IsUnspecified() // the second is the /64 of IPv6's loopback
	for _, ip := range []netip.Addr{public, addrPort(s.config.UDP.LocalAddr()).Addr(), addrPort(local).Addr()} {
		if ip.Is4() && (ip.IsGlobalUnicast() || ip.IsLoopback() && isLocal) {
			return netip.AddrPortFrom(ip, s.servers().Port)
		}
	}
	return netip.AddrPortFrom(netip.AddrFrom4([4]byte{203, 0, 113, 1}), s.servers().Port)
}

func addrPort(addr net.Addr) netip.AddrPort {
	ip, ok := addr.(interface{ AddrPort() netip.AddrPort })
	if !ok {
		return netip.AddrPort{}
	}
	return netip.AddrPortFrom(ip.AddrPort().Addr().Unmap(), ip.AddrPort().Port())
}
