package udp

import (
	"net/netip"
	"sync"
)

// sourcesPerGeneration is how many other peers must be heard from before a silent one is forgotten.
const sourcesPerGeneration = 8192

// sources remembers which local address each recent peer wrote to. A reply from any other would
// be dropped by the peer or its NAT.
type sources struct {
	mu           sync.Mutex
	newer, older map[netip.AddrPort]netip.Addr
}

func newSources() *sources {
	return &sources{newer: map[netip.AddrPort]netip.Addr{}, older: map[netip.AddrPort]netip.Addr{}}
}

func (s *sources) remember(peer netip.AddrPort, local netip.Addr) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.newer) == sourcesPerGeneration {
		clear(s.older)
		s.newer, s.older = s.older, s.newer
	}
	s.newer[peer] = local
}

func (s *sources) lookup(peer netip.AddrPort) netip.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	if local, ok := s.newer[peer]; ok {
		return local
	}
	return s.older[peer]
}
