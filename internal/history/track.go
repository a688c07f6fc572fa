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
}

// Reset empties the track and keeps its memory if the width is the same.
func (t *Track) Reset(width, limit int) {
	if int(t.stride) != width+1 {
		*t = Track{stride: int32(width + 1)}
	}
	t.first, t.n, t.limit = 0, 0, int32(limit)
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
	at := t.offset(i)
	return Sample{t.data[at], t.data[at+1 : at+int(t.stride)]}
}

// Newest returns the last sample.
func (t *Track) Newest() Sample { return t.Sample(int(t.n) - 1) }

// Index returns the place of the last sample at or before tick, or -1.
func (t *Track) Index(tick int64) int {
	hi := int(t.n) - 1
	if hi < 0 {
		return -1
	}
	back := t.data[t.offset(hi)] - tick
	if back <= 0 {
		return hi
	}
	// Ticks are distinct, so the answer is no further back than this, and is exactly here if
	// the track has every tick.
	lo := int(max(int64(hi)-back, -1))
	if lo >= 0 && t.data[t.offset(lo)] == tick {
		return lo
	}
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
func (t *Track) At(tick int64) []int64 { return t.Sample(t.Index(tick)).Row }

// Nearest is At, but gives the oldest row for a tick before it.
func (t *Track) Nearest(tick int64) []int64 { return t.Sample(max(t.Index(tick), 0)).Row }

// Truncate drops the samples after tick.
func (t *Track) Truncate(tick int64) { t.n = int32(t.Index(tick) + 1) }

// Put copies in the row for tick, in place of any at or after it.
func (t *Track) Put(tick int64, row []int64) {
	t.Truncate(tick - 1)
	if t.n == t.capacity {
		t.makeRoom()
	}
	at := t.offset(int(t.n))
	t.data[at] = tick
	copy(t.data[at+1:at+int(t.stride)], row)
	t.n++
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
