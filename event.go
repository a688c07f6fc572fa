package hindcast

import (
	"fmt"
	"iter"
	"reflect"

	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Event is something that happens once and changes no state, such as a sound or a spark.
type Event[T any] struct {
	part  *part
	index int
}

// NewEvent adds a type of event to a game.
func NewEvent[T any](g *Game, options ...EventOption) *Event[T] {
	var t schema.EventType
	for _, o := range options {
		t.Reliable = t.Reliable || o.reliable || o.confirmedOnly
		t.ConfirmedOnly = t.ConfirmedOnly || o.confirmedOnly
	}
	p := newPart[T](g, "event", schema.Value)
	p.limit("event", p.layout.MaxBits(), wire.MaxValueBits)
	t.Layout = p.layout
	t.Names = p.layout.Names(reflect.TypeFor[T](), reflect.TypeFor[ID](), reflect.TypeFor[PlayerID]())
	return &Event[T]{p, add(g, &g.def.Events, t)}
}

// Emit emits the event to those who can see where it comes from, and returns its key. They are the
// players who are sent [Tick.Self] and, inside an edit, the entity being edited; in a rule with neither,
// everyone. Emitting from an entity that is sent to nobody, such as one of a [NeverSent] kind, is a mistake: use
// [Event.EmitTo].
func (e *Event[T]) Emit(t *Tick, v T) EventKey {
	return e.EmitTo(t, Audience{state.Audience{Reach: state.ToOnlookers}}, v)
}

// EmitTo emits the event to an audience, and returns its key, or zero if it was refused.
func (e *Event[T]) EmitTo(t *Tick, to Audience, v T) EventKey {
	s := t.writable("Emit")
	if err := to.check(s, e.part); err != nil {
		s.Mistake(err)
		return 0
	}
	return EventKey(s.Output.Emit(e.index, to.audience, valueRow(t, e.part, &v)))
}

// All ranges over the events that are new in a frame. Each comes once: the player's own at once, as
// [StatusPredicted] unless the server has already confirmed them, and other players' with the frame that shows
// their tick.
func (e *Event[T]) All(v *View) iter.Seq[Occurrence[T]] { return e.deliveries(v, false) }

// Verdicts ranges over the predicted events of earlier frames that the server has now [StatusConfirmed]
// or [StatusRetracted]. Each has one verdict, across a resume too, unless the seat ends first.
// A confirmed one has the server's value, and [Occurrence.Changed] says if that is not the one shown.
func (e *Event[T]) Verdicts(v *View) iter.Seq[Occurrence[T]] { return e.deliveries(v, true) }

func (e *Event[T]) deliveries(v *View, verdicts bool) iter.Seq[Occurrence[T]] {
	return func(yield func(Occurrence[T]) bool) {
		for i := range v.frame.Events {
			d := &v.frame.Events[i]
			if d.Type != e.index || d.Verdict != verdicts {
				continue
			}
			pool := poolOf[T](v.pools, e.part)
			o := Occurrence[T]{Value: *pool.read(d.Row), Key: EventKey(d.Key), Status: Status(d.Status), Tick: d.Tick, Changed: len(d.Was) > 0}
			if o.Changed {
				o.Was = *pool.read(d.Was)
			}
			if !yield(o) {
				return
			}
		}
	}
}

// An Occurrence is one event as a frame delivers it.
type Occurrence[T any] struct {
	Value  T
	Key    EventKey
	Status Status
	// Tick is when it happened.
	Tick int64
	// Changed says, of a confirmation, that the event happened otherwise than it was shown. Value is then
	// the server's, and Was the one that [Event.All] gave.
	Changed bool
	Was     T
}

// An EventKey tells one event from all others on a client, and pairs it with its verdict. For an event
// that the client predicted it is what Emit returned, unless an event that was shown earlier has that
// key. An event that a press caused has the same key on the server, if the press emitted the same events there.
type EventKey uint64

// Status is what is known of an event.
type Status uint8

// The statuses.
const (
	StatusPredicted Status = iota // the server has yet to run it
	StatusConfirmed               // the server emitted it
	StatusRetracted               // it was predicted, and the server did not emit it
)

// An Audience says who is sent an event or a message. The zero Audience is everyone.
type Audience struct{ audience state.Audience }

// check refuses an audience that depends on who sees an entity, when nobody can.
func (a Audience) check(s *sim.Sim, of *part) error {
	if reach := a.audience.Reach; reach != state.ToOnlookers && reach != state.ToOthers {
		return nil
	}
	if e := s.Output.Unwitnessed(); e != nil {
		return fmt.Errorf("hindcast: %s would reach nobody, as it comes from a %s that no player is sent; name an audience, such as Everyone",
			of.layout.Name, e.Kind.Layout.Name)
	}
	return nil
}

// The audiences that take no value.
var (
	// Everyone is all players, including those who cannot see the entity that emits or sends.
	Everyone = Audience{}
	// Others is the players whom [Event.Emit] reaches, except the one who acted. That is [Tick.Who] or, in a
	// request's handler or a hook such as OnJoin, the player whom it runs for.
	Others = Audience{state.Audience{Reach: state.ToOthers}}
)

// Only is one player.
func Only(who PlayerID) Audience {
	return Audience{state.Audience{Reach: state.ToPlayer, Player: state.Player(who)}}
}

// Members is the players in a group. An event sent to them is never predicted.
func Members(g Group) Audience {
	return Audience{state.Audience{Reach: state.ToGroup, Group: state.Group(g)}}
}

// Witnesses is [Tick.Who] and the players who have an entity in their interest.
func Witnesses(of ID) Audience {
	return Audience{state.Audience{Reach: state.ToWitnesses, Source: state.ID(of)}}
}
