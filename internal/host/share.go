package host

import (
	"net/netip"

	"github.com/hindcast/hindcast/internal/base/inbox"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
)

var (
	tooManySeats = admit.Ending{Reason: admit.Full, Detail: "one address may take no more of the seats"}
	tooManyRooms = admit.Ending{Reason: admit.NoRoom, Detail: "one address may open no more rooms"}
)

// A Share is how much of something one address may have. The zero Share sets no limit.
type Share struct {
	// Most, if positive, binds every address.
	Most int
	// Quarters is otherwise how many quarters of the whole a public address may have. Someone at a private IPv4
	// one is a neighbour, a bot, or a whole crowd behind a proxy. A private IPv6 one may stand for a relayed stranger.
	Quarters int
}

// of returns the most that an address may have.
func (s Share) of(addr netip.Addr, whole int) int {
	switch {
	case addr.IsValid() && s.Most > 0:
		return s.Most
	case s.Quarters > 0 && addr.IsGlobalUnicast() && (addr.Is6() || !addr.IsPrivate()):
		return max(whole*s.Quarters/4, 1)
	}
	return whole
}

// addressOf returns the IPv4 address or IPv6 /64 that a client came from, or zero for one in this process.
func addressOf(c *gate.Conn) netip.Addr {
	addr := c.Applicant().Addr.IP.Addr().Unmap()
	if addr.IsPrivate() { // a whole LAN shares its /64
		return addr
	}
	return inbox.Host(addr)
}

// hasItsShare reports whether an address may take no further seat. Those that wait for their players count, and
// those that this process has taken, as for bots, are not there to be shared.
func (all *seats) hasItsShare(addr netip.Addr) bool {
	if !addr.IsValid() {
		return false
	}
	held, whole := 0, all.limit
	for _, st := range all.taken {
		if st.local {
			whole--
		} else if st.from == addr {
			held++
		}
	}
	return held >= all.share.of(addr, whole)
}

// hasItsShare reports whether an address may open no further room.
func (r *Rooms[R]) hasItsShare(addr netip.Addr) bool {
	opened := 0
	for _, m := range r.named {
		if m.opener == addr && m.name != "" {
			opened++
		}
	}
	return opened >= r.config.Share.of(addr, r.config.MaxRooms)
}
