package schema

import (
	mathbits "math/bits"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
)

// A Page is the contents of one list. It never changes, so every tick in which a list is the same shares one.
// Its handle is a hash of the contents, which makes rows with equal lists equal, on any side. The empty
// list has no page, and the handle 0.
type Page struct {
	Handle int64
	Values []int64
	// Nested holds, element by element, the pages whose handles are among the values.
	Nested []*Page

	length  int
	shape   uint64
	marked  bool
	reads   atomic.Int32
	decoded atomic.Pointer[decoded]
}

// Len is the number of elements. The page may be nil.
func (p *Page) Len() int {
	if p == nil {
		return 0
	}
	return p.length
}

// Element returns the values of one element.
func (p *Page) Element(l *List, i int) []int64 { return p.Values[i*l.Width():][:l.Width()] }

// NestedIn returns the page of one element's n-th nested list. It is nil if there is no such element.
func (p *Page) NestedIn(l *List, i, n int) *Page {
	if i < 0 || i >= p.Len() {
		return nil
	}
	return p.Nested[i*len(l.Nested)+n]
}

// NewPage returns a page that belongs to no store. It keeps the slices that it is given, and fills in the
// handles of the nested pages.
func NewPage(l *List, length int, values []int64, nested []*Page) *Page {
	for i, p := range nested {
		if p != nil {
			values[i/len(l.Nested)*l.Width()+l.Element.Width()+i%len(l.Nested)] = p.Handle
		}
	}
	return &Page{Handle: handleOf(l.shape(), length, values), Values: values, Nested: nested, length: length}
}

// shape keeps apart the pages of lists in which the same values would mean other things.
func (l *List) shape() uint64 {
	h := uint64(l.Width())
	for _, nested := range l.Nested {
		h = stir(h, nested.shape())
	}
	return stir(h, uint64(len(l.Nested)))
}

func stir(h, v uint64) uint64 {
	high, low := mathbits.Mul64(h^v^0x632be59bd9b4e019, 0x9e3779b97f4a7c15)
	return high ^ low
}

func handleOf(shape uint64, length int, values []int64) int64 {
	h := stir(shape, uint64(length))
	for _, v := range values {
		h = stir(h, uint64(v))
	}
	return int64(h | 1)
}

// A Holder has rows whose pages must be kept.
type Holder interface {
	// MarkPages calls Mark for each of those rows.
	MarkPages(*Pages)
}

// Pages finds pages by their handles. Find may be called from any goroutine, as a view is read while the
// next is made; everything else belongs to one. The zero value is ready.
type Pages struct {
	mutex    sync.RWMutex
	byHandle map[int64]*Page
	holders  []Holder
	free     [32][]*Page // by the bits in their capacity

	values, sweepAt, visited int
}

// pageValues is what a page takes besides its values, and leastSweep how much garbage is worth a sweep.
const (
	pageValues = 16
	leastSweep = 1 << 12
)

// Find returns the page with a handle, or nil.
func (s *Pages) Find(handle int64) *Page {
	if handle == 0 {
		return nil
	}
	s.mutex.RLock()
	defer s.mutex.RUnlock()
	return s.byHandle[handle]
}

// Values is how many numbers the pages take.
func (s *Pages) Values() int64 { return int64(s.values) }

// Add returns the handle of a list's contents, which it copies unless it has them.
func (s *Pages) Add(l *List, length int, values []int64) (handle int64) {
	if length == 0 {
		return 0
	}
	shape := l.shape()
	// Should two contents share a hash, the later takes the next handle, which costs at most a correction.
	for handle = handleOf(shape, length, values); s.byHandle[handle] != nil; handle += 2 {
		if p := s.byHandle[handle]; p.shape == shape && p.length == length && slices.Equal(p.Values, values) {
			return handle
		}
	}
	p := s.spare(len(values))
	*p = Page{Handle: handle, Values: append(p.Values[:0], values...), Nested: p.Nested[:0], length: length, shape: shape}
	for i := 0; i < length && len(l.Nested) > 0; i++ {
		for _, nested := range p.Element(l, i)[l.Element.Width():] {
			p.Nested = append(p.Nested, s.byHandle[nested])
		}
	}
	s.values += pageValues + cap(p.Values)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.byHandle == nil {
		s.byHandle = map[int64]*Page{}
	}
	s.byHandle[handle] = p
	return handle
}

func sizeClass(values int) int { return mathbits.Len(uint(max(values, 1) - 1)) }

func (s *Pages) spare(values int) *Page {
	class := sizeClass(values)
	free := s.free[class]
	if len(free) == 0 {
		return &Page{Values: make([]int64, 0, 1<<class)}
	}
	s.free[class] = free[:len(free)-1]
	return free[len(free)-1]
}

// Hold adds a holder, unless it is one already.
func (s *Pages) Hold(h Holder) {
	if !slices.Contains(s.holders, h) {
		s.holders = append(s.holders, h)
	}
}

// Release undoes Hold.
func (s *Pages) Release(h Holder) {
	s.holders = slices.DeleteFunc(s.holders, func(other Holder) bool { return other == h })
}

// Mark keeps the pages of a row, which may be empty, through the sweep that is under way.
func (s *Pages) Mark(l *Layout, row []int64) {
	if len(row) == 0 {
		return
	}
	for _, i := range l.Lists {
		s.visited++
		s.byHandle[row[i]].mark()
	}
}

func (p *Page) mark() {
	if p != nil && !p.marked {
		p.marked = true
		for _, nested := range p.Nested {
			nested.mark()
		}
	}
}

// Sweep reuses the pages that no holder has. It waits until the garbage could pay for the search.
func (s *Pages) Sweep() {
	if s.values < s.sweepAt+leastSweep {
		return
	}
	s.visited = 0
	for _, h := range s.holders {
		h.MarkPages(s)
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	for class, free := range s.free { // half of what a whole round has not needed
		clear(free[len(free)/2:])
		s.free[class] = free[:len(free)/2]
	}
	for handle, p := range s.byHandle {
		if !p.marked {
			delete(s.byHandle, handle)
			s.values -= pageValues + cap(p.Values)
			s.free[sizeClass(cap(p.Values))] = append(s.free[sizeClass(cap(p.Values))], p)
		}
		p.marked = false
	}
	s.sweepAt = 2*s.values + s.visited
}

// Contrast spells two pages of a list by their lengths, and the first value in which they differ.
func (l *List) Contrast(a, b *Page) (first, second string) {
	first, second = strconv.Itoa(a.Len())+" long", strconv.Itoa(b.Len())+" long"
	for i := range min(a.Len(), b.Len()) {
		x, y := a.Element(l, i), b.Element(l, i)
		at := func(name string) string {
			return ", with [" + strconv.Itoa(i) + "]" + strings.TrimPrefix(name, l.Name+"[]") + " "
		}
		if column := l.Element.Differs(x[:l.Element.Width()], y, Server); column >= 0 {
			where := at(l.Element.Columns[column].Name)
			return first + where + l.Element.Format(x, column), second + where + l.Element.Format(y, column)
		}
		for n, nested := range l.Nested {
			if column := l.Element.Width() + n; x[column] != y[column] {
				inA, inB := nested.Contrast(a.NestedIn(l, i, n), b.NestedIn(l, i, n))
				return first + at(nested.Name) + inA, second + at(nested.Name) + inB
			}
		}
	}
	return first, second
}

// Contrast spells one column of two rows, with what their lists hold.
func (l *Layout) Contrast(store *Pages, a, b []int64, column int) (first, second string) {
	if list := l.Columns[column].List; list != nil {
		return list.Contrast(store.Find(a[column]), store.Find(b[column]))
	}
	return l.Format(a, column), l.Format(b, column)
}
