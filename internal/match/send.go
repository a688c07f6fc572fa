package match

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/replicate"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// On a tight budget snapshots first come less often, since each repeats the headers, and
	// only from this interval on start to leave entities out.
	thinFrom     = 50 * time.Millisecond
	longestQuiet = 250 * time.Millisecond
	// unheardEvery is how often a client that acknowledges nothing is sent a small snapshot.
	unheardEvery = 100 * time.Millisecond
)

// pacing says when a player is sent a snapshot, and how large.
type pacing struct {
	budget        link.Budget
	offered       int64 // the tick of the last snapshot
	sentAt        time.Time
	expectedBytes int // that the next would like
	waves         waves
	// Of the snapshot being made: its bytes on the wire, or 0 if there is none, and the waiting effects that it carries.
	allowedBytes int
	effects      []state.Pending
}

// Send sends a snapshot to each player who is due one and has the budget. Once the rules have ended
// the match it sends the last tick again, to those who may lack some of it.
func (m *Match) Send(now time.Time) { m.sendTo(now, (*Match).snapshotDue) }

// sendTo sends a snapshot to each player who wants one and has the budget, and reports whether any wanted one.
func (m *Match) sendTo(now time.Time, wants func(*Match, *Player) bool) (wanted bool) {
	due := m.work.due[:0]
	for p := range toOffer.over(m.players) {
		if !wants(m, p) {
			continue
		}
		wanted = true
		if !p.started { // they may lack their welcome
			continue
		}
		p.sendWave(&m.work.batch, link.MaxParts, now) // what is left of the last snapshot
		if p.affords(m.World.Rate, now) {
			due = append(due, p)
		}
	}
	m.work.due = due
	m.sendSnapshots(due, now)
	m.work.batch.Flush(now)
	clear(due) // or it would keep the tables of those who leave
	return wanted
}

// SendLast sends some players the tick just run, whatever their budget, before they are disconnected.
func (m *Match) SendLast(to []*Player, now time.Time) {
	batch := &m.work.batch
	for _, p := range to {
		p.sendWave(batch, link.MaxParts, now)
		for i := 0; i <= p.Path().Copies() && p.online() && p.started; i++ {
			p.pacing.allowedBytes = waveParts * (wire.MaxBytes + wire.OverheadBytes)
			m.sendSnapshots([]*Player{p}, now)
			p.sendWave(batch, link.MaxParts, now)
			batch.Flush(now) // before a worker's batch is used again
		}
	}
	batch.Flush(now)
}

// sendSnapshots adds to the batch the first wave of each player's snapshot.
func (m *Match) sendSnapshots(to []*Player, now time.Time) {
	work := &m.work
	workers := work.crew.Size(len(to))
	workersIf := func(parallel bool) int {
		if parallel {
			return workers
		}
		return 1
	}
	m.Encoder.BeginTick(workers)
	m.dealEffects()
	work.each(to, workersIf(m.interest.Parallel()), now, chore{toChoose, choose})
	for _, p := range to {
		p.table.Expect()
	}
	m.Encoder.Precode(work.crew, workers)
	work.each(to, workersIf(m.Encoder.Parallel()), now, chore{toWrite, write})
	for _, p := range to {
		p.table.Teach()
		p.enforce(now)
	}
}

// Delivered reports whether everyone who is connected has all that the match has said.
func (m *Match) Delivered() bool { return !slices.ContainsFunc(m.players, (*Player).owed) }

func (p *Player) owed() bool {
	return p.online() && (!p.table.Delivered() || !p.streams.Drained() || !p.events.Empty())
}

func (m *Match) snapshotDue(p *Player) bool {
	if m.Authority.Ended {
		return p.owed()
	}
	return p.online() && p.started && (m.World.Rate.Due(p.settings.SnapshotRate, p.pacing.offered, m.World.Now) || m.screens.tapes.hasNews(p))
}

// affords reports whether a player's budget has room for a snapshot, and sets its size.
func (p *Player) affords(rate clock.Rate, now time.Time) bool {
	quiet := now.Sub(p.pacing.sentAt)
	room := p.conn.Room(now) + wire.IPBytes // the transport counts no IP header
	available := min(p.pacing.budget.Available(now, rate.Duration(p.snapshotInterval(rate)), p.Path()), room)
	const least = wire.LeastBytes + wire.OverheadBytes
	due := available >= p.pacing.expectedBytes || quiet >= thinFrom && available >= least || quiet >= longestQuiet
	if p.Path().Silent(now) || p.peer.Link.Crowded() {
		available = min(available, link.LeastPayload)
		due = quiet >= unheardEvery
	}
	if !due || room < least { // without room it would only grow old in the transport's queue
		return false
	}
	p.pacing.allowedBytes = max(available, 1)
	return true
}

// tellNews queues what the Control lane has to say before a snapshot.
func (p *Player) tellNews(w *state.World) {
	p.offerBook()
	p.tellStaleMax()
	if who := p.seat.ViewingAs(); who != p.toldViewingAs {
		p.toldViewingAs = who
		p.peer.SendViewingAs(who, w.Now)
	}
}

// choose decides what a player may be told. It is the only part of a snapshot that can run the game's filters.
func choose(m *Match, d *desk, p *Player, _ time.Time) {
	p.tellNews(m.World)
	seat := p.seat
	m.interest.Select(seat, p.table)
	p.pacing.effects = slices.DeleteFunc(p.pacing.effects, func(effect state.Pending) bool {
		return !m.interest.SeesThrough(effect.Veil, seat, p.table)
	})
}

// write makes a player's snapshot, and sends its first wave.
func write(m *Match, d *desk, p *Player, now time.Time) {
	seat, size := p.seat, &p.peer.Link.Size
	s := &d.snapshot
	*s = wire.Snapshot{Receipt: m.receipt(p, seat), Effects: p.pacing.effects, Relays: m.screens.tapes.relaysFor(p), Events: p.events}
	wireBytes := p.pacing.allowedBytes - len(s.Relays)*relayBits/8
	demand := replicate.Demand{RoomBits: wire.ContentBits(wireBytes, size.Payload()), DatagramBits: size.Payload() * 8, LaneBits: p.peer.Prepare(),
		EventBits: p.events.Prepare(), Copies: p.Path().Copies(), Disturbed: s.Receipt.Late || seat.Touched > s.Receipt.Held, Peer: p.peer,
		Worker: d.number}
	if p.Path().Silent(now) {
		demand.EventBits = 0
	}
	complete := p.table.Plan(&demand, s)

	sent := 0
	part := wire.Part{Seq: p.conn.NextSeq(), Now: now}
	queue := func(payload []byte, runs []wire.Run) {
		p.table.Wrote(part, runs)
		p.peer.Link.Sent(len(payload) + wire.OverheadBytes)
		p.pacing.waves.add(payload)
		sent += len(payload) + wire.OverheadBytes
		part.Seq++
		part.Index++
	}
	for last := false; !last; {
		var payload []byte
		payload, last = p.peer.WriteSnapshot(s, part)
		queue(payload, s.Entities.Runs)
		if len(payload) > size.Payload() && size.Blocked(len(payload)) {
			detail := fmt.Sprintf("the path drops datagrams of %d bytes, which one entity needs", len(payload)+wire.OverheadBytes)
			p.sentence = admit.Ending{Reason: admit.Internal, Detail: detail}
		}
	}
	p.table.NoteLeftOut(complete && s.Entities.Done())
	if s.Receipt.Touched && !s.Status.Predicted {
		p.feedback.touchedAt = m.World.Now + 1 // what was changed may have been left out, and the news must come with it
	}
	p.StaleMax = max(p.StaleMax, m.World.Rate.Duration(p.table.StaleMaxTicks()))
	p.pacing.expectedBytes = size.Payload() + wire.OverheadBytes
	if complete {
		p.pacing.expectedBytes = min(sent+(sent-wire.OverheadBytes)/4, p.pacing.expectedBytes)
	}
	if probe := size.Probe(now); probe > 0 && !p.Path().Silent(now) {
		queue(p.peer.WriteProbe(s, part, probe), nil)
	}
	p.table.Spent(sent)
	p.feedback.worst = 0
	p.pacing.budget.Spend(sent)
	p.pacing.offered = m.World.Now
	p.pacing.sentAt = now
	p.pacing.allowedBytes = 0
	p.pacing.effects = p.pacing.effects[:0]
	p.sendWave(d.batch, waveParts, now)
}

// dealEffects gives each waiting effect to the player who can predict it, if they are about to be sent a snapshot.
func (m *Match) dealEffects() {
	for _, effect := range m.Authority.Sim.Effects.Pending {
		target := m.World.Get(effect.Target)
		if target == nil || !target.PredictedBy(target.Owner) {
			continue
		}
		if p := m.player(target.Owner); p != nil && p.pacing.allowedBytes > 0 {
			p.pacing.effects = append(p.pacing.effects, effect)
		}
	}
}

func (p *Player) offerBook() {
	if p.bookMark != 0 && p.streams[wire.Control].Out.Delivered() >= p.bookMark {
		p.table.UseBook()
		p.bookMark = 0
	}
	if book := p.table.NewBook(); book != nil {
		p.bookMark = p.peer.SendBook(book)
	}
}

// tellStaleMax sends a new longest wait reliably, so that no loss hides it. Only one is on its way at a
// time, as it grows just when there is no room.
func (p *Player) tellStaleMax() {
	ticks := p.table.StaleMaxTicks()
	if ticks > p.toldStaleTicks && p.streams[wire.Control].Out.Delivered() >= p.staleMark {
		p.toldStaleTicks = ticks
		p.staleMark = p.peer.SendStaleMax(ticks)
	}
}

// receipt repeats each piece of news until the client has acknowledged a snapshot that had it.
func (m *Match) receipt(p *Player, seat *state.Seat) wire.Receipt {
	w, f := m.World, &p.feedback
	acked := p.table.Acknowledged()
	r := wire.Receipt{Tick: w.Now, Held: acked, Newest: p.buffer.Newest, Worst: f.worst, Early: f.early, Missed: f.missed, Look: p.buffer.Look(),
		Press: p.buffer.Applied, HasPress: f.pressAt > acked, Late: f.lateAt > acked, Touched: max(seat.Touched, f.touchedAt) > acked}
	if w.MapTick > max(acked, w.First) {
		r.MapTick = w.MapTick
	}
	return r
}
