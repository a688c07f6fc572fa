package match

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

const (
	// MaxBacklogBytes is how much reliable data may wait for a player before their seat is given up.
	MaxBacklogBytes = 16 << 20
	// shedKeyedFrom is how many bytes of a player's own unreliable events may wait to be sent.
	shedKeyedFrom = 16 << 10
	// backlogStep is the step in which the rules see a backlog, in kilobytes, so that it is usually 0.
	backlogStep = 16
)

// queueOutput queues the tick's events and messages for the players. One copy of each serves them all.
func (m *Match) queueOutput(now time.Time) {
	w, out := m.World, &m.Authority.Sim.Output
	for i := range out.Events {
		e := &out.Events[i]
		body := m.buffers.EventBody(w.Game, e)
		queue := func(p *Player) {
			m.queueEvent(p, e, body)
			m.screens.observers.heard(p, e, i)
		}
		m.eachReached(e, queue)
		m.eachOverhearing(e, queue)
		body.Release()
	}
	for i := range out.Messages {
		e := &out.Messages[i]
		body := m.buffers.Message(w.Game, e, w.Now)
		m.eachReached(e, func(p *Player) {
			p.streams[wire.Values].Out.Send(nil, body)
			m.screens.observers.heard(p, e, len(out.Events)+i)
		})
		body.Release()
	}
	for _, p := range m.players {
		m.noteSharedChanges(p)
		if p.streams[wire.Events].Out.Backlog()+p.streams[wire.Values].Out.Backlog() > MaxBacklogBytes {
			p.Overrun = true
			p.ending = admit.Ending{Reason: admit.TooSlow, Detail: "16 MB of reliable data was waiting"} // even if already dropped
			p.conn.End(now, p.ending)
		}
	}
}

// noteSharedChanges has a player's receipts say if this tick changed a Shared entity in a way that they
// could not predict. Of one that is hidden from them they learn nothing.
func (m *Match) noteSharedChanges(p *Player) {
	for _, change := range m.Authority.Sim.Output.SharedChanges {
		e := change.Entity
		if change.By != p.ID && p.online() && (!e.Kind.Hideable() || m.interest.SeesThrough(state.Veil{e.ID}, p.seat, p.table)) {
			p.feedback.touchedAt = m.World.Now
			return
		}
	}
}

func (m *Match) eachReached(e *state.Event, visit func(*Player)) {
	if e.To.Reach == state.ToPlayer {
		if p := m.player(e.To.Player); p != nil && m.interest.Reaches(e, p.seat, p.table) {
			visit(p)
		}
		return
	}
	near, known := m.interest.MayReach(m.work.near[:0], e)
	m.work.near = near
	if known {
		for _, who := range near {
			if p := m.player(who); p != nil && m.interest.Reaches(e, p.seat, p.table) {
				visit(p)
			}
		}
		return
	}
	for _, p := range m.players {
		if m.interest.Reaches(e, p.seat, p.table) {
			visit(p)
		}
	}
}

func (m *Match) queueEvent(p *Player, e *state.Event, body *channel.Body) {
	eventType := &m.World.Game.Events[e.Type]
	caused := e.Cause == p.ID && p.seat.Driver == nil
	shared, present := m.screens.tapes.sharing(p, e)
	own := caused || present // it is on the player's own timeline
	lost := !eventType.ConfirmedOnly && m.Authority.Sim.Output.FormerOwners.MayHavePredicted(e, p.ID)
	// A client predicts on for a while after its connection is lost, though the rules may by then drive its player.
	stoodInFor := e.Cause == p.ID && eventType.Reliable && e.Press == 0
	told := wire.Event{Tick: m.World.Now}
	switch {
	case (caused || shared || stoodInFor) && e.Predicted, lost:
		told = wire.KeyedEvent(e)
		if !caused {
			told.Press = 0 // a client follows only its own player's presses by number
		}
	case own:
		told.Tick = e.Tick
	}
	told.Prompt = own && !e.Flown
	switch {
	case eventType.Reliable:
		p.peer.SendEvent(&told, body)
	case told.Keyed:
		p.sendKeyed(&told, body)
	case p.online():
		// A lost event is sent again only a round trip later, so a lossy link gets spare copies.
		p.events.Add(wire.Label{Tick: told.Tick, Prompt: told.Prompt}, body, p.Path().Copies())
	}
}

// keyedBacklog counts the unreliable events that wait on a player's lane. They are counted apart from
// reliable ones, as each that is shed is a true prediction retracted.
type keyedBacklog struct {
	spans []laneSpan
	bytes int64
}

type laneSpan struct{ from, end int64 }

func (p *Player) sendKeyed(e *wire.Event, body *channel.Body) {
	lane, b := &p.streams[wire.Events].Out, &p.keyed
	sent, gone := lane.End()-int64(lane.Unsent()), 0
	for ; gone < len(b.spans) && b.spans[gone].end <= sent; gone++ {
		b.bytes -= b.spans[gone].end - b.spans[gone].from
	}
	b.spans = slices.Delete(b.spans, 0, gone)
	if b.bytes >= shedKeyedFrom {
		return
	}
	span := laneSpan{from: lane.End()}
	span.end = p.peer.SendEvent(e, body)
	b.spans = append(b.spans, span)
	b.bytes += span.end - span.from
}

func (p *Player) backlog() (b input.Backlog) {
	for queue, lane := range [...]wire.Lane{input.MessageQueue: wire.Values, input.EventQueue: wire.Events} {
		b[queue] = int64(p.streams[lane].Out.Backlog()) >> 10 / backlogStep * backlogStep
	}
	if p.transfers != nil {
		b[input.TransferQueue] = int64(p.transfers.Backlog()) >> 10
	}
	return b
}
