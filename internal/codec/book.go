package codec

import (
	"errors"
	"fmt"

	"github.com/hindcast/hindcast/internal/bits"
)

// MaxBookBytes is the most that AppendTo appends and Parse accepts.
const MaxBookBytes = 16000

// A Book holds the predictors and codes that a sender and a receiver must share. Encode and Decode
// only read it, so any number of them may run at once, but not while it is being replaced.
type Book struct {
	shapes []layout
	plans  []*plan // by shape and class
	zeros  []int64 // the base of a row that has none
	data   []byte  // the learned plans as they are sent

	learned []*plan // the memory of learned plans, by shape and class; nil until first needed
	models  shelf
}

// A layout is a shape as Encode needs it.
type layout struct {
	columns []column
	maxBits int
	builtIn [3]plan // for classNothing, classBase and classMotion
}

type column struct {
	model   *model
	index   int32
	partner int32 // the index of the next component if this is the first of several, else -1
	spare   uint8 // 64 less its width
}

// wrap returns the shortest way round for a difference.
func (c *column) wrap(d int64) int64 { return d << (c.spare & 63) >> (c.spare & 63) }

// mask brings a value back into the column's range.
func (c *column) mask(v int64) int64 { return v & int64(^uint64(0)>>(c.spare&63)) }

// A plan divides a shape's columns by how they are sent, for one class of reference.
type plan struct {
	busy   []column // a symbol each, in every row
	steady []column // sent only when the prediction misses
	still  []column // the same, with no change predicted

	from, size int // the plan's bits in Book.data; size is 0 for a built-in plan
}

// The roles of a column on the wire.
const (
	roleStill = iota // with the built-in model
	roleBusy
	roleQuiet // steady or still, by its model
)

func (p *plan) add(c column, m *model, busy bool) {
	switch c.model = m; {
	case busy:
		p.busy = append(p.busy, c)
	case m.still():
		p.still = append(p.still, c)
	default:
		p.steady = append(p.steady, c)
	}
}

// read fills the plan from the wire, with models from the shelf.
func (p *plan) read(r *bits.Reader, columns []column, s *shelf) {
	p.busy, p.steady, p.still = p.busy[:0], p.steady[:0], p.still[:0]
	for _, c := range columns {
		m, role := &stillModel, r.Count(0, roleQuiet)
		if role != roleStill {
			m = s.take()
			m.read(r)
		}
		p.add(c, m, role == roleBusy)
	}
}

// A shelf hands out models and takes them all back at once, keeping their memory.
type shelf struct {
	blocks []*[shelfBlock]model
	used   int
}

const shelfBlock = 16

func (s *shelf) take() *model {
	block, i := s.used/shelfBlock, s.used%shelfBlock
	if block == len(s.blocks) {
		s.blocks = append(s.blocks, new([shelfBlock]model))
	}
	s.used++
	return &s.blocks[block][i]
}

// NewBook returns a book of built-in codes for rows of the given shapes.
func NewBook(shapes []Shape) *Book {
	prepare()
	b := &Book{shapes: make([]layout, len(shapes)), plans: make([]*plan, len(shapes)*classes)}
	b.learned = make([]*plan, len(b.plans))
	width := 0
	for i, s := range shapes {
		l := &b.shapes[i]
		l.maxBits = MaxBits(s)
		for j, c := range s {
			col := column{index: int32(c.Index), partner: -1, spare: uint8(64 - c.width())}
			if !c.Joined && j+1 < len(s) && s[j+1].Joined {
				col.partner = int32(s[j+1].Index)
			}
			l.columns = append(l.columns, col)
			width = max(width, c.Index+1)

			alone, moving := &busyModel, &movingModel
			if !c.Smooth {
				alone, moving = &stillModel, &stillModel
			} else if c.Angle {
				moving = &turningModel
			}
			l.builtIn[0].add(col, &freshModel, true)
			l.builtIn[1].add(col, alone, c.Smooth)
			l.builtIn[2].add(col, moving, c.Smooth)
		}
	}
	b.zeros = make([]int64, width)
	b.forget()
	return b
}

// builtIn returns the plan that a slot, shape*classes+class, has until one is learned.
func (b *Book) builtIn(slot int) *plan {
	plans := &b.shapes[slot/classes].builtIn
	switch class := slot % classes; {
	case class >= classMotion:
		return &plans[2]
	case class >= classBase:
		return &plans[1]
	}
	return &plans[0]
}

// forget goes back to the built-in codes.
func (b *Book) forget() {
	for slot := range b.plans {
		b.plans[slot] = b.builtIn(slot)
	}
	b.models.used = 0
	b.data = append(b.data[:0], 1) // an empty list of plans
}

// AppendTo appends the book in the form that Parse reads.
func (b *Book) AppendTo(dst []byte) []byte { return append(dst, b.data...) }

var errMalformed = errors.New("codec: the code book is cut short, malformed or made for other shapes")

// Parse replaces the book's codes with those that AppendTo wrote for the same shapes. After an
// error the book is as it was.
func (b *Book) Parse(data []byte) error {
	if len(data) > MaxBookBytes {
		return fmt.Errorf("codec: a code book of %d bytes is over the limit of %d", len(data), MaxBookBytes)
	}
	if !b.valid(data) {
		return errMalformed
	}
	b.forget()
	b.data = append(b.data[:0], data...)
	var r bits.Reader
	r.Reset(b.data)
	for slot := b.nextSlot(&r, -1); slot >= 0; slot = b.nextSlot(&r, slot) {
		if b.learned[slot] == nil {
			b.learned[slot] = new(plan)
		}
		p, left := b.learned[slot], r.Left()
		p.read(&r, b.shapes[slot/classes].columns, &b.models)
		p.from, p.size = 8*len(data)-left, left-r.Left()
		b.plans[slot] = p
	}
	return nil
}

// nextSlot reads which slot the next plan is for, and returns -1 at the end of the list.
func (b *Book) nextSlot(r *bits.Reader, last int) int {
	if step := r.Count(0, len(b.plans)-1-last); step > 0 {
		return last + step
	}
	return -1
}

// valid reads through data as Parse will, and keeps nothing.
func (b *Book) valid(data []byte) bool {
	var r bits.Reader
	var m model
	r.Reset(data)
	for slot := b.nextSlot(&r, -1); slot >= 0; slot = b.nextSlot(&r, slot) {
		for range b.shapes[slot/classes].columns {
			if r.Count(0, roleQuiet) != roleStill {
				m.read(&r)
			}
		}
	}
	return !r.Failed() && r.Left() < 8
}
