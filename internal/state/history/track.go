// Package history keeps an entity's recent rows in a ring.
package history

import "math/bits"

// A Sample is a row and the tick that it belongs to. The zero Sample is no sample.
type Sample struct {
	Tick int64
	Row  []int64
}

// A Track is a ring of samples in order of tick. It grows to its limit and then drops the oldest,
// so an entity that seldom changes takes little memory. Rows that it returns are its own, and
// valid until the next Put.
type Track struct {
	data []int64 // each entry is a tick followed by a row
	// Bit i of recent says that there was a sample at newest-i, for i below known. With these a
	// recent row is found without reading the ring, which on a large server is seldom in the cache.
	newest        int64
	recent        uint64
	known         int32
	stride, pitch int32 // the length of an entry, and the distance from one to the next
	first, n      int32
	capacity      int32
	limit         int32
	store         *Store
	small         []int64 // the memory that it had before it grew
}

// maxKnown is the most ticks that Track.recent covers.
const maxKnown = 64

// Reset empties the track and keeps its memory if its size is the same. The store may be nil.
func (t *Track) Reset(store *Store, width, limit int) {
	if int(t.stride) != width+1 || int(t.limit) != limit {
		*t = Track{stride: int32(width + 1), limit: int32(limit)}
	}
	t.first = 0
	t.n = 0
	t.known = 0
	t.store = store
}

// Extend raises the track's limit.
func (t *Track) Extend(limit int) { t.limit = max(t.limit, int32(limit)) }

// Len is the number of samples held.
func (t *Track) Len() int { return int(t.n) }

func (t *Track) offset(i int) int {
	i += int(t.first)
	if i >= int(t.capacity) {
		i -= int(t.capacity)
	}
	return i * int(t.pitch)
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
	if back := max(t.newest-tick, 0); back < int64(t.known) {
		return max(t.behind(back), -1)
	}
	return t.search(tick)
}

// behind is Index for a known number of ticks before the newest, but may go below -1.
func (t *Track) behind(back int64) int {
	return int(t.n) - 1 - bits.OnesCount64(t.recent&(1<<(back&63)-1))
}

func (t *Track) search(tick int64) int {
	lo, hi := -1, int(t.n)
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
	if back := t.newest - tick; back < int64(t.known) {
		return back >= 0 && t.recent>>(back&63)&1 != 0 && t.behind(back) >= 0
	}
	s := t.Sample(t.Index(tick))
	return s.Row != nil && s.Tick == tick
}

// Pair is At for a tick and for so many ticks before it.
func (t *Track) Pair(tick, gap int64) (at, before []int64) {
	if back := t.newest - tick; back >= 0 && back+gap < int64(t.known) {
		if i := t.behind(back + gap); i >= 0 {
			return t.row(t.behind(back)), t.row(i)
		}
	}
	return t.At(tick), t.At(tick - gap)
}

// Unbroken returns for how many ticks before the newest the track is known to have every sample.
func (t *Track) Unbroken() int {
	return min(bits.TrailingZeros64(^t.recent), int(t.known), int(t.n)) - 1
}

// Back returns the row that is so many samples before the newest. The track must have it.
func (t *Track) Back(samples int) []int64 { return t.row(int(t.n) - 1 - samples) }

// Nearest is At, but gives the oldest row for a tick before it.
func (t *Track) Nearest(tick int64) []int64 { return t.Sample(max(t.Index(tick), 0)).Row }

// Truncate drops the samples after tick.
func (t *Track) Truncate(tick int64) {
	if t.n == 0 || t.newest <= tick {
		return
	}
	t.n = int32(t.Index(tick) + 1)
	if t.n == 0 {
		t.known = 0
		return
	}
	back := t.newest - t.data[t.offset(int(t.n)-1)]
	t.newest = t.newest - back
	t.recent = t.recent>>back | 1
	t.known = int32(max(int64(t.known)-back, 1))
}

// Put copies in the row for tick, in place of any at or after it.
func (t *Track) Put(tick int64, row []int64) {
	if t.newest >= tick {
		t.Truncate(tick - 1)
	}
	if t.n == 0 {
		t.recent, t.known = 1, maxKnown
	} else {
		ahead := uint64(tick - t.newest)
		t.recent, t.known = t.recent<<ahead|1, int32(min(uint64(t.known)+ahead, maxKnown))
	}
	switch {
	case t.n < t.capacity:
	case t.capacity < t.limit:
		t.grow(tick)
	default:
		t.first, t.n = t.first+1, t.n-1
		if t.first == t.capacity {
			t.first = 0
		}
	}
	at := t.offset(int(t.n))
	t.data[at] = tick
	copy(t.data[at+1:at+int(t.stride)], row)
	t.n, t.newest = t.n+1, tick
}

// Spare keeps a small track from growing, if it can drop a sample that nothing at or after a tick needs.
// A view can need two samples from before its time.
func (t *Track) Spare(tick int64) {
	if t.n == t.capacity && t.capacity < t.limit && t.n > 2 && t.data[t.offset(2)] <= tick {
		t.first = (t.first + 1) % t.capacity
		t.n--
	}
}

// Shrink keeps only the last three samples, and gives the memory of a grown track back to its store.
func (t *Track) Shrink() {
	if t.store == nil || t.capacity <= smallCapacity {
		return
	}
	old := *t
	t.data, t.pitch = t.small, t.stride
	t.capacity = smallCapacity
	t.first = 0
	t.n = min(t.n, smallCapacity-1)
	for i := range int(t.n) {
		copy(t.data[t.offset(i):], old.data[old.offset(int(old.n-t.n)+i):][:t.stride])
	}
	t.store.give(old.stride, old.capacity, ring{old.data, old.pitch})
}

// Compact moves a track that has ended into a ring of about its length, if that is far smaller.
func (t *Track) Compact() {
	capacity := int32(1) << bits.Len32(uint32(max(t.n, 2*smallCapacity)-1))
	if t.store != nil && 2*capacity <= t.capacity {
		t.move(capacity, 0)
	}
}

// move puts the samples in a ring from the store, starting at a place.
func (t *Track) move(capacity, first int32) {
	old := *t
	t.data, t.pitch = t.store.take(t.stride, capacity)
	t.capacity, t.first = capacity, first
	for i := range int(t.n) {
		copy(t.data[t.offset(i):], old.data[old.offset(i):][:t.stride])
	}
	if t.store != nil && old.capacity > smallCapacity {
		t.store.give(old.stride, old.capacity, ring{old.data, old.pitch})
	}
}

const smallCapacity = 4

// grow makes room for the sample of a tick. There are two sizes only: an entity that changes at all
// usually keeps changing, and then it should be done with allocating at once.
func (t *Track) grow(tick int64) {
	if t.capacity == 0 {
		t.capacity, t.pitch = min(smallCapacity, t.limit), t.stride
		t.data = make([]int64, t.capacity*t.stride)
		t.small = t.data
		return
	}
	// Tracks that change in every tick then have that tick at the same place in their rings.
	t.move(t.limit, int32(uint64(tick-int64(t.n)+int64(t.limit))%uint64(t.limit)))
}
