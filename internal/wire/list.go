package wire

import (
	"slices"

	"github.com/hindcast/hindcast/internal/base/bits"
	"github.com/hindcast/hindcast/internal/schema"
)

// A list is sent as state, and never as a log of what was done to it: its contents are spelled out from a
// base that the client is known to have, in stretches that are copied from the base, repeated from earlier
// in the list, or given outright. So one change costs about one element, wherever it is.

// A stretch is some elements that need not be given outright.
type stretch struct {
	length int
	from   int // in the base; or if repeated, which of the distances
	repeat bool
}

// distance returns how far back the n-th way of repeating reaches.
func distance(l *schema.List, n int) int {
	if n == 0 {
		return 1
	}
	return l.Strides[n-1]
}

// A speller spells one page out from another.
type speller struct {
	list       *schema.List
	page, base *schema.Page
	cursor     int // the element of the base that is expected next
	least      int // the shortest stretch that pays
	searches   int // how many more elements may be looked at, far from the cursor
}

// WriteLists writes those of a row's lists that an audience is sent. base may be nil. It gives up, and
// reports false, once the writer has passed endBits.
func WriteLists(w *bits.Writer, store *schema.Pages, l *schema.Layout, a schema.Audience, row, base []int64, endBits int) (fits bool) {
	for _, i := range l.Lists {
		var was int64
		if base != nil {
			was = base[i]
		}
		if l.Columns[i].Audience <= a && w.Bool(row[i] != was) {
			writeList(w, l.Columns[i].List, store.Find(row[i]), store.Find(was), endBits)
		}
	}
	return w.Len() <= endBits
}

func writeList(w *bits.Writer, l *schema.List, page, base *schema.Page, endBits int) {
	const stretchBits, narrowStretch = 20, 5
	s := speller{list: l, page: page, base: base, least: narrowStretch}
	if len(l.Nested) > 0 || l.Element.MaxBits() >= stretchBits {
		s.least = 1
		s.searches = 8 * base.Len()
	}
	w.Int(int64(page.Len()-base.Len()), 0)
	for i := 0; i < page.Len() && w.Len() <= endBits; {
		outright, next := 0, s.longest(i, s.cursor)
		for next.length == 0 && i+outright < page.Len() && outright < mostOutright {
			outright++
			next = s.longest(i+outright, s.cursor+outright)
		}
		w.Uint(uint64(outright), 0)
		for range outright {
			s.writeElement(w, i, endBits)
			i++
			s.cursor++
		}
		if i < page.Len() {
			s.writeStretch(w, next, page.Len()-i)
			i += next.length
		}
	}
}

// mostOutright bounds the work that is done between two looks at the room.
const mostOutright = 255

func (s *speller) writeStretch(w *bits.Writer, next stretch, left int) {
	if !w.Bool(next.length == left) {
		w.Uint(uint64(next.length), 2)
	}
	switch {
	case next.length == 0:
	case w.Bool(next.repeat):
		w.Uint(uint64(next.from), 0)
		s.cursor += next.length
	default:
		w.Int(int64(next.from-s.cursor), 0)
		s.cursor = next.from + next.length
	}
}

// writeElement gives an element as changes to the base's at the cursor, or past its end to the one before.
func (s *speller) writeElement(w *bits.Writer, i, endBits int) {
	l, values := s.list, s.page.Element(s.list, i)
	var like []int64
	if s.cursor < s.base.Len() {
		like = s.base.Element(l, s.cursor)
	} else if i > 0 {
		like = s.page.Element(l, i-1)
	}
	l.Element.WriteChanges(w, values, like)
	for n, nested := range l.Nested {
		if page, base := s.page.NestedIn(l, i, n), s.base.NestedIn(l, s.cursor, n); w.Bool(page != base) {
			writeList(w, nested, page, base, endBits)
		}
	}
}

// longest returns the best stretch that starts at an element, or none.
func (s *speller) longest(i, cursor int) (best stretch) {
	left := s.page.Len() - i
	if left == 0 {
		return best
	}
	offer := func(source *schema.Page, at int, as stretch) {
		if best.length < left {
			as.length = s.alike(i, source, at)
		}
		if as.length > best.length && as.length >= min(s.least, left) {
			best = as
		}
	}
	for _, at := range [...]int{cursor, s.base.Len() - left, cursor + 1, cursor - 1, cursor + 2, cursor - 2} {
		offer(s.base, at, stretch{from: at})
	}
	for n := range len(s.list.Strides) + 1 {
		offer(s.page, i-distance(s.list, n), stretch{from: n, repeat: true})
	}
	for at := 0; best.length == 0 && at < s.base.Len() && s.searches > 0; at++ {
		s.searches--
		offer(s.base, at, stretch{from: at})
	}
	return best
}

// alike counts the elements from i on that are as those of a source are from another.
func (s *speller) alike(i int, source *schema.Page, at int) (n int) {
	for at >= 0 && at+n < source.Len() && i+n < s.page.Len() && slices.Equal(s.page.Element(s.list, i+n), source.Element(s.list, at+n)) {
		n++
	}
	return n
}

// A ListReader undoes WriteLists. The zero value is ready.
type ListReader struct {
	values [schema.MaxListDepth][]int64
}

// Read sets the handles of a row's lists, whose layout has only those that were sent. base may be nil.
func (x *ListReader) Read(r *bits.Reader, store *schema.Pages, l *schema.Layout, row, base []int64) {
	for _, i := range l.Lists {
		row[i] = 0
		if base != nil {
			row[i] = base[i]
		}
		if r.Bool() {
			row[i] = x.read(r, store, l.Columns[i].List, store.Find(row[i]), 0)
		}
	}
}

func (x *ListReader) read(r *bits.Reader, store *schema.Pages, l *schema.List, base *schema.Page, depth int) (handle int64) {
	length := int64(base.Len()) + r.Int(0)
	if length < 0 || length > int64(l.Max) || r.Failed() {
		r.Fail()
		return 0
	}
	u := unspeller{reader: x, store: store, list: l, base: base, length: int(length), depth: depth, values: x.values[depth][:0]}
	for u.count < u.length && !r.Failed() {
		before := u.count
		for range r.Count(0, min(u.length-u.count, mostOutright)) {
			u.readElement(r)
		}
		if u.count < u.length {
			u.readStretch(r)
		}
		if u.count == before {
			r.Fail()
		}
	}
	x.values[depth] = u.values
	if r.Failed() {
		return 0
	}
	return store.Add(l, u.length, u.values)
}

// An unspeller builds one page.
type unspeller struct {
	reader        *ListReader
	store         *schema.Pages
	list          *schema.List
	base          *schema.Page
	values        []int64
	count, length int
	cursor, depth int
}

func (u *unspeller) readElement(r *bits.Reader) {
	l, at := u.list, len(u.values)
	switch {
	case u.cursor < u.base.Len():
		u.values = append(u.values, u.base.Element(l, u.cursor)...)
	case u.count > 0:
		u.values = append(u.values, u.values[at-l.Width():at]...)
	default:
		u.values = append(u.values, make([]int64, l.Width())...)
		l.Element.Clamp(u.values, schema.Server)
	}
	element := u.values[at:]
	l.Element.ReadChanges(r, element)
	for n, nested := range l.Nested {
		base, handle := u.base.NestedIn(l, u.cursor, n), &element[l.Element.Width()+n]
		switch {
		case r.Bool():
			*handle = u.reader.read(r, u.store, nested, base, u.depth+1)
		case base == nil:
			*handle = 0
		}
	}
	u.count++
	u.cursor++
}

func (u *unspeller) readStretch(r *bits.Reader) {
	length, width := u.length-u.count, u.list.Width()
	if !r.Bool() {
		length = r.Count(2, length)
	}
	switch {
	case length == 0:
		return
	case r.Bool():
		back := distance(u.list, r.Count(0, len(u.list.Strides)))
		if back > u.count {
			r.Fail()
			return
		}
		for range length * width {
			u.values = append(u.values, u.values[len(u.values)-back*width])
		}
	default:
		from := int64(u.cursor) + r.Int(0)
		if from < 0 || from > int64(u.base.Len()-length) {
			r.Fail()
			return
		}
		u.cursor = int(from)
		u.values = append(u.values, u.base.Values[u.cursor*width:][:length*width]...)
	}
	u.count += length
	u.cursor += length
}
