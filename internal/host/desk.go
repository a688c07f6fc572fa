package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"runtime/debug"
	"slices"
	"time"

	"github.com/hindcast/hindcast/internal/record"
)

// The wait after a delivery has failed doubles between these.
const firstRedelivery, lastRedelivery = 250 * time.Millisecond, 30 * time.Second

// A desk is a keeper's business with one room's name. A match that takes the name takes on the items that the last
// one left, since they share a save. It has at most one write and one delivery under way. All its methods but those
// two need the keeper's lock.
type desk struct {
	keeper      *Keeper
	room        string
	log, faults *slog.Logger
	matches     int    // that use it: two, while one closes and the next opens
	owner       *Books // the match that its save is of, or nil
	mail
	filing
}

// mail is a desk's items, oldest first.
type mail struct {
	items        []record.Item
	bytes        int
	safe         int   // how many of the first no restore can undo
	acknowledged int64 // how many have left

	delivering bool
	deliverAt  time.Time
	wait       time.Duration
}

// filing is how far a desk's save is stored.
type filing struct {
	next   *draft
	spare  *record.SavedMatch
	keep   string // a label under which the stored save is to be kept, before it is replaced
	stored bool   // the store may have a save
	over   bool   // and it is of no match, so it goes with the last item

	writing bool
	writeAt time.Time
	failure error // of the last write
	file    []byte
}

// A draft is a save that waits to be written.
type draft struct {
	match *record.SavedMatch // nil if it is over
	items int64              // how many had been put by then, in all
}

func itemBytes(item *record.Item) int { return 256 + 8*len(item.Row) }

func (d *desk) add(item record.Item) {
	d.items = append(d.items, item)
	d.count(&item, 1)
}

func (d *desk) count(item *record.Item, sign int) {
	d.bytes += sign * itemBytes(item)
	d.keeper.bytes += sign * itemBytes(item)
	d.keeper.vitals.Items += sign
}

func (d *desk) queue(match *record.SavedMatch) {
	d.next = &draft{match, d.acknowledged + int64(len(d.items))}
	d.writeAt = time.Time{}
}

func (d *desk) idle() bool {
	return d.next == nil && !d.writing && !d.delivering && len(d.items) == 0
}

// tend starts what is due.
func (d *desk) tend() {
	k := d.keeper
	if d.matches == 0 && d.over && d.stored && d.idle() {
		d.queue(nil)
	}
	if d.next != nil && !d.writing && !k.now.Before(d.writeAt) {
		d.writing = true
		k.errands.Add(d.write)
	}
	if d.safe > 0 && !d.delivering && !k.now.Before(d.deliverAt) {
		d.delivering = true
		k.errands.Add(d.deliver)
	}
}

// call runs the host program's code with a deadline, and turns its panic into an error.
func (d *desk) call(f func(context.Context) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(d.keeper.ctx, callLimit)
	defer cancel()
	return f(ctx)
}

func (d *desk) write() {
	k := d.keeper
	k.mu.Lock()
	draft, keep := d.next, d.keep
	d.next, d.keep = nil, ""
	save := record.Save{Match: draft.match, Items: slices.Clone(d.items[:draft.items-d.acknowledged])}
	k.mu.Unlock()

	var settled bool
	err := d.call(func(ctx context.Context) (err error) {
		if keep != "" {
			if err := k.config.Store.Keep(ctx, d.room, keep); err != nil {
				return err
			}
			keep = ""
		}
		settled, err = d.store(ctx, &save)
		return err
	})

	k.mu.Lock()
	defer k.mu.Unlock()
	d.writing = false
	d.keep = cmp.Or(d.keep, keep)
	if settled {
		d.safe = int(draft.items - d.acknowledged)
		d.over = save.Match == nil
		d.stored = err == nil && (save.Match != nil || len(save.Items) > 0)
	}
	d.noteWrite(err)
	if err != nil && d.next == nil && d.owner == nil { // no match will make a newer one
		d.next = draft
		d.writeAt = k.now.Add(k.config.Every)
	} else if draft.match != nil {
		d.spare = draft.match
	}
	d.tend()
}

// store replaces the room's save. It reports whether the store can no longer restore anything from before it.
func (d *desk) store(ctx context.Context, save *record.Save) (settled bool, err error) {
	config := &d.keeper.config
	if save.Match != nil || len(save.Items) > 0 {
		d.file, err = save.Append(d.file[:0], config.Types)
		if err == nil {
			err = config.Store.Store(ctx, d.room, d.file)
		}
		if err == nil || save.Match != nil {
			return err == nil, err
		}
	}
	// A full disk can still forget a match that is over, and then its results need not wait.
	gone := config.Store.Delete(ctx, d.room)
	return gone == nil, errors.Join(err, gone)
}

// noteWrite logs when saving starts or stops failing.
func (d *desk) noteWrite(err error) {
	switch {
	case err != nil && d.failure == nil:
		d.faults.Error("match not saved", "error", err.Error())
	case err == nil && d.failure != nil:
		d.log.Info("match saved again")
	}
	d.failure = err
	if err != nil {
		d.keeper.vitals.FailedSaves++
	} else {
		d.keeper.vitals.Saves++
	}
}

func (d *desk) deliver() {
	k := d.keeper
	k.mu.Lock()
	defer k.mu.Unlock()
	for d.safe > 0 && k.ctx.Err() == nil {
		item := d.items[0]
		k.mu.Unlock()
		err := d.call(func(ctx context.Context) error { return k.config.Deliver[item.Outbox](ctx, d.room, &item) })
		k.mu.Lock()
		if err != nil {
			d.wait = min(max(2*d.wait, firstRedelivery), lastRedelivery)
			d.deliverAt = k.now.Add(d.wait)
			d.faults.Error("outbox item not delivered", "key", item.Key, "error", err.Error(), "retry_in", d.wait.String())
			break
		}
		d.wait = 0
		d.items[0] = record.Item{}
		d.items = d.items[1:]
		d.safe--
		d.acknowledged++
		d.count(&item, -1)
	}
	d.delivering = false
	if k.ctx.Err() == nil {
		d.tend()
	}
}

// loss says what is lost if the process ends now.
func (d *desk) loss() (err error) {
	if d.writing || d.next != nil && (d.next.match != nil || len(d.items) > 0 || d.stored) {
		err = fmt.Errorf("hindcast: the last save of room %q was not stored: %w", d.room, cmp.Or(d.failure, errTooSlow))
	}
	if d.safe > 0 && !d.stored {
		err = errors.Join(err, fmt.Errorf("hindcast: %d outbox items of room %q were not acknowledged, and are lost; the first is %s", d.safe, d.room, d.items[0].Key))
	}
	return err
}
