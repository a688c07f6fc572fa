package codec

import "math"

const (
	samplesPerTick = 8       // of each shape
	maxPoolRows    = 1 << 12 // so a busy shape is forgotten after 512 ticks
	minPoolRows    = 1 << 8
	firstPoolRows  = 1 << 6
	maxPoolCells   = 1 << 16
	maxCells       = 1 << 19 // of all pools together, unless minPoolRows needs more
	holdOut        = 8       // one sample in this many is kept for judging plans, and never fitted
)

// A pool is a ring of recent samples of one shape.
type pool struct {
	credit int // the weight to pass over before the next sample
	weight int // observed since the last tick
	stride int // the mean weight between samples
	frozen bool

	served int64 // the rows that one client was sent over Trainer.span, in 256ths

	rows    int // that it may hold
	columns []column
	heads   []head
	cells   []cell // len(columns) for each head
	next    int
	filled  int
}

type head struct {
	reach reach
	class uint8
}

// A cell is one column of a sample.
type cell struct {
	before int32 // Base less Prev
	after  int32 // the row less Base
}

func newPool(columns []column, shapes int) pool {
	if len(columns) == 0 {
		return pool{frozen: true}
	}
	rows := min(max(min(maxPoolCells, maxCells/shapes)/len(columns), minPoolRows), maxPoolRows)
	return pool{columns: columns, stride: 1, rows: rows}
}

// grow makes room for the next sample. A shape that is seldom sent takes little, and a busy one all at once.
func (p *pool) grow() {
	rows := p.rows
	if len(p.heads) == 0 {
		rows = firstPoolRows
	}
	p.heads = append(make([]head, 0, rows), p.heads...)[:rows]
	p.cells = append(make([]cell, 0, rows*len(p.columns)), p.cells...)[:rows*len(p.columns)]
}

// Count notes a row that was sent to weight clients, and reports whether it is to be given to Sample, as a few
// rows of each shape are in each tick.
func (t *Trainer) Count(shape, weight int) bool {
	p := &t.pools[shape]
	p.weight += weight
	p.credit -= weight
	return p.credit < 0
}

// Pass is Count for up to so many rows of weight 1. It stops before the first for which Count would
// report true, and returns how many it passed.
func (t *Trainer) Pass(shape, rows int) (passed int) {
	passed = min(rows, max(t.pools[shape].credit, 0))
	t.Count(shape, passed)
	return passed
}

// Sample stores a row for which Count returned true.
func (t *Trainer) Sample(shape int, row []int64, ref *Ref) {
	p := &t.pools[shape]
	if p.frozen {
		p.credit = math.MaxInt32
		return
	}
	// A fixed stride could keep landing on the same entities.
	t.random = t.random*6364136223846793005 + 1442695040888963407
	stride := max(p.stride, p.weight/(4*samplesPerTick)) // grows at once in a sudden crowd
	p.credit = max(p.credit, -stride) + 1 + int(t.random>>33)%(2*stride-1)

	if p.next == len(p.heads) {
		p.grow()
		t.makeRoomToFit(len(p.heads))
	}
	var j job
	class := j.set(row, ref, t.book.zeros)
	p.heads[p.next] = head{j.reach, uint8(class)}
	cells := p.row(p.next)
	base := j.base
	prev := j.prev
	for i := range cells {
		c := &p.columns[i]
		cells[i] = cell{narrow(base[c.index] - prev[c.index]), narrow(c.wrap(row[c.index] - base[c.index]))}
	}
	p.next++
	p.filled = max(p.filled, p.next)
	if p.next == p.rows {
		p.next = 0
	}
}

// heldOut reports whether a place in a ring is kept for judging. The places are scattered by the
// golden ratio, since evenly spaced ones would hold the same few entities in every tick.
func heldOut(i int) bool { return uint32(i)*0x9e3779b9 < 1<<32/holdOut }

func (p *pool) row(i int) []cell { return p.cells[i*len(p.columns):][:len(p.columns)] }

// narrow fits a difference into a cell. A huge one stays huge, and equal ones stay equal.
func narrow(d int64) int32 {
	if int64(int32(d)) == d {
		return int32(d)
	}
	return int32(d)&math.MaxInt32 | 1<<30
}

// endTick closes the tick's count, and reports whether anything was observed.
func (p *pool) endTick(clients int) bool {
	weight := p.weight
	if weight <= 0 {
		return false
	}
	p.served += int64(weight) << 8 / int64(max(clients, 1))
	p.weight = 0
	p.stride = max(weight/samplesPerTick, 1)
	p.credit = min(p.credit, 2*p.stride)
	return true
}
