package transfer

import (
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// Incoming returns the transfers that have been offered and not settled. Only the last can be running.
func (e *End) Incoming() []*Transfer { return e.in }

// Refuse cancels an incoming transfer, even if it is whole. The sender hears when it is settled.
func (t *Transfer) Refuse() {
	t.State = Cancelled
	t.Data = nil
}

// Settle gives the sender the verdict on the first incoming transfer, which has ended, and forgets it.
func (e *End) Settle() {
	t := e.in[0]
	e.in = slices.Delete(e.in, 0, 1)
	t.Data = nil
	switch {
	case !t.offered:
	case t.State == Done:
		e.say(tagDone, t.ID)
	default:
		e.say(tagCancelled, t.ID)
	}
}

func (e *End) readOffer(message []byte) bool {
	var numbers [3]uint64
	for i := range numbers {
		number, n := binary.Uvarint(message)
		if n <= 0 {
			return false
		}
		numbers[i] = number
		message = message[n:]
	}
	size, index := numbers[1], numbers[2]
	if e.missing > 0 || index >= uint64(len(e.types)) {
		return false
	}
	of := e.types[index]
	if size > uint64(of.MaxBytes) || e.server && !of.Uploads || !e.hasRoom(int(size)) {
		return false
	}
	t := &Transfer{ID: numbers[0], Type: int(index), Row: of.Layout.Zero(), Size: int(size), offered: true}
	var r bits.Reader
	r.Reset(message)
	t.Clamped = !of.Layout.Read(&r, t.Row)
	if r.Failed() {
		return false
	}
	if size == 0 {
		t.State = Done
	}
	e.in = append(e.in, t)
	e.filling = t
	e.missing = t.Size
	return true
}

func (e *End) hasRoom(bytes int) bool {
	count := 1
	for _, t := range e.in {
		if t.offered {
			count++
			bytes += t.Size
		}
	}
	return count <= maxOffered && bytes <= MaxBytes
}

func (e *End) readPiece(piece []byte) bool {
	if len(piece) == 0 || len(piece) > e.missing {
		return false
	}
	e.missing -= len(piece)
	t := e.filling
	if t.State != Running {
		return true // it was refused, and the sender has yet to hear
	}
	t.Arrived += len(piece)
	if t.Arrived > cap(t.Data) {
		// Memory follows what has really come, and not the size that the peer claimed.
		t.Data = append(make([]byte, 0, min(2*t.Arrived, t.Size)), t.Data...)
	}
	t.Data = append(t.Data, piece...)
	if e.missing == 0 {
		t.State = Done
	}
	return true
}

func (e *End) readAbort() bool {
	if e.missing == 0 {
		return false
	}
	e.missing = 0
	e.filling.Refuse()
	return true
}
