package codec

import (
	"github.com/hindcast/hindcast/internal/base/bits"
)

// A layout is a shape as Encode needs it.
type layout struct {
	shape   Shape
	columns []column
	maxBits int
	width   int // the least length of a row
}

type column struct {
	model *model
	index int
	ones  int64  // as many as the column is wide
	limit uint64 // residuals smaller than this need no wrapping and no escape
}

// wrap reduces a difference modulo the column's range, to the value nearest zero.
func (c *column) wrap(d int64) int64 { return (d+c.half())&c.ones - c.half() }

func (c *column) half() int64 { return int64(uint64(c.ones)>>1 + 1) }

// expect returns the column's predicted value, before wrapping, and the code for its residual.
func (c *column) expect(j *job, hint uint) (int64, codeID) {
	step := (j.base[c.index] - j.prev[c.index]) * j.reach.ratio
	speed := speedOf(step)
	return j.base[c.index] + c.model.predict(speed, step, j.reach.fall), c.model.code(speed, hint)
}

// A plan divides a shape's columns by how they are sent, for one class of reference.
type plan struct {
	layout
	busy   []column // a symbol each, in every row
	steady []column // sent only when the prediction misses
	still  []column // the same, with no change predicted
	runs   []run    // that cover still

	from, size int // the plan's bits in Book.data; size is 0 for a built-in plan
}

// A run is still columns that lie side by side in the row.
type run struct {
	from, to int // in the row
	first    int // in plan.still
}

// The roles of a column on the wire.
const (
	roleStill = iota // with the built-in model
	roleBusy
	roleQuiet // steady or still, by its model
)

// newPlans returns one for each class of a shape, with room for any roles of its columns, so that reading
// another book makes no garbage.
func newPlans(columns int) *[classes]plan {
	plans, roles := new([classes]plan), make([]column, 3*classes*columns)
	runs := make([]run, classes*columns)
	for i := range plans {
		own := roles[3*i*columns:]
		plans[i] = plan{busy: own[:0:columns], steady: own[columns:][:0:columns], still: own[2*columns:][:0:columns],
			runs: runs[i*columns:][:0:columns]}
	}
	return plans
}

func (p *plan) add(c column, m *model, busy bool) {
	c.model = m
	switch {
	case busy:
		p.busy = append(p.busy, c)
	case m.still():
		if n := len(p.runs); n > 0 && p.runs[n-1].to == c.index {
			p.runs[n-1].to++
		} else {
			p.runs = append(p.runs, run{c.index, c.index + 1, len(p.still)})
		}
		p.still = append(p.still, c)
	default:
		p.steady = append(p.steady, c)
	}
}

// read fills the plan from the wire, with models from the pool.
func (p *plan) read(r *bits.Reader, l layout, s *modelPool) {
	p.layout = l
	p.busy = p.busy[:0]
	p.steady = p.steady[:0]
	p.still = p.still[:0]
	p.runs = p.runs[:0]
	for _, c := range l.columns {
		m, role := &stillModel, r.Count(0, roleQuiet)
		if role != roleStill {
			m = s.take()
			m.read(r)
		}
		p.add(c, m, role == roleBusy)
	}
}

// A modelPool hands out models and takes them all back at once, keeping their memory.
type modelPool struct {
	blocks []*[shelfBlock]model
	used   int
}

const shelfBlock = 16

func (s *modelPool) take() *model {
	block, i := s.used/shelfBlock, s.used%shelfBlock
	if block == len(s.blocks) {
		s.blocks = append(s.blocks, new([shelfBlock]model))
	}
	s.used++
	return &s.blocks[block][i]
}

func newLayout(s Shape) layout {
	l := layout{shape: s, maxBits: MaxBits(s)}
	for _, c := range s {
		l.columns = append(l.columns, column{index: c.Index, ones: 1<<c.width() - 1, limit: 1 << min(c.width()-1, escape-1)})
		l.width = max(l.width, c.Index+1)
	}
	return l
}

// defaultPlans returns the built-in plans for classNothing, classBase and classMotion.
func defaultPlans(s Shape, l layout) [3]plan {
	plans := [3]plan{{layout: l}, {layout: l}, {layout: l}}
	for i, c := range s {
		alone, moving := &busyModel, &movingModel
		if !c.Smooth {
			alone, moving = &stillModel, &stillModel
		} else if c.Angle {
			moving = &turningModel
		}
		plans[0].add(l.columns[i], &freshModel, true)
		plans[1].add(l.columns[i], alone, c.Smooth)
		plans[2].add(l.columns[i], moving, c.Smooth)
	}
	return plans
}
