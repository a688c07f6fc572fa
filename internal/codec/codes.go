package codec

import (
	mathbits "math/bits"
	"slices"
	"sync"
)

// A symbol is the bit length of a residual's magnitude, or escape.
const (
	symbolBits  = 5
	symbols     = 1 << symbolBits
	escape      = symbols - 1 // the length follows in lengthBits; 0 there marks a raw row
	lengthBits  = 6
	maxCodeBits = 12
	quickBits   = 7 // code words up to this long are decoded by one look-up

	// rawMarkBits is the most that precedes a raw row: an exception's flag and gap, and an escape.
	rawMarkBits = 1 + (gapOrder + 1) + maxCodeBits + lengthBits
)

// The family has a prefix code for every peak, spread and share of zeros.
const (
	codeIDBits    = 10
	codeCount     = 1 << codeIDBits
	codesPerPeak  = len(spreads) * len(zeroShares)
	finePeaks     = 22 // peaks lie half a symbol apart up to this many halves, then a whole one
	peaks         = finePeaks + escape - finePeaks/2
	definedCodes  = peaks * codesPerPeak
	plainSpread   = 3
	widestSpread  = len(spreads) - 1
	mostlyZero    = len(zeroShares) - 1
	weightOfAPeak = 1 << 24
)

// spreads are how fast probability falls below and above the peak, in 16ths of a bit per symbol.
var spreads = [...][2]int{{160, 160}, {28, 72}, {22, 40}, {20, 24}, {11, 44}, {9, 16}}

// zeroShares are the odds, in 16ths, of a zero on top of what the spread gives it.
var zeroShares = [...]int{0, 2, 5, 16}

type codeID = uint16

// A word is a symbol's code word, with all that writing it takes. From the low end it holds the
// word's length in a byte, the length with the bits that follow in another, and the word itself
// less the magnitude's leading one, which is not sent.
type word int64

func newWord(bits uint16, n uint8, symbol int) word {
	total, w := word(n)+word(symbol), word(bits)
	if symbol > 0 && symbol < escape {
		w -= 1 << total
	}
	return w<<16 | total<<8 | word(n)
}

func (w word) len() uint    { return uint(uint8(w)) }
func (w word) total() uint  { return uint(uint8(w >> 8)) }
func (w word) bits() uint64 { return uint64(w>>16) & (1<<w.len() - 1) }

// with returns the word and what follows it, given a residual's magnitude above its sign.
func (w word) with(signed uint64) uint64 { return signed<<(w&63) + uint64(w>>16) }

var (
	words [codeCount][symbols]word
	quick [codeCount][1 << quickBits]uint8 // symbol<<3 | length, or 0 for a longer word
	// packedLengths holds the length of each symbol's word in four codes at a time, in 16 bits each.
	packedLengths [symbols][codeCount / 4]uint64
)

// prepare fills the tables. It runs on first use so that importing the package costs nothing.
var prepare = sync.OnceFunc(func() {
	for id := range definedCodes {
		assignWords(id, limitedLengths(weightsOf(id)))
	}
	buildDefaults()
})

// codeAt returns the code that peaks at halves/2, or the nearest to it.
func codeAt(halves, spread, zeroShare int) codeID {
	peak := max(halves, 1) - 1
	if halves > finePeaks {
		peak = min(finePeaks-1+(halves-finePeaks)/2, peaks-1)
	}
	return codeID(peak*codesPerPeak + spread*len(zeroShares) + zeroShare)
}

// weightsOf returns the distribution that a code is made for.
func weightsOf(id int) (weights [symbols]int) {
	halves := id/codesPerPeak + 1
	halves += max(halves-finePeaks, 0)
	spread, total := spreads[id%codesPerPeak/len(zeroShares)], 0
	for s := range weights {
		away, slope := 2*s-halves, spread[1]
		if away < 0 {
			away, slope = -away, spread[0]
		}
		cost := slope * away * away / (2*away + 4) // round at the peak, straight further out
		weights[s] = weightOfAPeak / 32 * (32 - cost%16) >> (cost / 16)
		total += weights[s]
	}
	weights[0] += total / 16 * zeroShares[id%len(zeroShares)]
	return weights
}

// limitedLengths returns Huffman's lengths, with rare symbols made commoner until none is too long.
func limitedLengths(weights [symbols]int) [symbols]uint8 {
	total := 0
	for _, w := range weights {
		total += w
	}
	for floor := total >> maxCodeBits; ; floor += floor / 4 {
		for s := range weights {
			weights[s] = max(weights[s], floor)
		}
		if lengths := huffmanLengths(weights); slices.Max(lengths[:]) <= maxCodeBits {
			return lengths
		}
	}
}

func huffmanLengths(weights [symbols]int) (lengths [symbols]uint8) {
	var leaves [symbols]uint64 // a type that a client sorts anyway, so its download needs no other sort
	for s, w := range weights {
		leaves[s] = uint64(w)*symbols + uint64(s)
	}
	slices.Sort(leaves[:])

	// The tree's leaves come first and its inner nodes after them, each in rising order of weight.
	var weight [2*symbols - 1]uint64
	var parent, depth [2*symbols - 1]uint8
	for i, l := range leaves {
		weight[i] = l / symbols
	}
	leaf, inner := 0, symbols
	for n := symbols; n < len(weight); n++ {
		for range 2 {
			lightest := &inner
			if leaf < symbols && (inner == n || weight[leaf] <= weight[inner]) {
				lightest = &leaf
			}
			weight[n] += weight[*lightest]
			parent[*lightest] = uint8(n)
			*lightest++
		}
	}
	for n := len(weight) - 2; n >= 0; n-- {
		depth[n] = depth[parent[n]] + 1
	}
	for i, l := range leaves {
		lengths[l%symbols] = depth[i]
	}
	return lengths
}

// assignWords gives out canonical code words, reversed because the stream starts at the low bit.
func assignWords(id int, lengths [symbols]uint8) {
	var next [maxCodeBits + 2]uint16
	for _, n := range lengths {
		next[n+1] += 2
	}
	for n := 1; n <= maxCodeBits; n++ {
		next[n] += next[n-1] << 1
	}
	for s, n := range lengths {
		reversed := mathbits.Reverse16(next[n]) >> (16 - n)
		next[n]++
		words[id][s] = newWord(reversed, n, s)
		packedLengths[s][id/4] |= uint64(n) << (id % 4 * 16)
		for i := int(reversed); n <= quickBits && i < 1<<quickBits; i += 1 << n {
			quick[id][i] = uint8(s)<<3 | n
		}
	}
}
