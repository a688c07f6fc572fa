package wire

import (
	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/conn/channel"
)

// A Lane is one of a connection's reliable streams. None waits for another.
type Lane uint8

// The lanes.
const (
	// Control is about the connection, and ends with it. The others last as long as the player's seat.
	Control Lane = iota
	Events       // down: those that are reliable, and those that the client may have predicted
	Values       // requests up, and messages down
	Bulk         // transfers
	Lanes
)

// Streams are one end of each lane.
type Streams [Lanes]struct {
	Out channel.Sender
	In  channel.Receiver
}

// Offsets say for each lane where a new connection takes up the streams: the start of the first message
// that the server has yet to see acknowledged, and of the first that it has yet to get.
type Offsets [Lanes]struct{ Down, Up int64 }

// Reopen readies the server's end for a new connection.
func (s *Streams) Reopen() (at Offsets) {
	s[Control].Out.Reset(0)
	s[Control].In.Reset(0)
	for lane := Control + 1; lane < Lanes; lane++ {
		at[lane].Down = s[lane].Out.Delivered()
		at[lane].Up = s[lane].In.Delivered()
		s[lane].Out.Resume(at[lane].Down)
		s[lane].In.Reset(at[lane].Up)
	}
	return at
}

// Follow readies the client's end. One that is resuming its own seat carries on where it was.
func (s *Streams) Follow(at Offsets, resuming bool) {
	for lane := range Lanes {
		if resuming && lane != Control {
			s[lane].Out.Resume(at[lane].Up)
			s[lane].In.Reset(max(s[lane].In.Delivered(), at[lane].Down))
		} else {
			s[lane].Out.Reset(at[lane].Up)
			s[lane].In.Reset(at[lane].Down)
		}
	}
}

// FollowRestored is Follow for the client's own seat in a match that was restored. The save says how far it has
// the client's requests, and the rest are sent again if they can be. All else starts afresh.
func (s *Streams) FollowRestored(at Offsets) (requestsKept bool) {
	requests := s[Values].Out
	if !requests.Holds(at[Values].Up) {
		s.Follow(at, false)
		return false
	}
	s[Values].Out = channel.Sender{}
	s.Follow(at, false)
	requests.Resume(at[Values].Up)
	s[Values].Out = requests
	return true
}

// Prepare begins a burst, and returns how many bits each lane would send in it.
func (p *Peer) Prepare() (wantBits [Lanes]int) {
	copies := p.Link.Path.Copies()
	for lane := range Lanes {
		wantBits[lane] = p.Streams[lane].Out.Prepare(copies)
	}
	return wantBits
}

// Drained reports whether all that was sent reliably has arrived, but for transfers.
func (s *Streams) Drained() bool { return s[Events].Out.Backlog() == 0 && s[Values].Out.Backlog() == 0 }

// leastSegmentBits is the least that a lane is given when it is given anything, so that it gets on.
const leastSegmentBits = 24 * 8

// writeSegments takes from what each lane may send, as far as endBits, and reports whether any has more.
func (p *Peer) writeSegments(w *bits.Writer, seq int64, allowed *[Lanes]int, endBits int) (more bool) {
	for lane := range Lanes {
		out := &p.Streams[lane].Out
		for allowed[lane] > 0 {
			before := w.Len()
			room := min(max(allowed[lane], leastSegmentBits), endBits-before-4)
			if !out.Ready(room) {
				break
			}
			w.Write(1|uint64(lane)<<1, 3)
			out.Write(w, seq, room)
			allowed[lane] -= w.Len() - before
		}
		more = more || allowed[lane] > 0 && out.Ready(leastSegmentBits)
	}
	w.Bool(false)
	return more
}

// readSegments passes each whole message to handle, which reports whether it was well formed.
func (p *Peer) readSegments(r *bits.Reader, handle func(Lane, []byte) bool) {
	for !r.Failed() && r.Bool() {
		lane := Lane(r.Read(2))
		in := &p.Streams[lane].In
		in.Read(r)
		for message, ok := in.Next(r); ok; message, ok = in.Next(r) {
			if !handle(lane, message) {
				r.Fail()
			}
		}
	}
}
