package replicate

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/base/jobs"
	"github.com/hindcast/hindcast/internal/conn/link"
	"github.com/hindcast/hindcast/internal/state"
	"github.com/hindcast/hindcast/internal/wire"
)

// whole writes a plan as one part, without using it up.
func whole(p *wire.Plan) []byte {
	copied := *p
	copied.Sections = slices.Clone(p.Sections)
	copied.Runs = nil
	var w bits.Writer
	copied.Write(&w, 1<<30)
	return w.AppendTo(nil)
}

// slotsOf returns a section's slots as they would be with no convoy, and how many are in it.
func slotsOf(c *section) (slots []slot, members int) {
	copied := *c
	copied.slots = slices.Clone(c.slots)
	copied.convoy.section = &copied
	copied.convoy.words = slices.Clone(c.convoy.words)
	for i := range c.slots {
		members += int(c.convoy.words[i>>6].members >> (i & 63) & 1)
	}
	copied.convoy.disband()
	return copied.slots, members
}

// Two tables serve one player over one link. The second is never expected, so it has no convoy and keeps every slot's own record.
func TestAConvoyChangesNoBitAndNoSlot(t *testing.T) {
	inConvoy, all := 0, 0
	for seed := range uint64(24) {
		random := rand.New(rand.NewPCG(seed, 1))
		f := newField(t)
		seat := f.join(1)
		tables := [2]*Table{f.tables[1], f.encoder.NewTable(f.World.Now)}
		f.spawn(0, 1)
		var entities []*state.Entity
		for range 200 {
			entities = append(entities, f.spawn(random.IntN(2), 0, random.Int64N(24)-12, random.Int64N(24)-12))
		}
		loss, partBits := []float64{0, 0.03, 0.3}[seed%3], []int{1 << 20, 700}[seed/3%2]
		type sent struct{ seq, tick int64 }
		var flying []sent
		var seq int64
		for range 300 {
			for i, e := range entities {
				switch n := random.IntN(1000); {
				case n == 0:
					f.Kill(e, f.World.Now)
					entities[i] = f.spawn(random.IntN(2), 0, random.Int64N(24)-12)
				case n == 1:
					f.Teleport(e)
				case n > 10 && (i > 20 || f.World.Now/30%2 == 0):
					e.Row[2] = 1 - e.Row[2]
					e.Row[0] += int64(n/990) * (random.Int64N(3) - 1)
					f.Changed(e)
				}
			}
			f.Commit(nil)
			f.interest.Sort()
			for lag := random.Int64N(5); len(flying) > 0 && flying[0].tick < f.World.Now-lag; flying = flying[1:] {
				fate := link.Taken
				if random.Float64() < loss {
					fate = link.Missed
				}
				tables[0].Settle(flying[0].seq, fate)
				tables[1].Settle(flying[0].seq, fate)
			}
			for range []int{0, 2, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}[random.IntN(16)] {
				f.encoder.BeginTick(2)
				f.interest.Select(seat, tables[0])
				f.interest.Select(seat, tables[1])
				tables[0].Expect()
				f.encoder.Precode(jobs.Alone{}, 1)
				room, mostParts := 1<<20, 100
				if n := random.IntN(60); n == 0 {
					room = 300
				} else if n == 1 {
					mostParts = 1
				}
				var snapshots [2]wire.Snapshot
				var complete [2]bool
				for i, table := range tables {
					complete[i] = table.Plan(&Demand{RoomBits: room, DatagramBits: partBits, Copies: 1, Worker: i}, &snapshots[i])
				}
				plan := snapshots[0].Entities
				if !bytes.Equal(whole(plan), whole(snapshots[1].Entities)) || snapshots[0].Status != snapshots[1].Status || complete[0] != complete[1] {
					t.Fatalf("seed %d, tick %d: the snapshots differ", seed, f.World.Now)
				}
				for part := 0; part == 0 || part < mostParts && !plan.Done(); part++ {
					seq++
					flying = append(flying, sent{seq, f.World.Now})
					plan.Write(new(bits.Writer), partBits)
					tables[0].Wrote(wire.Part{Seq: seq, Index: part}, plan.Runs)
					tables[1].Wrote(wire.Part{Seq: seq, Index: part}, plan.Runs)
				}
				tables[0].NoteLeftOut(complete[0] && plan.Done())
				tables[1].NoteLeftOut(complete[0] && plan.Done())
			}
			for number, c := range tables[0].sections {
				if c == nil {
					continue
				}
				got, members := slotsOf(c)
				want, none := slotsOf(tables[1].sections[number])
				if !slices.Equal(got, want) || none != 0 || tables[0].StaleMaxTicks() != tables[1].StaleMaxTicks() {
					t.Fatalf("seed %d, tick %d: section %d differs", seed, f.World.Now, number)
				}
				inConvoy += members
				all += len(got)
			}
			f.SetNow(f.World.Now + 1)
		}
	}
	if inConvoy < all/4 {
		t.Errorf("only %d of %d slots were in a convoy", inConvoy, all)
	}
}
