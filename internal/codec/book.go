package codec

import (
	"errors"
	"fmt"

	"github.com/hindcast/hindcast/internal/base/bits"
)

// MaxBookBytes is the most that AppendTo appends and Parse accepts.
const MaxBookBytes = 16000

// A Book holds the predictors and codes that a sender and a receiver must share. Encode and Decode
// only read it, so any number of them may run at once, but not while it is being replaced.
type Book struct {
	shapes   []layout
	defaults [][3]plan // by shape, for classNothing, classBase and classMotion
	plans    []*plan   // by shape and class
	zeros    []int64   // the base of a row that has none
	data     []byte    // the learned plans as they are sent

	learned []*[classes]plan // the memory of learned plans, by shape; nil until first needed
	models  modelPool
}

// NewBook returns a book of built-in codes for rows of the given shapes.
func NewBook(shapes []Shape) *Book {
	prepare()
	b := &Book{plans: make([]*plan, len(shapes)*classes), learned: make([]*[classes]plan, len(shapes))}
	width := 0
	for _, s := range shapes {
		l := newLayout(s)
		b.shapes, b.defaults = append(b.shapes, l), append(b.defaults, defaultPlans(s, l))
		width = max(width, l.width)
	}
	b.zeros = make([]int64, width)
	b.forget()
	return b
}

// builtIn returns the plan that a slot, shape*classes+class, has until one is learned.
func (b *Book) builtIn(slot int) *plan {
	plans := &b.defaults[slot/classes]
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
		shape := slot / classes
		if b.learned[shape] == nil {
			b.learned[shape] = newPlans(len(b.shapes[shape].columns))
		}
		p, left := &b.learned[shape][slot%classes], r.Left()
		p.read(&r, b.shapes[shape], &b.models)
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
