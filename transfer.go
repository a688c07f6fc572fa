package hindcast

import (
	"cmp"
	"fmt"
	"iter"
	"time"

	"github.com/hindcast/hindcast/internal/client"
	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// A Transfer carries a large block of bytes, such as a map, from the rules to clients or from a client
// to the rules. T is a small header that says what the bytes are.
//
// Transfers use the bandwidth that play leaves, and nothing else waits for them. Once accepted they
// arrive once and in order, one at a time, while the player's seat and the match last, across a resume
// too. They keep no order with messages, requests or state.
type Transfer[T any] struct {
	part     *part
	index    int
	maxBytes int
	handle   func(*Tick, PlayerID, T, []byte)
	allow    []func(*Tick, PlayerID, Progress[T]) bool
}

// A TransferID tells a transfer from all others that one client sends or is sent in a match. It is never zero.
type TransferID uint64

// Progress is how far one transfer has come.
type Progress[T any] struct {
	ID     TransferID
	Header T
	// Upload says that it goes from the client to the server.
	Upload bool
	// Arrived is how many of its Size bytes are known to have reached the receiver. It never falls.
	Arrived, Size int
	// Done says that the receiver's game has been given it, and Cancelled that it never will be, as either
	// end stopped it. One that is under way when the seat or the match ends is cancelled too; such an
	// upload may have arrived all the same.
	Done, Cancelled bool
	// Data is set when a download is done. It is the game's to keep.
	Data []byte
}

// transferRules are what a game has only once it adds a transfer, so that no other links them.
type transferRules struct {
	uploads []func(*Tick, *sim.Happening)
	enable  func(*client.Client)
	// For killcams: the longest of them, and what keeps that much on a server.
	reel      time.Duration
	newCamera func(*sim.Authority) match.Camera
}

// NewTransfer adds to a game a type of transfer, of up to maxBytes each and at most 16 MB. If handle
// is not nil, clients may upload too: the server runs it at the start of a tick for each upload that is
// whole, and it may keep the data.
func NewTransfer[T any](g *Game, maxBytes int, handle func(t *Tick, from PlayerID, header T, data []byte)) *Transfer[T] {
	p := newPart[T](g, "transfer", schema.Value)
	p.limit("the header of transfer", p.layout.MaxBits(), wire.MaxValueBits)
	if maxBytes < 1 || maxBytes > transfer.MaxBytes {
		g.fail("transfer %s has a limit of %d bytes, and that must be from 1 to %d", p.layout.Name, maxBytes, transfer.MaxBytes)
	}
	tr := &Transfer[T]{part: p, maxBytes: maxBytes, handle: handle}
	tr.index = add(g, &g.def.Transfers, schema.TransferType{Layout: p.layout, MaxBytes: maxBytes, Uploads: handle != nil})
	add(g, &g.transfers.uploads, tr.hear)
	g.transfers.enable = (*client.Client).EnableTransfers
	return tr
}

// Allow adds a function through which the rules follow uploads, and cancel them by returning false. The
// server runs it at the start of a tick: when an upload begins, once a second after that, and last
// with all of it arrived, just before the handler. For a short upload the last call is the only one.
func (tr *Transfer[T]) Allow(allow func(t *Tick, from PlayerID, p Progress[T]) bool) {
	if tr.handle == nil {
		tr.part.game.fail("transfer %s has Allow, but no handler for uploads", tr.part.layout.Name)
	}
	add(tr.part.game, &tr.allow, allow)
}

func (tr *Transfer[T]) hear(t *Tick, h *sim.Happening) {
	u, from := h.Upload, PlayerID(h.Who)
	p := Progress[T]{ID: TransferID(u.ID), Header: *poolOf[T](t.pools, tr.part).read(h.Row), Upload: true, Arrived: u.Arrived, Size: u.Size}
	for _, allow := range tr.allow {
		if allowed := allow(t, from, p); !allowed {
			t.sim.OnServer(func(a *sim.Authority) { a.RefuseUpload(h.Who) })
			return
		}
	}
	if u.Arrived == u.Size {
		tr.handle(t, from, p.Header, u.Data)
	}
}

// row returns a header's row, or an error if it or the data is more than the type can hold.
func (tr *Transfer[T]) row(s *pools, header *T, data []byte) ([]int64, error) {
	if len(data) > tr.maxBytes {
		return nil, fmt.Errorf("hindcast: the data of transfer %s is %w: it has %d bytes, and the limit is %d",
			tr.part.layout.Name, ErrTooLong, len(data), tr.maxBytes)
	}
	return wholeRow(s, tr.part, header)
}

// Send sends data from the server. It takes one copy, which serves the whole audience, and later sends
// of the same bytes too. On a client it sends nothing and returns zero. The errors are those of
// [Message.Send], and [ErrTooLong] for data over the type's limit.
func (tr *Transfer[T]) Send(t *Tick, to Audience, header T, data []byte) (id TransferID, err error) {
	s := t.writable("Transfer.Send")
	row, err := tr.row(t.pools, &header, data)
	err = cmp.Or(to.check(s, tr.part), err)
	if err != nil {
		return 0, err
	}
	s.OnServer(func(a *sim.Authority) {
		id = TransferID(a.Transfer(tr.index, to.audience, row, data))
		if id == 0 {
			err = ErrQueueFull
		}
	})
	return id, err
}

// Cancel stops what Send began, for each player but those to whom the last of it is already on its way.
// One to whom it had not begun never hears of it. A client ignores the call.
func (tr *Transfer[T]) Cancel(t *Tick, id TransferID) {
	t.writable("Transfer.Cancel").OnServer(func(a *sim.Authority) { a.CancelTransfer(uint64(id)) })
}

// Upload queues a copy of data for the type's handler on the server. The errors are those of
// [Request.Send], [ErrTooLong] for data over the type's limit, and one for a type with no handler.
func (tr *Transfer[T]) Upload(c *Client, header T, data []byte) (TransferID, error) {
	if tr.handle == nil {
		return 0, fmt.Errorf("hindcast: transfer %s cannot be uploaded, as NewTransfer was given no handler", tr.part.layout.Name)
	}
	var id uint64
	var err error
	c.locked(func() {
		var row []int64
		row, err = tr.row(c.requests, &header, data)
		if err == nil {
			id, err = c.core.Upload(tr.index, row, data)
		}
	})
	return TransferID(id), err
}

// Abort cancels a client's download or upload. An upload whose last bytes are already on their way
// goes on; [Transfer.All] says how it ended.
func (tr *Transfer[T]) Abort(c *Client, id TransferID) {
	c.locked(func() { c.core.CancelTransfer(uint64(id)) })
}

// All ranges over a frame's downloads and then its uploads, each in the order sent. A transfer is in
// every frame while it is under way, and in one more as done or cancelled. A replay has none.
func (tr *Transfer[T]) All(v *View) iter.Seq[Progress[T]] {
	return func(yield func(Progress[T]) bool) {
		for _, t := range v.frame.Transfers {
			if t.Type != tr.index {
				continue
			}
			header := *poolOf[T](v.pools, tr.part).read(t.Row)
			if !yield(Progress[T]{TransferID(t.ID), header, t.Upload, t.Arrived, t.Size, t.Done, t.Cancelled, t.Data}) {
				return
			}
		}
	}
}
