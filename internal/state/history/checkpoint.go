package history

import "github.com/hindcast/hindcast/internal/base/stored"

// Checkpoint writes the track, or reads it into one that is new. It keeps the track's size too, which decides
// how long an old sample lasts. row codes one row against the one before, or nil.
func (t *Track) Checkpoint(c *stored.Coder, store *Store, width, mostSamples int, row func(row, last []int64)) {
	limit := c.Count(int(t.limit), mostSamples)
	capacity := c.Count(int(t.capacity), limit)
	n := c.Count(t.Len(), capacity)
	if !c.Require(limit >= smallCapacity) || !c.Charge(8*(width+1)*capacity) {
		return
	}
	if c.Reading() {
		t.Reset(store, width, capacity)
		for int(t.capacity) < capacity {
			t.grow(0)
		}
		t.Extend(limit)
	}
	var last Sample
	for i := range n {
		s := t.Sample(i)
		if c.Reading() {
			s.Row = make([]int64, width)
		}
		stored.Near(c, &s.Tick, last.Tick)
		row(s.Row, last.Row)
		if !c.Require(i == 0 || s.Tick > last.Tick) {
			return
		}
		if c.Reading() {
			t.Put(s.Tick, s.Row)
		}
		last = s
	}
}
