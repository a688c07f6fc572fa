package client

import (
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/view"
	"github.com/hindcast/hindcast/internal/wire"
)

// A bulkLane is the client's transfers. It is an interface so that a game with none links none of them.
type bulkLane interface {
	Handle(message []byte) bool
	Feed(now time.Time, path *link.Path, budget int)
	TakeSeat(down, up int64)
	// deliver appends to out each transfer that is under way, or has ended since the last call.
	deliver(closed bool, out *[]view.Transfer)
}

type transfers struct {
	*transfer.End
	uploads uint64 // ever
}

// EnableTransfers readies a new client of a game that has transfers.
func (c *Client) EnableTransfers() {
	c.mail.bulk = &transfers{End: transfer.NewEnd(c.config.Game.Transfers, false, &c.mail.streams[wire.Bulk].Out)}
}

func (in inbound) Bulk(message []byte) bool {
	bulk := in.client.mail.bulk
	return bulk != nil && bulk.Handle(message)
}

// Upload queues a copy of data, and returns its id. The ids are odd, as the server's are even.
func (c *Client) Upload(transferType int, row []int64, data []byte) (id uint64, err error) {
	q, enabled := c.mail.bulk.(*transfers)
	if !enabled || !c.connected() {
		return 0, ErrNotConnected
	}
	if q.Backlog() >= transfer.QueueBytes {
		return 0, ErrQueueFull
	}
	id = 2*q.uploads + 1
	q.uploads++
	q.Send(id, transferType, slices.Clone(row), slices.Clone(data))
	return id, nil
}

// CancelTransfer stops an upload or a download.
func (c *Client) CancelTransfer(id uint64) {
	q, enabled := c.mail.bulk.(*transfers)
	if !enabled {
		return
	}
	q.Cancel(id)
	for _, t := range q.Incoming() {
		if t.ID == id {
			t.Refuse()
		}
	}
}

func (q *transfers) deliver(closed bool, out *[]view.Transfer) {
	if closed {
		q.Abandon()
	}
	for _, t := range q.Incoming() {
		*out = append(*out, shownTransfer(t, false))
	}
	for len(q.Incoming()) > 0 && q.Incoming()[0].State != transfer.Running {
		q.Settle()
	}
	for _, t := range q.Outgoing() {
		*out = append(*out, shownTransfer(t, true))
	}
	q.Sweep()
}

func shownTransfer(t *transfer.Transfer, upload bool) view.Transfer {
	shown := view.Transfer{ID: t.ID, Type: t.Type, Row: t.Row, Upload: upload, Size: t.Size, Arrived: t.Arrived,
		Done: t.State == transfer.Done, Cancelled: t.State == transfer.Cancelled}
	if shown.Done {
		shown.Data = t.Data
	}
	return shown
}
