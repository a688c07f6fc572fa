package codec

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/hindcast/hindcast/internal/base/bits"
)

func TestLearnedBooksMakeCommonMovementCheap(t *testing.T) {
	counters := population(16, func(rng *rand.Rand) func(int64) []int64 {
		start := rng.Int64()
		return func(t int64) []int64 { return []int64{start + t, -t, 1000 * t, 7} }
	})
	for _, c := range []struct {
		name  string
		shape Shape
		world world
		age   int
		bits  float64
	}{
		{"counters", integers(4), counters, 1, 1},
		{"counters", integers(4), counters, 47, 1},
		{"rockets", poseShape, shells(16, 0), 1, 7},
		{"rockets", poseShape, shells(16, 0), 6, 12},
		{"grenades", poseShape, shells(16, 20), 1, 7},
		{"grenades", poseShape, shells(16, 20), 6, 12},
		{"runners", poseShape, runners(16), 1, 17},
		{"runners", poseShape, runners(16), 6, 34},
		{"runners with 30 more fields", playerShape, withIdleFields(runners(16)), 1, 17},
	} {
		link, unseen := trained(t, c.shape, c.world, c.age)
		learned, builtIn := link.meanBits(t, link.current, unseen, c.age), link.meanBits(t, NewBook(link.shapes), unseen, c.age)
		if learned > c.bits || builtIn <= c.bits {
			t.Errorf("%s at age %d: %.2f bits learned and %.2f built in; want %v between them", c.name, c.age, learned, builtIn, c.bits)
		}
	}
}

func TestOneBookServesManyAges(t *testing.T) {
	ages := []int{1, 3, 7, 14, 60}
	shared, unseen := trained(t, poseShape, runners(32), ages...)
	for _, age := range ages {
		own, _ := trained(t, poseShape, runners(32), age)
		if got, alone := shared.meanBits(t, shared.current, unseen, age), own.meanBits(t, own.current, unseen, age); got > 1.06*alone {
			t.Errorf("age %d: %.2f bits with a shared book, %.2f with its own", age, got, alone)
		}
	}
}

func TestOldPlayIsForgotten(t *testing.T) {
	link, _ := trained(t, poseShape, runners(32), 1)
	own, unseen := trained(t, poseShape, shells(32, 20), 1)
	want := 1.05 * own.meanBits(t, own.current, unseen, 1)
	before := link.meanBits(t, link.current, unseen, 1)
	link.play(t, record(shells(32, 20), 1300), 1)
	if after := link.meanBits(t, link.current, unseen, 1); before <= want || after > want {
		t.Errorf("%.2f bits before and %.2f after; want %.2f between them", before, after, want)
	}
}

func TestBooksAreSentOnlyWhenTheyPay(t *testing.T) {
	past := record(runners(32), 4000)
	steady := newLink([]Shape{poseShape})
	steady.play(t, past[:2000], 1)
	early := steady.books
	steady.play(t, past[2000:], 1)
	if early == 0 || steady.books > early+1 {
		t.Errorf("%d books in the first half of steady play, and %d in the second", early, steady.books-early)
	}

	thin := newLink([]Shape{poseShape})
	for tick := 2; tick < 600; tick++ {
		eachRow(past[tick-2:tick+1], 1, func(row []int64, ref Ref) { thin.send(t, 0, row, ref) })
		thin.endTick(t, 10000)
	}
	if thin.books > 0 {
		t.Errorf("%d books went to clients that get a row every 300 ticks", thin.books)
	}
}

func TestWideShapesFillABookWithoutOverflowingIt(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 6))
	shapes := slices.Repeat([]Shape{integers(512)}, 6)
	link, base := newLink(shapes), make([]int64, 512)
	for range 550 {
		for shape := range shapes {
			row := stray(rng, shapes[shape], base, 0)
			link.send(t, shape, row, Ref{Base: base, Age: 1})
			observe(link.trainer, shape, row, Ref{base, base, 1, 1})
			observe(link.trainer, shape, row, Ref{})
		}
		link.endTick(t, 1)
	}
	if n := len(link.current.AppendTo(nil)); n < MaxBookBytes*3/4 || n > MaxBookBytes {
		t.Errorf("the book has %d bytes, and the limit is %d", n, MaxBookBytes)
	}
}

func TestSteadyStateAllocatesNothing(t *testing.T) {
	link, past := trained(t, playerShape, withIdleFields(runners(16)), 1)
	var w bits.Writer
	var r bits.Reader
	data, into := make([]byte, 0, MaxBookBytes), make([]int64, len(playerShape))
	proposed := false
	allocs := testing.AllocsPerRun(1, func() {
		for tick := range 3 * maxFitTicks {
			eachRow(past[tick%90:][:3], 1, func(row []int64, ref Ref) {
				w.Reset()
				link.current.Encode(&w, 0, row, ref)
				r.Reset(w.AppendTo(data))
				link.current.Decode(&r, 0, into, ref)
				observe(link.trainer, 0, row, ref)
			})
			// A sender that never takes a book up is offered one after every fit.
			if link.trainer.Propose(link.trainer.book, link.next, 1) && link.receiver.Parse(link.next.AppendTo(data)) == nil {
				proposed = true
			}
		}
	})
	if allocs > 0 || !proposed {
		t.Errorf("%v allocations; a book was proposed: %v", allocs, proposed)
	}
}
