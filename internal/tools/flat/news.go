package flat

import (
	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

type occurrenceHead struct {
	Key    hindcast.EventKey `doc:"Pairs a predicted event with its verdict."`
	Tick   int64             `doc:"When it happened."`
	Status hindcast.Status
}

func (d *describer) newsCalls() {
	for index, t := range d.def.Events {
		d.eventCalls(index, t.Layout)
	}
	for index, l := range d.def.Messages {
		d.messageCalls(index, l)
	}
}

func (d *describer) eventCalls(index int, l *schema.Layout) {
	value := d.game(l.Type, "Event")
	occurrence := wrapper[occurrenceHead](&d.catalogue, "Occurrence", value, Field{Name: "Value", Type: value},
		Field{Name: "Was", Doc: "What was shown, if the server has confirmed another value.", Type: d.optional(value)})
	read := func(verdicts bool) func(*Exchange, *session) error {
		return func(x *Exchange, s *session) error {
			wanted := func(e *view.Delivery) bool { return e.Type == index && e.Verdict == verdicts }
			putChosen(x, occurrence, s.frame.Events, wanted, func(at int, e *view.Delivery) {
				putOccurrence(x, occurrence, at, s.scratch(l, value), e)
			})
			return nil
		}
	}
	add := d.part(l, "Event")
	add(Call{Name: "All", Doc: "Returns the events that are new in this frame. Each comes once.", Result: d.list(occurrence), run: read(false)})
	add(Call{Name: "Verdicts", Doc: "Returns the predicted events of earlier frames that are now confirmed or retracted.",
		Result: d.list(occurrence), run: read(true)})
}

func putOccurrence(x *Exchange, t *Type, at int, s *scratch, e *view.Delivery) {
	value, was := t.last(1), t.last(0)
	putValue(x, t, at, &occurrenceHead{hindcast.EventKey(e.Key), e.Tick, hindcast.Status(e.Status)})
	x.put(value.Type, at+value.Offset, s.fromRow(e.Row))
	if len(e.Was) > 0 {
		x.Result[at+was.Offset] = 1
		x.put(value.Type, at+was.Offset+was.Type.last(0).Offset, s.fromRow(e.Was))
	}
}

func (d *describer) messageCalls(index int, l *schema.Layout) {
	value := d.game(l.Type, "Message")
	d.part(l, "Message")(Call{Name: "All", Doc: "Returns the messages that are new in this frame, in order.", Result: d.list(value),
		run: func(x *Exchange, s *session) error {
			putChosen(x, value, s.frame.Messages, func(m *view.Message) bool { return m.Type == index }, func(at int, m *view.Message) {
				message := s.scratch(l, value)
				message.row = l.Unpack(message.row, m.Row)
				x.put(value, at, message.fromRow(message.row))
			})
			return nil
		}})
}
