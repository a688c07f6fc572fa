package netsim

import (
	"slices"
	"sort"
	"time"
)

// lost stands in for the round trip of a probe that never came back.
const lost time.Duration = -1

// A sample is the round trip in force from its time until the next sample's.
type sample struct{ at, rtt time.Duration }

// A delayTrace is a looping record of round trips. Its first sample is at zero.
type delayTrace struct {
	samples []sample
	period  time.Duration
}

// rttAt returns the round trip in force, or lost.
func (t *delayTrace) rttAt(elapsed time.Duration) time.Duration {
	elapsed %= t.period
	next := sort.Search(len(t.samples), func(i int) bool { return t.samples[i].at > elapsed })
	return t.samples[next-1].rtt
}

// slotBytes is what one line of a Mahimahi trace lets through.
const slotBytes = 1500

// A capacityTrace lists, in order, the times at which slotBytes may pass. It loops at the last,
// which is above zero. Slots are numbered on through the loops.
type capacityTrace struct{ slots []time.Duration }

func (t *capacityTrace) timeOf(slot int64) time.Duration {
	n := int64(len(t.slots))
	return time.Duration(slot/n)*t.slots[n-1] + t.slots[slot%n]
}

// firstFrom returns the first slot at or after elapsed.
func (t *capacityTrace) firstFrom(elapsed time.Duration) int64 {
	period := t.slots[len(t.slots)-1]
	loops := max(elapsed-1, 0) / period // a loop's end belongs to that loop, not to the next
	i, _ := slices.BinarySearch(t.slots, elapsed-loops*period)
	return int64(loops)*int64(len(t.slots)) + int64(i)
}
