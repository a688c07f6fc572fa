package history

// pageValues is how many values fill a page of memory.
const pageValues = 4096 / 8

// A Store lays many tracks out so that their samples of one tick lie side by side. A tick writes and
// reads the last few samples of every track. In rings of their own each would be on another page of
// memory, and a large world would spend its time waiting for those. The zero value is ready.
type Store struct {
	blocks []block // the newest of each size of ring
	values int64
}

// Values is how many numbers the store has room for.
func (s *Store) Values() int64 { return s.values }

type ring struct {
	data  []int64
	pitch int32
}

func (s *Store) give(stride, limit int32, r ring) {
	b := s.blockFor(stride, limit)
	b.free = append(b.free, r)
	b.lent--
}

// Trim lets go of each size of ring that no track has had since the last call.
func (s *Store) Trim() {
	for i := range s.blocks {
		b := &s.blocks[i]
		if b.lent == 0 && !b.used {
			s.values -= b.values
			*b = block{stride: b.stride, limit: b.limit}
		}
		b.used = b.lent > 0
	}
}

// A block is the rings of so many tracks, interleaved.
type block struct {
	data          []int64
	stride, limit int32
	tracks, taken int32
	free          []ring // that have been given back, from this block or an earlier one
	// Of all blocks of this size: the rings that tracks have, the memory, and whether any was had since Trim.
	lent   int
	values int64
	used   bool
}

// take returns the memory of one ring, and the distance between its entries.
func (s *Store) take(stride, limit int32) (data []int64, pitch int32) {
	if s == nil {
		return make([]int64, int(stride)*int(limit)), stride
	}
	b := s.blockFor(stride, limit)
	b.lent++
	b.used = true
	if n := len(b.free); n > 0 {
		r := b.free[n-1]
		b.free = b.free[:n-1]
		return r.data, r.pitch
	}
	if b.taken == b.tracks {
		b.tracks, b.taken = max(min(2*b.tracks, pageValues/stride), 1), 0
		b.data = make([]int64, int(b.tracks)*int(stride)*int(limit))
		s.values += int64(len(b.data))
		b.values += int64(len(b.data))
	}
	b.taken++
	return b.data[(b.taken-1)*stride:], b.tracks * stride
}

func (s *Store) blockFor(stride, limit int32) *block {
	for i := range s.blocks {
		if b := &s.blocks[i]; b.stride == stride && b.limit == limit {
			return b
		}
	}
	s.blocks = append(s.blocks, block{stride: stride, limit: limit})
	return &s.blocks[len(s.blocks)-1]
}
