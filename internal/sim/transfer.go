package sim

import (
	"bytes"
	"slices"

	"github.com/hindcast/hindcast/internal/conn/transfer"
	"github.com/hindcast/hindcast/internal/input"
	"github.com/hindcast/hindcast/internal/state"
)

// An Upload is how far a player's transfer has come. It has its data once all has arrived.
type Upload struct {
	ID            uint64
	Size, Arrived int
	Data          []byte
}

// Clone returns a copy that the rules cannot change through this one.
func (u *Upload) Clone() *Upload {
	clone := *u
	clone.Data = bytes.Clone(u.Data)
	return &clone
}

// A Download is a transfer that the rules have sent. Its row and data never change.
type Download struct {
	state.Event
	ID   uint64
	Data []byte
	// Clip, if set, says what to make the data of.
	Clip *Clip
}

// Transfers is what the server's rules have said of transfers in one tick.
type Transfers struct {
	Sent []Download
	// Cancelled has the ids of downloads, and Refused the players whose upload is not wanted.
	Cancelled []uint64
	Refused   []state.Player

	lastID uint64
	// lastData is the last that was sent of each type. A map that is sent to each player as they join
	// is then kept once.
	lastData map[int][]byte
}

func (t *Transfers) clear() {
	clear(t.Sent)
	t.Sent = t.Sent[:0]
	t.Cancelled = t.Cancelled[:0]
	t.Refused = t.Refused[:0]
}

// Transfer sends a copy of data and returns its id, or 0 if the tick or the queue has too many. The ids
// are even, which leaves a client the odd ones for its uploads.
func (a *Authority) Transfer(transferType int, to state.Audience, row []int64, data []byte) (id uint64) {
	o := &a.Sim.Output
	t := &o.Transfers
	var one []state.Event
	e := o.add(&one, transferType, to, row)
	if len(t.Sent) == MaxEvents || !o.reserve(e, input.TransferQueue, len(data)+transfer.ItemBytes) {
		return 0
	}
	if t.lastData == nil {
		t.lastData = map[int][]byte{}
	}
	if !bytes.Equal(t.lastData[transferType], data) {
		t.lastData[transferType] = slices.Clone(data)
	}
	t.lastID += 2
	t.Sent = append(t.Sent, Download{Event: *e, ID: t.lastID, Data: t.lastData[transferType]})
	return t.lastID
}

// CancelTransfer stops a download, for all who have yet to be sent the whole of it.
func (a *Authority) CancelTransfer(id uint64) {
	t := &a.Sim.Output.Transfers
	t.Cancelled = append(t.Cancelled, id)
}

// RefuseUpload stops the upload of a player's that the rules are being told of.
func (a *Authority) RefuseUpload(from state.Player) {
	t := &a.Sim.Output.Transfers
	t.Refused = append(t.Refused, from)
}
