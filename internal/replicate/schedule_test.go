package replicate

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/hindcast/hindcast/internal/wire"
)

// A rowFlow has so many more rows of one size for each snapshot.
type rowFlow struct {
	weight        float64
	rowBits, rows int

	credit     float64
	left, bits int
	lately     int // bits in this snapshot
	// The snapshots for which it has had nothing, now and at most.
	wait, longestWait int
}

const endless = 1000

func (f *rowFlow) take(bits int) (used int, more bool) {
	for ; f.left > 0 && used < max(bits, 1); f.left-- {
		used += f.rowBits
	}
	f.bits += used
	f.lately += used
	f.wait = 0
	return used, f.left > 0
}

// serve runs some snapshots, each of which must use its room and pass it by less than a row.
func serve(t *testing.T, flows []*rowFlow, roomBits, snapshots int) (total int) {
	t.Helper()
	var s scheduler
	for range snapshots {
		for _, f := range flows {
			f.left += f.rows
			f.lately = 0
			f.wait++
			s.add(f, f.weight, &f.credit)
		}
		s.run(roomBits)
		var used, largest, left int
		for _, f := range flows {
			used += f.lately
			if f.lately > 0 {
				largest = max(largest, f.rowBits)
			}
			left = max(left, f.left)
			f.longestWait = max(f.longestWait, f.wait)
		}
		if used >= roomBits+largest || used < roomBits && left > 0 {
			t.Fatalf("%d bits were used of %d, with rows of up to %d and %d left", used, roomBits, largest, left)
		}
		total += used
	}
	return total
}

func TestEachFlowGetsItsShareOrAllThatItWants(t *testing.T) {
	const snapshots = 2000
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		room := [...]int{(wire.LeastBytes - wire.HeadBytes) * 8 / 4, 900, 8000}[seed%3]
		flows, weights := make([]*rowFlow, 2+r.IntN(5)), 0.0
		for i := range flows {
			flows[i] = &rowFlow{weight: [...]float64{1, 4, 20, 26}[r.IntN(4)], rowBits: 20 + r.IntN(1<<(4+r.IntN(9))), rows: [...]int{1, 5, endless}[r.IntN(3)]}
			weights += flows[i].weight
		}
		serve(t, flows, room, snapshots)
		for i, f := range flows {
			share := min(float64(room)*f.weight/weights, float64(f.rows)*float64(f.rowBits)) * snapshots
			if float64(f.bits+f.rowBits) < 0.97*share {
				t.Errorf("seed %d, room %d: flow %d of %d, %+v, is owed %.0f bits", seed, room, i, len(flows), *f, share)
			}
		}
	}
}

func TestWhatOneFlowLeavesGoesToTheOthersByWeight(t *testing.T) {
	modest := &rowFlow{weight: 50, rowBits: 100, rows: 2}
	light, heavy := &rowFlow{weight: 1, rowBits: 50, rows: endless}, &rowFlow{weight: 3, rowBits: 70, rows: endless}
	serve(t, []*rowFlow{light, modest, heavy}, 8000, 500)
	if ratio := float64(heavy.bits) / float64(light.bits); modest.bits != 500*200 || math.Abs(ratio-3) > 0.1 {
		t.Errorf("the flows had %d, %d and %d bits", modest.bits, light.bits, heavy.bits)
	}
}

func TestARowLargerThanTheRoomGetsItsTurnAndPaysForIt(t *testing.T) {
	const room = 1000
	for place := range 2 {
		large, small := &rowFlow{weight: 1, rowBits: wire.MaxRowBits, rows: endless}, &rowFlow{weight: 9, rowBits: 40, rows: endless}
		flows := []*rowFlow{small, small}
		flows[place] = large
		total := serve(t, flows, room, 5000)
		if turn := wire.MaxRowBits / (room / 10); large.longestWait > turn+2 || small.longestWait > 1 {
			t.Errorf("the large row waited %d snapshots for a turn due every %d, and the small %d", large.longestWait, turn, small.longestWait)
		}
		if share := float64(large.bits) / float64(total); math.Abs(share-0.1) > 0.02 {
			t.Errorf("the large rows had %.2f of the bits, want a tenth", share)
		}
	}
}

func TestSlotsTakeTurnsInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	f := newField(t)
	seat := f.join(1)
	const count = 50
	for range count {
		f.spawn(0, 0)
	}
	var turns [count]int
	for range 200 {
		f.Commit(nil)
		f.interest.Sort()
		f.encoder.BeginTick(1)
		f.interest.Select(seat, f.tables[1])
		var s wire.Snapshot
		f.tables[1].Plan(&Demand{RoomBits: 100 + r.IntN(400), DatagramBits: 8000}, &s)
		for _, e := range s.Entities.Sections[0].List {
			turns[e.Slot]++
		}
		for slot, n := range turns {
			if n > turns[max(slot-1, 0)] || n < turns[0]-1 {
				t.Fatalf("the slots have had %v turns", turns)
			}
		}
		f.SetNow(f.World.Now + 1)
	}
	if turns[count-1] < 3 || turns[0] > 100 {
		t.Errorf("in 200 snapshots the slots had %v turns", turns)
	}
}

func TestWhatAFlowLeavesOfAPoolGoesFirstToTheRestOfIt(t *testing.T) {
	const roomBits = 100_000
	favoured := &rowFlow{rowBits: 1000, left: 1}
	humble := &rowFlow{rowBits: 100, left: endless}
	outsider := &rowFlow{rowBits: 100, left: endless}
	var s scheduler
	shared := pool{weight: 1}
	s.addPooled(favoured, 0, &favoured.credit, &shared, 1000)
	s.addPooled(humble, 0, &humble.credit, &shared, 1)
	s.add(outsider, 1, &outsider.credit)
	s.run(roomBits)
	if humble.bits < roomBits/5 {
		t.Errorf("the rest of the pool had %d bits of %d, and the outsider %d", humble.bits, roomBits, outsider.bits)
	}
}
