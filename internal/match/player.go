package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// A Player is the match's end of one player's traffic, across their connections.
type Player struct {
	ID state.Player
	// Commands and Late are this player's share of the match's Counters.
	Commands, Late int64
	// StaleMax is the longest that a change has waited to be sent to this player.
	StaleMax time.Duration
	// Overrun says that more reliable data was waiting than is kept, so that the seat cannot go on.
	Overrun bool

	*session
	seat      *state.Seat // nil until the rules have met them
	streams   wire.Streams
	keyed     keyedBacklog
	requests  requestQueue
	transfers *transfers
	buffer    *input.Buffer
	relays    []input.Relay // of the last snapshot
	forecasts forecasts
	restored  bool         // the seat has come from a save
	leaving   admit.Ending // if set, the rules hear of it at the next tick
}

// A session is what lasts as long as one connection.
type session struct {
	conn     *gate.Conn
	ending   admit.Ending // why the connection ended, if it has
	sentence admit.Ending // why it is to end, once the workers are done
	started  bool         // the client has sent a packet, so it has its welcome
	peer     *wire.Peer
	bounds   wire.Bounds
	settings wire.Settings

	check      *input.ViewCheck
	toldServed int64
	fault      input.Fault
	faulted    int64 // the tick at which the rules were last told of a fault
	feedback   feedback

	table    *replicate.Table
	events   *replicate.Outbox
	pacing   pacing
	bookMark int64 // of the code book on its way, or 0

	told
}

// told is what the client has been told on the Control lane.
type told struct {
	toldViewingAs  state.Player
	toldStaleTicks int64
	staleMark      int64 // of the message that told it
}

// feedback is what the next receipt will say of a player's input.
type feedback struct {
	missed          bool
	lateAt, pressAt int64
	touchedAt       int64 // when another last changed a Shared entity that the player is sent, or a change last waited for room
	worst           int64
	early           time.Duration
}

// Settle implements link.Sender.
func (s *session) Settle(seq int64, fate link.Fate) {
	s.events.Settle(seq, fate)
	s.table.Settle(seq, fate)
}

// Conn returns the player's latest connection.
func (p *Player) Conn() *gate.Conn { return p.conn }

// Ending returns why that connection ended, or the zero Ending.
func (p *Player) Ending() admit.Ending { return p.ending }

// Path returns what the player's link has measured.
func (p *Player) Path() *link.Path { return &p.peer.Link.Path }

// Budget returns the bytes a second that the player may be sent.
func (p *Player) Budget() int { return p.pacing.budget.Rate() }

func (s *session) online() bool { return s.ending.Reason == admit.None }

// Disconnect ends the connection and tells the client why. The first ending stands, unless only the
// later one forbids resuming.
func (s *session) Disconnect(why admit.Ending, now time.Time) {
	s.conn.End(now, why)
	if s.online() || gate.Resumable(s.ending.Reason) && !gate.Resumable(why.Reason) {
		s.ending = why
	}
}

// Join welcomes a new player. The rules meet them at the next tick.
func (m *Match) Join(conn *gate.Conn, now time.Time) *Player {
	m.lastPlayer = max(m.lastPlayer, m.Authority.LastPlayer()) + 1
	p := &Player{ID: m.lastPlayer, buffer: input.NewBuffer(m.World.Game.Input, m.World.Rate, m.config.HoldInput)}
	p.transfers = newTransfers(m.World.Game, &p.streams)
	m.players = append(m.players, p)
	who := conn.Applicant()
	m.happen(sim.Happening{What: sim.Joined, Who: p.ID, Name: who.Name, Identity: who.Identity,
		Data: wire.JoinDataOf(m.World.Game, who.ClientData, who.TicketData)})
	m.connect(p, conn, m.World.Now, now)
	return p
}

// Drop tells the rules that a player's connection is lost.
func (m *Match) Drop(p *Player) {
	m.happen(sim.Happening{What: sim.Dropped, Who: p.ID, Ending: p.ending})
}

// Resume gives a player a new connection.
func (m *Match) Resume(p *Player, conn *gate.Conn, now time.Time) {
	p.table.Close()
	p.buffer.Restart()
	m.happen(sim.Happening{What: sim.Resumed, Who: p.ID})
	m.connect(p, conn, m.World.Now-1, now)
}

// Leave has a player leave in the next tick, after what they have already asked for.
func (m *Match) Leave(p *Player, why admit.Ending) { p.leaving = why }

// KickBot has a bot leave in the next tick. It does nothing to any other player.
func (m *Match) KickBot(who state.Player, why admit.Ending) {
	if seat := m.World.Seat(who); seat != nil && seat.Presence == state.Bot {
		m.happen(sim.Happening{What: sim.Left, Who: who, Ending: why})
	}
}

func (m *Match) connect(p *Player, conn *gate.Conn, spawnsAfter int64, now time.Time) {
	w, bounds := m.World, m.config.Bounds
	s := &session{conn: conn, bounds: bounds, settings: bounds.Grant(wire.Settings{}), faulted: -state.Never / 2,
		table: m.Encoder.NewTable(spawnsAfter), events: replicate.NewOutbox(w), pacing: pacing{offered: w.Now}}
	s.peer = wire.NewPeer(w.Game, &p.streams, &m.buffers, s)
	s.check = input.NewViewCheck(w.Rate, w.Extrapolation, s.table)
	s.pacing.budget.Start(now, m.config.MaxBytesPerSecond)
	p.session = s
	p.relays = nil
	p.forecasts = forecasts{spent: p.forecasts.spent, spentAt: p.forecasts.spentAt}
	p.requests.untold = min(int(p.requests.served), tellEvery) // the last word of it may have been lost
	welcome := wire.Welcome{World: w.Settings, Bounds: bounds, Streams: p.streams.Reopen(), Restored: p.restored, Start: sim.Start{Player: p.ID, Tick: w.Now,
		RewindOff: m.outside.RewindOff, Applied: state.Applied{Look: p.buffer.Look(), Press: p.buffer.Applied}}}
	conn.Accept(now, welcome.Bytes())
}

// prepare gives the simulation one player's part in the next tick.
func (m *Match) prepare(p *Player, now time.Time) {
	w := m.World
	leaving := p.leaving.Reason != admit.None
	m.serveRequests(p, leaving, now)
	m.serveUploads(p, leaving)
	m.reportFault(p, leaving)
	if leaving {
		p.table.Close()
		m.happen(sim.Happening{What: sim.Left, Who: p.ID, Ending: p.leaving})
	}
	if w.Seat(p.ID) == nil {
		return
	}
	tick := w.Now + 1
	p.forecasts.drawings.Forget(clock.At(tick - w.Horizon.Short))
	c, presses, missing := p.buffer.Next(tick, p.check)
	lead := min(p.check.Loop()+p.snapshotInterval(w.Rate), w.Rate.Ticks(state.MaxGap))
	m.outside.Intents = append(m.outside.Intents, input.Intent{Command: c, Presses: presses, Lead: lead, Backlog: p.backlog()})

	begun := p.buffer.Newest != 0 // until then, the client predicts no input
	p.feedback.missed = missing
	if missing && begun {
		p.feedback.lateAt = tick
	}
	if len(presses) > 0 {
		p.feedback.pressAt = tick
	}
	if p.online() && begun {
		p.Commands++
		m.Counters.Commands++
		if missing {
			p.Late++
			m.Counters.Late++
		}
	}
}

// snapshotInterval is the most ticks between two of the player's snapshots.
func (s *session) snapshotInterval(rate clock.Rate) int64 {
	return (int64(rate) + int64(s.settings.SnapshotRate) - 1) / int64(s.settings.SnapshotRate)
}

// reportFault tells the rules of faults at once, but gathers a stream of them into ten a second.
func (m *Match) reportFault(p *Player, last bool) {
	if w := m.World; p.fault != 0 && (last || w.Now-p.faulted >= int64(w.Rate)/10) {
		m.happen(sim.Happening{What: sim.Violated, Who: p.ID, Fault: p.fault})
		m.Counters.Violations++
		p.fault = 0
		p.faulted = w.Now
	}
}
