package server

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/control"
	"github.com/hindcast/hindcast/internal/snapshot"
	"github.com/hindcast/hindcast/internal/world"
)

const (
	ipBytes       = 28           // IPv4 and UDP headers, which a narrow link counts too
	overheadBytes = ipBytes + 19 // and our own framing and tag
	// On a tight budget snapshots first come less often, since each repeats the headers, and
	// only from this interval on start to leave entities out.
	thinFrom     = 50 * time.Millisecond
	leastBytes   = 120
	longestQuiet = 250 * time.Millisecond

	// maxUnacknowledged bounds what a client that talks and never listens can make the server keep.
	maxUnacknowledged = 2048
)

// follow acts on what a tick did to one player, and queues its events and messages for them.
func (m *Match) follow(p *Player, now time.Time) {
	w := m.World
	seat := w.Seat(p.ID)
	p.open(m)
	if w.Barrier != m.barrier {
		p.buffer.Void()
	}
	// A lost event is sent again only a round trip later, so a lossy link gets spare copies.
	copies := 1
	for miss := p.link.Path.LossOut; miss > 0.01 && copies < 6; miss *= p.link.Path.LossOut {
		copies++
	}
	for i := range w.Events {
		if e := &w.Events[i]; p.online && m.reaches(e, p, seat) && !p.events.Add(w, e, p.ID, copies) {
			m.Disconnect(p, admit.Ending{Reason: admit.TooSlow, Detail: "too many events were waiting"}, now)
		}
	}
	for i := range w.Messages {
		if e := &w.Messages[i]; m.reaches(e, p, seat) {
			m.writer.Reset()
			control.WriteValue(&m.writer, w.Game.Messages, e.Type, e.Row)
			m.bytes = m.writer.AppendTo(m.bytes[:0])
			m.tell(p, m.bytes, now)
		}
	}
}

func (m *Match) reaches(e *world.Event, p *Player, s *world.Seat) bool {
	if e.To.Reach != world.ToWitnesses {
		return e.Reaches(s)
	}
	source := m.World.Find(e.To.Source)
	return e.Cause == s.ID || source != nil && m.interest.Sees(s, p.table, source)
}

// tell queues a reliable message and returns its mark.
func (m *Match) tell(p *Player, message []byte, now time.Time) int64 {
	if !p.online {
		return 0
	}
	mark, err := p.out.Send(message)
	if err != nil {
		m.Disconnect(p, admit.Ending{Reason: admit.TooSlow, Detail: err.Error()}, now)
	}
	return mark
}

func (m *Match) snapshotDue(p *Player) bool {
	return p.online && p.started && m.World.Rate.Due(p.settings.SnapshotRate, p.offered, m.World.Now)
}

func (m *Match) send(p *Player, now time.Time) {
	if !m.snapshotDue(p) {
		return
	}
	if p.link.Unacknowledged() >= maxUnacknowledged {
		m.Disconnect(p, admit.Ending{Reason: admit.TooSlow, Detail: "nothing was acknowledged"}, now)
		return
	}
	available, quiet := p.budget.Available(now, &p.link.Path)-overheadBytes, now.Sub(p.sentAt)
	if available < p.size && (quiet < thinFrom || available < leastBytes) && quiet < longestQuiet {
		return
	}
	m.write(p, available, now)
}

// dismiss disconnects those whom the rules have kicked, or everyone if they have ended the match.
// Each is first sent the tick in which that happened.
func (m *Match) dismiss(now time.Time) {
	w, begun := m.World, false
	for _, p := range m.Players {
		seat := w.Seat(p.ID)
		if (w.Ended || seat.Kicked) && p.online && p.started {
			if !begun {
				m.Encoder.BeginTick()
				begun = true
			}
			m.write(p, snapshot.MaxBytes, now)
			m.batch.Flush(now)
		}
		if seat.Kicked {
			m.Disconnect(p, admit.Ending{Reason: admit.Kicked, Detail: seat.Reason}, now)
		}
	}
	if w.Ended {
		m.End(now, admit.Ending{Reason: admit.MatchEnded, Detail: w.Reason})
	}
}

// write adds a player's snapshot, of about so many bytes, to the batch.
func (m *Match) write(p *Player, available int, now time.Time) {
	w := m.World
	p.offered, p.sentAt = w.Now, now
	m.offerBook(p, now)

	const hardBits = snapshot.MaxBytes * 8
	softBits := min(max(available, leastBytes)*8, hardBits)
	out, seq := &m.writer, p.conn.NextSeq()
	out.Reset()
	p.link.WriteHeader(out, seq, now)
	p.out.Write(out, seq, softBits/3)
	m.writeReceipt(p)
	if len(w.Game.Effects) > 0 {
		snapshot.WriteEffects(out, w, p.ID, hardBits*3/4)
	}
	if len(w.Game.Events) > 0 {
		p.events.Write(out, w, seq, out.Len()+softBits/3, hardBits*7/8)
	}
	p.table.Begin()
	m.interest.Select(w.Seat(p.ID), p.table)
	complete := p.table.Write(out, seq, softBits, hardBits)

	m.bytes = out.AppendTo(m.bytes[:0])
	wire := p.conn.Send(&m.batch, m.bytes) + ipBytes
	p.link.Sent(wire)
	p.budget.Spend(wire)
	if p.size = snapshot.MaxBytes; complete {
		p.size = min(len(m.bytes)+len(m.bytes)/4, snapshot.MaxBytes)
	}
}

func (m *Match) offerBook(p *Player, now time.Time) {
	if p.bookMark != 0 && p.out.Delivered(p.bookMark) {
		p.table.UseBook()
		p.bookMark = 0
	}
	if book := p.table.NewBook(); book != nil {
		m.bytes = append(append(m.bytes[:0], control.TagBook), book...)
		p.bookMark = m.tell(p, m.bytes, now)
	}
}

func (m *Match) writeReceipt(p *Player) {
	w, r, acked := m.World, &p.receipt, p.table.Acknowledged()
	r.Tick, r.Newest, r.Look = w.Now, p.buffer.Newest, p.buffer.Look()
	r.Press, r.HasPress = p.buffer.Applied, p.pressAt > acked
	r.Late, r.Touched, r.Barrier = p.lateAt > acked, w.Seat(p.ID).Touched > acked, 0
	if w.Barrier > max(acked, w.First) {
		r.Barrier = w.Barrier
	}
	r.Write(&m.writer)
	r.Worst = 0
}
