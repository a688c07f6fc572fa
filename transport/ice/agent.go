package ice

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"time"

	pion "github.com/pion/ice/v4"
	"github.com/pion/stun/v4"
	"github.com/pion/transport/v5/stdnet"
	"github.com/pion/turn/v5"

	"github.com/hindcast/hindcast/internal/conn/meet"
)

const (
	// Each pair of candidates is checked this often, for about as long as an attempt lasts.
	checkEvery = 125 * time.Millisecond
	maxChecks  = 60
	// relayWait is the head start of direct paths: six checks, so that loss seldom decides.
	relayWait = 750 * time.Millisecond
	keepAlive = 2500 * time.Millisecond
	// blockedAfter is how long the STUN server may be silent before a host says that UDP is blocked.
	blockedAfter = 3 * time.Second
	// maxLocal leaves room among the candidates for those of STUN and TURN.
	maxLocal = meet.MaxCandidates - 4
)

// makeParts makes the TURN client and the agent. Pion is given a network with no interfaces, as it is to
// open no socket of its own.
func (l *link) makeParts() (err error) {
	local := l.socket.LocalAddr()
	l.direct4 = newLane(local, l.checkDirectly)
	l.direct6 = newLane(local, l.checkDirectly)
	l.relayLane = newLane(local, l.writeRelayed)
	l.turn, err = turn.NewClient(&turn.ClientConfig{
		TURNServerAddr:         l.server.String(),
		Username:               l.in.Username,
		Password:               l.in.Password,
		Conn:                   newLane(local, l.writeSocket),
		RequestedAddressFamily: turn.RequestedAddressFamilyIPv4,
		Net:                    &stdnet.Net{},
		LoggerFactory:          quiet,
	})
	if err != nil {
		return err
	}
	wait := relayWait
	if l.in.RelayOnly {
		wait = 0
	}
	l.agent, err = pion.NewAgentWithOptions(
		pion.WithNet(&stdnet.Net{}),
		pion.WithLoggerFactory(quiet),
		pion.WithMulticastDNSMode(pion.MulticastDNSModeDisabled),
		pion.WithNetworkTypes([]pion.NetworkType{pion.NetworkTypeUDP4, pion.NetworkTypeUDP6}),
		pion.WithCheckInterval(checkEvery),
		pion.WithMaxBindingRequests(maxChecks),
		pion.WithKeepaliveInterval(keepAlive),
		pion.WithDisconnectedTimeout(0), // the link judges silence, as the agent sees no data
		pion.WithFailedTimeout(0),
		pion.WithSrflxAcceptanceMinWait(0),
		pion.WithPrflxAcceptanceMinWait(0),
		pion.WithRelayAcceptanceMinWait(wait),
		pion.WithBindingRequestHandler(l.noteCheck),
		pion.WithRemoteIPFilter(limitRemotes()),
	)
	if err != nil {
		return err
	}
	err = l.agent.OnSelectedCandidatePairChange(func(local, remote pion.Candidate) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.setRoute(routeOf(local, remote))
	})
	if !l.in.RelayOnly {
		// The agent needs one candidate for each family. Their addresses are told to nobody.
		err = errors.Join(err,
			l.addLocal(meet.Candidate{Kind: meet.Local, IP: netip.IPv4Unspecified(), Port: 1}, l.direct4),
			l.addLocal(meet.Candidate{Kind: meet.Local, IP: netip.IPv6Unspecified(), Port: 1}, l.direct6))
	}
	if err != nil {
		return errors.Join(err, l.agent.Close())
	}
	return nil
}

// limitRemotes bounds the agent's table of the other side's addresses, to which a check from a new
// one adds. The agent calls the result from one goroutine.
func limitRemotes() func(net.IP) bool {
	count := 0
	return func(net.IP) bool {
		count++
		return count <= 2*maxRoutes
	}
}

func (l *link) addLocal(c meet.Candidate, through *lane) error {
	candidate, err := toPion(c)
	if err != nil {
		return err
	}
	return l.agent.AddVirtualCandidate(candidate, through)
}

func toPion(c meet.Candidate) (pion.Candidate, error) {
	const network, component = "udp", pion.ComponentRTP
	ip, port := c.IP.String(), int(c.Port)
	switch c.Kind {
	case meet.Local:
		return pion.NewCandidateHost(&pion.CandidateHostConfig{Network: network, Address: ip, Port: port, Component: component})
	case meet.Reflexive:
		return pion.NewCandidateServerReflexive(&pion.CandidateServerReflexiveConfig{Network: network, Address: ip, Port: port, Component: component})
	case meet.Relay:
		return pion.NewCandidateRelay(&pion.CandidateRelayConfig{Network: network, Address: ip, Port: port, Component: component})
	}
	return nil, errors.New("no such kind of candidate")
}

func routeOf(local, remote pion.Candidate) route {
	ip, _ := netip.ParseAddr(remote.Address()) // every remote candidate was made from an address
	return route{netip.AddrPortFrom(ip.Unmap(), uint16(remote.Port())), local.Type() == pion.CandidateTypeRelay}
}

// noteCheck is told of each check that had the right credentials.
func (l *link) noteCheck(_ *stun.Message, local, remote pion.Candidate, _ *pion.CandidatePair) (choose bool) {
	r := routeOf(local, remote)
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.checked) < maxRoutes && !slices.Contains(l.checked, r) {
		l.checked = append(l.checked, r)
	}
	return false
}

// checkDirectly sends the agent's message, unless it is to a relayed address. Those are paired only with
// each other, which lets a relay refuse every peer but itself.
func (l *link) checkDirectly(data []byte, to netip.AddrPort) {
	l.mu.Lock()
	isRelayed := slices.Contains(l.relay.peers, to)
	l.mu.Unlock()
	if !isRelayed {
		l.writeSocket(data, to)
	}
}

// gather tells the other side of the credentials, and then of each candidate as it is found.
func (l *link) gather() {
	ufrag, password, err := l.agent.GetLocalUserCredentials()
	if err != nil {
		return // the link is closed
	}
	l.tell(meet.Message{Credentials: &meet.Credentials{Ufrag: ufrag, Password: password, Fingerprint: l.fingerprint}})
	if l.in.Username != "" {
		l.workers.Go(l.allocate)
	}
	if !l.in.RelayOnly {
		l.workers.Go(l.gatherDirect)
	}
	if l.isGuest {
		return
	}
	select {
	case <-l.ctx.Done():
	case <-l.up:
	case <-time.After(blockedAfter):
		if !l.findings().UDPWorks {
			l.tell(meet.Message{Failure: meet.HostBlocked})
		}
	}
}

func (l *link) gatherDirect() {
	bound := addrPort(l.socket.LocalAddr())
	ips := []netip.Addr{bound.Addr()}
	if !bound.Addr().IsLoopback() {
		ips = slices.DeleteFunc(l.service.network.Addresses(), func(ip netip.Addr) bool { return !ip.IsGlobalUnicast() })
		ips = ips[:min(len(ips), maxLocal)]
	}
	for _, ip := range ips {
		l.offer(meet.Local, netip.AddrPortFrom(ip, bound.Port()))
	}
	request, err := stun.Build(stun.TransactionID, stun.BindingRequest, stun.Fingerprint)
	if err != nil {
		return
	}
	result, err := l.turn.PerformTransactionWithContext(request, net.UDPAddrFromAddrPort(l.server), false, l.ctx)
	var seen stun.XORMappedAddress
	if err != nil || seen.GetFrom(result.Msg) != nil {
		return
	}
	public := addrPort(&net.UDPAddr{IP: seen.IP, Port: seen.Port})
	if public.Port() != bound.Port() || !slices.Contains(ips, public.Addr()) {
		l.offer(meet.Reflexive, public)
	}
}

func (l *link) offer(kind meet.Kind, addr netip.AddrPort) {
	l.tell(meet.Message{Candidate: &meet.Candidate{Kind: kind, IP: addr.Addr(), Port: addr.Port()}})
}

// take acts on a message from the other side. It returns a failure that ends the attempt, if this is one.
func (l *link) take(m meet.Message) error {
	switch {
	case m.Credentials != nil:
		start := l.agent.StartAccept
		if l.isGuest {
			start = l.agent.StartDial
		}
		if _, err := start(m.Credentials.Ufrag, m.Credentials.Password); err != nil {
			return meet.NoPath
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		l.evidence.Answered = true
	case m.Candidate != nil:
		l.takeCandidate(*m.Candidate)
	case m.Failure != "":
		l.mu.Lock()
		defer l.mu.Unlock()
		if l.evidence.Note(m.Failure, l.in.RelayOnly) {
			return m.Failure
		}
	}
	return nil
}

func (l *link) takeCandidate(c meet.Candidate) {
	c.IP = c.IP.Unmap()
	candidate, err := toPion(c)
	if err != nil || !l.mayTry(c) || l.remotes == meet.MaxCandidates {
		return
	}
	l.remotes++
	if c.Kind == meet.Relay {
		l.addRelayPeer(netip.AddrPortFrom(c.IP, c.Port))
	}
	_ = l.agent.AddRemoteCandidate(candidate) // it fails only for a name
}

// mayTry keeps the other side from having checks sent to this computer's own services, to well-known
// ports, or to link-local and multicast addresses.
func (l *link) mayTry(c meet.Candidate) bool {
	switch {
	case !c.IP.IsValid() || c.IP.Zone() != "":
		return false
	case c.Kind == meet.Relay: // only the relay is sent anything for it
		return true
	case l.in.RelayOnly || c.Port < 1024:
		return false
	case l.server.Addr().IsLoopback():
		return c.IP.IsLoopback()
	}
	return c.IP.IsGlobalUnicast()
}
