package match

import (
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// On a tight budget snapshots first come less often, since each repeats the headers, and
	// only from this interval on start to leave entities out.
	thinFrom     = 50 * time.Millisecond
	longestQuiet = 250 * time.Millisecond

	// maxUnacknowledged bounds what a client that talks and never listens can make the server keep.
	maxUnacknowledged = 2048
)

// pacing says when a player is sent a snapshot, and how large.
type pacing struct {
	budget        link.Budget
	offered       int64 // the tick of the last snapshot
	sentAt        time.Time
	expectedBytes int // that the next would like
}

// queueOutput queues the tick's events and messages for one player.
func (m *Match) queueOutput(p *Player, now time.Time) {
	seat, out := m.World.Seat(p.ID), &m.Authority.Sim.Output
	// A lost event is sent again only a round trip later, so a lossy link gets spare copies.
	copies, loss := 1, p.Path().LossOut
	for miss := loss; miss > 0.01 && copies < 6; miss *= loss {
		copies++
	}
	for i := range out.Events {
		e := &out.Events[i]
		if !p.online() || !m.interest.Reaches(e, seat, p.table) {
			continue
		}
		if queued := p.events.Add(e, copies); !queued {
			p.Disconnect(admit.Ending{Reason: admit.TooSlow, Detail: "too many events were waiting"}, now)
		}
	}
	for i := range out.Messages {
		if e := &out.Messages[i]; m.interest.Reaches(e, seat, p.table) {
			p.sendReliably(m.buffers.ValueMessage(m.World.Game.Messages, e.Type, e.Row), now)
		}
	}
}

// sendReliably queues a message and returns its mark.
func (s *session) sendReliably(message []byte, now time.Time) int64 {
	if !s.online() {
		return 0
	}
	mark, err := s.peer.Send(message)
	if err != nil {
		s.Disconnect(admit.Ending{Reason: admit.TooSlow, Detail: err.Error()}, now)
	}
	return mark
}

// Send sends a snapshot to each player who is due one and has the budget.
func (m *Match) Send(now time.Time) {
	m.Encoder.BeginTick()
	for _, p := range m.players {
		if m.snapshotDue(p) {
			p.table.Expect(m.World.Seat(p.ID))
		}
	}
	m.Encoder.Precode()
	for _, p := range m.players {
		if m.snapshotDue(p) {
			m.sendWithinBudget(p, now)
		}
	}
	m.batch.Flush(now)
}

// SendLast sends some players the tick just run, whatever their budget, before they are disconnected.
func (m *Match) SendLast(to []*Player, now time.Time) {
	m.Encoder.BeginTick()
	for _, p := range to {
		if p.online() && p.started {
			m.sendSnapshot(p, wire.MaxBytes, now)
		}
	}
	m.batch.Flush(now)
}

func (m *Match) snapshotDue(p *Player) bool {
	return p.online() && p.started && m.World.Rate.Due(p.settings.SnapshotRate, p.pacing.offered, m.World.Now)
}

func (m *Match) sendWithinBudget(p *Player, now time.Time) {
	if p.peer.Link.Unacknowledged() >= maxUnacknowledged {
		p.Disconnect(admit.Ending{Reason: admit.TooSlow, Detail: "nothing was acknowledged"}, now)
		return
	}
	available := p.pacing.budget.Available(now, p.Path()) - wire.OverheadBytes
	quiet := now.Sub(p.pacing.sentAt)
	worthThinning := quiet >= thinFrom && available >= wire.LeastBytes
	if available >= p.pacing.expectedBytes || worthThinning || quiet >= longestQuiet {
		m.sendSnapshot(p, available, now)
	}
}

// sendSnapshot adds a player's snapshot, of about so many bytes, to the batch.
func (m *Match) sendSnapshot(p *Player, targetBytes int, now time.Time) {
	seat := m.World.Seat(p.ID)
	m.offerBook(p, now)
	m.interest.Select(seat, p.table)
	snapshot := wire.Snapshot{Receipt: m.receipt(p, seat), Effects: m.effectsFor(p, seat), Events: p.events, Entities: p.table}
	p.table.SetDisturbed(snapshot.Receipt.Late || snapshot.Receipt.Touched)
	payload, complete := p.peer.WriteSnapshot(&snapshot, p.conn.NextSeq(), targetBytes, now)
	size := p.conn.Send(&m.batch, payload) + wire.IPBytes
	p.peer.Link.Sent(size)

	p.feedback.worst = 0
	p.pacing.budget.Spend(size)
	p.pacing.offered = m.World.Now
	p.pacing.sentAt = now
	p.pacing.expectedBytes = wire.MaxBytes
	if complete {
		p.pacing.expectedBytes = min(len(payload)+len(payload)/4, wire.MaxBytes)
	}
}

// effectsFor returns the waiting effects that a player can predict, and may know the cause of.
func (m *Match) effectsFor(p *Player, seat *state.Seat) []state.Pending {
	m.effects = m.effects[:0]
	for _, effect := range m.Authority.Sim.Effects.Pending {
		target := m.World.Get(effect.Target)
		if target != nil && target.Owner == p.ID && target.PredictedBy(p.ID) && m.interest.SeesThrough(effect.Veil, seat, p.table) {
			m.effects = append(m.effects, effect)
		}
	}
	return m.effects
}

func (m *Match) offerBook(p *Player, now time.Time) {
	if p.bookMark != 0 && p.peer.Delivered(p.bookMark) {
		p.table.UseBook()
		p.bookMark = 0
	}
	if book := p.table.NewBook(); book != nil {
		p.bookMark = p.sendReliably(m.buffers.BookMessage(book), now)
	}
}

// receipt repeats each piece of news until the client has acknowledged a snapshot that had it.
func (m *Match) receipt(p *Player, seat *state.Seat) wire.Receipt {
	w, f := m.World, &p.feedback
	acked := p.table.Acknowledged()
	r := wire.Receipt{Tick: w.Now, Newest: p.buffer.Newest, Worst: f.worst, Early: f.early, Missed: f.missed, Look: p.buffer.Look(),
		Press: p.buffer.Applied, HasPress: f.pressAt > acked, Late: f.lateAt > acked, Touched: seat.Touched > acked}
	if w.MapTick > max(acked, w.First) {
		r.MapTick = w.MapTick
	}
	return r
}
