package hindcast

import (
	"context"
	"fmt"
	"slices"

	"github.com/hindcast/hindcast/internal/record"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/sim"
	"github.com/hindcast/hindcast/internal/wire"
)

// An Outbox carries results and progress from the rules to the program that hosts them, and so to a backend.
// Each item waits until it is acknowledged. Clients know nothing of it.
type Outbox[T any] struct {
	part  *part
	index int
}

// NewOutbox adds an outbox to a game. One item may be 68 KB long. Its type's name is part of each key, so two
// outboxes of one type must be [Named].
func NewOutbox[T any](g *Game) *Outbox[T] {
	p := newPart[T](g, "outbox", schema.Value)
	p.limit("outbox", p.layout.MaxBits(), wire.MaxMessageBits)
	return &Outbox[T]{p, add(g, &g.outboxes, p.layout)}
}

func (o *Outbox[T]) declared() *part { return o.part }

func (g *Game) checkOutboxes() {
	for i, l := range g.outboxes {
		if slices.ContainsFunc(g.outboxes[:i], func(other *schema.Layout) bool { return other.Name == l.Name }) {
			g.fail("two outboxes are called %q, so their keys would collide; tell them apart with hindcast.Named", l.Name)
		}
	}
}

// Put adds an item. It does nothing in a client's prediction or a recording's re-run, or on a server with no
// [Delivery] for the outbox. A value that its fields cannot hold is a mistake, and is cut to fit. If 16 MB of a
// room's items are waiting, or 256 MB of all rooms', that is [ErrOverload], and the item is lost.
func (o *Outbox[T]) Put(t *Tick, v T) {
	t.writable("Outbox.Put").OnServer(func(*sim.Authority) {
		row := valueRow(t, o.part, &v)
		if t.post == nil {
			return
		}
		if err := t.post(o.index, t.sim.World.Now, row); err != nil {
			t.sim.Mistake(err)
		}
	})
}

// An Item is one thing that the rules have put in an [Outbox].
type Item[T any] struct {
	// Key is unlike any other item's, and the same each time that this one is delivered, after a restore too.
	// Store it in the same transaction as the value, and pass over an item whose key is there.
	Key string
	// Match is random, and the same for all of one match's items, across restores too.
	Match string
	Room  string
	Tick  int64
	Value T
}

// A Delivery says where the items of one outbox go, in [ServerConfig.Deliveries].
type Delivery struct {
	part    *part
	index   int
	deliver func(ctx context.Context, room string, item *record.Item) error
}

// To returns a delivery that calls handle with each item. Returning nil acknowledges it. After an error or a panic it
// is called again, 250 ms later and doubling to 30 s, and the room's later items wait.
//
// It is called away from the tick, as [ServerConfig.Admit] is, with a context that ends after 30 s. One room's items
// come one at a time and in order, over all its outboxes. With [ServerConfig.Saves] an item comes only once a save
// holds it, so that no restore undoes what the backend has been told, and may come again after one.
func (o *Outbox[T]) To(handle func(context.Context, Item[T]) error) Delivery {
	return Delivery{o.part, o.index, func(ctx context.Context, room string, item *record.Item) error {
		value := poolOf[T](newPools(o.part.game), o.part).read(item.Row)
		return handle(ctx, Item[T]{item.Key, item.Match, room, item.Tick, *value})
	}}
}

// deliveries returns what takes the items of each of a game's outboxes, or nil.
func deliveries(g *Game, given []Delivery) ([]func(context.Context, string, *record.Item) error, error) {
	all := make([]func(context.Context, string, *record.Item) error, len(g.outboxes))
	for _, d := range given {
		switch {
		case d.part == nil || d.part.game != g:
			return nil, fmt.Errorf("hindcast: ServerConfig.Deliveries has one that is not from Outbox.To on an outbox of the game %s", g.def.Name)
		case all[d.index] != nil:
			return nil, fmt.Errorf("hindcast: ServerConfig.Deliveries has two for the outbox %s", d.part.layout.Name)
		}
		all[d.index] = d.deliver
	}
	return all, nil
}
