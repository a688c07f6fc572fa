package schema

import (
	"bytes"
	"reflect"
	"unsafe"
)

// An Arena is memory for the slices of one struct, which is used again for the next.
type Arena struct {
	fields []backings // by the number of the field
}

type backings struct {
	all  []reflect.Value
	used int
}

// Reset takes back all that the arena has given out.
func (a *Arena) Reset() {
	for i := range a.fields {
		a.fields[i].used = 0
	}
}

// take returns a slice with room for so many elements. Without an arena it is new.
func (a *Arena) take(number int, t reflect.Type, n int) reflect.Value {
	if a == nil {
		return reflect.MakeSlice(t, n, n)
	}
	for len(a.fields) <= number {
		a.fields = append(a.fields, backings{})
	}
	b := &a.fields[number]
	if b.used == len(b.all) {
		b.all = append(b.all, reflect.MakeSlice(t, 0, 2*n))
	} else if b.all[b.used].Cap() <= n { // with room to spare, so that an append makes no garbage
		b.all[b.used] = reflect.MakeSlice(t, 0, 2*n)
	}
	b.used++
	return b.all[b.used-1]
}

// A long list that is read often keeps its elements in their Go form. A step that leaves it alone then
// costs a copy and a comparison of memory.
const (
	decodeFromLength = 8
	decodeFromReads  = 8
)

type decoded struct {
	field   *sliceField
	handles [Server + 1]int64
	slice   reflect.Value
}

// slice binds a Go slice to the columns of its lists.
type slice struct {
	*sliceField
	value   reflect.Value
	column  int
	scratch reflect.Value // one element
	binder  *Binder       // of scratch
	row     []int64
	values  [Server + 1][]int64
}

func newSlice(v reflect.Value, f *leaf) *slice {
	scratch := reflect.New(v.Type().Elem())
	return &slice{sliceField: f.slice, value: v, column: f.column, scratch: scratch.Elem(), binder: f.slice.element.Bind(scratch),
		row: f.slice.element.Zero()}
}

// A sheaf is the pages of one slice.
type sheaf struct {
	handles [Server + 1]int64
	pages   [Server + 1]*Page
}

func (s *sliceField) find(store *Pages, handles []int64) (found sheaf) {
	for n := range s.lists {
		found.handles[n] = handles[n]
		found.pages[n] = store.Find(handles[n])
	}
	return found
}

// gather fills an element's row from the pages. What they lack is zero.
func (s *sliceField) gather(row []int64, pages *[Server + 1]*Page, i int) {
	clear(row)
	for n, from := range s.from {
		if i < pages[n].Len() {
			for j, v := range pages[n].Values[i*len(from):][:len(from)] {
				row[from[j]] = v
			}
		}
	}
}

func (s *slice) decoded(of *sheaf) *decoded {
	if of.pages[0] == nil {
		return nil
	}
	if d := of.pages[0].decoded.Load(); d != nil && d.field == s.sliceField && d.handles == of.handles {
		return d
	}
	return nil
}

func (s *slice) store(row []int64, store *Pages, arena *Arena) {
	if s.lists == nil {
		s.storeInline(row)
		return
	}
	from := s.find(store, row[s.column:])
	n := from.pages[0].Len()
	if n == 0 {
		s.value.SetZero()
		return
	}
	s.value.Set(arena.take(s.number, s.value.Type(), n))
	s.value.SetLen(n)
	if d := s.decoded(&from); d != nil {
		reflect.Copy(s.value, d.slice)
		return
	}
	s.binder.pages = store
	s.binder.arena = arena
	for i := range n {
		s.gather(s.row, &from.pages, i)
		s.binder.Store(s.row)
		s.value.Index(i).Set(s.scratch)
	}
	if n >= decodeFromLength && len(s.element.Lists) == 0 && from.pages[0].reads.Add(1)%decodeFromReads == 0 {
		d := &decoded{s.sliceField, from.handles, reflect.MakeSlice(s.value.Type(), n, n)}
		reflect.Copy(d.slice, s.value)
		from.pages[0].decoded.Store(d)
	}
}

func memoryOf(v reflect.Value) []byte {
	return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size()))
}

func (s *slice) load(row []int64, store *Pages, fault *Fault) (changed bool) {
	if s.lists == nil {
		s.loadInline(row, fault)
		return true
	}
	old, n := s.find(store, row[s.column:]), s.value.Len()
	if d := s.decoded(&old); d != nil && n == d.slice.Len() && bytes.Equal(memoryOf(s.value), memoryOf(d.slice)) {
		return false
	}
	if n > s.max {
		fault.note(TooMany, s.column)
		n = s.max
	}
	for list := range s.lists {
		s.values[list] = s.values[list][:0]
	}
	s.binder.pages = store
	for i := range n {
		s.scratch.Set(s.value.Index(i))
		s.gather(s.row, &old.pages, i)
		s.binder.Load(s.row)
		if inner := s.binder.fault; inner.Flaw != 0 {
			s.element.Clamp(s.row, Server) // a NaN may have left a zero that is out of range
			fault.noteIn(s.element, inner)
		}
		for list, from := range s.from {
			for _, column := range from {
				s.values[list] = append(s.values[list], s.row[column])
			}
		}
	}
	for i, list := range s.lists {
		changed = set(row, s.column+i, store.Add(list, n, s.values[i])) || changed
	}
	return changed
}

// unshare gives the slice, and those within it, memory of their own.
func (s *slice) unshare() {
	n := s.value.Len()
	if n == 0 {
		s.value.SetZero()
		return
	}
	own := reflect.MakeSlice(s.value.Type(), n, n)
	reflect.Copy(own, s.value)
	s.value.Set(own)
	for i := 0; i < n && len(s.element.Lists) > 0; i++ {
		s.scratch.Set(own.Index(i))
		s.binder.Unshare()
		own.Index(i).Set(s.scratch)
	}
}
