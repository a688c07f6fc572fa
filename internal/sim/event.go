package sim

import (
	"fmt"

	"github.com/hindcast/hindcast/internal/base/reuse"
	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// MaxEvents bounds the events of one tick, and its messages.
const MaxEvents = 1 << 16

// QueueBytes is how much may wait for a player in one queue, before the rules are refused more.
const QueueBytes = 1 << 20

// Output gathers what the rules say, as opposed to what they change.
type Output struct {
	// The rows of Messages are packed.
	Events, Messages []state.Event
	// Withdrawn holds the roots of the flights that a client has taken back.
	Withdrawn []state.ID
	Transfers Transfers
	// SharedChanges is gathered only on the server.
	SharedChanges []SharedChange
	// FormerOwners outlasts a Clear.
	FormerOwners FormerOwners

	sim *Sim
	// The bytes that this tick has queued for one player, and for any other audience.
	direct map[direct]int
	common [input.Queues]int
}

type direct struct {
	to    state.Player
	queue input.Queue
}

// reserve counts so many bytes into a queue, unless it is full for everyone whom the event may reach.
// One slow player must not silence the rules for the rest.
func (o *Output) reserve(e *state.Event, queue input.Queue, bytes int) bool {
	w := o.sim.World
	seats := w.Seats
	if e.To.Reach == state.ToPlayer {
		seats = nil
		if seat := w.Seat(e.To.Player); seat != nil {
			seats = []*state.Seat{seat}
		}
	}
	limit := QueueBytes
	if queue == input.TransferQueue {
		limit = transfer.QueueBytes
	}
	reached, room := false, false
	for i := 0; i < len(seats) && !room; i++ {
		if s := seats[i]; s.Presence != state.Bot && e.Reaches(s) {
			reached = true
			room = int(s.Intent.Backlog[queue])<<10+o.direct[direct{s.ID, queue}]+o.common[queue] < limit
		}
	}
	bytes += channel.ItemBytes
	switch {
	case !room:
	case e.To.Reach == state.ToPlayer:
		o.direct[direct{e.To.Player, queue}] += bytes
	default:
		o.common[queue] += bytes
	}
	return room || !reached
}

var errEventsWaiting = fmt.Errorf("%w: Emit emitted nothing, as its audience has %d bytes of reliable events waiting", ErrOverload, QueueBytes)

var errTooManyEvents = fmt.Errorf("%w: Emit emitted nothing, as the tick has %d events", ErrOverload, MaxEvents)

// Emit adds an event and returns its key, or 0 if the tick or the queue has too many.
func (o *Output) Emit(eventType int, to state.Audience, row []int64) (key uint64) {
	e := o.add(&o.Events, eventType, to, row)
	if e == nil {
		o.sim.Mistake(errTooManyEvents)
		return 0
	}
	e.Key = o.sim.Scope.eventKey(eventType)
	if o.sim.World.Game.Events[eventType].Reliable && !o.reserve(e, input.EventQueue, 8*len(row)) {
		o.Events = o.Events[:len(o.Events)-1]
		o.sim.Mistake(errEventsWaiting)
		return 0
	}
	e.Predicted = !o.sim.Scope.cause.server && !o.sim.World.Game.Events[eventType].ConfirmedOnly
	if probe := o.sim.Scope.probe; probe != nil {
		probe.Emitted(e)
	}
	return e.Key
}

// Send is Emit for a message.
func (o *Output) Send(messageType int, to state.Audience, row []int64) (ok bool) {
	e := o.add(&o.Messages, messageType, to, nil)
	if e == nil {
		return false
	}
	e.Row = o.sim.World.Game.Messages[messageType].Pack(e.Row, row)
	ok = o.reserve(e, input.MessageQueue, 8*len(e.Row))
	if !ok {
		o.Messages = o.Messages[:len(o.Messages)-1]
	}
	return ok
}

func (o *Output) add(list *[]state.Event, index int, to state.Audience, row []int64) *state.Event {
	if len(*list) == MaxEvents {
		return nil
	}
	scope, e := &o.sim.Scope, reuse.Next(list)
	c := &scope.cause
	*e = state.Event{Type: index, Row: append(e.Row[:0], row...), To: to, Tick: scope.worldTick(), Press: scope.pressNumber(),
		Source: scope.Self(), Cause: scope.Who(), Flown: c.flight != nil, Shared: c.everyone && !c.server}
	if c.edited != nil {
		e.Edited = c.edited.ID
	}
	if to.Reach == state.ToOthers && e.Cause == 0 {
		e.To.Player = c.about
	}
	if to.Reach == state.ToOthers || to.Reach == state.ToOnlookers {
		e.Veil = scope.veil()
	}
	return e
}

// veil returns the entities that a player must be able to see, to be told what the running code does.
func (s *Scope) veil() (v state.Veil) {
	for i, e := range [...]*state.Entity{s.cause.self, s.cause.edited} {
		if e != nil && e.Kind.Hideable() && e.ID != v[0] {
			v[i] = e.ID
		}
	}
	return v
}

// Unwitnessed returns an entity that the running code acts for and that nobody can be sent, or nil.
func (o *Output) Unwitnessed() *state.Entity {
	c := &o.sim.Scope.cause
	for _, e := range [...]*state.Entity{c.self, c.edited} {
		if e == nil || e.Origin == state.Local {
			continue
		}
		a := e.Kind.Audience
		if a == schema.Server || e.Owner == 0 && (a == schema.Owner || a == schema.Group && e.Group == 0) {
			return e
		}
	}
	return nil
}

// Clear empties the output.
func (o *Output) Clear() {
	o.Events = o.Events[:0]
	o.Messages = o.Messages[:0]
	o.Withdrawn = o.Withdrawn[:0]
	o.SharedChanges = o.SharedChanges[:0]
	o.Transfers.clear()
	o.FormerOwners.expire(o.sim.World.Now)
	o.common = [input.Queues]int{}
	clear(o.direct)
}
