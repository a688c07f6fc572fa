package server

import (
	"cmp"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/command"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/gate"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

// A Player is a seat in the match, across its connections.
type Player struct {
	ID world.Player
	// Commands and Late are this player's share of the match's Counters.
	Commands, Late int64

	buffer  *command.Buffer
	dropped time.Time // when the connection was lost
	leaving admit.Ending
	left    bool
	session
}

// A session is what lasts as long as one connection.
type session struct {
	conn    *gate.Conn
	online  bool
	started bool // the client has sent a packet, so it has its welcome

	link     link.Link
	budget   link.Budget
	out      channel.Sender
	in       channel.Receiver
	judge    command.Judge
	table    *snapshot.Table // made once the world has the seat
	events   snapshot.Outbox
	settings control.Settings
	requests requests
	fault    command.Fault
	faulted  int64 // the tick at which the rules were last told of a fault

	receipt  snapshot.Receipt
	lateAt   int64
	pressAt  int64
	bookMark int64
	offered  int64 // the last tick at which a snapshot was due and sent
	sentAt   time.Time
	size     int // bytes that the next snapshot would like
}

// Settle implements link.Sender.
func (s *session) Settle(seq int64, fate link.Fate) {
	s.out.Settle(seq, fate)
	s.events.Settle(seq, fate)
	s.table.Settle(seq, fate)
}

// Online reports whether the player is connected.
func (p *Player) Online() bool { return p.online }

// Conn returns the player's latest connection.
func (p *Player) Conn() *gate.Conn { return p.conn }

// Path returns what the player's link has measured.
func (p *Player) Path() *link.Path { return &p.link.Path }

// Budget returns the bytes a second that the player may be sent.
func (p *Player) Budget() int { return p.budget.Rate() }

// Player returns the player with an id, or nil.
func (m *Match) Player(who world.Player) *Player {
	if i, ok := slices.BinarySearchFunc(m.Players, who, func(p *Player, who world.Player) int { return cmp.Compare(p.ID, who) }); ok {
		return m.Players[i]
	}
	return nil
}

// Admit seats a client that the gate has let in, or gives it back the seat that it had.
func (m *Match) Admit(now time.Time, conn *gate.Conn) {
	w, who := m.World, conn.Applicant()
	i := slices.IndexFunc(m.Players, func(p *Player) bool {
		return p.conn.Applicant().Seat == who.Seat && p.leaving.Reason == admit.None
	})
	var p *Player
	switch {
	case m.ended:
		conn.End(now, admit.Ending{Reason: admit.MatchEnded})
		return
	case i >= 0:
		p = m.Players[i]
		p.closeTable()
		p.buffer.Restart()
		m.happen(world.Happening{What: world.Resumed, Who: p.ID})
	case len(m.Players) >= m.config.MaxPlayers:
		conn.End(now, admit.Ending{Reason: admit.Full})
		return
	default:
		m.lastPlayer++
		p = &Player{ID: m.lastPlayer, buffer: command.NewBuffer(w.Game.Input, w.Rate, m.config.HoldInput)}
		m.Players = append(m.Players, p)
		m.happen(world.Happening{What: world.Joined, Who: p.ID, Name: who.Name, Identity: who.Identity})
	}
	p.session = session{conn: conn, online: true, settings: m.config.Bounds.Grant(control.Settings{}), offered: w.Now, faulted: -world.Never / 2,
		judge: command.Judge{Rate: w.Rate, Extrapolation: w.Extrapolation}}
	p.budget.Start(now, m.config.MaxBytesPerSecond)
	p.open(m)
	welcome := control.Welcome{World: w.Config, Bounds: m.config.Bounds, Player: p.ID, Tick: w.Now, RewindOff: w.RewindOff,
		Applied: world.Applied{Look: p.buffer.Look(), Press: p.buffer.Applied}}
	conn.Accept(now, welcome.Bytes())
}

func (p *Player) open(m *Match) {
	if seat := m.World.Seat(p.ID); seat != nil && p.table == nil {
		p.table = m.Encoder.NewTable(seat)
		p.judge.Snapshots = p.table
	}
}

func (p *Player) closeTable() {
	if p.table != nil {
		p.table.Close()
	}
}

// Disconnect ends a player's connection. After a timeout, or if they could not keep up, their seat
// waits for the grace period; otherwise they leave at the next tick.
func (m *Match) Disconnect(p *Player, e admit.Ending, now time.Time) {
	p.conn.End(now, e)
	resumable := m.config.Grace > 0 && (e.Reason == admit.Timeout || e.Reason == admit.TooSlow || e.Reason == admit.Replaced)
	if resumable && p.online {
		p.dropped = now
		m.happen(world.Happening{What: world.Dropped, Who: p.ID, Ending: e})
	}
	if p.online = false; !resumable && p.leaving.Reason == admit.None {
		p.leaving = e
	}
}

// prepare gives the world one player's part in the next tick.
func (m *Match) prepare(p *Player, now time.Time) {
	w := m.World
	tick := w.Now + 1
	if !p.online && p.leaving.Reason == admit.None && now.Sub(p.dropped) >= m.config.Grace {
		p.leaving = admit.Ending{Reason: admit.Timeout}
	}
	m.serveRequests(p, now)
	m.reportFault(p, p.leaving.Reason != admit.None)
	if p.leaving.Reason != admit.None {
		p.left = true
		p.conn.Release()
		p.closeTable()
		m.happen(world.Happening{What: world.Left, Who: p.ID, Ending: p.leaving})
	}
	seat := w.Seat(p.ID)
	if seat == nil {
		return
	}
	c, presses, missing := p.buffer.Next(tick)
	if !c.Sighted {
		c.Sight = p.judge.Guess(tick, c.Look)
	}
	seat.Turn = world.Turn{Command: c, Presses: presses, Lead: min(p.judge.Loop()+p.interval(w), w.Rate.Ticks(world.MaxGap))}
	if p.receipt.Missed = missing; missing && p.buffer.Newest != 0 { // until then, the client predicts no input
		p.lateAt = tick
	}
	if len(presses) > 0 {
		p.pressAt = tick
	}
	if p.online && p.buffer.Newest != 0 {
		p.Commands, m.Counters.Commands = p.Commands+1, m.Counters.Commands+1
		if missing {
			p.Late, m.Counters.Late = p.Late+1, m.Counters.Late+1
		}
	}
}

// interval is the most ticks between two of the player's snapshots.
func (p *Player) interval(w *world.World) int64 {
	return (int64(w.Rate) + int64(p.settings.SnapshotRate) - 1) / int64(p.settings.SnapshotRate)
}

// reportFault tells the rules of faults at once, but gathers a stream of them into ten a second.
func (m *Match) reportFault(p *Player, last bool) {
	if w := m.World; p.fault != 0 && (last || w.Now-p.faulted >= int64(w.Rate)/10) {
		m.happen(world.Happening{What: world.Violated, Who: p.ID, Fault: p.fault})
		m.Counters.Violations++
		p.fault, p.faulted = 0, w.Now
	}
}
