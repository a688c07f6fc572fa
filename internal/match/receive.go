package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// skipAllowance is the further delay that a client may claim if a snapshot of the last
	// skipMemory left entities out.
	skipAllowance = 100 * time.Millisecond
	skipMemory    = 10 * time.Second
)

// Receive reads every player's packets, and notices the connections that have ended.
func (m *Match) Receive(now time.Time) {
	m.work.each(m.players, m.work.crew.Size(len(m.players)), now, chore{toReceive, readAll})
	for _, p := range m.players {
		p.enforce(now)
		if p.online() {
			p.ending, _ = p.conn.Ended(now)
		}
	}
}

func readAll(m *Match, d *desk, p *Player, _ time.Time) {
	for p.online() && p.sentence.Reason == admit.None && m.World.Seat(p.ID) != nil {
		packet, ok := p.conn.Receive()
		if !ok {
			return
		}
		m.read(p, packet)
	}
}

// enforce ends the connection if a worker found cause to. That sends packets, and so has an order.
func (s *session) enforce(now time.Time) {
	if why := s.sentence; why.Reason != admit.None {
		s.sentence = admit.Ending{}
		s.Disconnect(why, now)
	}
}

func (s *session) expel(fault input.Fault, detail string) {
	s.fault |= fault
	s.sentence = admit.Ending{Reason: admit.Violation, Detail: detail}
}

func (m *Match) read(p *Player, packet admit.Packet) {
	w := m.World
	bundle, result := p.peer.ReadInput(packet, w.Now, p.buffer.Received, p)
	if p.requests.overflowed {
		p.expel(input.TooChatty, "too many requests")
	} else if result == wire.Malformed {
		p.expel(input.Malformed, "a packet was malformed")
	}
	if result != wire.Taken {
		return
	}
	p.started = true
	if w.MapTick > w.First && p.table.Acknowledged() < w.MapTick {
		for i := range bundle.Commands {
			w.Game.Input.Neutral(bundle.Commands[i].Row) // made for the last map
		}
	}
	slack := p.snapshotInterval(w.Rate) + w.Rate.Ticks(p.settings.Delay)
	if p.table.SkippedSince(w.Now - w.Rate.Ticks(skipMemory)) {
		slack += w.Rate.Ticks(skipAllowance)
	}
	p.check.Allow(slack)
	p.check.AllowInputDelay(p.settings.InputDelay)
	first, fault := p.buffer.Add(bundle, w.Now, p.check)
	p.fault |= fault
	if early := m.dueAt(first).Sub(packet.At); first != 0 && (p.feedback.worst == 0 || early < p.feedback.early) {
		p.feedback.worst = first
		p.feedback.early = early
	}
}

// Settings implements wire.ClientMessages.
func (s *session) Settings(asked wire.Settings) {
	longest := s.settings.InputDelay // a client sheds a delay only gradually
	s.settings = s.bounds.Grant(asked)
	s.settings.InputDelay = max(s.settings.InputDelay, longest)
}

// Request implements wire.ClientMessages.
func (p *Player) Request(value []byte, end int64) { p.requests.push(value, end) }
