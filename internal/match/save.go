package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// maxSavedRequestBytes bounds the players' waiting requests in one save.
const maxSavedRequestBytes = 16 << 20

// Save copies the match between two ticks. Only if it is the last does it take the requests that wait, whose rows can
// be far larger than what was sent. isLocal says which connections are of the server's own process.
func Save(m *Match, to *record.SavedMatch, last bool, isLocal func(*Player) bool) {
	sim.Save(m.Authority, &to.World)
	to.Guests = to.Guests[:0]
	to.Requests = to.Requests[:0]
	for _, h := range m.outside.Happenings {
		if h.What == sim.Requested {
			sim.AppendHappening(&to.Requests, h)
		}
	}
	room := 0
	if last {
		room = maxSavedRequestBytes
	}
	for _, p := range m.players {
		if m.World.Seat(p.ID) != nil { // one whom the rules have yet to meet will join again
			to.Guests = append(to.Guests, record.Guest{Key: p.conn.SeatKey(), Local: isLocal(p), Leaving: p.leaving, Received: saveRequests(m, to, p, &room)})
		}
	}
}

// saveRequests returns the offset up to which a player's requests have been run or saved.
func saveRequests(m *Match, to *record.SavedMatch, p *Player, roomBytes *int) (received int64) {
	received, rest := p.requests.served, p.requests.bytes
	for _, waiting := range p.requests.requests {
		if *roomBytes <= 0 {
			break
		}
		v, ok := m.buffers.ReadRequest(m.World.Game, rest[:waiting.size])
		if !ok {
			break
		}
		sim.AppendHappening(&to.Requests, sim.Happening{What: sim.Requested, Who: p.ID, Request: v.Type, Row: v.Row})
		*roomBytes -= 8 * len(v.Row)
		received, rest = waiting.end, rest[waiting.size:]
	}
	return received
}

// RestoreRequests has a save's waiting requests run at the next tick.
func RestoreRequests(m *Match, requests []sim.Happening) {
	for _, h := range requests {
		h.What = sim.Requested
		m.happen(h)
	}
}

// RestorePlayer returns the player of a restored seat, with a connection that has already ended.
func RestorePlayer(m *Match, seat *sim.SavedSeat, guest *record.Guest, ended *gate.Conn) *Player {
	p := &Player{ID: seat.ID, seat: m.World.Seat(seat.ID), restored: true, buffer: input.NewBuffer(m.World.Game.Input, m.World.Rate, m.config.HoldInput)}
	p.buffer.StartAfter(seat.Press)
	p.transfers = newTransfers(m.World.Game, &p.streams)
	p.streams[wire.Values].In.Reset(guest.Received)
	p.requests.served = guest.Received
	m.players = append(m.players, p)
	m.connect(p, ended, m.World.Now, time.Time{})
	p.ending = admit.Ending{Reason: admit.Restarting}
	return p
}

// SendOwed sends the last tick again to those who are connected and lack reliable data. It reports whether there
// are any.
func SendOwed(m *Match, now time.Time) (owed bool) {
	return m.sendTo(now, func(_ *Match, p *Player) bool { return p.online() && !p.streams.Drained() })
}
