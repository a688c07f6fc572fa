package replicate

import (
	"slices"

	"github.com/hindcast/hindcast/internal/codec"
	"github.com/hindcast/hindcast/internal/schema"
	"github.com/hindcast/hindcast/internal/wire"
)

// A book is a code book, numbered to tell its codings from another's.
type book struct {
	*codec.Book
	number uint16
}

// A library learns a match's code books, and keeps each for as long as a client uses it.
type library struct {
	shapes    []codec.Shape
	trainer   *codec.Trainer
	builtIn   *book
	current   *book
	spare     *book // what the trainer fills next
	learned   []*book
	message   []byte // current, as it is sent
	readers   []*clientBooks
	snapshots int // written in this tick
}

// clientBooks are the two books that a client holds, so that one bit of a snapshot says which it is in.
type clientBooks struct {
	held  [2]*book
	inUse int
}

func (c *clientBooks) book() *book { return c.held[c.inUse] }

func newLibrary(shapes []codec.Shape) library {
	first := &book{Book: codec.NewBook(shapes)}
	return library{shapes: shapes, trainer: codec.NewTrainer(shapes), builtIn: first, current: first}
}

func (l *library) enrol(c *clientBooks) {
	c.held[0] = l.builtIn
	l.readers = append(l.readers, c)
}

func (l *library) dismiss(c *clientBooks) {
	l.readers = slices.DeleteFunc(l.readers, func(other *clientBooks) bool { return other == c })
}

// review adopts a better book if one has been learned.
func (l *library) review() {
	if l.snapshots == 0 {
		return
	}
	if l.spare == nil {
		l.spare = l.unused()
	}
	if l.trainer.Propose(l.current.Book, l.spare.Book, l.snapshots) {
		l.current = l.spare
		l.spare = nil
		l.message = l.current.AppendTo(l.message[:0])
	}
	l.snapshots = 0
}

func (l *library) unused() *book {
	for _, b := range l.learned {
		if b != l.current && !slices.ContainsFunc(l.readers, func(c *clientBooks) bool { return slices.Contains(c.held[:], b) }) {
			return b
		}
	}
	b := &book{codec.NewBook(l.shapes), uint16(len(l.learned) + 1)}
	l.learned = append(l.learned, b)
	return b
}

// Teach shows the trainer a sample of the snapshot that was last planned. Tables must take turns, in a fixed order.
func (t *Table) Teach() {
	l := &t.enc.library
	l.snapshots++
	for _, c := range t.sections {
		if c != nil && c.publicRows > 0 {
			teach(l.trainer, c)
		}
	}
}

// teaches reports whether an entry has a row that a book may learn from, as every client is sent the book.
func (c *section) teaches(e *wire.Entry) bool {
	return (e.Op == wire.OpDelta || e.Op == wire.OpArrive) && !c.table.enc.shapes.Private[c.slots[e.Slot].shape]
}

func teach(trainer *codec.Trainer, c *section) {
	shape := c.table.enc.shapes.Of(c.kind, schema.Everyone)
	entries, row := c.entries, 0 // the next that teaches is that many rows into them
	for left := c.publicRows; ; left-- {
		passed := trainer.Pass(shape, left)
		left -= passed
		if left == 0 {
			return
		}
		entries, row = publicRow(c, entries, row+passed)
		trainer.Count(shape, 1)
		sample(trainer, c, &entries[0], row)
		row++
	}
}

// publicRow passes over so many rows that teach, and returns the entries from that of the next, and its place in it.
func publicRow(c *section, entries []wire.Entry, passed int) (rest []wire.Entry, row int) {
	for ; ; entries = entries[1:] {
		if e := &entries[0]; c.teaches(e) {
			if passed <= int(e.More) {
				return entries, passed
			}
			passed -= int(e.More) + 1
		}
	}
}

func sample(trainer *codec.Trainer, c *section, e *wire.Entry, row int) {
	s, r := &c.slots[int(e.Slot)+row], &c.replicas[int(e.Slot)+row]
	var ref codec.Ref
	if age := e.Baselines.Age(); e.Op == wire.OpDelta && age > c.table.enc.maxAge {
		ref = codec.Ref{Base: r.kept, Age: int(age)}
	} else if e.Op == wire.OpDelta {
		e.Baselines.Find(&ref, &s.entity.Track, c.table.now)
	}
	trainer.Sample(int(s.shape), s.entity.Row, &ref)
}

// NewBook returns a book that the client lacks, or nil. Send it reliably, and call UseBook when it
// has arrived.
func (t *Table) NewBook() []byte {
	c, l := &t.books, &t.enc.library
	if c.book() == l.current || c.held[1-c.inUse] != nil {
		return nil
	}
	c.held[1-c.inUse] = l.current
	return l.message
}

// UseBook switches to the book that NewBook last returned.
func (t *Table) UseBook() {
	c := &t.books
	c.held[c.inUse] = nil
	c.inUse = 1 - c.inUse
}
