package replicate

import mathbits "math/bits"

// A set holds small numbers, such as slots, a bit for each.
type set []uint64

func (s set) has(i int) bool { return i>>6 < len(s) && s[i>>6]>>(i&63)&1 != 0 }
func (s set) bit(i int) uint { return uint(s[i>>6] >> (i & 63) & 1) }
func (s set) add(i int)      { s[i>>6] |= 1 << (i & 63) }
func (s set) remove(i int)   { s[i>>6] &^= 1 << (i & 63) }

func (s set) all(yield func(i int) bool) {
	for word, members := range s {
		for ; members != 0; members &= members - 1 {
			if !yield(word<<6 + mathbits.TrailingZeros64(members)) {
				return
			}
		}
	}
}

// next returns the least member from a number on, or none.
func (s set) next(from int) int {
	for ; from>>6 < len(s); from = (from | 63) + 1 {
		if members := s[from>>6] >> (from & 63); members != 0 {
			return from + mathbits.TrailingZeros64(members)
		}
	}
	return none
}
