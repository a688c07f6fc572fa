package codec

import (
	"math/rand/v2"
	"slices"
	"testing"
)

var (
	poseShape = Shape{
		{Index: 0, Smooth: true}, {Index: 1, Smooth: true, Joined: true}, {Index: 2, Smooth: true, Joined: true},
		{Index: 3, Wrap: 16, Smooth: true, Angle: true}, {Index: 4, Smooth: true, Angle: true, Joined: true},
	}
	playerShape = append(slices.Clone(poseShape), integers(35)[5:]...)
)

func integers(n int) Shape {
	s := make(Shape, n)
	for i := range s {
		s[i].Index = i
	}
	return s
}

// A world returns new rows for its entities, tick after tick.
type world func(tick int) [][]int64

// population is a world of n entities, each with its own function of time.
func population(n int, spawn func(*rand.Rand) func(tick int64) []int64) world {
	var entities []func(int64) []int64
	for i := range n {
		entities = append(entities, spawn(rand.New(rand.NewPCG(uint64(i), 7))))
	}
	return func(tick int) (rows [][]int64) {
		for _, e := range entities {
			rows = append(rows, e(int64(tick)))
		}
		return rows
	}
}

// runners steer, turn and now and then teleport.
func runners(n int) world {
	return population(n, func(rng *rand.Rand) func(int64) []int64 {
		var at, velocity, want [5]int64 // in 256ths
		return func(int64) []int64 {
			for i, top := range [5]int64{80, 80, 0, 600, 60} {
				if rng.IntN(30) == 0 {
					want[i] = (rng.Int64N(2*top+1) - top) << 8
				}
				velocity[i] += (want[i] - velocity[i]) / 8
				at[i] += velocity[i]
			}
			if rng.IntN(500) == 0 {
				at[0], at[1], at[2] = rng.Int64N(1<<24), rng.Int64N(1<<24), rng.Int64N(1<<20)
			}
			return []int64{at[0] >> 8, at[1] >> 8, at[2] >> 8, at[3] >> 8 & 0xffff, at[4] >> 8}
		}
	})
}

// withIdleFields adds 30 columns: a counter, a health that seldom changes, and constants.
func withIdleFields(w world) world {
	return func(tick int) [][]int64 {
		rows := w(tick)
		for i := range rows {
			rows[i] = append(rows[i], int64(tick+i), int64(100-(tick+13*i)/200%5*20))
			for k := range int64(28) {
				rows[i] = append(rows[i], 0x1234567890abcdef*k+int64(i))
			}
		}
		return rows
	}
}

// shells fly at constant velocities that lie between grid steps, less any gravity.
func shells(n int, gravity int64) world {
	return population(n, func(rng *rand.Rand) func(int64) []int64 {
		x, y, z := rng.Int64N(1<<17)-1<<16, rng.Int64N(1<<17)-1<<16, rng.Int64N(1<<17)
		return func(t int64) []int64 { return []int64{x * t >> 8, y * t >> 8, z*t>>8 - gravity*t*t/2, x & 0xffff, 0} }
	})
}

func record(w world, ticks int) (past [][][]int64) {
	for tick := range ticks {
		past = append(past, w(tick))
	}
	return past
}

// eachRow visits the rows that have a Base of the given age and a Prev just before it.
func eachRow(past [][][]int64, age int, visit func([]int64, Ref)) {
	for tick := age + 1; tick < len(past); tick++ {
		for i, row := range past[tick] {
			visit(row, Ref{past[tick-age][i], past[tick-age-1][i], age, 1})
		}
	}
}

// A link is a sender that trains, and a receiver that gets its books as bytes.
type link struct {
	shapes                  []Shape
	trainer                 *Trainer
	current, next, receiver *Book
	books                   int
}

func newLink(shapes []Shape) *link {
	return &link{shapes: shapes, trainer: NewTrainer(shapes), current: NewBook(shapes), next: NewBook(shapes), receiver: NewBook(shapes)}
}

func (l *link) send(t testing.TB, shape int, row []int64, ref Ref) {
	observe(l.trainer, shape, row, ref)
	roundTrip(t, l.current, l.receiver, l.shapes, shape, row, ref)
}

func (l *link) endTick(t testing.TB, clients int) {
	if !l.trainer.Propose(l.current, l.next, clients) {
		return
	}
	l.current, l.next = l.next, l.current
	l.books++
	if err := l.receiver.Parse(l.current.AppendTo(nil)); err != nil {
		t.Fatal(err)
	}
}

// play sends the rows of shape 0 to one client at each of the ages.
func (l *link) play(t testing.TB, past [][][]int64, ages ...int) {
	for tick := slices.Max(ages) + 1; tick < len(past); tick++ {
		for _, age := range ages {
			eachRow(past[tick-age-1:tick+1], age, func(row []int64, ref Ref) { l.send(t, 0, row, ref) })
		}
		l.endTick(t, len(ages))
	}
}

// trained returns a link that has played 300 ticks, and 100 more that it has not seen.
func trained(t testing.TB, shape Shape, w world, ages ...int) (*link, [][][]int64) {
	l, past := newLink([]Shape{shape}), record(w, 400)
	l.play(t, past[:300], ages...)
	return l, past[300:]
}

// meanBits is what a row of shape 0 costs with a book.
func (l *link) meanBits(t testing.TB, book *Book, past [][][]int64, age int) float64 {
	total, rows := 0, 0
	eachRow(past, age, func(row []int64, ref Ref) {
		total, rows = total+roundTrip(t, book, book, l.shapes, 0, row, ref), rows+1
	})
	return float64(total) / float64(rows)
}

func observe(t *Trainer, shape int, row []int64, ref Ref) {
	if t.Count(shape, 1) {
		t.Sample(shape, row, &ref)
	}
}
