package input

import (
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
)

const (
	// MendSpan is the time over which a correction to another player's entity is spread, if it can be shot.
	MendSpan = 125 * time.Millisecond
	// MaxMends is how many such corrections are spread at once.
	MaxMends = 8
	// HashBits is the width of a hash of targets.
	HashBits = 23
	// DigestBits is the width of a digest, which has one more bit above the hash.
	DigestBits = HashBits + 1
	easedBit   = 1 << HashBits
)

// A Forecast names how a screen showed the entities of other players that it predicted. It holds no position:
// the server runs the same predictions again, from the snapshots that it names.
type Forecast struct {
	// Digest holds Hash and Eased.
	Digest uint32
	// The first Count of Mends were being spread, oldest first.
	Mends [MaxMends]Mend
	Count uint8
}

// Hash is that of the targets as they were drawn, by which the server knows whether it has got the same. It is 0 if the
// screen had no forecast.
func (f *Forecast) Hash() uint32 { return f.Digest &^ easedBit }

// Eased reports whether the screen had something that can be attached elsewhere than the server would draw it. Only the
// client knows: it eases a rider when the change of parent reaches it, or when a parent does that it lacked.
func (f *Forecast) Eased() bool { return f.Digest&easedBit != 0 }

// NoteEased makes Eased true.
func (f *Forecast) NoteEased() { f.Digest |= easedBit }

// A Mend is a correction, counted back from a view time.
type Mend struct {
	// Ago is how long before the view's own time it was made.
	Ago uint16
	// It replaced the prediction from one snapshot with that from another, so many ticks before the newest.
	From, To uint8
}

// Plausible reports whether the mends follow on from each other. What they then draw lies among the
// predictions that they name, so a liar cannot use them to put a target anywhere else.
func (f *Forecast) Plausible(rate clock.Rate) bool {
	last := Mend{Ago: uint16(rate.Time(MendSpan)), To: 255}
	for _, m := range f.Mends[:f.Count] {
		if m.Ago > last.Ago || m.From > last.To || m.To > m.From {
			return false
		}
		last = m
	}
	return f.Hash() != 0
}
