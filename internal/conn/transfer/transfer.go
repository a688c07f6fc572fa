// Package transfer carries large blocks of bytes, both ways, over a reliable channel of their own.
//
// Each direction carries one transfer at a time: an offer, and then pieces until they add up to its
// size or the sender aborts. The channel is given pieces only as it drains, so that little is left to
// send after a cancel. The receiver answers each offer with one verdict, once its game has been told
// how the transfer ended. So both ends agree on that even if a cancel crosses the last piece, and a
// sender that waits for verdicts never sends more than the receiver will hold.
package transfer

import (
	"encoding/binary"
	"slices"

	"github.com/hindcast/hindcast/internal/conn/channel"
	"github.com/hindcast/hindcast/internal/schema"
)

// Limits of transfers.
const (
	// MaxBytes bounds one transfer, and all those together that have been offered and have no verdict.
	MaxBytes = 16 << 20
	// maxOffered bounds how many those are.
	maxOffered = 64
	// QueueBytes is how much may be waiting at a sender before it is refused more.
	QueueBytes = 16 << 20
	// ItemBytes is what a waiting transfer counts for, besides its data.
	ItemBytes = 4 << 10

	// maxChannelBytes is far more than the channel holds for a peer that acknowledges what it answers.
	maxChannelBytes = 1 << 20
)

// The first byte of a message says what it is. Numbers are varints.
const (
	tagOffer     = 1 // id, size, type, and the header's row
	tagPiece     = 2 // the next bytes of the last offer
	tagAbort     = 3 // no more of it will come
	tagDone      = 4 // id: a verdict
	tagCancelled = 5 // id: a verdict
	tagRestart   = 6 // a number: a new process has the seat, and knows nothing of what went before
	tagRestarted = 7 // that number: what follows is meant for the new process
)

// State is how far a transfer has come.
type State uint8

// The states.
const (
	Running State = iota
	Done
	Cancelled
)

// A Transfer is one block of bytes, at one end.
type Transfer struct {
	ID uint64
	// Type is its place in the game's Transfers, and Row its header.
	Type int
	Row  []int64
	// Clamped says that a field of a header that was received was out of its range.
	Clamped bool
	// Size is its length, and Arrived how much of that is known to have reached the receiver.
	Size, Arrived int
	// Data is all of it at the sender until it ends, and at the receiver what has arrived.
	Data  []byte
	State State

	offered bool  // on this seat, so that a verdict is owed
	aborted bool  // by the sender
	fed     int   // bytes that the channel has been given
	fedEnd  int64 // the channel's offset after the last of them
}

// An End is one side's transfers with one peer. It lasts as long as the channel.
type End struct {
	types  []schema.TransferType
	server bool
	stream *channel.Sender

	out          []*Transfer // in order
	feeding      *Transfer   // the one of them that is offered, and not yet all fed
	waitingBytes int
	pace         pace

	in          []*Transfer // in order
	filling     *Transfer   // that of the last offer
	missing     int         // bytes of it
	restarting  bool
	restartMark uint64
}

// NewEnd returns the server's end or the client's, which sends on a stream.
func NewEnd(types []schema.TransferType, server bool, stream *channel.Sender) *End {
	return &End{types: types, server: server, stream: stream}
}

func (e *End) say(tag byte, number uint64) {
	e.stream.Send(binary.AppendUvarint([]byte{tag}, number), new(channel.Body))
}

// Handle takes one of the peer's messages, which is not empty, and reports whether it was well formed.
func (e *End) Handle(message []byte) bool {
	tag, rest := message[0], message[1:]
	number, n := binary.Uvarint(rest)
	numbered := n > 0 && n == len(rest)
	switch {
	case e.stream.Backlog() > maxChannelBytes:
		return false
	case e.restarting:
		e.restarting = tag != tagRestarted || !numbered || number != e.restartMark
		return true
	case tag == tagOffer:
		return e.readOffer(rest)
	case tag == tagPiece:
		return e.readPiece(rest)
	case tag == tagAbort:
		return len(rest) == 0 && e.readAbort()
	case tag == tagDone || tag == tagCancelled:
		return numbered && e.readVerdict(number, tag == tagDone)
	case tag == tagRestart && numbered && e.server:
		e.startOver(number)
		return true
	}
	return false
}

// Abandon cancels all that is under way, without a word to the peer, as the seat is gone.
func (e *End) Abandon() {
	for _, t := range e.out {
		if t.State == Running {
			e.finish(t, Cancelled)
		}
	}
	for _, t := range e.in {
		if t.State == Running {
			t.Refuse()
		}
		t.offered = false
	}
	e.feeding = nil
	e.missing = 0
	e.restarting = false
}

// TakeSeat readies a client's end for a seat that is new to it, where the streams are at these offsets.
// If they have been used, another process had the seat, and they may be in the middle of a transfer.
func (e *End) TakeSeat(down, up int64) {
	// A game that draws no frames would otherwise keep what it was sent on every seat that it ever had.
	e.in = slices.DeleteFunc(e.in, func(t *Transfer) bool { return !t.offered })
	e.Abandon()
	if down > 0 || up > 0 {
		// The offset tells the answer to this from the answer to an earlier process, which may still come.
		e.restarting = true
		e.restartMark = uint64(up)
		e.say(tagRestart, e.restartMark)
	}
}

// startOver forgets what the last process was sending, and offers again what it gave no verdict on.
func (e *End) startOver(mark uint64) {
	e.in = nil
	e.filling = nil
	e.missing = 0
	e.feeding = nil
	for _, t := range e.out {
		if t.State != Running {
			continue
		}
		if !t.offered {
			break
		}
		if t.aborted {
			e.finish(t, Cancelled)
		}
		t.offered = false
		t.fed = 0
		t.Arrived = 0
	}
	e.say(tagRestarted, mark)
}
