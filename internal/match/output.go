package match

import (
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
	// shedKeyedFrom is the backlog from which a player is not told of their own unreliable events.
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
		m.eachReached(e, func(p *Player) { p.queueEvent(w, e, body) })
		m.eachOverhearing(e, func(p *Player) { p.queueEvent(w, e, body) })
		body.Release()
	}
	for i := range out.Messages {
		e := &out.Messages[i]
		body := m.buffers.Message(w.Game, e, w.Now)
		m.eachReached(e, func(p *Player) { p.streams[wire.Values].Out.Send(nil, body) })
		body.Release()
	}
	for _, p := range m.players {
		if p.streams[wire.Events].Out.Backlog()+p.streams[wire.Values].Out.Backlog() > MaxBacklogBytes {
			p.Overrun = true
			p.ending = admit.Ending{Reason: admit.TooSlow, Detail: "16 MB of reliable data was waiting"} // even if already dropped
			p.conn.End(now, p.ending)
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
	for _, p := range m.players {
		if m.interest.Reaches(e, p.seat, p.table) {
			visit(p)
		}
	}
}

func (p *Player) queueEvent(w *state.World, e *state.Event, body *channel.Body) {
	shared := e.Shared && (e.Source == 0 || p.seat.Viewed == nil) // a spectator does not step Shared entities
	own := e.Cause == p.ID && p.seat.Driver == nil || shared      // it is on the player's own timeline
	told := wire.Event{Tick: w.Now, Prompt: own && !e.Flown, Keyed: own && e.Predicted, Key: e.Key, Source: wire.ShortSource(e.Source)}
	if own {
		told.Tick = e.Tick
	}
	switch {
	case w.Game.Events[e.Type].Reliable:
		p.peer.SendEvent(&told, body)
	case told.Keyed:
		if p.streams[wire.Events].Out.Unsent() < shedKeyedFrom {
			p.peer.SendEvent(&told, body)
		}
	case p.online():
		// A lost event is sent again only a round trip later, so a lossy link gets spare copies.
		p.events.Add(wire.Label{Tick: told.Tick, Prompt: told.Prompt}, body, p.Path().Copies())
	}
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
