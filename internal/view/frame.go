package view

import (
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/state"
)

// A Frame is all that a game draws at once. It shares no memory with whatever filled it.
type Frame struct {
	Picture    Picture
	Events     []Delivery
	Messages   []Message
	Transfers  []Transfer
	Departures []Departure
}

// ClearNews empties all but the picture.
func (f *Frame) ClearNews() {
	f.Events = f.Events[:0]
	f.Messages = f.Messages[:0]
	clear(f.Transfers) // so as not to keep their data
	f.Transfers = f.Transfers[:0]
	f.Departures = f.Departures[:0]
}

// Status is what is known of an event.
type Status uint8

// The statuses.
const (
	StatusPredicted Status = iota
	StatusConfirmed
	StatusRetracted
)

// A Delivery is an event, or the verdict on one, as a frame hands it to the game.
type Delivery struct {
	Type    int
	Row     []int64
	Key     uint64
	Tick    int64
	Status  Status
	Verdict bool // it was delivered before, as predicted
	// Was is the row that was delivered before, if the server confirmed another. It is otherwise empty.
	Was []int64
}

// Set copies another delivery into this one's memory.
func (d *Delivery) Set(from *Delivery) {
	row, was := append(d.Row[:0], from.Row...), append(d.Was[:0], from.Was...)
	*d = *from
	d.Row = row
	d.Was = was
}

// A Message is one of the game's reliable messages.
type Message struct {
	Type int
	Row  []int64 // packed
}

// A Transfer is how far a download or an upload has come. Its row never changes.
type Transfer struct {
	ID                      uint64
	Type                    int
	Row                     []int64
	Size, Arrived           int
	Upload, Done, Cancelled bool
	Data                    []byte // of a download that is done
}

// A Departure is an entity that has left the screen for good, or until it is in interest again.
type Departure struct {
	ID      state.ID
	Kind    *schema.Kind
	Removed bool
}
