package flat

import (
	"fmt"
	"time"

	"github.com/hindcast/hindcast"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/view"
)

// send turns a call's first parameter into a row, and hands that on under the client's guard.
func send(x *Exchange, s *session, l *schema.Layout, deliver func(row []int64) error) (err error) {
	t, b := x.param(0)
	value := s.scratch(l, t)
	if err := x.take(t, b, value.value); err != nil {
		return err
	}
	if err := s.Explain(l, value.toRow(l)); err != nil {
		return err
	}
	s.locked(func() { err = deliver(value.row) })
	return err
}

func (d *describer) sendCalls() {
	for index, l := range d.def.Actions {
		value := d.game(l.Type, "Action")
		d.part(l, "Action")(Call{Name: "Do", Doc: "Makes the action, which is predicted and reaches the rules once.",
			run: func(x *Exchange, s *session) error {
				return send(x, s, l, func(row []int64) error { return s.Core.Act(time.Now(), index, row) })
			}}, Field{Name: "Value", Type: value})
	}
	for index, l := range d.def.Requests {
		value := d.game(l.Type, "Request")
		d.part(l, "Request")(Call{Name: "Send", Doc: "Queues the request, which then arrives once and in order.",
			run: func(x *Exchange, s *session) error {
				return send(x, s, l, func(row []int64) error { return s.Core.Request(index, row) })
			}}, Field{Name: "Value", Type: value})
	}
}

type progressHead struct {
	ID        hindcast.TransferID
	Arrived   int `doc:"How many of its bytes have reached the receiver."`
	Size      int
	Upload    bool
	Done      bool
	Cancelled bool
}

// A transferrer has the calls of one type of transfer.
type transferrer struct {
	schema.TransferType
	index            int
	header, progress *Type
}

func (d *describer) transferCalls() {
	for index, t := range d.def.Transfers {
		tr := &transferrer{TransferType: t, index: index, header: d.game(t.Layout.Type, "Transfer")}
		data := param[[]byte](d, "Data")
		tr.progress = wrapper[progressHead](&d.catalogue, "Progress", tr.header, Field{Name: "Header", Type: tr.header},
			Field{Name: "Data", Doc: "Set when a download is done.", Type: data.Type})
		add := d.part(t.Layout, "Transfer")
		add(Call{Name: "All", Doc: "Returns the transfers that are under way, and those that have ended with this frame.", Result: d.list(tr.progress), run: tr.all})
		add(Call{Name: "Abort", Doc: "Cancels a download or an upload.", run: abort}, param[hindcast.TransferID](d, "ID"))
		if t.Uploads {
			add(Call{Name: "Upload", Doc: "Queues a copy of the data for the server, and returns its id.", Result: builtin[hindcast.TransferID](&d.catalogue),
				run: tr.upload}, Field{Name: "Header", Type: tr.header}, data)
		}
	}
}

func (tr *transferrer) all(x *Exchange, s *session) error {
	putChosen(x, tr.progress, s.frame.Transfers, func(t *view.Transfer) bool { return t.Type == tr.index }, func(at int, t *view.Transfer) {
		putValue(x, tr.progress, at, &progressHead{hindcast.TransferID(t.ID), t.Arrived, t.Size, t.Upload, t.Done, t.Cancelled})
		x.put(tr.header, at+tr.progress.last(1).Offset, s.scratch(tr.Layout, tr.header).fromRow(t.Row))
		x.putBytes(at+tr.progress.last(0).Offset, t.Data)
	})
	return nil
}

func abort(x *Exchange, s *session) error {
	s.locked(func() { s.Core.CancelTransfer(x.word(0)) })
	return nil
}

func (tr *transferrer) upload(x *Exchange, s *session) error {
	_, ref := x.param(1)
	data, err := x.contents(ref, 1)
	if err != nil {
		return err
	}
	if len(data) > tr.MaxBytes {
		return &Error{TooLong, fmt.Sprintf("the data of transfer %s is too long: it has %d bytes, and the limit is %d", tr.Layout.Name, len(data), tr.MaxBytes)}
	}
	return send(x, s, tr.Layout, func(row []int64) error {
		id, err := s.Core.Upload(tr.index, row, data)
		x.putWord(0, id)
		return err
	})
}
