package codec

import (
	"math"
	mathbits "math/bits"
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
)

const (
	quietOneIn    = 8   // a column whose prediction misses less often than this is listed by exception
	maxModePoints = 512 // the samples that the choice of predictors looks at
	newCodeBits   = 15  // about what a book spends on a cell with a code of its own,
	leftCodeBits  = 5   // on one that repeats the cell to its left,
	newModeBits   = 4   // and on a change of mode
)

// A fitter fits the columns of one plan, in order.
type fitter struct {
	members []int32 // the samples in the pool
	points  []point // the same, for the column at hand
	price   int     // what a bit of book must save on the samples, in 16ths of a bit

	model  model
	counts [levels][levels]histogram
	accels [256]int64
}

type point struct {
	step, fall int64
	change     int32
	speed      uint8
	length     uint8 // of the residual
	hint       uint8 // left by the busy column before
}

type histogram [symbols]uint16

// begin starts a plan. Each sample stands for worth/256 rows that a client will be sent.
func (f *fitter) begin(members []int32, worth int64) {
	f.members = members
	f.points = f.points[:len(members)]
	clear(f.points)
	// The price has a floor: a code that saves only a few bits on the samples is overfitted,
	// however many rows the samples stand for.
	f.price = int(max(16*256/max(worth, 1), 10))
}

// fit appends the role and model of column k, and returns roughly what that cost.
func (f *fitter) fit(w *bits.Writer, p *pool, k int) (work int) {
	if !slices.ContainsFunc(f.members, func(i int32) bool { return p.row(int(i))[k].after != 0 }) {
		w.Uint(roleStill, 0)
		return len(f.members) / 8
	}
	for j, i := range f.members {
		pt := &f.points[j]
		c := p.row(int(i))[k]
		reach := p.heads[i].reach
		pt.step = int64(c.before) * reach.ratio
		pt.fall = reach.fall
		pt.change = c.after
		pt.speed = uint8(speedOf(pt.step))
	}
	c := &p.columns[k]
	f.fitModes(c)
	misses := 0
	for j := range f.points {
		pt := &f.points[j]
		pt.length = uint8(pt.missBits(c, &f.model, uint(pt.speed)))
		misses += min(int(pt.length), 1)
	}

	clear(f.counts[:])
	if misses*quietOneIn < len(f.points) {
		w.Uint(roleQuiet, 0)
		for _, pt := range f.points {
			if pt.length > 0 {
				f.counts[pt.speed][0][min(pt.length, escape)]++
			}
		}
	} else {
		w.Uint(roleBusy, 0)
		for j := range f.points {
			pt := &f.points[j]
			f.counts[pt.speed][pt.hint][min(pt.length, escape)]++
			pt.hint = uint8(hintOf(uint(pt.length)))
		}
	}
	searches := f.fitCodes()
	f.model.write(w)
	return 256 + len(f.points) + 64*searches
}

func (pt *point) missBits(c *column, m *model, speed uint) int {
	return mathbits.Len64(magnitude(c.wrap(int64(pt.change) - m.predict(speed, pt.step, pt.fall))))
}

// fitModes picks for each speed the predictor that leaves the shortest residuals.
func (f *fitter) fitModes(c *column) {
	accel := f.typicalAccel()
	var trial model // with a mode in the place of each speed
	for mode := range modes {
		trial.setMode(mode, mode, accel)
	}
	var costs [levels][modes]int
	for j, stride := 0, 1+len(f.points)/maxModePoints; j < len(f.points); j += stride {
		pt := &f.points[j]
		for mode := range modes {
			n := pt.missBits(c, &trial, uint(mode))
			costs[pt.speed][mode] += n + min(n, 1) // an exact hit also has the shortest symbol
		}
	}
	var all [modes]int
	for _, cost := range &costs {
		for mode, n := range cost {
			all[mode] += n
		}
	}
	mode := bestMode(&all) // which also serves the speeds that were not seen
	for speed := range costs {
		cost := &costs[speed]
		if best := bestMode(cost); (cost[mode]-cost[best])*16 > newModeBits*f.price {
			mode = best
		}
		f.model.setMode(speed, mode, accel)
	}
}

// bestMode settles ties, which small steps give, for the rules that also hold for larger ones.
func bestMode(cost *[modes]int) int {
	least := slices.Min(cost[:])
	if cost[0] > least && cost[fullGain] == least {
		return fullGain
	}
	return slices.Index(cost[:], least)
}

// typicalAccel is the mean of the middle half of the accelerations of the points that moved.
func (f *fitter) typicalAccel() int64 {
	accels := f.accels[:0]
	for j := 0; j < len(f.points); j += 1 + len(f.points)/len(f.accels) {
		if pt := &f.points[j]; pt.change != 0 {
			accels = append(accels, (int64(pt.change)<<fractionBits-pt.step)*fullGain/pt.fall)
		}
	}
	slices.Sort(accels)
	accels = accels[len(accels)/4 : len(accels)-len(accels)/4]
	var sum int64
	for _, a := range accels {
		sum += min(max(a, -maxAccel), maxAccel)
	}
	return sum / int64(max(len(accels), 1))
}

// fitCodes gives each cell the code that it inherits, unless another saves more bits than listing
// it in the book costs. It returns the number of searches that it made.
func (f *fitter) fitCodes() (searches int) {
	var all histogram
	for cell := range levels * levels {
		for s, n := range &f.counts[cell/levels][cell%levels] {
			all[s] += n
		}
	}
	defaults := codeDefaults{left: stillModel.codes[0]}
	if all != (histogram{}) {
		defaults.left, _ = all.bestCode()
	}
	for cell := range levels * levels {
		hint := cell % levels
		counts := &f.counts[cell/levels][hint]
		code := defaults.inherited(hint)
		if *counts != (histogram{}) {
			cost := 16 * counts.cost(code)
			if c := 16*counts.cost(defaults.left) + leftCodeBits*f.price; c < cost {
				code, cost = defaults.left, c
			}
			if cost > newCodeBits*f.price+16*counts.total() { // no code takes under a bit a symbol
				searches++
				if best, c := counts.bestCode(); 16*c+newCodeBits*f.price < cost {
					code = best
				}
			}
		}
		f.model.codes[cell] = code
		defaults.record(hint, code, cell > 0 && code != defaults.inherited(hint))
	}
	return searches
}

func (h *histogram) total() (sum int) {
	for _, n := range h {
		sum += int(n)
	}
	return sum
}

// cost is the bits that the symbols take in a code.
func (h *histogram) cost(code codeID) (sum int) {
	for s, word := range &words[code] {
		sum += int(h[s]) * int(word.len())
	}
	return sum
}

// bestCode tries the codes that peak near the median of the symbols other than zero.
func (h *histogram) bestCode() (best codeID, least int) {
	median := 1
	for left := (h.total()-int(h[0]))/2 - int(h[1]); left > 0; left -= int(h[median]) {
		median++
	}
	first, last := codeAt(2*median-3, 0, 0), codeAt(2*median+3, widestSpread, mostlyZero)
	var all [7 * codesPerPeak / 4]uint64 // the costs of four codes in each
	sums := all[:(last+1-first)/4]
	for s, n := range h {
		if n != 0 {
			for i, four := range packedLengths[s][first/4:][:len(sums)] {
				sums[i] += uint64(n) * four
			}
		}
	}
	least = math.MaxInt
	for code := first; code <= last; code++ {
		if sum := int(uint16(sums[(code-first)/4] >> (code % 4 * 16))); sum < least {
			best, least = code, sum
		}
	}
	return best, least
}

// A cost fits in its sixteen bits of bestCode's sums.
const _ = uint16(maxPoolRows * maxCodeBits)
