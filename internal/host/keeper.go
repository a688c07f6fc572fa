package host

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/hindcast/hindcast/internal/base/clock"
	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
)

const (
	// callLimit is the deadline of one call to a store or a backend.
	callLimit = 30 * time.Second
	// closeLimit is how long closing waits for the last of them.
	closeLimit = 10 * time.Second
)

// A Store keeps the last save of each room, as the public type SaveStore describes.
type Store interface {
	Load(ctx context.Context) (map[string][]byte, error)
	Store(ctx context.Context, room string, save []byte) error
	Delete(ctx context.Context, room string) error
	Keep(ctx context.Context, room, label string) error
}

// KeeperConfig is the settings of a Keeper.
type KeeperConfig struct {
	// Types is from record.SaveTypes.
	Types *schema.Game
	Rate  clock.Rate
	// Store may be nil. Every is the time between saves.
	Store Store
	Every time.Duration
	// Deliver has, for each outbox, what takes its items, or nil.
	Deliver []func(ctx context.Context, room string, item *record.Item) error
	// Log is told what happens, and Faults what goes wrong.
	Log, Faults *slog.Logger
}

// A Keeper looks after what outlasts the matches behind one door: their saves, and the items in their outboxes.
//
// An item is delivered only once a save that holds it is stored. So no restore can undo the tick that made a
// delivered item, and an item that a restore does undo was never seen.
type Keeper struct {
	config  KeeperConfig
	errands *Errands
	ctx     context.Context // of every call
	cancel  context.CancelFunc

	mu      sync.Mutex // of all the desks too
	desks   map[string]*desk
	vacant  []*desk // those that no match is tending
	now     time.Time
	ignored map[int]bool // the outboxes with no delivery that have been logged
	bytes   int
	vitals  KeeperVitals
}

// KeeperVitals count the saves that were and were not stored, and the items that wait.
type KeeperVitals struct {
	Saves, FailedSaves int64
	Items              int
}

// Keep gives the door a keeper, before any match stands behind it.
func (d *Door) Keep(config KeeperConfig) *Keeper {
	d.keeper = &Keeper{config: config, errands: d.errands, desks: map[string]*desk{}, ignored: map[int]bool{}}
	d.keeper.ctx, d.keeper.cancel = context.WithCancel(context.Background())
	return d.keeper
}

func (k *Keeper) saves() bool { return k != nil && k.config.Store != nil }

// Open reads a save, and checks that its items have somewhere to go.
func (c *KeeperConfig) Open(file []byte) (*record.OpenedSave, error) {
	opened, err := record.OpenSave(file, c.Types, c.Rate)
	if err != nil {
		return nil, err
	}
	for _, item := range opened.Items {
		if c.Deliver[item.Outbox] == nil {
			return nil, fmt.Errorf("%w: it has items for the outbox %s, and nothing delivers those", record.ErrForeignSave, c.Types.Messages[item.Outbox].Name)
		}
	}
	return opened, nil
}

// A Restored is a match from a save.
type Restored struct {
	Room  string
	Match *record.SavedMatch
}

// Load reads the saves of all rooms, or only the default room's, and returns their matches. If one cannot be restored
// it has refuse make the error.
func (k *Keeper) Load(allRooms bool, refuse func(room string, err error) error) (matches []Restored, err error) {
	if !k.saves() {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(k.ctx, callLimit)
	defer cancel()
	files, err := k.config.Store.Load(ctx)
	if err != nil {
		return nil, fmt.Errorf("hindcast: load the saves: %w", err)
	}
	for _, room := range slices.Sorted(maps.Keys(files)) {
		if room != "" && !allRooms {
			continue
		}
		opened, err := k.config.Open(files[room])
		if err != nil {
			return nil, refuse(room, err)
		}
		d := k.desk(room)
		d.stored = true
		for _, item := range opened.Items {
			d.add(item)
		}
		d.safe = len(d.items)
		if opened.Changed {
			d.keep = "older"
		}
		for _, line := range opened.Unmatched {
			d.log.Warn("save differs from the game", "difference", line)
		}
		if opened.Match != nil {
			matches = append(matches, Restored{room, opened.Match})
		} else {
			d.over = true
			k.vacant = append(k.vacant, d)
		}
	}
	return matches, nil
}

// desk needs the lock, once there are matches.
func (k *Keeper) desk(room string) *desk {
	if k.desks[room] == nil {
		k.desks[room] = &desk{keeper: k, room: room, log: k.config.Log.With("room", room), faults: k.config.Faults.With("room", room)}
	}
	return k.desks[room]
}

// tend starts what is due at the desks that no match is tending.
func (k *Keeper) tend(now time.Time) {
	if k == nil {
		return
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.advance(now)
	k.vacant = slices.DeleteFunc(k.vacant, func(d *desk) bool {
		d.tend()
		if d.matches == 0 && d.idle() {
			delete(k.desks, d.room)
		}
		return d.matches > 0 || d.idle()
	})
}

func (k *Keeper) advance(now time.Time) {
	if now.After(k.now) {
		k.now = now
	}
}

func (k *Keeper) snapshot() KeeperVitals {
	if k == nil {
		return KeeperVitals{}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.vitals
}

// close gives each last save and each item one more try, once every match has stopped. Its error says what is lost.
func (k *Keeper) close() error {
	if k == nil {
		return nil
	}
	watchdog := time.AfterFunc(closeLimit, k.cancel)
	defer watchdog.Stop()
	defer k.cancel()
	k.mu.Lock()
	now := k.now
	for _, d := range k.vacant {
		d.writeAt, d.deliverAt = time.Time{}, time.Time{}
	}
	k.mu.Unlock()
	for busy := true; busy && k.ctx.Err() == nil; {
		k.tend(now)
		waited := k.errands.Run(now)
		k.mu.Lock()
		busy = slices.ContainsFunc(k.vacant, func(d *desk) bool { return d.writing || d.delivering })
		k.mu.Unlock()
		if busy && !waited {
			time.Sleep(time.Millisecond)
		}
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	var err error
	for _, d := range k.vacant {
		err = errors.Join(err, d.loss())
	}
	return err
}
