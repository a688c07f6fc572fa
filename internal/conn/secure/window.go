package secure

// windowSize is how many counters, up to the newest, a window remembers.
const windowSize = 1024

// A window lets each counter through once. Counter n has bit n modulo windowSize.
type window struct {
	newest uint64
	bits   [windowSize / 64]uint64
}

func (w *window) place(n uint64) (word *uint64, bit uint64) {
	return &w.bits[n%windowSize/64], 1 << (n % 64)
}

// fresh reports whether n may be accepted.
func (w *window) fresh(n uint64) bool {
	if n > w.newest {
		return true
	}
	word, bit := w.place(n)
	return n != 0 && w.newest-n < windowSize && *word&bit == 0
}

// mark records a fresh n.
func (w *window) mark(n uint64) {
	if n >= w.newest+windowSize {
		*w = window{newest: n}
	}
	for w.newest < n {
		w.newest++
		word, bit := w.place(w.newest)
		*word &^= bit
	}
	word, bit := w.place(n)
	*word |= bit
}
