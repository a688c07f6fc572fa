package state

import "github.com/hindcast/hindcast/internal/schema"

// A Cursor walks a kind's living entities in order of id. It survives spawns and removals, and
// does not visit entities that are spawned after it is made.
type Cursor struct {
	roll   *roll
	next   int
	last   ID
	serial int64
}

// Walk returns a cursor at the start of a kind.
func (w *World) Walk(k *schema.Kind) Cursor {
	all := &w.kinds[k.Index].all
	all.sorted()
	return Cursor{roll: all, serial: w.serial}
}

// Next returns the next entity, or nil.
func (c *Cursor) Next() *Entity {
	for ; c.next < len(c.roll.list); c.next++ {
		if e := c.roll.list[c.next]; e.ID > c.last && e.Alive() && e.serial <= c.serial {
			c.next++
			c.last = e.ID
			return e
		}
	}
	return nil
}
