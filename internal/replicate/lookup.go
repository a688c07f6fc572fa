package replicate

// A handle names a slot and its section, and 0 none.
type handle uint32

const handleSlotBits = 20

func (h handle) slot() int { return int(h&(1<<handleSlotBits-1)) - 1 }

// A lookup finds an entity's replica by its Index, until that ends. Its handles are hashed, since an array of
// them for each client would grow with clients times entities. A Go map would make garbage as they come and go.
type lookup struct {
	// These are small enough to stay in the cache: the entities with a handle, and those of them asleep.
	sent, asleep set
	sleepers     int

	buckets []bucket // a power of two of them, at most half in use
	count   int
}

type bucket struct {
	index  int32
	handle handle
}

// cover makes the sets long enough for so many entities.
func (l *lookup) cover(indexes int) {
	if words := (indexes+63)/64 - len(l.sent); words > 0 {
		l.sent = append(l.sent, make(set, words)...)
		l.asleep = append(l.asleep, make(set, words)...)
	}
}

func (l *lookup) home(index int32) int {
	return int(uint64(uint32(index)*0x9e3779b9) * uint64(len(l.buckets)) >> 32)
}

// place returns the bucket of an Index, or the empty one where it would go.
func (l *lookup) place(index int32) int {
	i := l.home(index)
	for l.buckets[i].handle != 0 && l.buckets[i].index != index {
		i = (i + 1) & (len(l.buckets) - 1)
	}
	return i
}

func (l *lookup) get(index int32) handle {
	if !l.sent.has(int(index)) {
		return 0
	}
	return l.buckets[l.place(index)].handle
}

func (l *lookup) sleep(index int32) {
	l.sleepers += 1 - int(l.asleep.bit(int(index)))
	l.asleep.add(int(index))
}

func (l *lookup) sleeping(index int32) bool { return l.sleepers > 0 && l.asleep.has(int(index)) }

// wake reports whether the entity was asleep.
func (l *lookup) wake(index int32) bool {
	if !l.sleeping(index) {
		return false
	}
	l.sleepers--
	l.asleep.remove(int(index))
	return true
}

// add takes an Index that has no handle.
func (l *lookup) add(index int32, h handle) {
	l.count++
	if 2*l.count > len(l.buckets) {
		old := l.buckets
		l.buckets = make([]bucket, max(2*len(old), 64))
		for _, b := range old {
			if b.handle != 0 {
				l.buckets[l.place(b.index)] = b
			}
		}
	}
	l.buckets[l.place(index)] = bucket{index, h}
	l.sent.add(int(index))
}

// remove takes one that has. The buckets after it move up, so that no search stops short at the gap.
func (l *lookup) remove(index int32) {
	l.count--
	l.sent.remove(int(index))
	l.wake(index)
	gap, mask := l.place(index), len(l.buckets)-1
	for i := (gap + 1) & mask; l.buckets[i].handle != 0; i = (i + 1) & mask {
		if (i-l.home(l.buckets[i].index))&mask >= (i-gap)&mask {
			l.buckets[gap] = l.buckets[i]
			gap = i
		}
	}
	l.buckets[gap] = bucket{}
}
