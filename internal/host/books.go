package host

import (
	"fmt"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/conn/admit"
	"github.com/hindcast/hindcast/internal/match"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/sim"
)

const (
	// A waiting item or the match's end brings a save forward, but to no less than this after the last.
	promptSave = 250 * time.Millisecond
	// How much may wait in the outboxes of one room, and of all.
	maxRoomItemBytes, maxItemBytes = 16 << 20, 256 << 20
)

var errOutboxFull = fmt.Errorf("%w: Outbox.Put put nothing, as %d MB of the room's items are waiting, or %d MB of all rooms'",
	sim.ErrOverload, maxRoomItemBytes>>20, maxItemBytes>>20)

// Books are one match's dealings with a keeper. They are used under its server's guard. A server with neither saves
// nor outboxes has nil.
type Books struct {
	desk     *desk
	id       string
	counts   []int64 // by outbox
	restored bool
	savedAt  time.Time
	savedEnd bool
}

// Books begins the books of a room's match: a new one with an id, or one from a save.
func (k *Keeper) Books(room, id string, from *record.SavedMatch) *Books {
	if k == nil {
		return nil
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	b := &Books{desk: k.desk(room), id: id, counts: make([]int64, len(k.config.Deliver))}
	if from != nil {
		b.id, b.counts = from.ID, from.Counts
		b.restored = true
	}
	b.desk.matches++
	b.desk.owner = b
	return b
}

// Put adds an item to an outbox. The error is an overload.
func (b *Books) Put(outbox int, tick int64, row []int64) error {
	d, k := b.desk, b.desk.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	name := k.config.Types.Messages[outbox].Name
	if k.config.Deliver[outbox] == nil {
		if !k.ignored[outbox] {
			k.ignored[outbox] = true
			k.config.Log.Warn("outbox has no delivery, so its items are dropped", "outbox", name)
		}
		return nil
	}
	if d.bytes >= maxRoomItemBytes || k.bytes >= maxItemBytes {
		return errOutboxFull
	}
	b.counts[outbox]++
	d.add(record.Item{Outbox: outbox, Key: fmt.Sprintf("%s/%s/%d", b.id, name, b.counts[outbox]), Match: b.id, Tick: tick, Row: slices.Clone(row)})
	if !k.saves() {
		d.safe = len(d.items)
	}
	return nil
}

func (b *Books) saves() bool { return b != nil && b.desk.keeper.saves() }

// tendBooks takes a save if one is due, and starts what is due at the desk.
func (s *Server) tendBooks() {
	b := s.books
	if b == nil {
		return
	}
	d, k := b.desk, b.desk.keeper
	if b.savedAt.IsZero() {
		b.savedAt = s.now
	}
	k.mu.Lock()
	k.advance(s.now)
	wait := k.config.Every
	if d.failure == nil && (d.safe < len(d.items) || s.match.Authority.Ended != b.savedEnd) {
		wait = min(wait, promptSave)
	}
	due := k.saves() && d.owner == b && !d.writing && s.now.Sub(b.savedAt) >= wait
	if !due {
		d.tend()
	}
	k.mu.Unlock()
	if due {
		s.save(false)
	}
}

// save copies the match, which is all that the tick waits for, and hands the copy to the desk.
func (s *Server) save(last bool) {
	b := s.books
	d, k := b.desk, b.desk.keeper
	k.mu.Lock()
	saved := d.spare
	d.spare = nil
	k.mu.Unlock()
	if saved == nil {
		saved = new(record.SavedMatch)
	}
	saved.ID = b.id
	saved.Counts = append(saved.Counts[:0], b.counts...)
	match.Save(s.match, saved, last, s.seats.isLocal)
	b.savedAt, b.savedEnd = s.now, saved.World.Ended
	k.mu.Lock()
	defer k.mu.Unlock()
	d.queue(saved)
	d.tend()
}

// close ends the match's dealings. Unless it is restarting, its save gives way to one of only the items that are left.
func (b *Books) close(why admit.Reason) {
	if b == nil {
		return
	}
	d, k := b.desk, b.desk.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	if d.owner == b {
		d.owner = nil
	}
	if k.saves() && d.owner == nil && why != admit.Restarting {
		if why != admit.MatchEnded && why != admit.Shutdown {
			d.keep = "failed"
		}
		d.queue(nil)
	}
	d.matches--
	if !slices.Contains(k.vacant, d) {
		k.vacant = append(k.vacant, d)
	}
	d.tend()
}
