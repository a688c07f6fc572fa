// Package history keeps an entity's recent rows in a ring.
package history

// A Sample is a row and the tick that it belongs to. The zero Sample is no sample.
type Sample struct {
	Tick int64
	Row  []int64
}

// A Track is a ring of samples in order of tick. It grows to its limit and then drops the oldest,
// so an entity that seldom changes takes little memory. Rows that it returns are its own, and
// valid until the next Put.
type Track struct {
	data     []int64 // each entry is a tick followed by a row
	stride   int32
	capacity int32
	limit    int32
	first, n int32
	// The newest tick, and how many samples end at it one tick apart. With these a recent row is
	// found without reading the ring, which on a large server is seldom in the cache.
	run    int32
	newest int64
}

// Reset empties the track and keeps its memory if the width is the same.
func (t *Track) Reset(width, limit int) {
	if int(t.stride) != width+1 {
		*t = Track{stride: int32(width + 1)}
	}
	t.first, t.n, t.run, t.limit = 0, 0, 0, int32(limit)
}

// Len is the number of samples held.
func (t *Track) Len() int { return int(t.n) }

func (t *Track) offset(i int) int {
	if i += int(t.first); i >= int(t.capacity) {
		i -= int(t.capacity)
	}
	return i * int(t.stride)
}

// Sample returns the i-th oldest sample, or no sample if there is none.
func (t *Track) Sample(i int) Sample {
	if i < 0 || i >= int(t.n) {
		return Sample{}
	}
	return Sample{t.data[t.offset(i)], t.row(i)}
}

func (t *Track) row(i int) []int64 {
	at := t.offset(i)
	return t.data[at+1 : at+int(t.stride)]
}

// NewestTick is the tick of the last sample, of a track that has one.
func (t *Track) NewestTick() int64 { return t.newest }

// Newest returns the last sample.
func (t *Track) Newest() Sample { return t.Sample(int(t.n) - 1) }

// Index returns the place of the last sample at or before tick, or -1.
func (t *Track) Index(tick int64) int {
	if back := max(t.newest-tick, 0); back < int64(t.run) {
		return int(t.n) - 1 - int(back)
	}
	return t.search(tick)
}

func (t *Track) search(tick int64) int {
	lo, hi := -1, int(t.n-t.run)
	for hi-lo > 1 {
		if mid := (lo + hi) / 2; t.data[t.offset(mid)] <= tick {
			lo = mid
		} else {
			hi = mid
		}
	}
	return lo
}

// At returns the row in force at tick, or nil if the track does not reach back that far.
func (t *Track) At(tick int64) []int64 {
	if i := t.Index(tick); i >= 0 {
		return t.row(i)
	}
	return nil
}

// Has reports whether the track has a sample of exactly that tick.
func (t *Track) Has(tick int64) bool {
	if back := t.newest - tick; back < int64(t.run) {
		return back >= 0 && t.n > 0
	}
	s := t.Sample(t.Index(tick))
	return s.Row != nil && s.Tick == tick
}

// Pair is At for a tick and for so many ticks before it.
func (t *Track) Pair(tick, gap int64) (at, before []int64) {
	if back := t.newest - tick; back >= 0 && back+gap < int64(t.run) {
		i := int(t.n) - 1 - int(back)
		return t.row(i), t.row(i - int(gap))
	}
	return t.At(tick), t.At(tick - gap)
}

// Nearest is At, but gives the oldest row for a tick before it.
func (t *Track) Nearest(tick int64) []int64 { return t.Sample(max(t.Index(tick), 0)).Row }

// Truncate drops the samples after tick.
func (t *Track) Truncate(tick int64) {
	if t.n == 0 || t.newest <= tick {
		return
	}
	n := int32(t.Index(tick) + 1)
	t.n, t.run = n, min(max(t.run-(t.n-n), 1), n)
	t.newest = t.Sample(int(n) - 1).Tick
}

// Put copies in the row for tick, in place of any at or after it.
func (t *Track) Put(tick int64, row []int64) {
	t.Truncate(tick - 1)
	if t.n == t.capacity {
		t.makeRoom()
	}
	at := t.offset(int(t.n))
	t.data[at] = tick
	copy(t.data[at+1:at+int(t.stride)], row)
	if t.n++; tick != t.newest+1 {
		t.run = 0
	}
	t.run, t.newest = min(t.run+1, t.n), tick
}

func (t *Track) makeRoom() {
	if t.capacity >= t.limit {
		if t.first, t.n = t.first+1, t.n-1; t.first == t.capacity {
			t.first = 0
		}
		return
	}
	// Two sizes only: an entity that changes at all usually keeps changing, and then it should
	// be done with allocating at once.
	capacity := t.limit
	if t.capacity == 0 {
		capacity = min(4, t.limit)
	}
	data := make([]int64, int(capacity)*int(t.stride))
	split := int(t.first) * int(t.stride)
	copy(data[copy(data, t.data[split:]):], t.data[:split])
	t.data, t.first, t.capacity = data, 0, capacity
}

// Touch reads the memory of the sample at a recent tick and of the one before, and returns junk.
func (t *Track) Touch(tick int64) int64 {
	back := t.newest - tick
	if uint64(back)+1 >= uint64(t.run) || back < 0 {
		return 0
	}
	at := t.offset(int(t.n) - 1 - int(back))
	return t.data[at+int(t.stride)-1] + t.data[at] + t.data[max(at-int(t.stride)+1, 0)]
}
