package drawn

import (
	"fmt"
	"net/netip"
	"time"

	"github.com/hindcast/hindcast/transport"
)

// A town puts a hotel's guests behind the routers of a few streets, so that they share public addresses.
type town struct {
	dice    dice
	streets int // or zero, where each guest has a private address
	// The limits for one address, as they are configured.
	mostSeats, mostRooms int

	outside, inside map[transport.Addr]transport.Addr
}

func newTown(d dice) town {
	t := town{dice: d, streets: pick(d, 0, 0, 1, 2, 3), outside: map[transport.Addr]transport.Addr{}, inside: map[transport.Addr]transport.Addr{}}
	if t.streets > 0 {
		t.mostSeats, t.mostRooms = pick(d, 0, 0, -1, 1, 2), pick(d, 0, 0, -1, 1, 2)
	}
	return t
}

// house gives the address that a guest has now a port on their street's router.
func (t *town) house(g *guest) {
	if t.streets == 0 {
		return
	}
	if g.street == 0 {
		g.street = 1 + t.dice.IntN(t.streets)
	}
	router := netip.AddrFrom4([4]byte{198, 51, 100, byte(g.street)})
	public := transport.Addr{IP: netip.AddrPortFrom(router, uint16(1024+len(t.inside)))}
	t.outside[g.conn.Addr()] = public
	t.inside[public] = g.conn.Addr()
}

// routers are the server's endpoint, as the town's routers make it look.
type routers struct {
	transport.Endpoint
	town *town
}

func (t *town) behindRouters(e transport.Endpoint) transport.Endpoint {
	if t.streets == 0 {
		return e
	}
	return routers{e, t}
}

func (r routers) Receive(now time.Time) (transport.Datagram, bool) {
	d, ok := r.Endpoint.Receive(now)
	d.Addr = r.town.outside[d.Addr]
	return d, ok
}

func (r routers) Send(now time.Time, batch []transport.Datagram) {
	for _, d := range batch {
		d.Addr = r.town.inside[d.Addr]
		r.Endpoint.Send(now, []transport.Datagram{d})
	}
}

// share is how much of a whole a street may have, by the manual.
func (h *hotel) share(most, whole, quarters int) int {
	switch {
	case most > 0:
		return most
	case most < 0 || quarters == 0 || h.config.Password != "" || h.issuer != nil:
		return whole
	}
	return max(whole*quarters/4, 1)
}

// hasItsSeats reports whether a street may take no more seats in a match.
func (h *hotel) hasItsSeats(street int, s *suite) bool {
	held, whole, quarters := 0, h.config.MaxPlayers, 0
	for _, st := range s.seated() {
		if st.guest.local {
			whole--
		} else if st.street == street {
			held++
		}
	}
	if s.room == "" || h.maxRooms == 1 {
		quarters = 3
	}
	return street != 0 && held >= h.share(h.town.mostSeats, whole, quarters)
}

// hasItsRooms reports whether a street may open no more rooms. Those that are about to open count if coming is true.
func (h *hotel) hasItsRooms(street int, coming bool) bool {
	opened := map[string]bool{}
	for _, s := range h.openSuites() {
		if s.opener == street {
			opened[s.room] = true
		}
	}
	for _, g := range h.guests {
		if coming && g.street == street && !g.applied.IsZero() && h.now.Sub(g.applied) <= h.interval() {
			opened[g.room] = true
		}
	}
	delete(opened, "")
	return street != 0 && len(opened) >= h.share(h.town.mostRooms, h.maxRooms, 1)
}

// lastApplicant returns whichever open client of a guest's identity applied last. One that resumes a seat which it
// took over applies under the name of the seat's first client.
func (h *hotel) lastApplicant(g *guest) *guest {
	last := g
	for _, other := range h.guests {
		if g.isOneWith(other) && !other.closed && (last.closed || other.applied.After(last.applied)) {
			last = other
		}
	}
	return last
}

// noteShares enters when each street last had all its seats in a match.
func (h *hotel) noteShares(s *suite) {
	for street := 1; street <= h.town.streets; street++ {
		if h.hasItsSeats(street, s) {
			s.sated[street] = h.now
		}
	}
}

func (h *hotel) checkSeatShare(g *guest, s *suite) {
	if g.street != 0 {
		h.check("shares", !h.hasItsSeats(g.street, s), func() string { return fmt.Sprint("street ", g.street, " takes a seat too many in ", s) })
	}
}

func (h *hotel) checkRoomShare(s *suite) {
	if s.opener != 0 && s.room != "" {
		h.check("shares", !h.hasItsRooms(s.opener, false), func() string { return fmt.Sprint("street ", s.opener, " opens a room too many: ", s) })
	}
}
